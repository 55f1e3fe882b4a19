"""Operations that count from a start or a stop: which day it is today, and the time since something stopped.

For a drug, both work on its courses, so that an order and its doses are weighed together.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from chartside_agent.chart.caveats import CaveatCode, UndecidedReason
from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import Entry, source_entries
from chartside_agent.chart.kinds import STAYS
from chartside_agent.chart.names import fold
from chartside_agent.chart.readers.medications import SETTING
from chartside_agent.chart.times import Clock, Moment, format_moment
from chartside_agent.chart.times.formatting import format_instant
from chartside_agent.query.aggregates import result_entry, with_results
from chartside_agent.query.clinical.courses import COURSES, MAX_COURSE_GAP, day_number, select_courses
from chartside_agent.query.fields import ago
from chartside_agent.query.rendering import format_entries, format_entry, format_value, join_words
from chartside_agent.query.selection import ResultType, Selection, Undecided
from chartside_agent.query.syntax import Call, QueryError, call

_DRUG_SOURCES = ("orders", "given", "infusions")
_NO_BEARING = {"day": ("first", "last", "active"), "since_stopped": ("last", "stopped")}
"""For each operation, the steps before it that would only hide a drug's other courses."""
_MAX_DOSE_GAP = 2 * MAX_COURSE_GAP
"""An order may stay active through a longer gap in its doses, but the course may then have stopped."""
_PRESENT = ("today", "now", "right now", "this morning", "this am")


def day(selection: Selection) -> Selection:
    """Which day it is today of a stay, a line or a drug's course, or after a procedure (its own day is 0)."""
    _check_has_entries(selection, "day")
    # A procedure that is under way, such as ventilation, is counted as a line is.
    is_under_way = any(entry.active and entry.series for entry in selection.entries[-1:])
    if selection.kind.name == "procedures" and not is_under_way:
        return _days_after(selection)
    if selection.kind is COURSES:
        return _day_of_treatment(selection)
    now = selection.chart.clock.now
    running = _keep_dated(selection.filter(lambda entry: _goes_on(entry, now), ""))
    if selection.kind.name in STAYS:  # of two that are open, the earlier was never closed
        running = replace(running, entries=running.entries[-1:])
    results, sentences = [], []
    for entry in running.entries:
        assert entry.time
        number = day_number(entry.time, now, selection.chart.clock)
        results.append(result_entry(selection, number, None, [entry]))
        sentences.append(f"Today is day {number} of {format_entry(entry)}.")
    return _with_day(running, results, [*sentences, "The first day is day 1."], selection.entries)


def since_stopped(selection: Selection, unit: str = "hours") -> Selection:
    """Time since the last of them stopped or came out. If one goes on, the answer says so."""
    _check_has_entries(selection, "since_stopped")
    reading = f"time since the last {selection.singular} ended"
    records = list(source_entries(selection.entries))
    if running := _find_running(selection.entries):
        plain = replace(with_results(selection, [], reading), undecided=(), context_entries=tuple(running))
        return plain.doubt(CaveatCode.ONGOING, "It has not stopped.")
    stops = [(entry, _find_stop(entry)) for entry in selection.entries]
    dated = [(stop, entry) for entry, stop in stops if stop]
    selection = selection.with_undecided(
        Undecided(entry, UndecidedReason.UNCERTAIN_TIME if entry.active is False else _why_unsure(entry))
        for entry, stop in stops
        if not stop
    )
    if not dated:
        return with_results(selection, [], reading)
    stop, latest = max(dated, key=lambda pair: pair[0].start)
    selection = selection.rule_out(lambda entry: _was_over_by(entry, stop.start))
    # `ago` counts from an entry's start, so the stop takes its place.
    counted = ago(replace(selection, entries=(replace(latest, time=stop, end=None),)), unit)
    results = [result_entry(selection, e.value or 0, e.unit, [latest]) for e in counted.entries]
    is_dosed = any(e.kind == "given" and e.time == stop and not e.end for e in source_entries([latest]))
    how = "was last given" if is_dosed else "ended"
    sentence = " ".join(f"{format_value(e)}: {latest.name} {how} on {format_moment(stop)}." for e in results)
    counted = replace(with_results(counted, results, reading), sentence=sentence)
    if ordered := [record for record in records if record.kind == "orders" and record.active]:
        text = f"It is not running, but is still ordered: {format_entries(ordered)}."
        return replace(counted, compared=tuple(ordered)).warn(CaveatCode.ONGOING, text)
    if is_dosed and latest.active is None:
        return counted.warn(CaveatCode.ONGOING, "No order shows that it was stopped, so a dose may follow.")
    return counted


