"""Calibrates an adapter's confidence against how often it is right on held-out questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

import numpy as np

from chartside_agent.access import Caller
from chartside_agent.errors import BadInput
from chartside_agent.loop import Agent
from chartside_agent.models.interface import Calibration, ConfidenceSignals
from chartside_agent.schema import Answer
from chartside_evals.dataset import Case, Gold
from chartside_evals.runner import evaluate_with_progress
from chartside_evals.scoring import grade
from chartside_evals.training.data.holdouts import reject_eval_splits
from chartside_evals.training.model_wrappers import UncalibratedModel

_MIN_ANSWERS = 100
_MAX_WRONG_SHARE = 0.03
"""The share of questions that may get a wrong answer above the floor, on wording that is new to the model."""

_FLOORS = [floor / 100 for floor in range(50, 91, 5)]
"""The candidates for the confidence below which an answer is declined.

They run from "more likely right than wrong" to where one wrong answer costs about ten right ones.
"""
_IDENTITY_WEIGHTS = np.array([0.0, 1.0, 0.0, 0.0])
"""The weights that leave the model's probability unchanged. They are the mean of the prior."""
_FIT_STEPS = 2000
_FOLDS = 5
_CONFIDENCE_BANDS = (0, 0.5, 0.8, 0.95, 0.99, 1.01)


@dataclass(frozen=True)
class CalibrationSample:
    """One answer's features, and whether the answer was right."""

    signs: ConfidenceSignals
    right: bool


async def select_cases(agent: Agent, cases: Sequence[Case]) -> list[Case]:
    """Return the cases that can be trusted: undisputed, and with a gold that their own program still gives.

    A gold goes out of date when the chart changes or a release corrects a result. The model's surest answers
    would then count as wrong, which flattens the fit and raises the floor.
    """
    reject_eval_splits(cases, "questions")

    async def is_outdated(case: Case) -> bool:
        if case.program is None:
            return False
        answer = await agent.ask(
            Caller("training", case.patient), replace(case.question, program=case.program)
        )
        return grade(answer, case.gold) == "wrong"

    return [case for case in cases if not case.dispute and not await is_outdated(case)]


async def collect_samples(
    agent: Agent, cases: Sequence[Case], concurrency: int = 1
) -> list[CalibrationSample]:
    """Ask each question through the production loop, and grade the answer.

    A declined question has no confidence, and so gives no sample. The samples are in the questions' order.
    """
    agent = replace(agent, model=UncalibratedModel(agent.model))
    answers = await evaluate_with_progress(
        cases,
        lambda case: agent.ask(Caller("training", case.patient), case.question),
        concurrency=concurrency,
    )
    samples = (_build_sample(answer, case.gold) for answer, case in zip(answers, cases, strict=True))
    return [sample for sample in samples if sample]


def fit_calibration(samples: Sequence[CalibrationSample], declined: int = 0) -> Calibration:
    """Fit the weights, and choose the lowest floor that lets few enough wrong answers through.

    `declined` is how many more questions were asked, and gave no sample.
    """
    if len(samples) < _MIN_ANSWERS:
        raise BadInput(
            f"Only {len(samples)} answers came with a probability, and calibrating takes {_MIN_ANSWERS}. "
            "Give more questions, and check that the model's server returns log probabilities."
        )
    fitted = _fit_weights(samples)
    wrong_confidences = [fitted.confidence(sample.signs) for sample in samples if not sample.right]
    allowed = _MAX_WRONG_SHARE * (len(samples) + declined)
    safe_floors = (
        floor for floor in _FLOORS if sum(confidence >= floor for confidence in wrong_confidences) <= allowed
    )
    return fitted.model_copy(update={"decline_below": next(safe_floors, _FLOORS[-1])})


def format_report(samples: Sequence[CalibrationSample], calibration: Calibration) -> str:
    """Describe the fit: accuracy by band of confidence, the Brier score, and what the floor would decline.

    The figures are cross-validated, so each confidence comes from a fit that left its sample out.
    """
    calibrations = [
        _fit_weights([sample for n, sample in enumerate(samples) if n % _FOLDS != fold])
        for fold in range(_FOLDS)
    ]
    scored = [
        (calibrations[n % _FOLDS].confidence(sample.signs), sample.right) for n, sample in enumerate(samples)
    ]
    lines = [f"{'Confidence':<14}{'answers':>8}{'mean':>8}{'right':>8}"]
    for low, high in pairwise(_CONFIDENCE_BANDS):
        if band := [pair for pair in scored if low <= pair[0] < high]:
            mean, right = map(fmean, zip(*band, strict=True))
            lines.append(f"{low:.2f} to {min(high, 1):<6.2f}{len(band):>8}{mean:>8.1%}{right:>8.1%}")
    before = fmean((sample.signs.probability - sample.right) ** 2 for sample in samples)
    after = fmean((confidence - right) ** 2 for confidence, right in scored)
    below = [right for confidence, right in scored if confidence < calibration.decline_below]
    wrong = sum(not sample.right for sample in samples)
    return "\n".join([
        *lines,
        f"Brier score: {before:.4f} uncalibrated, {after:.4f} calibrated.",
        f"Below {calibration.decline_below:.2f} an answer is withheld: here "
        f"{below.count(False)} of {wrong} wrong ones, and {sum(below)} of {len(samples) - wrong} right ones.",
    ])  # fmt: skip


def _build_sample(answer: Answer, gold: Gold) -> CalibrationSample | None:
    verdict = grade(answer, gold)
    if answer.confidence is None or verdict not in ("right", "wrong"):
        return None
    signals = ConfidenceSignals(answer.confidence, _was_retried(answer), not answer.value)
    return CalibrationSample(signals, verdict == "right")


def _was_retried(answer: Answer) -> bool:
    return any(step.output.rpartition("\n")[2].startswith("Error: ") for step in answer.steps[:-1])


def _fit_weights(samples: Sequence[CalibrationSample]) -> Calibration:
    """Fit a logistic regression, with a unit normal prior around `_IDENTITY_WEIGHTS`."""
    features = np.array([sample.signs.features() for sample in samples], dtype=float)
    right = np.array([sample.right for sample in samples], dtype=float)
    # This bounds the Hessian from above, so the iteration always converges. Newton's method can overshoot.
    step = np.linalg.inv(features.T @ features / 4 + np.eye(len(_IDENTITY_WEIGHTS)))
    weights = _IDENTITY_WEIGHTS
    for _ in range(_FIT_STEPS):
        predicted = (1 + np.tanh(features @ weights / 2)) / 2
        weights = weights - step @ (features.T @ (predicted - right) + weights - _IDENTITY_WEIGHTS)
    rounded = tuple(weights.round(4).tolist())
    return Calibration(weights=rounded, decline_below=_FLOORS[0], questions=len(samples))
