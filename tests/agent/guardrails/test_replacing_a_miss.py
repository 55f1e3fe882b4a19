"""Whether a program that found a name only under another kind gives way to one that looks there."""

import asyncio

from chartside_agent.access import Caller
from chartside_agent.chart.chart import Chart
from chartside_agent.dialect.linking import link_question
from chartside_agent.guardrails.paraphrases import SiteContext
from chartside_agent.guardrails.pooling import Pool
from chartside_agent.guardrails.review import Reviewer
from chartside_agent.messages import Reply
from chartside_agent.schema import Question
from tests.agent.chart.fhir_builders import InMemorySource, at, condition, find, named, resource

CHART = [
    condition("Gout", at(1)),
    resource("Procedure", code=named("Appendectomy"), performedDateTime=at(2)),
    resource("ServiceRequest", status="active", intent="order", code=named("Colonoscopy")),
]


def decide(question, first, other):
    async def read_site():
        chart = await Chart.open(InMemorySource(CHART), Caller("test", "p"))
        return SiteContext(chart.profile.names, chart.clock, await link_question(question, chart))

    reviewer = Reviewer(Question(question), asyncio.run(read_site()))
    candidates = [
        reviewer.review(f"answer({query})", Reply("", probability=probability), find(query, *CHART))
        for query, probability in ((first, 0.85), (other, 0.1))
    ]
    assert (candidates[0].finding.reason, candidates[1].hits) == ("other_kind", True)
    return Pool(candidates, None).decide().finding


def test_a_procedure_that_was_only_ordered_gets_no_yes_from_a_lesser_candidate():
    done, ordered = 'procedures("colonoscopy").any()', 'tests("colonoscopy").any()'
    assert decide("did she have a colonoscopy?", done, ordered).value is None


def test_a_program_that_ignores_the_glossarys_kind_is_replaced():
    wrong, right = 'tests("appendectomy").any()', 'procedures("appendectomy").any()'
    assert decide("any appendectomy?", wrong, right).value is True