def counts_courses(source: Call, calls: Sequence[Call]) -> bool:
    """Whether the query is about a drug's courses, and not about single orders or doses."""
    return source.name in _DRUG_SOURCES and any(step.name in _NO_BEARING for step in calls)


async def select_counted_courses(
    chart: Chart, source: Call, calls: Sequence[Call]
) -> tuple[Selection, list[Call]]:
    """Select the courses of the drugs that `source` names, and return them with the steps to apply."""
    names = [name for name in source.args if isinstance(name, str)]
    if not names or len(names) < len(source.args) or source.keywords:
        raise QueryError(f'Name the drug or the class, as in {source.name}("antibiotics").')
    at = next(i for i, step in enumerate(calls) if step.name in _NO_BEARING)
    idle = [call(name) for name in _NO_BEARING[calls[at].name]]
    courses, named = await select_courses(chart, names), join_words(names, last="or")
    return (
        replace(courses, singular=f"course of {named}", plural=f"courses of {named}"),
        [*(step for step in calls[:at] if step not in idle), *calls[at:]],
    )


def drop_today_before_day(calls: list[Call]) -> list[Call]:
    """Drop `during("today")` from a query for `day()`, since the start that it counts from is earlier."""
    if call("day") not in calls:
        return calls
    return [s for s in calls if not (s.name == "during" and s.args and fold(str(s.args[0])) in _PRESENT)]


def look_at_every_line(source: Call, calls: list[Call]) -> list[Call]:
    """Rewrite a `last()` that would pick a line that came out, and so hide an older one that is still in."""
    if source.name == "devices" and calls[-2:] == [call("last"), call("day")]:
        return [*calls[:-2], call("active"), *calls[-2:]]
    if source.name == "devices" and [step.name for step in calls[-2:]] == ["last", "since_stopped"]:
        return [*calls[:-2], calls[-1]]
    return calls


def _check_has_entries(selection: Selection, operation: str) -> None:
    if selection.result_type is not ResultType.ENTRIES:
        raise QueryError(f".{operation}() follows entries. Leave out the field before it.")


def _why_unsure(entry: Entry) -> UndecidedReason:
    on_hold = any(record.status == "on-hold" for record in source_entries([entry]))
    return UndecidedReason.ON_HOLD if on_hold else UndecidedReason.UNKNOWN_STATUS


def _goes_on(entry: Entry, now: datetime) -> bool | UndecidedReason:
    if (entry.end and entry.end.end <= now) or (entry.time and entry.time.start > now):
        return False
    return _why_unsure(entry) if entry.active is None else entry.active


def _keep_dated(selection: Selection) -> Selection:
    """Keep the entries whose start is known to the day."""
    return selection.filter(
        lambda e: bool(e.time and e.time.precision in ("day", "time")) or UndecidedReason.UNCERTAIN_TIME, ""
    )


def _with_day(
    selection: Selection, results: Sequence[Entry], sentences: Sequence[str], candidates: Sequence[Entry]
) -> Selection:
    """Return the selection holding these day numbers or, with none, showing the latest of the candidates."""
    counted = with_results(selection, results, f"today's day of the {selection.singular}")
    if results:
        shape = ResultType.ROWS if len(results) > 1 else ResultType.VALUES
        return replace(counted, sentence=" ".join(sentences), value_type="derived", result_type=shape)
    if not candidates:
        return counted
    counted = counted.doubt(CaveatCode.NO_SUCH_EVENT, "None is under way.")
    return replace(counted, context_entries=tuple(candidates[-1:]))


