"""Questions that ask several things, through the loop with a scripted model."""

import orjson
import pytest
import pytest_asyncio

from chartside_agent.fhir_server.server import serve_files
from chartside_agent.messages import Reply
from chartside_evals.dataset import Gold
from chartside_evals.scoring import gold_from_finding, grade
from tests.agent.chart.fhir_builders import PATIENT, at, potassium, resource, vital
from tests.agent.test_loop import asking

pytestmark = pytest.mark.asyncio(loop_scope="module")

DOUBTFUL = {"modifierExtension": [{"url": "https://example.org/doubtful", "valueBoolean": True}]}
CHART = [
    PATIENT,
    potassium(3.2, at(11)),
    potassium(4.1, at(12)),
    vital("Body weight", 70, at(12), "kg"),
    vital("Body height", 200, at(12), "cm"),
    vital("Heart rate", 80, at(11), "/min"),
    vital("Heart rate", 150, at(12), "/min") | DOUBTFUL,
    resource("Condition", code={"text": "Asthma"}),
]
LAST_K, WEIGHT, PULSE = 'labs("K").last()', 'vitals("weight").last()', 'vitals("pulse").last()'


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chart")
    (folder / "chart.ndjson").write_bytes(b"\n".join(map(orjson.dumps, CHART)))
    with serve_files(folder, tmp_path_factory.mktemp("cache")) as url:
        async with asking(url) as ask:
            yield ask


def outline(answer):
    return [(part.status, part.value) for part in answer.parts]


async def test_each_part_has_its_own_value_and_citations_and_the_whole_is_rows(ask):
    answer = await ask(f"answer({LAST_K}, {WEIGHT})", question="last K and weight?")
    assert [(part.kind, part.value) for part in answer.parts] == [("number", 4.1), ("number", 70)]
    assert [[row.value for row in part.evidence] for part in answer.parts] == [[4.1], [70]]
    assert (answer.status, answer.kind, answer.unit) == ("answered", "rows", None)
    assert [row.section for row in answer.value] == [part.reading for part in answer.parts]


async def test_a_part_carries_its_own_calculation_or_view(ask):
    program = 'answer(calculate("BMI"), view("lines"), decline("derived", "HEART score"))'
    answer = await ask(program, question="BMI, lines and HEART score")
    bmi, lines, score = answer.parts
    assert (bmi.value, len(bmi.calculations)) == (pytest.approx(17.5), 1)
    assert (lines.view, score.reason, answer.view, answer.calculations) == ("lines", "derived", None, [])


async def test_one_query_has_no_parts(ask):
    assert "parts" not in (await ask(f"answer({LAST_K})")).model_dump()


async def test_a_withheld_part_leaves_the_other_standing_and_the_whole_without_a_value(ask):
    answer = await ask(f"answer({LAST_K}, {PULSE})", question="last K and pulse?")
    assert outline(answer) == [("answered", 4.1), ("incomplete", None)]
    assert (answer.status, answer.reason, answer.value) == ("incomplete", "unknown_modifier", None)
    assert answer.text.startswith("Only 1 of the question's 2 parts is answered.\nPotassium was 4.1")
    assert [[each.code for each in part.warnings] for part in answer.parts] == [[], ["unknown_modifier"]]
    assert [row.value for row in answer.evidence if row.section == "Undecided"] == [150]
    assert grade(answer, Gold("values", (4.1,))) == "withheld"


async def test_a_part_that_found_nothing_is_a_warning_beside_the_rows(ask):
    answer = await ask(f'answer({LAST_K}, labs("TSH").last())', question="last K and TSH?")
    assert outline(answer) == [("answered", 4.1), ("none_found", None)]
    assert (answer.status, answer.warnings[0].code) == ("answered", "nothing_found")


async def test_a_yes_says_which_part_it_answers_and_is_graded_as_that_part(ask):
    question = "does she have asthma and does she have gout"
    answer = await ask('answer(conditions("asthma").any(), conditions("gout").any())', question=question)
    assert outline(answer) == [("answered", True), ("answered", False)]
    assert not any(line.startswith(("Yes", "No")) for line in answer.text.splitlines())
    assert grade(answer, Gold("yes_no", (True,))) == "wrong"
    assert grade(answer, gold_from_finding(answer)) == "right"
    other = await ask(
        'answer(conditions("asthma").any(), conditions("asthma").any())',
        question="does she have asthma",
    )
    assert grade(other, gold_from_finding(answer)) == "wrong"


@pytest.mark.parametrize("words", ["", ', "should I give 40 mEq"'])
async def test_a_part_may_be_declined(ask, words):
    question = "last K and should I give 40 mEq?"
    answer = await ask(f'answer({LAST_K}, decline("advice"{words}))', question=question)
    assert outline(answer) == [("answered", 4.1), ("declined", None)]
    assert (answer.status, answer.reason, answer.parts[1].reason) == ("incomplete", "part_declined", "advice")
    assert "gives no clinical advice" in answer.text
    assert grade(answer, Gold("decline")) == "withheld"


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        (f'decline("advice")\nanswer({LAST_K})', "advice"),
        ('answer(decline("advice"), decline("action"))', "advice"),
        (f'answer({LAST_K}, decline("other_patient"))', "other_patient"),
        (f'answer(float({LAST_K}), decline("advice"))', "advice"),
        (f'answer({LAST_K}, decline("advice", "give " + "insulin"))', "misread"),
    ],
)
async def test_some_declines_take_the_whole_question(ask, program, reason):
    answer = await ask(program, program, question="last K and should I treat it?")
    assert (answer.status, answer.reason, answer.parts, answer.evidence) == ("declined", reason, [], [])
    assert "insulin" not in answer.model_dump_json(exclude={"steps"})


async def test_half_a_program_is_sent_back_and_may_be_completed(ask):
    whole = f'answer({LAST_K}, conditions("asthma").any())'
    answer = await ask(f"answer({LAST_K})", whole, question="last K and does she have asthma?", tuned=False)
    assert answer.steps[0].output == 'Error: The program leaves out "does she have asthma".'
    assert outline(answer) == [("answered", 4.1), ("answered", True)]


@pytest.mark.parametrize("retry", [Reply(f"answer({LAST_K})", probability=0.1), 'decline("unclear")'])
async def test_a_half_that_stays_unanswered_is_named(ask, retry):
    answer = await ask(f"answer({LAST_K})", retry, question="last K and does she have asthma?")
    assert outline(answer) == [("answered", 4.1), ("declined", None)]
    assert (answer.status, answer.value, answer.confidence) == ("incomplete", None, 0.9)
    assert 'Not answered: "does she have asthma".' in answer.text
    assert answer.suggestions == ["Is there any record of asthma?"]


async def test_queries_that_swap_their_clauses_are_declined(ask):
    swapped = 'answer(labs("K").min(), vitals("weight").max())'
    answer = await ask(swapped, swapped, question="highest K and lowest weight")
    assert (answer.status, answer.reason, answer.parts) == ("declined", "misread", [])
