"""Tells whether a program's answer was worked out from the chart, or merely typed."""

import ast
from collections.abc import Collection, Iterator, Sequence

_BRANCHES = (ast.If, ast.While, ast.For)


def answers_a_literal(programs: Sequence[str], readers: Collection[str]) -> bool:
    """True if the last program passes `answer` a value that no call of a reader could have affected.

    It follows assignments, mutation, loops and branches through the earlier programs too. It catches a model
    that copies or invents a number, not one bent on hiding that: hence `verified: false`.
    """
    trees = list(filter(None, map(_parsed, programs)))
    derived = set(readers)
    while newly := {name for tree in trees for name in _affected(tree, derived)} - derived:
        derived |= newly
    answers = [
        node
        for node in ast.walk(trees[-1])
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "answer"
    ]
    claims = [call for call in answers if list(map(ast.unparse, call.args)) != ["None"]]
    return not answers or any(not _mentions(call.args, derived) for call in claims)


def _parsed(program: str) -> ast.Module | None:
    try:
        return ast.parse(program)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _affected(tree: ast.Module, derived: set[str]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, _BRANCHES):
            if _mentions([node.iter if isinstance(node, ast.For) else node.test], derived):
                yield from _changed(node)
        elif isinstance(node, ast.FunctionDef):
            if _mentions(node.body, derived):
                yield node.name
        elif isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr) and _mentions(
            [node], derived
        ):
            yield from _changed(node)


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The names that it assigns to, stores into, or calls a method of for its effect."""
    for node in ast.walk(statement):
        match node:
            case (
                ast.Name(id=name, ctx=ast.Store())
                | ast.Subscript(value=ast.Name(id=name), ctx=ast.Store())
                | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name))))
            ):
                yield name


def _mentions(nodes: Sequence[ast.AST], names: set[str]) -> bool:
    return any(
        isinstance(found, ast.Name) and found.id in names for node in nodes for found in ast.walk(node)
    )