def _days_after(selection: Selection) -> Selection:
    """Count the days after the latest procedure of each name. Surgeons call the day of an operation day 0."""
    clock, dated = selection.chart.clock, _keep_dated(selection)
    latest = {entry.name: entry for entry in dated.entries}
    dated = dated.rule_out(
        lambda e: bool(e.time and (own := latest.get(e.name)) and own.time and e.time.end < own.time.start)
    )
    results, sentences = [], []
    for entry in latest.values():
        assert entry.time
        number = day_number(entry.time, clock.now, clock) - 1
        results.append(result_entry(selection, number, None, [entry]))
        sentences.append(f"Today is day {number} after {entry.name} of {format_moment(entry.time)}.")
    return _with_day(dated, results, [*sentences, "The day of a procedure is day 0."], ())


def _day_of_treatment(selection: Selection) -> Selection:
    """Count from the first of the courses that lead, with no day's break, to one that is under way."""
    clock = selection.chart.clock
    known = selection.filter(lambda course: _is_under_way(course, selection.chart) or True, "")
    running = [course for course in known.entries if _is_under_way(course, selection.chart) is True]
    # Eye drops are no part of "day 6 of antibiotics".
    running = [course for course in running if not _is_local(course)] or running
    # Nor is an old prescription that was never closed, beside drugs that are being given.
    is_dosed, due = any(map(_last_dose, running)), clock.now - MAX_COURSE_GAP
    idle = [c for c in running if is_dosed and not _last_dose(c) and c.time and c.time.end < due]
    running = [course for course in running if course not in idle]
    chain = _lead_up_to(running, known.entries, selection.chart)
    start = chain[0].time if chain else None
    since = (start.start if start else clock.now) - MAX_COURSE_GAP
    known = known.rule_out(
        lambda e: _was_over_by(e, since) or bool(start and e.time and e.time.start >= start.start)
    )
    if not start:
        return _with_day(known, [], [], known.entries)
    if start.precision not in ("day", "time"):
        known = known.with_undecided([Undecided(chain[0], UndecidedReason.UNCERTAIN_TIME)])
    known = known.with_undecided(filter(None, (_find_break(course, clock) for course in running)))
    number = day_number(start, clock.now, clock)
    first = "dose of" if any(e.kind != "orders" for e in source_entries(chain[:1])) else "order for"
    sentences = [f"Today is day {number}, from the first {first} {chain[0].name} on {format_moment(start)}."]
    if len(chain) > 1:
        sentences += [
            f"{course.name} is on day {day_number(course.time, clock.now, clock)}, "
            f"from {format_moment(course.time)}."
            for course in running
            if course.time
        ]
    sentences += [f"Not counted, since no dose is charted: {format_entries(idle)}."] if idle else []
    return _with_day(known, [result_entry(selection, number, None, chain)], sentences, ())


def _find_break(course: Entry, clock: Clock) -> Undecided | None:
    """Return the course as undecided if its doses stop for days, so that it may have ended or begun again."""
    doses = [record for record in source_entries([course]) if record.kind == "given"]
    if not doses or not course.time or any(dose.active for dose in doses):
        return None
    spans = sorted((dose.time.start, (dose.end or dose.time).end) for dose in doses if dose.time)
    gaps = [(a[1], b[0]) for a, b in pairwise([*spans, (clock.now,) * 2]) if b[0] - a[1] > _MAX_DOSE_GAP]
    if not gaps:
        return None
    since, until = (format_instant(instant, clock) for instant in gaps[-1])
    number = day_number(course.time, clock.now, clock)
    note = f"Today is day {number} from its first dose, but none is charted from {since} to {until}."
    return Undecided(course, UndecidedReason.CONFLICTING_STATUS, note)


