"""Prints an answer on a terminal.

Chart text is untrusted. It is never read as markup, and its control characters are shown as escapes.
"""

import json
import unicodedata
from typing import Protocol

from rich.console import Console
from rich.text import Text

from chartside_agent.schema import Answer, Part, Row

MAX_EVIDENCE_LINES = 10


class _LinePrinter(Protocol):
    def __call__(self, text: str, style: str = "", label: str = "") -> None: ...


def format_json(answer: Answer) -> str:
    """Return the answer as JSON. It is ASCII, since JSON alone leaves some control characters unescaped."""
    return json.dumps(answer.model_dump(mode="json"), indent=2)


def list_options(answer: Answer) -> list[tuple[str, str]]:
    """Return the words and the program of each choice, or else of each suggestion, in the order shown."""
    choices = [(choice.reading, choice.program) for choice in answer.choices]
    return choices or list(answer.suggested_programs.items())


def show_answer(answer: Answer, evidence_lines: int = MAX_EVIDENCE_LINES) -> None:
    """Print the answer, how the question was read, any warnings, and the first rows of evidence."""
    # Wrapping is left to the terminal, so that a reference can be copied or searched for whole.
    console = Console(soft_wrap=True)

    def show(text: str, style: str = "", label: str = "") -> None:
        line = _escape_control_characters(text).replace("\n", "\n    ")
        line = line.encode(console.encoding, "backslashreplace").decode(console.encoding)
        console.print(Text.assemble((label, "dim"), (line, style)))

    if answer.parts:
        _show_parts(answer, evidence_lines, show)
    else:
        _show_part(answer, evidence_lines, show)
    if offered := list_options(answer):
        lead = "It could be read as" if answer.choices else "This chart can answer"
        show("", label=f"  {lead} (ask again with --choose N):")
        for number, (words, _) in enumerate(offered, 1):
            show(words, label=f"    {number}. ")


def _show_parts(answer: Answer, evidence_lines: int, show: _LinePrinter) -> None:
    for number, part in enumerate(answer.parts, 1):
        show(f"Part {number} of {len(answer.parts)}", "underline")
        _show_part(part, evidence_lines, show)
        show("")
    if answer.status != "answered":
        show(f"{answer.status} ({answer.reason})", "yellow", "Status of the whole: ")
    for warning in answer.warnings:
        if warning.code != "nothing_found" and not any(warning in part.warnings for part in answer.parts):
            show(warning.text, "yellow", "Warning: ")


def _show_part(answer: Part, evidence_lines: int, show: _LinePrinter) -> None:
    """Print a whole answer, or one of its parts."""
    show(answer.text, "bold")
    if answer.kind == "rows" and isinstance(answer.value, list):
        section = None
        for row in answer.value:
            assert isinstance(row, Row)
            if row.section and row.section != section:
                show(section := row.section, "bold", "  ")
            show(_format_row(row), label="    ")
    if answer.status != "answered":
        show(answer.status + (f" ({answer.reason})" if answer.reason else ""), "yellow", "  Status: ")
    if answer.reading:
        is_program = not answer.verified and answer.status != "declined"
        show(answer.reading, label="  Unverified, computed by: " if is_program else "  Read as: ")
    for calculation in answer.calculations:
        show(f"{calculation.formula} ({calculation.source})", label="  Formula: ")
    for warning in answer.warnings:
        show(warning.text, "yellow", "  Warning: ")
    if shown := answer.evidence[:evidence_lines]:
        cut = len(shown) < answer.evidence_total
        show("", label=f"  Evidence ({len(shown)} of {answer.evidence_total}):" if cut else "  Evidence:")
        for row in shown:
            show(_format_row(row), label="    ")


def _format_row(row: Row) -> str:
    value = "" if row.value is None else f"{row.comparator or ''}{row.value} {row.unit or ''}".strip()
    notes = {"flag": row.flag, "range": row.range, "status": row.status, **(row.details or {})}
    remarks = "; ".join(f"{name}: {note}" for name, note in notes.items() if note)
    return "  ".join(filter(None, [row.time, row.name, value, remarks and f"({remarks})", row.reference]))


def _escape_control_characters(text: str) -> str:
    def is_control(character: str) -> bool:
        return character != "\n" and unicodedata.category(character) in {"Cc", "Cf", "Cs", "Zl", "Zp"}

    return "".join(ascii(character)[1:-1] if is_control(character) else character for character in text)
