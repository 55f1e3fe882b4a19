"""The sentence of an answer, rendered from its value."""

from collections.abc import Sequence

from chartside_agent.chart.entries import Entry, recorded
from chartside_agent.chart.kinds import MEDICATIONS
from chartside_agent.chart.queries.pooling import is_blood
from chartside_agent.chart.queries.selection import Selection, counted, listed
from chartside_agent.chart.times import spell, spell_age
from chartside_agent.chart.units import spell_number

_LINES = 8
_GLANCE = 30
_LINE_DETAILS = ("route", "frequency", "reaction", "organism", "absent")


def spell_value(entry: Entry) -> str:
    if entry.value is None:
        return ""
    if isinstance(entry.value, bool):
        return "yes" if entry.value else "no"
    value = entry.value if isinstance(entry.value, str) else spell_number(entry.value)
    gap = "" if entry.unit == "%" else " "
    return f"{entry.comparator or ''}{value}{gap}{entry.unit or ''}".rstrip()


def spell_when(entry: Entry) -> str:
    if not entry.time:
        return ""
    return f" {'in' if entry.time.precision in ('month', 'year') else 'on'} {spell(entry.time)}"


def line(entry: Entry, with_time: bool = True) -> str:
    """ "Heparin 5000 units (SC, TID) on 3 Mar 2150 at 08:00"."""
    value = spell_value(entry)
    value = "" if value == entry.name else f": {value}" if value and entry.number is None else f" {value}"
    notes = [entry.flag, *(entry.details.get(key) for key in _LINE_DETAILS)]
    if entry.status in ("preliminary", "partial", "resolved", "inactive", "not-done", "on-hold", "stopped"):
        notes.append(entry.status)
    remarks = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    return f"{_title(entry)}{value.rstrip()}{remarks}{spell_when(entry) if with_time else ''}"


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def sentence(selection: Selection, as_rows: bool) -> str:
    if selection.sentence:
        return selection.sentence
    entries, last = selection.entries, selection.entries[-1]
    if as_rows:
        return _rows(selection)
    if selection.holds == "existence":
        return (
            _yes(selection, last.inputs or ())
            if last.value
            else f"No. The chart doesn't have {selection.one}."
        )
    if selection.holds == "entries":
        return _measurement(selection, last)
    if selection.holds == "times":
        values = listed((spell(entry.time) for entry in entries if entry.time), _LINES)
        return (
            f"{capitalised(selection.reading)}: {values}{_age(selection, last) if selection.picked else ''}."
        )
    when = spell_when(last) + _age(selection, last) if selection.picked and len(entries) else ""
    values = listed(map(spell_value, entries), 2 * _LINES).rstrip(".")
    return f"{capitalised(selection.reading)}: {values}{f',{when}' if when else ''}."


def _title(entry: Entry) -> str:
    specimen = entry.details.get("specimen")
    tells = specimen and specimen.casefold() not in entry.name.casefold()
    unusual = tells and specimen and (entry.kind == "cultures" or not is_blood(specimen))
    return f"{entry.name} [{specimen}]" if unusual else entry.name


def _age(selection: Selection, entry: Entry) -> str:
    age = spell_age(entry.time, selection.chart.clock) if entry.time else None
    return f", {age}" if age else ""


def _measurement(selection: Selection, entry: Entry) -> str:
    if entry.kind == "demographics":
        is_date = entry.time and entry.value == entry.time.text
        return f"{entry.name}: {spell_when(entry)[4:] if is_date else spell_value(entry)}."
    flag = f" ({entry.flag})" if entry.flag else ""
    again = f" That value was recorded {times} times." if (times := counted(selection.entries)) > 1 else ""
    return (
        f"{_title(entry)} was {spell_value(entry)}{flag}{spell_when(entry)}{_age(selection, entry)}.{again}"
    )


def _yes(selection: Selection, found: Sequence[Entry]) -> str:
    latest = list({entry.name: entry for entry in found}.values())
    total = len(list(recorded(found)))
    if len(latest) > 1 and (selection.kind.name in (*MEDICATIONS, "allergies") or len(latest) <= 3):
        return f"Yes. {_lines(latest)}."
    lead = "" if total == 1 else f"There are {total}; the latest is "
    return f"Yes. {lead}{line(found[-1])}{_age(selection, found[-1])}."


def _rows(selection: Selection) -> str:
    entries = selection.entries
    if selection.holds == "tally":
        return f"{capitalised(selection.reading)}: {listed((entry.name for entry in entries), _GLANCE)}."
    times = {entry.time for entry in entries}
    if len(times) == 1:
        when = spell_when(entries[0]) + _age(selection, entries[0])
        return f"{_lines(entries, with_time=False).rstrip('.')}{f',{when}' if when else ''}."
    if selection.latest and selection.picked:
        lines = [line(entry) + _age(selection, entry) for entry in entries]
        return "; ".join(lines[: 2 * _LINES]) + (
            f"; and {len(lines) - 2 * _LINES} more." if len(lines) > 2 * _LINES else "."
        )
    return f"{capitalised(selection.reading)}: {_lines(entries)}."


def _lines(entries: Sequence[Entry], with_time: bool = True) -> str:
    shown = "; ".join(line(entry, with_time) for entry in entries[-_LINES:])
    return shown if len(entries) <= _LINES else f"{len(entries)} in all, ending with {shown}"


def glance(selection: Selection) -> str:
    """What a program sees when it prints a query: a bounded sample, and what is in doubt."""
    entries = selection.entries
    shown = entries[:_GLANCE] if selection.holds == "tally" else entries[-_GLANCE:]
    lines = [
        (f"{entry.name} ({entry.value})" if selection.holds == "tally" else line(entry))[:200]
        for entry in shown
    ] or ["Nothing found."]
    if len(entries) > len(shown):
        lines.append(f"({len(shown)} of {len(entries)} shown)")
    notices = dict.fromkeys((*selection.caveats.warnings, *(() if entries else selection.caveats.doubts)))
    return "\n".join((*lines, *(notice.text[:400] for notice in notices)))
