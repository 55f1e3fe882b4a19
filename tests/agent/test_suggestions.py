"""Only questions that the chart answers are suggested, and checking them reads little."""

import asyncio

import pytest

from chartside_agent.access import Caller
from chartside_agent.chart.chart import Chart
from chartside_agent.concurrency import deadline_in
from chartside_agent.dialect.declines import build_decline, decline_part
from chartside_agent.errors import UpstreamUnreachable
from chartside_agent.parts import join_parts
from chartside_agent.query.evaluate import evaluate
from chartside_agent.query.finding import to_finding
from chartside_agent.schema import Choice, Finding, Question
from chartside_agent.suggestions import STARTERS, add_suggestions, find_starters
from tests.agent.chart import fhir_builders as b

LASIX = [b.order("Furosemide", b.at(10), status="active"), b.dose("Furosemide", b.at(11), 40)]
ASTHMA = b.condition("Asthma", b.at(1))
ADVICE = build_decline("advice")


async def open_chart(source, question="", may_read=None):
    chart = await Chart.open(source, Caller("test", "p", may_read))
    return chart.for_question(Question(question, b.NOW))


async def suggest(finding, question, *resources, may_read=None):
    return await add_suggestions(finding, await open_chart(b.InMemorySource(resources), question, may_read))


async def test_a_decline_suggests_what_the_question_named_with_programs_that_answer():
    chart = await open_chart(b.InMemorySource(LASIX), "should I give more lasix?")
    finding = await add_suggestions(ADVICE, chart)
    assert finding.suggested_programs == {
        "Is the patient on lasix?": 'answer(orders("lasix").active().any())',
        "When was lasix last given?": 'answer(given("lasix").last().time)',
        "Which medications are active?": "answer(orders().active())",
    }
    assert finding.suggestions == list(finding.suggested_programs)
    for program in finding.suggested_programs.values():
        assert to_finding(await evaluate(b.query(program.removeprefix("answer")), chart)).status == "answered"


async def test_what_the_chart_lacks_or_the_caller_may_not_read_is_not_suggested():
    problems = ["Which problems are active?"]
    assert (await suggest(ADVICE, "more lasix?", ASTHMA)).suggestions == problems
    narrow = frozenset({"Patient", "Condition"})
    assert (await suggest(ADVICE, "more lasix?", ASTHMA, *LASIX, may_read=narrow)).suggestions == problems
    assert (await suggest(ADVICE, "more lasix?")).suggestions == []


async def test_a_name_from_the_chart_is_quoted_in_its_program():
    result = b.observation('Troponin "T" \\', 0.01, b.at(11))
    chart = await open_chart(b.InMemorySource([result]))
    unknown = to_finding(await evaluate(b.query('labs("troponoid factor").any()'), chart))
    [program] = (await add_suggestions(unknown, chart)).suggested_programs.values()
    assert to_finding(await evaluate(b.query(program.removeprefix("answer")), chart)).value == 0.01


async def test_a_part_that_went_unanswered_gets_its_own_suggestions():
    parts = [Finding(status="answered", text="4.1"), decline_part("not_answered", "does she have asthma")]
    finding = await suggest(join_parts(parts), "", ASTHMA)
    assert [part.suggestions for part in finding.parts] == [[], ["Is there any record of asthma?"]]
    assert finding.suggestions == ["Is there any record of asthma?"]


async def test_a_kind_that_is_asked_for_comes_first():
    finding = await suggest(ADVICE, "do her allergies matter?", *LASIX, b.allergy("Penicillin"))
    assert finding.suggestions == ["Which allergies are recorded?", "Which medications are active?"]


@pytest.mark.parametrize(
    "finding",
    [
        Finding(status="answered", text="Yes."),
        build_decline("other_patient"),
        build_decline("unsure").model_copy(update={"choices": [Choice(reading="A", program="a")]}),
    ],
)
async def test_nothing_is_read_beside_an_answer_or_choices_or_for_another_patient(finding):
    source = b.InMemorySource(LASIX)
    assert (await add_suggestions(finding, await open_chart(source, "lasix?"))).suggestions == []
    assert source.searched == []


async def test_a_decline_that_names_nothing_reads_no_results_or_notes():
    source = b.InMemorySource([ASTHMA])
    await add_suggestions(ADVICE, await open_chart(source, "what should I do?"))
    assert "Condition" in source.searched
    assert {"Observation", "DocumentReference"}.isdisjoint(source.searched)


@pytest.mark.parametrize("hangs", [False, True])
async def test_a_server_that_fails_or_hangs_costs_only_the_suggestions(hangs):
    class Broken(b.InMemorySource):
        async def search(self, resource_type, patient_id):
            await asyncio.sleep(60 if hangs else 0)
            raise UpstreamUnreachable("fhir", "Down.")

    chart = await open_chart(Broken(LASIX))
    with deadline_in(0.1):
        assert await add_suggestions(ADVICE, chart) == ADVICE


async def test_only_the_starters_that_answer_are_kept():
    source = b.InMemorySource([*LASIX, b.vital("Heart rate", 80, b.at(11), "/min")])
    assert await find_starters(await open_chart(source)) == list(STARTERS)
    narrow = await open_chart(source, may_read=frozenset({"Patient", "Observation"}))
    assert await find_starters(narrow) == ["What were the last vital signs?"]
    assert await find_starters(await open_chart(b.InMemorySource([]))) == []
