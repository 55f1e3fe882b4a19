"""What a program calls, quotes and answers with, read from its text."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from chartside_agent.chart.queries.evaluate import METHODS, SOURCES

_TAKES_A_KEYWORD = {"per", "ago", "until", "duration", "demographics"}
_NOT_A_RESULT = {"value", "distinct"}


@dataclass(frozen=True)
class Quote:
    """A name or time phrase, which is meant to be the asker's own."""

    call: str
    text: str


@dataclass(frozen=True)
class Written:
    uses: frozenset[str]
    """Its functions, methods, fields and keywords, and "minus" and "compare" for the operators."""
    quotes: tuple[Quote, ...]
    numbers: frozenset[float]
    """Without their signs."""
    limits: frozenset[float]
    """The numbers that it passes to the library's thresholds."""
    result: str | None
    """The last thing done to the one query that it answers; None if it answers several, or free Python."""

    @classmethod
    def read(cls, program: str) -> "Written | None":
        """None if it gives no answer."""
        tree = parsed(program)
        nodes = list(ast.walk(tree)) if tree else []
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        answers = [call for call in calls if _name(call) == "answer"]
        if not answers:
            return None
        thresholds = [call for call in calls if _name(call) in ("above", "below", "at_least", "at_most")]
        one = len(answers) == len(answers[0].args) == 1 and not answers[0].keywords
        return cls(
            uses=frozenset(filter(None, map(_name, nodes))),
            quotes=tuple(quote for call in calls for quote in _quotes(call)),
            numbers=frozenset(_numbers(nodes)),
            limits=frozenset(_numbers([argument for call in thresholds for argument in call.args])),
            result=_result(answers[0].args[0]) if one else None,
        )


def parsed(program: str) -> ast.Module | None:
    try:
        return ast.parse(program)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.keyword(arg=name):
            return name
        case ast.Call(func=function):
            return _name(function)
        case ast.BinOp(op=ast.Sub()):
            return "minus"
        case ast.Compare():
            return "compare"
    return None


def _result(node: ast.expr) -> str | None:
    while isinstance(step := node.func if isinstance(node, ast.Call) else node, ast.Attribute):
        if step.attr not in _NOT_A_RESULT:
            break
        node = step.value
    return None if isinstance(node, ast.Name) else _name(node)


def _quotes(call: ast.Call) -> Iterator[Quote]:
    name = _name(call) or ""
    if (name in SOURCES or name in METHODS) and name not in _TAKES_A_KEYWORD:
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                yield Quote(name, argument.value)


def _numbers(nodes: list[ast.AST] | list[ast.expr]) -> Iterator[float]:
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            yield node.value
