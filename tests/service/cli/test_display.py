import json

from chartside_agent.schema import Answer, Choice, Notice, Part, Row, Usage
from chartside_service.cli.display import format_json, show_answer

HOSTILE = "[red]x[/bold] :smile: \x1b[2J\x9b\r\u202e"


def answer(**fields):
    usage = Usage(prompt_tokens=1, completion_tokens=1, seconds=0.1)
    how = {"id": "a", "confidence": None, "fetched_at": "", "steps": [], "usage": usage, "model": "m"}
    return Answer(**{"status": "answered", "text": "Found.", "verified": True} | how | fields)


def test_an_answer_shows_its_reading_warnings_and_first_evidence(capsys):
    rows = [
        Row(name="CRP", time="2024", value=100, unit="mg/L", comparator=">", reference="Observation/c")
    ] * 3
    warnings = [Notice(code="preliminary", text="Preliminary.")]
    show_answer(answer(reading="Latest CRP", warnings=warnings, evidence=rows, evidence_total=9), 1)
    assert capsys.readouterr().out.splitlines() == [
        "Found.",
        "  Read as: Latest CRP",
        "  Warning: Preliminary.",
        "  Evidence (1 of 9):",
        "    2024  CRP  >100 mg/L  Observation/c",
    ]


def test_rows_are_shown_in_their_sections_and_a_zero_is_a_value(capsys):
    rows = [
        Row(name="Pain", value=0, section="Vitals"),
        Row(name="HR", value=120, flag="H", section="Vitals"),
    ]
    show_answer(answer(kind="rows", value=rows))
    assert capsys.readouterr().out.splitlines()[1:] == ["  Vitals", "    Pain  0", "    HR  120  (flag: H)"]


def test_each_part_is_shown_with_its_own_status_and_a_warning_is_shown_once(capsys):
    own, shared = (
        Notice(code="preliminary", text="Preliminary."),
        Notice(code="uncertified", text="Untested."),
    )
    parts = [
        Part(status="answered", text="4.1.", reading="Latest K", verified=True, warnings=[own]),
        Part(status="declined", text="No advice.", reading="treat it", reason="advice"),
    ]
    show_answer(answer(status="incomplete", reason="part_declined", parts=parts, warnings=[own, shared]))
    assert capsys.readouterr().out.split("\n\n") == [
        "Part 1 of 2\n4.1.\n  Read as: Latest K\n  Warning: Preliminary.",
        "Part 2 of 2\nNo advice.\n  Status: declined (advice)\n  Read as: treat it",
        "Status of the whole: incomplete (part_declined)\nWarning: Untested.\n",
    ]


def test_an_unverified_or_withheld_answer_says_so(capsys):
    show_answer(answer(verified=False, reading="x = 1"))
    show_answer(answer(status="declined", reason="advice", suggested_programs={"last potassium?": "k"}))
    show_answer(answer(status="declined", choices=[Choice(reading=each, program="k") for each in "AB"]))
    shown = capsys.readouterr().out
    assert "Unverified, computed by: x = 1" in shown
    assert "(advice)\n  This chart can answer (ask again with --choose N):\n    1. last potassium?" in shown
    assert "It could be read as (ask again with --choose N):\n    1. A\n    2. B" in shown


def test_markup_and_control_characters_in_a_chart_stay_text(capsys):
    hostile = answer(text=HOSTILE, evidence=[Row(name=HOSTILE)], evidence_total=1)
    show_answer(hostile)
    assert capsys.readouterr().out.count(r"[red]x[/bold] :smile: \x1b[2J\x9b\r\u202e") == 2
    assert format_json(hostile).isascii()
    assert json.loads(format_json(hostile))["text"] == HOSTILE
