"""The day's-work set's question files."""

import ast
from collections import Counter

import pytest

from benchmarks.days_work.build import read_questions


@pytest.mark.parametrize(("data_set", "declines"), [("mimic", 8), ("synthea", 7)])
def test_question_files_parse_into_equal_halves(data_set: str, declines: int) -> None:
    questions = read_questions(data_set)
    recipes = [(half, line.recipe and ast.parse(line.recipe, mode="eval")) for half, line in questions]

    assert Counter(half for half, recipe in recipes if recipe) == {"diagnose": 50, "report": 50}
    assert Counter(half for half, recipe in recipes if not recipe) == {
        "diagnose": declines,
        "report": declines,
    }
