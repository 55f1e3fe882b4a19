"""Chooses a chart, an `as_of` time and dates at which a generated question is likely to have an answer."""

import calendar
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from random import Random

from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import KINDS
from chartside_agent.chart.times import TimePhraseError, parse_time_phrase
from chartside_agent.dialect.linking import LINKED_KINDS, ChartNames, list_labels
from chartside_agent.query.name_search import match_term
from chartside_evals.training.data.grammar import (
    Draft,
    GrammarRule,
    fill_placeholders,
    fill_with_dummies,
    make_placeholder,
)
from chartside_evals.training.data.programs import QueryChain, parse_chains

_DATE_PARTS = {"year": "%Y", "mm": "%m", "dd": "%d", "hh": "%H"}
SCENE_SLOTS = {
    **{slot: [GrammarRule([make_placeholder(slot)])] for slot in (*_DATE_PARTS, "month", "weekday")},
    # One question may hold two of these, which must differ.
    **{
        slot: [GrammarRule([make_placeholder(f"{slot}{n}") for n in range(50)])]
        for slot in ("moment", "number")
    },
}
"""The slots that stay placeholders until `choose_scene` fills them from a chart."""

_PERIOD = re.compile(r'during\("([^"]*)"')
_LAGS = [timedelta(hours=hours) for hours in (0, 6, 12, 24, 24 * 31, 24 * 365)]
"""How long after an entry to try asking, so that a period such as "yesterday" or "last year" holds it."""
_UNDERLYING_KIND = {"fluid_balance": "outputs", "chart": "labs", "summary": "labs"}
"""For a query's source that is not a kind of entry, the kind that stands in for it."""
_RELATIVE_TO_NOW = {"active", "ago"}


@dataclass(frozen=True)
class IndexedChart:
    """A chart with all its entries loaded, and grouped for quick look-up by name."""

    chart: Chart
    entries: dict[str, list[Entry]]
    by_name: dict[str, list[list[Entry]]]
    """For each kind, its entries grouped by label and specimen, so that a name matches a whole group."""
    names: ChartNames
    last_time: datetime
    """The time of the chart's latest entry."""
    _found: dict[tuple[str, str], list[Entry]] = field(default_factory=dict)

    @classmethod
    async def read(cls, chart: Chart) -> "IndexedChart":
        entries = {kind: await chart.entries(kind) for kind in KINDS}
        by_name = {}
        for kind, listed in entries.items():
            groups = defaultdict(list)
            for entry in listed:
                groups[entry.label, entry.details.get("specimen")].append(entry)
            by_name[kind] = list(groups.values())
        names = {kind: list_labels(entries[kind]) for kind in LINKED_KINDS}
        times = (listed[-1].time.start for listed in entries.values() if listed and listed[-1].time)
        return cls(chart, entries, by_name, names, max(times, default=chart.clock.now))

    @property
    def patient(self) -> str:
        return str(self.chart.records.patient["id"])

    @property
    def size(self) -> int:
        return sum(map(len, self.entries.values()))

    def find_entries(self, chain: QueryChain) -> list[Entry]:
        """Return the entries that the query starts from: those of its kind and first name."""
        kind = _UNDERLYING_KIND.get(chain.kind, chain.kind)
        if kind not in KINDS:  # a calculator or a view, whose names are no entry's
            return self.entries["labs"]
        if not chain.names or kind in ("notes", "demographics", "code_status"):
            return self.entries[kind]
        key = (kind, chain.names[0].casefold())
        if key not in self._found:
            groups = {id(group[0]): group for group in self.by_name[kind]}
            firsts = [group[0] for group in groups.values()]
            named = match_term(chain.names[0], firsts, KINDS[kind], self.chart.profile.names)
            self._found[key] = [entry for first in named.entries for entry in groups.get(id(first), ())]
        return self._found[key]


