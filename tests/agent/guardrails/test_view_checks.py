"""The checks on programs that use a view. The questions are model-written."""

import pytest

from chartside_agent.guardrails.alignment import find_misreading
from chartside_agent.messages import Reply
from chartside_agent.schema import Question
from tests.agent.test_loop import asking, server  # noqa: F401

NOT_ORDERED = 'view("med rec").where(status="not ordered")'
RIGHT = {
    "most recent set of vitals": 'view("vitals")',
    "BP range since midnight": 'view("vitals", "BP").during("since midnight")',
    "how much oxygen is she on": 'view("oxygen")',
    "still on the ventilator?": 'view("oxygen")',
    "what access and drains does she have": 'view("lines")',
    "has the foley come out": 'view("lines", "foley")',
    "anything happen last night": 'view("new").during("last night")',
    "list the abx with their dates, including stopped ones": 'view("antibiotics")',
    "what day of zosyn are we on": 'view("antibiotics", "zosyn")',
    "how many prn dilaudid given yesterday": 'view("prn", "dilaudid").during("yesterday").count()',
    "home medications that haven't been restarted": NOT_ORDERED,
    "what outpatient meds is she not getting": NOT_ORDERED,
    "which of his meds are being held": 'view("med rec").where(status="held")',
    "are we holding the eliquis": 'view("med rec", "eliquis")',
    "was her home lasix ordered": 'view("med rec", "lasix")',
    "prior operations?": 'view("surgeries")',
    "any panic values today": 'view("critical").during("today").any()',
    "does the urine proteus resist bactrim": 'view("susceptibilities", "urine", "proteus", "bactrim")',
    "sensitivities on the pseudomonas": 'view("susceptibilities").where(organism="pseudomonas")',
}
WRONG = [
    ("last potassium", 'view("critical")', 'does not ask for view("critical")'),
    ("what drains does she have", 'view("antibiotics")', 'does not ask for view("antibiotics")'),
    ("prns given yesterday", 'view("prn")', 'leaves out "yesterday"'),
    ("any prn morphine", 'view("prn")', 'leaves out "morphine"'),
    ("any prns", 'view("prn", "morphine")', '"morphine" is not in the question'),
    ("home meds that were changed", NOT_ORDERED, 'does not ask for the status "not ordered"'),
    ("home meds not yet ordered", 'view("med rec").where(status="ordered")', 'leaves out "not yet ordered"'),
    ("hold her home warfarin", 'view("med rec", "warfarin")', 'leaves out "hold"'),
    ("vitals with HR above 120", 'view("vitals")', 'leaves out "above 120"'),
]


@pytest.mark.parametrize(("question", "program"), RIGHT.items())
def test_a_view_that_was_asked_for_passes(question, program):
    assert find_misreading(Question(question), f"answer({program})") is None


@pytest.mark.parametrize(("question", "program", "objection"), WRONG)
def test_a_wrong_view_or_a_dropped_word_is_stopped(question, program, objection):
    assert objection in find_misreading(Question(question), f"answer({program})")


async def test_the_loop_drops_a_wrong_view_and_answers_a_bare_chart_with_what_is_new(server):  # noqa: F811
    async with asking(server) as ask:
        wrong, right = 'answer(view("lines").during("today"))', 'answer(chart().during("today"))'
        answer = await ask(
            Reply(wrong, probability=0.2), others=[(right, 0.7)], question="what happened today"
        )
    assert (answer.view, [row.value for row in answer.value]) == ("new", [4.1])