def _is_under_way(course: Entry, chart: Chart) -> bool | UndecidedReason:
    """Whether today is a day of the course: it goes on, or a dose of it was given today."""
    clock = chart.clock
    dose = _last_dose(course)
    if dose and dose.time and day_number(dose.time, clock.now, clock) == 1 and course.active is None:
        return True
    return _goes_on(course, clock.now)


def _is_local(course: Entry) -> bool:
    return course.name.endswith(("(topical)", "(nasal)", "(vaginal)", "(inhaled)", "(eye)", "(ear)"))


def _lead_up_to(running: Sequence[Entry], courses: Sequence[Entry], chart: Chart) -> list[Entry]:
    """Return the running courses with the earlier ones that they follow on from, oldest first."""
    chain = list(running)
    start = min((course.time for course in running if course.time), key=lambda t: t.start, default=None)
    over = [(course.end, course) for course in courses if course.end and not _is_local(course)]
    for end, course in sorted(over, key=lambda pair: pair[0].start, reverse=True):
        if start and course.time and day_number(end, start.start, chart.clock) <= 2:
            chain.append(course)
            start = min(start, course.time, key=lambda time: time.start)
    return sorted(chain, key=lambda course: course.time.start if course.time else chart.clock.now)


def _last_dose(course: Entry) -> Entry | None:
    doses = (record for record in source_entries([course]) if record.kind == "given")
    by_finish = {finish.start: dose for dose in doses if (finish := dose.end or dose.time)}
    return by_finish[max(by_finish)] if by_finish else None


def _is_at_zero(dose: Entry) -> bool:
    """Whether it charts an infusion's rate as 0, which is how some sites record a stop."""
    return dose.details.get("rate", "").partition(" ")[0] == "0"


def _is_switched_off(course: Entry) -> bool:
    """Whether an infusion's last record shows that it ended, whatever became of its order."""
    dose = _last_dose(course)
    if not dose or "rate" not in dose.details:
        return False
    # A scheduled dose may be infused too, and the next one is then still due.
    orders = (record for record in source_entries([course]) if record.kind == "orders" and record.active)
    if any("continuous" not in fold(order.details.get("frequency", "continuous")) for order in orders):
        return False
    return _is_at_zero(dose) or (dose.end is not None and not dose.active)


def _find_running(entries: Sequence[Entry]) -> list[Entry]:
    """Return the records that show that something goes on: for a drug, a dose in progress or its order."""
    running = []
    for entry in entries:
        records = [record for record in source_entries([entry]) if record.active and not _is_at_zero(record)]
        if in_progress := [record for record in records if record.kind == "given"]:
            running += in_progress[-1:]
        elif records and not _is_switched_off(entry):
            running += [records[-1], *filter(None, [_last_dose(entry)])]
    return running


def _find_stop(entry: Entry) -> Moment | None:
    """Return when it ended: for a drug, its last dose, unless an order began after that."""
    if not (dose := _last_dose(entry)) or not dose.time:
        return entry.end
    orders = [record for record in source_entries([entry]) if record.kind == "orders"]
    # What is taken at home is never charted as a dose, so only that order's end tells.
    if at_home := [o for o in orders if _may_be_for_home(o, dose) and _outlasts(o, dose.time)]:
        return at_home[-1].end
    return dose.time if _is_at_zero(dose) else dose.end or dose.time


def _may_be_for_home(order: Entry, last_dose: Entry) -> bool:
    in_the_same_stay = order.encounter is not None and order.encounter == last_dose.encounter
    return SETTING not in order.details and "rate" not in last_dose.details and not in_the_same_stay


def _outlasts(order: Entry, dose: Moment) -> bool:
    if order.end:
        return order.end.start - dose.start > MAX_COURSE_GAP
    return not order.active and bool(order.time and order.time.start > dose.start)


def _was_over_by(entry: Entry, instant: datetime) -> bool:
    """Whether a record that is not understood had at least ended by then."""
    is_one_dose = entry.kind == "given" and "rate" not in entry.details
    last = entry.end or (entry.time if is_one_dose or entry.active is False else None)
    return not entry.active and last is not None and last.end <= instant
