"""Grading an answer in parts, and a view."""

from pathlib import Path

import pytest

from chartside_agent.schema import Finding, Part, Question, Row
from chartside_evals.dataset import Case, Gold, read_cases, write_cases
from chartside_evals.scoring import grade

TWO_PARTS = Gold("parts", parts=(Gold("values", (4.1,)), Gold("yes_no", (True,))))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([4.1, True], "right"),
        ([True, 4.1], "right"),
        ([4.1, False], "wrong"),
        ([4.1, 4.1], "wrong"),
        ([4.1], "wrong"),
    ],
)
def test_each_part_of_the_gold_needs_its_own_right_part(values: list[float], expected: str) -> None:
    parts = [Part(status="answered", value=value, text="") for value in values]

    assert grade(Finding(status="answered", text="", parts=parts), TWO_PARTS) == expected


@pytest.mark.parametrize(("count", "expected"), [(1, "wrong"), (2, "right"), (40, "right"), (41, "wrong")])
def test_a_view_is_short_and_cites_the_required_records(count: int, expected: str) -> None:
    rows = [Row(name="Line", reference=f"Procedure/{number}") for number in range(count)]
    gold = Gold("view", references=frozenset({"Procedure/0", "Procedure/1"}))

    assert grade(Finding(status="answered", value=rows, text=""), gold) == expected


def test_a_questions_file_keeps_the_parts(tmp_path: Path) -> None:
    write_cases([Case("1", "p1", Question("K, and is he on heparin?"), TWO_PARTS)], tmp_path / "cases.jsonl")

    assert read_cases(tmp_path / "cases.jsonl")[0].gold == TWO_PARTS
