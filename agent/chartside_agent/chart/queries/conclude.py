"""Decides what a selection lets us say: an answer, nothing found, or an incomplete record."""

from dataclasses import replace

from chartside_agent.answers import Finding, Notice, Scalar, Status, Value, ValueKind
from chartside_agent.chart.entries import Entry, evidence, recorded
from chartside_agent.chart.kinds import KINDS, MEASUREMENTS
from chartside_agent.chart.names import fold
from chartside_agent.chart.queries.pooling import noting_specimens
from chartside_agent.chart.queries.rendering import capitalised, line, sentence
from chartside_agent.chart.queries.selection import Caveats, Selection, listed
from chartside_agent.chart.readers.medications import MIXTURE

MOST_ROWS = 1000
_SAID_ALOUD = (
    "mixture", "preliminary", "pending", "unconfirmed", "ongoing", "missing_field", "not_numeric",
    "mixed_specimens", "near_spelling",
)  # fmt: skip
"""Warnings that change what the value means, and so belong in its sentence too."""


def conclude(selection: Selection) -> Finding:
    selection = settle(selection)
    caveats, entries = selection.caveats, selection.entries
    negative = _is_negative(selection)
    if caveats.gaps and not _is_sighting(selection):
        text = f"Part of the record could not be read, so no answer is given. {' '.join(caveats.gaps)}"
        return _finding(selection, "incomplete", text, reason="partial_record")
    if not entries or (negative and caveats.doubts):
        reason = caveats.doubts[0].code if caveats.doubts else "no_match"
        why = "".join(f" {doubt.text}" for doubt in caveats.doubts)
        text = f"Nothing was found for: {selection.reading}.{why}{_beside(selection)}{_looked(selection)}"
        return _finding(selection, "none_found", text, reason=reason)
    kind, value, unit = _value(selection)
    text = (
        sentence(selection, as_rows=kind == "rows")
        + _beside(selection)
        + (_looked(selection) if negative else "")
    )
    text += "".join(f" {warning.text}" for warning in caveats.warnings if warning.code in _SAID_ALOUD)
    if kind == "rows" and len(entries) > MOST_ROWS:
        selection = selection.warn(
            "shortened", f"Only the latest {MOST_ROWS} of {len(entries)} rows are given."
        )
    return _finding(selection, "answered", text).model_copy(
        update={"kind": kind, "value": value, "unit": unit}
    )


def settle(selection: Selection) -> Selection:
    """Turns what was set aside, and the entries' own cautions, into caveats."""
    selection = noting_specimens(selection)
    behind = list(recorded(selection.entries))
    cautions = tuple(entry.caution for entry in behind if entry.caution)
    selection = selection.with_caveats(Caveats(warnings=cautions))
    if selection.caveats.gaps:
        selection = selection.warn("partial_record", " ".join(selection.caveats.gaps))
    if any(entry.number is not None and entry.unit for entry in selection.entries) and any(
        MIXTURE in entry.details for entry in behind
    ):
        selection = selection.warn(
            "mixture", "A dose is that of a whole mixture, and may be its diluent's volume."
        )
    if selection.entries and (
        missing := [s for s in selection.series if s not in {e.series for e in behind}]
    ):
        selection = selection.warn("nothing_found", f"Nothing was found for {listed(missing)}.")
    empty = not selection.entries or _is_negative(selection)
    if not empty:
        warnings = tuple(warning for warning in selection.caveats.warnings if warning.code != "unclassified")
        selection = replace(selection, caveats=replace(selection.caveats, warnings=warnings))
    for notice, is_doubt in _about_aside(selection, empty):
        selection = selection.with_caveats(Caveats(doubts=(notice,) if is_doubt else (), warnings=(notice,)))
    return selection


