"""Reads from a program's text what it calls, quotes and answers with, without running it."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chartside_agent.chart.names import fold
from chartside_agent.query.evaluate import SOURCES
from chartside_agent.query.operations import METHODS
from chartside_agent.schema import Step

_FIXED_ARGUMENT_CALLS = {"per", "ago", "until", "duration", "since_stopped", "demographics"}
"""Calls whose argument is one of the dialect's own words, as in `.per("day")`, and so is no quote."""
_TRANSPARENT_OPERATIONS = {"value", "distinct"}
"""Operations that don't change what sort of result a query has."""

VIEW_NAME = "view name"
"""The `Quote.call` of a view's first argument, which `guardrails.views` checks."""

_Bindings = dict[str, list[str]]


@dataclass(frozen=True)
class Quote:
    """A name or a time phrase in a program, which is meant to be in the asker's own words."""

    call: str
    """The function or method that it is passed to, such as "labs" or "during"."""
    text: str


@dataclass(frozen=True)
class ParsedProgram:
    """The facts about a program that the checks need."""

    uses: frozenset[str]
    """Its functions, methods, fields and keywords, with "minus" and "compare" for the operators."""
    quotes: tuple[Quote, ...]
    views: frozenset[str]
    """The names of the views that it calls for."""
    literals: frozenset[str]
    """The strings that are no quotes: in `row.name == "Sodium"`, or in `demographics("age")`."""
    numbers: frozenset[float]
    """All of its numbers, without their signs."""
    limits: frozenset[float]
    """The numbers that it passes to the library's thresholds."""
    result: str | None
    """The last operation of the one query that it answers with. None for several queries, or a variable."""

    @classmethod
    def parse(cls, program: str) -> "ParsedProgram | None":
        """Parse a program. Returns None if it is not valid Python, or never calls `answer`."""
        tree = parse_python(program)
        nodes = list(ast.walk(tree)) if tree else []
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        answers = [call for call in calls if _name_of(call) == "answer"]
        if not answers:
            return None
        thresholds = [call for call in calls if _name_of(call) in ("above", "below", "at_least", "at_most")]
        answers_one_query = len(answers) == len(answers[0].args) == 1 and not answers[0].keywords
        bindings = _find_bindings(nodes)
        return cls(
            uses=frozenset(filter(None, map(_name_of, nodes))),
            quotes=tuple(quote for call in calls for quote in _find_quotes(call, bindings)),
            views=frozenset(
                text
                for call in calls
                if _name_of(call) == "view" and call.args
                for text in _texts_of(call.args[0], bindings)
            ),
            literals=frozenset(text for node in nodes for text in _find_literals(node, bindings)),
            numbers=frozenset(_find_numbers(nodes)),
            limits=frozenset(
                _find_numbers([part for call in thresholds for arg in call.args for part in _split_pair(arg)])
            ),
            result=_final_operation(answers[0].args[0]) if answers_one_query else None,
        )


def quote_pattern(text: str) -> re.Pattern[str]:
    """Return a pattern that finds a quote as whole words in folded text, in the plural too."""
    return re.compile(rf"(?<![^\W_]){re.escape(fold(text)) or '$^'}(?:'?s|es)?(?![^\W_])")


def parse_python(program: str) -> ast.Module | None:
    """Return a program's syntax tree, or None if it has none."""
    try:
        return ast.parse(program)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def assemble_program(steps: Sequence[Step]) -> str | None:
    """Join an answer's steps into one program, or return None if no step answers.

    That is the last step that calls `answer`, after the earlier steps whose variables it may use.
    """
    answers = [number for number, step in enumerate(steps) if ParsedProgram.parse(step.code)]
    if not answers:
        return None
    setup = [
        step.code
        for number, step in enumerate(steps[: answers[-1]])
        if number not in answers and "=" in step.code and "Error: " not in step.output
    ]
    return "\n".join([*setup, steps[answers[-1]].code])


def uses_earlier_variables(program: str) -> bool:
    """Whether a program answers from the variables of earlier steps, with no query of its own."""
    parsed = ParsedProgram.parse(program)
    return parsed is not None and parsed.uses.isdisjoint((*SOURCES, "retrieve"))


def names_sought(program: str) -> dict[str, list[str]]:
    """Return each kind of entry that a program searches, with the names that it searches for."""
    if (parsed := ParsedProgram.parse(program)) is None:
        return {}
    kinds = parsed.uses.intersection(SOURCES)
    return {kind: [quote.text for quote in parsed.quotes if quote.call == kind] for kind in kinds}


def ends_in_answer(program: str) -> bool:
    """Whether a program is valid Python whose last statement calls `answer` or `decline`."""
    match parse_python(program):
        case ast.Module(body=[*_, ast.Expr(ast.Call(ast.Name("answer" | "decline")))]):
            return True
    return False


