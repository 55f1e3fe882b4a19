import asyncio
import math
from dataclasses import dataclass, field
from random import Random

import pytest

from chartside_agent.errors import BadInput
from chartside_agent.loop import Agent
from chartside_agent.models.interface import ConfidenceSignals
from chartside_agent.schema import Answer, Question
from chartside_evals.dataset import Annotation, Case, Gold
from chartside_evals.training.calibrate import (
    CalibrationSample,
    collect_samples,
    fit_calibration,
    format_report,
    select_cases,
)
from tests.agent.chart.fhir_builders import NOW, InMemorySource, at, potassium
from tests.evals.scripts import Scripted


def answers(count, weights):
    """From a model that is right as often as these weights say."""
    random = Random(0)
    for _ in range(count):
        odds, retried, empty = random.uniform(-2, 8), random.random() < 0.3, random.random() < 0.3
        truth = weights[0] + weights[1] * odds + weights[2] * retried + weights[3] * empty
        right = random.random() < 1 / (1 + math.exp(-truth))
        yield CalibrationSample(ConfidenceSignals(1 / (1 + math.exp(-odds)), retried, empty), right)


def test_the_fit_finds_the_weights_that_made_the_answers():
    weights = (0.5, 0.6, -1.5, -0.8)
    assert fit_calibration(list(answers(20_000, weights))).weights == pytest.approx(weights, abs=0.15)


def test_a_model_that_is_often_wrong_must_be_surer_before_it_answers():
    sound, shaky = (
        fit_calibration(list(answers(500, weights))) for weights in [(7, 1, 0, 0), (-1, 0.6, 0, 0)]
    )
    assert sound.decline_below == 0.5 < shaky.decline_below <= 0.9


def test_the_report_shows_that_an_overconfident_model_was_corrected():
    graded = list(answers(500, (-2, 0.5, 0, 0)))
    brier = format_report(graded, fit_calibration(graded)).splitlines()[-2].split()
    assert float(brier[4]) < 0.7 * float(brier[2])


def test_too_few_answers_are_refused():
    with pytest.raises(BadInput, match="Only 20 answers"):
        fit_calibration(list(answers(20, (0, 1, 0, 0))))


async def test_questions_that_measure_a_model_do_not_set_its_floor():
    case = Case("c", "p", Question("last K?"), Gold("values", (4.1,)), Annotation(split="valid"))
    with pytest.raises(BadInput, match="valid split"):
        await select_cases(None, [case])


async def test_a_gold_that_is_disputed_or_that_its_program_no_longer_gives_is_left_out(sandbox):
    def case(name, value, **fields):
        return Case(name, "p", Question("last K?", NOW), Gold("values", (value,)), **fields)

    program = 'answer(labs("K").last())'
    cases = [
        case("current", 4.1, program=program),
        case("outdated", 3.5, program=program),
        case("no program", 3.5),
        case("disputed", 4.1, program=program, dispute="The gold skips a result."),
    ]
    source = InMemorySource([potassium(3.5, at(10)), potassium(4.1, at(11))])
    kept = await select_cases(Agent(model := Scripted(), sandbox, source), cases)
    assert ([each.id for each in kept], model.heard) == (["current", "no program"], [])


@dataclass
class SlowAgent:
    """Answers 1, with the question as its confidence. A less confident answer takes longer."""

    model: None = None
    asking: set = field(default_factory=set)
    loads: list = field(default_factory=list)

    async def ask(self, caller, question):
        self.asking.add(question.text)
        self.loads.append(len(self.asking))
        for _ in range(round(20 * (1 - float(question.text)))):
            await asyncio.sleep(0)
        self.asking.remove(question.text)
        return Answer.model_construct(
            status="answered", kind="number", value=1, confidence=float(question.text), steps=[]
        )


async def test_questions_asked_at_once_give_their_samples_in_order():
    golds = {0.2: 1, 0.4: 2, 0.6: 1, 0.8: 2, 0.9: 1}
    cases = [Case("c", "p", Question(str(text)), Gold("values", (gold,))) for text, gold in golds.items()]
    samples = await collect_samples(agent := SlowAgent(), cases, concurrency=3)
    assert [(each.signs.probability, each.right) for each in samples] == [
        (text, gold == 1) for text, gold in golds.items()
    ]
    assert max(agent.loads) == 3
