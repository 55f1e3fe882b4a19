"""Runs a query against a chart. Only what is listed here can be called."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from chartside_agent.chart.chart import Chart
from chartside_agent.chart.kinds import KINDS
from chartside_agent.chart.queries import (
    aggregates,
    comparisons,
    fields,
    filters,
    fluids,
    overviews,
    picks,
    thresholds,
    windows,
)
from chartside_agent.chart.queries.held_doses import noting_held_doses
from chartside_agent.chart.queries.idioms import as_meant, fever_spelled_out
from chartside_agent.chart.queries.needs import kinds_needed
from chartside_agent.chart.queries.order import aggregates_all, check_follows
from chartside_agent.chart.queries.passages import search_notes
from chartside_agent.chart.queries.selection import Selection
from chartside_agent.chart.queries.sources import select
from chartside_agent.chart.queries.syntax import Call, Query, QueryError, call
from chartside_agent.concurrency import aside_if_many

Argument = Selection | str | int | float
Operation = Callable[..., Selection | Awaitable[Selection]]

_METHODS: tuple[Operation, ...] = (
    windows.during, windows.before, windows.after,
    filters.where, filters.named, filters.without, filters.active, filters.stopped,
    thresholds.above, thresholds.below, thresholds.at_least, thresholds.at_most, thresholds.abnormal,
    thresholds.positive,
    picks.first, picks.last, picks.nth, picks.min, picks.max,
    aggregates.any, aggregates.count, aggregates.distinct, aggregates.sum, aggregates.mean, aggregates.per,
    comparisons.trend, fields.duration, fields.ago, fields.until, aggregates.names, aggregates.kinds,
)  # fmt: skip
METHODS = {method.__name__: method for method in _METHODS}
"""Each docstring is the method's line in the reference."""
SOURCES = {
    kind.name: kind.about
    for kind in (*KINDS.values(), overviews.CHART, fluids.FLUID_BALANCE, overviews.SUMMARY)
}

_OPERATORS = (comparisons.minus, comparisons.compare)
_IDIOMS = (picks.latest_of_each, filters.ended, fluids.net)
_OPERATIONS: dict[str, Operation] = {
    **METHODS,
    **{hidden.__name__: hidden for hidden in (*_OPERATORS, *_IDIOMS)},
}
_MOST_CALLS = 200
_REDUCING = {"first", "last", "nth", "min", "max", "sum", "mean", "count", "net"}


async def evaluate(query: Query, chart: Chart) -> Selection:
    await asyncio.sleep(0)
    if query.size() > _MOST_CALLS:
        raise QueryError(f"A query can have at most {_MOST_CALLS} calls.")
    await chart.gather(kinds_needed(query, chart.clock))
    source, *calls = fever_spelled_out(query.calls)
    if source.name == "summary":
        return await _summary(source, calls, chart)
    calls = as_meant(source, calls)
    selection = await _apply(await _start(source, chart), calls)
    return await noting_held_doses(selection) if call("active") in calls else selection


async def _start(source: Call, chart: Chart) -> Selection:
    if source.name not in SOURCES:
        raise QueryError(f"There is no {source.name}(). The kinds are {', '.join(SOURCES)}.")
    names = [name for name in source.args if isinstance(name, str)]
    if len(names) < len(source.args) or source.keywords:
        raise QueryError(f'{source.name}() takes only names. For a field use .where(route="iv").')
    if source.name in KINDS:
        return await (
            search_notes(chart, names) if source.name == "notes" else select(chart, KINDS[source.name], names)
        )
    if names:
        raise QueryError(f"{source.name}() takes no names.")
    return await (overviews.whole_chart(chart) if source.name == "chart" else fluids.volumes(chart))


async def _summary(source: Call, calls: Sequence[Call], chart: Chart) -> Selection:
    periods = [await _argument(arg, chart) for step in calls for arg in step.args]
    if source.args or source.keywords or any(step.name != "during" or len(step.args) != 1 for step in calls):
        raise QueryError("summary() takes no names, and only .during() after it.")
    summary = await overviews.summary(chart, [p if isinstance(p, Selection) else str(p) for p in periods])
    return summary if periods else await noting_held_doses(summary)


async def _apply(selection: Selection, calls: Sequence[Call]) -> Selection:
    reductions = 0
    aggregate: Call | None = None
    for step in calls:
        await asyncio.sleep(0)  # other questions, and this one's deadline, get their turn
        if step.name not in fields.FIELDS and step.name not in _OPERATIONS:
            raise QueryError(f"There is no .{step.name}. Use {', '.join((*METHODS, *fields.FIELDS))}.")
        if aggregate:
            check_follows(step, aggregate)
        reductions = 0 if step.name == "per" else reductions + (step.name in _REDUCING)
        if reductions > 1:  # per() governs one reduction; the next is over its results
            selection = replace(selection, period=None)
        if step.name in fields.FIELDS:
            selection = await aside_if_many(len(selection.entries), fields.take, selection, step.name)
        else:
            operation = _OPERATIONS[step.name]
            args = [await _argument(arg, selection.chart) for arg in step.args]
            keywords = {key: await _argument(arg, selection.chart) for key, arg in step.keywords.items()}
            _check(operation, selection, args, keywords)
            size = 0 if inspect.iscoroutinefunction(operation) else len(selection.entries)
            result = await aside_if_many(size, operation, selection, *args, **keywords)
            selection = result if isinstance(result, Selection) else await result
        if aggregates_all(step, selection):
            aggregate = step
    return selection


async def _argument(given: Query | str | int | float, chart: Chart) -> Argument:
    return await evaluate(given, chart) if isinstance(given, Query) else given


def _check(
    operation: Operation, selection: Selection, args: list[Argument], keywords: dict[str, Argument]
) -> None:
    """The operation's own signature is the allow-list for its arguments."""
    signature = inspect.signature(operation)
    try:
        bound = signature.bind(selection, *args, **keywords).arguments
    except TypeError:
        raise QueryError(f"Wrong arguments. Use {usage(operation)}.") from None
    for name, given in bound.items():
        values = given.values() if isinstance(given, dict) else given if isinstance(given, tuple) else [given]
        if not all(isinstance(value, signature.parameters[name].annotation) for value in values):
            raise QueryError(f"Wrong arguments. Use {usage(operation)}.")


def usage(operation: Operation) -> str:
    """`.last(n=1)`"""
    if operation in _OPERATORS:
        return "a - b or a > b, with queries"
    _, *parameters = inspect.signature(operation).parameters.values()
    spelled = (
        str(parameter.replace(annotation=parameter.empty)).replace("'", '"') for parameter in parameters
    )
    return f".{operation.__name__}({', '.join(spelled)})"
