"""Decides what a selection lets us say: an answer, nothing found, or an incomplete record."""

from collections.abc import Sequence
from dataclasses import replace

from chartside_agent.answers import Finding, Scalar, Status, Value, ValueKind
from chartside_agent.chart.entries import Entry, evidence
from chartside_agent.chart.kinds import KINDS, MEASUREMENTS
from chartside_agent.chart.names import fold
from chartside_agent.chart.queries.rendering import capitalised, lines, sentence
from chartside_agent.chart.queries.selection import Selection
from chartside_agent.chart.queries.settle import settle

MOST_ROWS = 1000
_SAID_ALOUD = (
    "mixture", "preliminary", "unconfirmed", "ongoing", "missing_field", "not_numeric", "no_value",
    "mixed_specimens", "near_spelling", "related_names", "other_kind", "several_events", "undecided",
    "one_sided", "nothing_found", "on_hold", "held_dose", "unread_elsewhere",
)  # fmt: skip
"""Warnings that change what the value means, and so belong in its sentence too."""


def conclude(selection: Selection) -> Finding:
    selection = settle(selection)
    caveats, entries = selection.caveats, selection.entries
    if caveats.gaps and not _is_sighting(selection):
        return _finding(selection, "incomplete", incomplete(caveats.gaps), reason="partial_record")
    if not entries or (selection.is_empty and caveats.doubts):
        why = "".join(f" {doubt.text}" for doubt in caveats.doubts)
        text = f"Nothing was found for: {selection.reading}.{why}{_beside(selection)}{_looked(selection)}"
        return _finding(
            selection, "none_found", text, caveats.doubts[0].code if caveats.doubts else "no_match"
        )
    kind, value, unit = _value(selection)
    aloud = "".join(f" {warning.text}" for warning in caveats.warnings if warning.code in _SAID_ALOUD)
    text = sentence(selection, as_rows=kind == "rows") + _beside(selection) + aloud
    if kind == "rows" and len(entries) > MOST_ROWS:
        selection = selection.warn(
            "shortened", f"Only the latest {MOST_ROWS} of {len(entries)} rows are given."
        )
    finding = _finding(selection, "answered", text + (_looked(selection) if selection.is_empty else ""))
    return finding.model_copy(update={"kind": kind, "value": value, "unit": unit})


def conclude_together(selections: Sequence[Selection]) -> Finding:
    """Several queries at once: each has its own sentence, and its own section of rows."""
    findings = list(map(conclude, selections))
    if len(findings) == 1:
        return findings[0]
    rows = [
        replace(entry, section=finding.reading).row()
        for selection, finding in zip(selections, findings, strict=True)
        if finding.status == "answered"
        for entry in selection.entries[-MOST_ROWS:]
    ]
    lead = min(findings, key=lambda finding: ("incomplete", "answered", "none_found").index(finding.status))
    cited = evidence(
        entry for part in selections for entry in (*part.entries, *part.backdrop, *part.compared)
    )
    joint = {
        "text": "\n".join(finding.text for finding in findings),
        "reading": "; ".join(finding.reading or "" for finding in findings),
        "evidence": cited,
        "evidence_total": len(cited),
        "warnings": list(dict.fromkeys(warning for finding in findings for warning in finding.warnings)),
    }
    answered = {"kind": "rows", "value": rows, "unit": None} if lead.status == "answered" else {}
    return lead.model_copy(update=joint | answered)


def incomplete(gaps: Sequence[str]) -> str:
    return f"Part of the record could not be read, so no answer is given. {' '.join(gaps)}"


def _is_sighting(selection: Selection) -> bool:
    """What was seen stays true, whatever else could not be read."""
    return selection.holds == "existence" and not selection.needs_all and not selection.is_empty


def _value(selection: Selection) -> tuple[ValueKind, Value, str | None]:
    entries = selection.entries
    values: list[Scalar] = [entry.value for entry in entries if entry.value is not None]
    unique = list(dict.fromkeys(values))
    units = {entry.unit for entry in entries if entry.unit}
    plain = len(values) == len(entries) and len(units) <= 1 and not any(e.comparator for e in entries)
    # A panel has several values, but one time.
    apart = selection.series and not (selection.holds == "times" and len(unique) == 1)
    plain = plain and not selection.period and not apart and selection.holds not in ("tally", "rows")
    one = selection.picked or len(entries) == 1
    taken, words = selection.holds != "entries", isinstance(entries[0].value, str)
    if plain and len(unique) == 1 and (one or (taken and words)) and (taken or selection.kind.measured):
        return _kind_of(entries[0], selection), unique[0], next(iter(units), None)
    # In a list of numbers from several tests, nothing would say which is which.
    if plain and taken and (words or len({fold(entry.name) for entry in entries}) == 1):
        return "list", unique if one or words else values, next(iter(units), None)
    return "rows", [entry.row() for entry in entries[-MOST_ROWS:]], None


def _kind_of(entry: Entry, selection: Selection) -> ValueKind:
    if selection.holds == "times" or (entry.time and entry.value == entry.time.text):
        return "time"
    if isinstance(entry.value, bool):
        return "boolean"
    return "text" if isinstance(entry.value, str) else "number"


def _beside(selection: Selection) -> str:
    if not selection.backdrop:
        return ""
    if selection.kind.name == "allergies":
        return f" The allergy list: {lines(selection.backdrop, len(selection.backdrop), with_time=False)}."
    return f" The record shows: {lines(selection.backdrop)}."


def _looked(selection: Selection) -> str:
    if selection.kind.name in ("notes", "chart", "summary"):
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
