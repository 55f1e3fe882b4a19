"""Reads a generated program without running it: its queries, and the words that it quotes."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from chartside_agent.dialect.glossary import Link
from chartside_agent.guardrails.alignment import implied_words
from chartside_agent.guardrails.program import ParsedProgram
from chartside_agent.query.evaluate import SOURCES
from chartside_agent.schema import Question

_OPERATION_FAMILIES = {
    **dict.fromkeys(("above", "below", "at_least", "at_most"), "threshold"),
    **dict.fromkeys(("min", "max"), "extreme"),
    **dict.fromkeys(("before", "after"), "beside"),
}
"""Groups operations so alike that a model which has seen one with a kind has seen them all."""
_STATUS = re.compile(r'view\("med rec"[^()]*\)\.where\(status="([^"]*)"')


@dataclass(frozen=True)
class QueryChain:
    """One query: a kind of entry, the names that it asks for, and the operations applied to it in order.

    A second query, which this one is compared with or timed by, is a chain of its own.
    """

    kind: str
    names: tuple[str, ...]
    operations: tuple[str, ...] = ()


@lru_cache(maxsize=256)
def parse_chains(program: str) -> tuple[QueryChain, ...]:
    """Return the program's queries. The first is the one that the program is about."""
    variables: dict[str, QueryChain] = {}
    found: list[QueryChain] = []
    for statement in ast.parse(program).body:
        found += _walk_chains(statement, variables)
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if chain := _parse_chain(
                value, variables
            ):
                variables[name] = chain
    return tuple(found)


def find_combinations(program: str) -> set[tuple[str, str]]:
    """Return each (kind, operation) pair that the program uses."""
    return {(chain.kind, operation) for chain in parse_chains(program) for operation in chain.operations}


def label_program(program: str) -> str:
    """Return a label to group similar programs by, such as "labs during threshold any"."""
    if program.startswith("decline"):
        return "decline"
    if "cite=" in program or not (found := parse_chains(program)):
        return "free Python"
    main_chains = [chain for chain in found if chain.kind == found[0].kind]
    operations = [operation for chain in main_chains for operation in chain.operations]
    return " ".join(dict.fromkeys([found[0].kind, *operations]))


def find_quotes(program: str) -> list[str]:
    """Return the names and time phrases that the program copies: not a view's name, or a status in one."""
    parsed = ParsedProgram.parse(program)
    own_words = {*_STATUS.findall(program), *(parsed.views if parsed else ())}
    return [quote.text for quote in parsed.quotes if quote.text not in own_words] if parsed else []


def compile_words(words: str, flags: int = 0) -> re.Pattern[str]:
    """Compile a pattern that matches `words` as whole words, also before a plural "s"."""
    return re.compile(rf"(?<!\w){re.escape(words)}(?=s?(?!\w))", flags)


def align_quotes(program: str, question: Question, links: Sequence[Link] = ()) -> str | None:
    """Return the program with its quotes in the question's letter case, or None if the question lacks one.

    A link's name counts as said.
    """
    sources = [question.text, question.context or "", *(turn.question for turn in question.follows)]
    text = "\n".join([*sources, *(link.name for link in links), *implied_words()])
    for quote in find_quotes(program):
        match = compile_words(quote).search(text) or compile_words(quote, re.IGNORECASE).search(text)
        if match is None:
            return None
        program = program.replace(f'"{quote}"', f'"{match[0]}"')
    return program


def _walk_chains(node: ast.AST, variables: dict[str, QueryChain]) -> Iterator[QueryChain]:
    """Yield every query under `node`. Arithmetic on a query counts as "change", a comparison as "compare"."""
    if chain := _parse_chain(node, variables):
        yield chain
        while isinstance(node, ast.Call | ast.Attribute):
            for argument in node.args if isinstance(node, ast.Call) else ():
                yield from _walk_chains(argument, variables)
            node = node.func if isinstance(node, ast.Call) else node.value
        return
    operator = {ast.BinOp: ("change",), ast.Compare: ("compare",)}.get(type(node), ())
    for child in ast.iter_child_nodes(node):
        for chain in _walk_chains(child, variables):
            yield QueryChain(chain.kind, chain.names, chain.operations + operator)


def _parse_chain(node: ast.AST, variables: dict[str, QueryChain]) -> QueryChain | None:
    """Return the query that `node` evaluates to, or None if it is not one."""
    match node:
        case ast.Call(func=ast.Name(id=kind), args=args) if kind in SOURCES:
            return QueryChain(kind, tuple(str(arg.value) for arg in args if isinstance(arg, ast.Constant)))
        case ast.Name(id=name):
            return variables.get(name)
        case ast.Call(func=ast.Attribute(value=before, attr="first" | "last"), args=[_]):
            operation = "several"
        case ast.Call(func=ast.Attribute(value=before, attr=name)) | ast.Attribute(value=before, attr=name):
            operation = _OPERATION_FAMILIES.get(name, name)
        case _:
            return None
    chain = _parse_chain(before, variables)
    return chain and QueryChain(chain.kind, chain.names, (*chain.operations, operation))