def is_lone_answer(program: str) -> bool:
    """Whether a program is one call of `answer` or `decline`, which sets no variable."""
    tree = parse_python(program)
    if not tree or len(tree.body) != 1 or not ends_in_answer(program):
        return False
    return not any(isinstance(node, ast.NamedExpr) for node in ast.walk(tree))


def declines_only_parts(program: str) -> bool:
    """Whether each `decline` of a program is an argument of `answer`, and so does not end the program."""
    tree = parse_python(program)
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)] if tree else []
    parts = {part for call in calls if _name_of(call) == "answer" for part in _parts_of(call)}
    declines = {call for call in calls if _name_of(call) == "decline"}
    return bool(declines) and declines <= parts


def split_parts(program: str) -> list[str]:
    """Return a program for each argument of the closing `answer`, with the statements that it depends on.

    A program that computes its own value, or builds its arguments in a loop, is returned whole.
    """
    match parse_python(program):
        case ast.Module(body=[*setup, ast.Expr(ast.Call(ast.Name("answer"), keywords=[]) as answer)]):
            parts = _parts_of(answer)
        case _:
            return [program]
    if len(parts) < 2 or any(isinstance(part, ast.Starred) for part in parts):
        return [program]
    try:
        return ["\n".join([*_statements_for(part, setup), f"answer({ast.unparse(part)})"]) for part in parts]
    except RecursionError:
        return [program]


def _statements_for(part: ast.expr, setup: Sequence[ast.stmt]) -> list[str]:
    """Return the statements that set the variables of an expression, directly or through others."""
    needed, kept = _variables(part, ast.Load), []
    for statement in reversed(setup):
        if needed & _variables(statement, ast.Store):
            needed |= _variables(statement, ast.Load)
            kept.append(ast.unparse(statement))
    return kept[::-1]


def _variables(node: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, use)}


def _parts_of(answer: ast.Call) -> list[ast.expr]:
    match answer.args:
        case [ast.List(elts=parts) | ast.Tuple(elts=parts)]:
            return parts
    return answer.args


def _name_of(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.keyword(arg=name):
            return name
        case ast.Call(func=function):
            return _name_of(function)
        case ast.BinOp(op=ast.Sub()):
            return "minus"
        case ast.BinOp(op=ast.Div()):
            return "divided_by"
        case ast.Compare():
            return "compare"
    return None


def _final_operation(node: ast.expr) -> str | None:
    while isinstance(step := node.func if isinstance(node, ast.Call) else node, ast.Attribute):
        if step.attr not in _TRANSPARENT_OPERATIONS:
            break
        node = step.value
    return None if isinstance(node, ast.Name) else _name_of(node)


def _find_quotes(call: ast.Call, bindings: _Bindings) -> Iterator[Quote]:
    name = _name_of(call) or ""
    if name == "decline":
        words = (*call.args[1:], *(keyword.value for keyword in call.keywords if keyword.arg == "words"))
        yield from (Quote(name, text) for argument in words for text in _texts_of(argument, bindings))
    elif name == "view":
        for at, argument in enumerate(call.args):
            yield from (Quote(name if at else VIEW_NAME, text) for text in _texts_of(argument, bindings))
    elif (name in SOURCES or name in METHODS) and name not in _FIXED_ARGUMENT_CALLS:
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            yield from (Quote(name, text) for text in _texts_of(argument, bindings))


def _find_literals(node: ast.AST, bindings: _Bindings) -> list[str]:
    match node:
        case ast.Compare(left=left, comparators=others):
            return [text for side in (left, *others) for text in _texts_of(side, bindings)]
        case ast.Call(args=arguments) if _name_of(node) in _FIXED_ARGUMENT_CALLS:
            return [text for argument in arguments for text in _texts_of(argument, bindings)]
    return []


def _find_bindings(nodes: list[ast.AST]) -> _Bindings:
    """Return the strings that each variable is given as they stand, by an assignment or a loop."""
    bindings: _Bindings = {}
    for node in nodes:
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.For(target=ast.Name(id=name), iter=value)
                | ast.comprehension(target=ast.Name(id=name), iter=value)
            ):
                bindings[name] = list(dict.fromkeys([*bindings.get(name, ()), *_texts_of(value, bindings)]))
    return bindings


def _texts_of(node: ast.expr, bindings: _Bindings) -> list[str]:
    """Return the strings that an expression holds, directly or through variables."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.Name(id=name):
            return bindings.get(name, [])
        case ast.Starred(value=value):
            return _texts_of(value, bindings)
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return [text for item in items for text in _texts_of(item, bindings)]
    return []


def _split_pair(node: ast.expr) -> list[ast.expr]:
    """Return both sides of a threshold such as 90/60, or else the expression alone."""
    return [node.left, node.right] if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) else [node]


def _find_numbers(nodes: list[ast.AST] | list[ast.expr]) -> Iterator[float]:
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            yield node.value
