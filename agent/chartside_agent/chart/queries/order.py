"""Which steps may follow an aggregate.

Its result has no time, flag or other field of the entries. A step that looks for one would find nothing,
and that would pass for "not in the chart".
"""

from chartside_agent.chart.queries.selection import Selection
from chartside_agent.chart.queries.syntax import Call, QueryError

_AGGREGATES = {name: f".{name}()" for name in ("any", "count", "sum", "mean", "names", "kinds")} | {
    "net": "a fluid balance",
    "minus": "a difference",
    "compare": "a comparison",
}
"""Each with the words for it in an error."""
_OF_A_YES_OR_NO = frozenset({"any", "value", "compare", "first", "last"})
_OF_A_NUMBER = _OF_A_YES_OR_NO | {
    "name", "unit", "above", "below", "at_least", "at_most", "min", "max", "count", "distinct", "sum",
    "mean", "minus",
}  # fmt: skip


def aggregates_all(step: Call, result: Selection) -> bool:
    """A result for each period has that period as its time, and some kinds are never counted."""
    return step.name in _AGGREGATES and result.holds != "entries" and not result.period


def check_follows(step: Call, aggregate: Call) -> None:
    if step.name not in (_OF_A_YES_OR_NO if aggregate.name in ("any", "compare") else _OF_A_NUMBER):
        made = _AGGREGATES[aggregate.name]
        cure = "Put it before, or leave one of them out."
        raise QueryError(f".{step.name} can't follow {made}, which leaves a result and no entries. {cure}")