@dataclass(frozen=True)
class Scene:
    """A draft with its placeholders filled, and the chart and time at which to ask it."""

    draft: Draft
    chart: IndexedChart
    as_of: str
    has_subject: bool
    """Whether the chart has entries of what is asked about, though perhaps not in the period asked."""


def choose_scene(draft: Draft, charts: Sequence[IndexedChart], random: Random) -> Scene:
    """Pick a chart that holds the draft's subject, and fit the dates and `as_of` to one of its entries."""
    parseable = fill_with_dummies(draft)
    queries = parse_chains(parseable.first or parseable.code)
    # The order is random, but favours small charts, whose queries cost less.
    by_size = sorted(charts, key=lambda chart: random.random() * (chart.size + 1000))
    with_subject = (chart for chart in by_size if queries and all(map(chart.find_entries, queries)))
    chart = next(with_subject, None) or by_size[0]
    entries = chart.find_entries(queries[0]) if queries else []
    dated = [entry for entry in entries if entry.time]
    focus = random.choice(dated) if dated else None
    time = focus.time.start if focus and focus.time else chart.last_time
    zone = chart.chart.clock.zone
    draft = fill_placeholders(draft, _PlaceholderValues(time.astimezone(zone), dated, random))
    as_of = _choose_as_of(draft, queries, chart, time, random).astimezone(zone).isoformat(timespec="minutes")
    return Scene(draft, chart, as_of, bool(entries) or not queries)


class _PlaceholderValues(dict[str, str]):
    """The words for a draft's placeholders.

    Parts of a date are those of `time`. Moments and thresholds are drawn from `entries` on first use.
    """

    def __init__(self, time: datetime, entries: Sequence[Entry], random: Random) -> None:
        super().__init__({slot: time.strftime(part) for slot, part in _DATE_PARTS.items()})
        self["month"] = random.choice([calendar.month_name, calendar.month_abbr])[time.month]
        self["weekday"] = random.choice([calendar.day_name] * 3 + [calendar.day_abbr])[time.weekday()]
        self._time, self._entries, self._random = time, entries, random

    def __missing__(self, slot: str) -> str:
        entry = self._random.choice(self._entries) if self._entries else None
        if slot.startswith("moment"):
            earlier = self._time - timedelta(minutes=self._random.randrange(3000))
            time = entry.time.start.astimezone(self._time.tzinfo) if entry and entry.time else earlier
            self[slot] = f"{earlier if f'{time:%F %T}' in self.values() else time:%F %T}"
        elif slot.startswith("number"):
            self[slot] = self._draw_threshold(entry.number if entry else None)
        return self.get(slot, make_placeholder(slot))

    def _draw_threshold(self, value: float | None) -> str:
        """Return a round number near `value`, or any plausible number if that is missing or extreme."""
        near = value if value and 0.05 < value < 1e5 else 10 ** self._random.uniform(-0.3, 2.4)
        near *= self._random.uniform(0.85, 1.15)
        rounded = float(f"{near:.{self._random.choice([2, 2, 2, 3]) if near > 10 else 2}g}")
        return str(rounded) if self._random.random() < 0.06 else f"{rounded:g}"


def _choose_as_of(
    draft: Draft, queries: Sequence[QueryChain], chart: IndexedChart, time: datetime, random: Random
) -> datetime:
    """Return a moment to ask at, such that the question's period, if it has one, includes `time`."""
    delay = timedelta(minutes=random.randrange(5, 240))
    period = _PERIOD.search(draft.first or draft.code)
    if period is None or 'during("2' in draft.code:
        is_relative = queries and _RELATIVE_TO_NOW.intersection(queries[0].operations)
        return (time if is_relative and random.random() < 0.5 else max(time, chart.last_time)) + delay
    for now in (time + lag + delay for lag in _LAGS):
        try:
            parsed = parse_time_phrase(period[1], replace(chart.chart.clock, now=now))
            window = None if parsed.needs_stays else parsed.window(())
        except TimePhraseError:
            break
        if window is None or ((window.start or time) <= time < (window.end or now)):
            return now
    return time + delay