def _about_aside(selection: Selection, empty: bool) -> list[tuple[Notice, bool]]:
    """Each notice, with whether it stands in the way of a "no"."""
    aside: dict[str, list[Entry]] = {}
    for each in selection.aside:
        aside.setdefault(each.why, []).append(each.entry)
    notices = []
    if entries := aside.get("left_out"):
        why = listed(entry.left_out or "" for entry in entries)
        notices.append((Notice(code="left_out", text=f"Left out as {why}: {_count(entries)}."), False))
    if entries := aside.get("related_names"):
        text = f"Also in the chart, and not counted: {listed(entry.name for entry in entries)}."
        notices.append((Notice(code="related_names", text=text), True))
    if entries := aside.get("other_kind"):
        places = listed(KINDS[entry.kind].many for entry in entries)
        text = f"Found among the {places} instead: {listed(entry.name for entry in entries)}."
        # Ordered is not given, so an order doesn't put "not given" in doubt.
        notices.append((Notice(code="other_kind", text=text), selection.kind.name not in ("given", "held")))
    if (entries := aside.get("began_earlier")) and (empty or selection.kind.name != "conditions"):
        text = f"Under way then, but begun earlier, so not counted: {_count(entries)}."
        notices.append((Notice(code="began_earlier", text=text), True))
    return notices


def _count(entries: list[Entry]) -> str:
    names = listed((entry.name for entry in entries), 4)
    return f"{len(entries)} {'entry' if len(entries) == 1 else 'entries'} ({names})"


def _is_negative(selection: Selection) -> bool:
    """A "no" or a count of 0 that rests on finding nothing, rather than on a recorded value."""
    results = selection.entries
    return (
        len(results) == 1
        and results[0].inputs is not None
        and all(e.denial for e in results[0].inputs)
        and not results[0].value
    )


def _is_sighting(selection: Selection) -> bool:
    """What was seen stays true, whatever else could not be read."""
    return selection.holds == "existence" and not selection.needs_all and bool(selection.entries[0].value)


def _value(selection: Selection) -> tuple[ValueKind, Value, str | None]:
    entries = selection.entries
    values: list[Scalar] = [entry.value for entry in entries if entry.value is not None]
    unique = list(dict.fromkeys(values))
    plain = len(values) == len(entries) and not any(entry.comparator for entry in entries)
    plain = plain and not selection.period and not selection.series and selection.holds != "tally"
    units = {entry.unit for entry in entries if entry.unit}
    one_thing = selection.kind.measured and (selection.picked or len(entries) == 1)
    if plain and len(unique) == 1 and len(units) <= 1 and (one_thing or selection.holds != "entries"):
        single = selection.picked or len(entries) == 1 or isinstance(unique[0], str)
        if single:
            return _kind_of(entries[0], selection), unique[0], next(iter(units), None)
    # In a list of numbers, nothing would say which is which.
    alike = isinstance(entries[0].value, str) or len({fold(entry.name) for entry in entries}) == 1
    if plain and alike and selection.holds != "entries" and len(units) <= 1:
        repeats_matter = not selection.picked and not isinstance(values[0], str)
        return "list", values if repeats_matter else unique, next(iter(units), None)
    return "rows", [entry.row() for entry in entries[-MOST_ROWS:]], None


def _kind_of(entry: Entry, selection: Selection) -> ValueKind:
    if selection.holds == "times" or (entry.time and entry.value == entry.time.text):
        return "time"
    return (
        "boolean" if isinstance(entry.value, bool) else "text" if isinstance(entry.value, str) else "number"
    )


def _beside(selection: Selection) -> str:
    if not selection.backdrop:
        return ""
    title = "The allergy list" if selection.kind.name == "allergies" else "The record"
    return f" {title}: {'; '.join(line(entry) for entry in selection.backdrop[-20:]).rstrip('.')}."


def _looked(selection: Selection) -> str:
    if selection.kind.name in ("notes", "passages", "chart", "summary", "together"):
        return ""
    kind = KINDS.get(selection.kind.name)
    return f" Looked in the {kind.many if kind else 'structured record'}; notes were not searched."


def _finding(selection: Selection, status: Status, text: str, reason: str | None = None) -> Finding:
    rows = evidence((*selection.entries, *selection.backdrop, *selection.compared))
    ask = "What was the last {}?" if selection.kind.name in MEASUREMENTS else "Is there any record of {}?"
    related = (aside.entry.name for aside in selection.aside if aside.why in ("related_names", "other_kind"))
    names = dict.fromkeys((*related, *selection.caveats.nearest)) if status == "none_found" else {}
    return Finding(
        status=status,
        text=text,
        reading=capitalised(selection.reading),
        verified=True,
        evidence=rows,
        evidence_total=len(rows),
        warnings=list(selection.caveats.warnings),
        reason=reason,
        suggestions=[ask.format(name) for name in names][:3],
    )
