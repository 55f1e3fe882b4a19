"""Scores a baseline agent: the judge grades its free text, and what it retrieved shows how it failed."""

import time
from dataclasses import dataclass

from chartside_agent.access import Caller
from chartside_agent.chart.chart import Chart
from chartside_agent.chart.profiles import Profile
from chartside_agent.fhir.source import ChartSource
from chartside_agent.schema import Answer
from chartside_evals.baselines.agents import OVERFLOW, BaselineAgent, BaselineAttempt
from chartside_evals.dataset import Case
from chartside_evals.judge import NO_VERDICT, Judge
from chartside_evals.results import Result
from chartside_evals.runner import describe_error
from chartside_evals.scoring import Failure, Grade, score_retrieval


@dataclass(frozen=True)
class BaselineScorer:
    """Asks a baseline agent each case, and has the judge grade its answer."""

    agent: BaselineAgent
    source: ChartSource
    profile: Profile | None
    judge: Judge

    async def score(self, case: Case) -> Result:
        """Return a case's result. A failure to answer or to judge becomes its grade, and is not raised."""
        started, attempt, error, failed_part = time.monotonic(), None, None, None
        grade: Grade = "error"
        seconds = None
        try:
            chart = await Chart.open(self.source, Caller("bench", case.patient), self.profile)
            attempt = await self.agent.ask(chart, case.question)
            seconds = time.monotonic() - started
            grade = await grade_by_judge(self.judge, case, attempt.answer)
            error = NO_VERDICT if grade == "error" else None
        except Exception as failure:
            error, failed_part = describe_error(failure)
        failure_kind = classify_baseline_failure(attempt, case) if attempt and not error else Failure.ERROR
        return Result.of(
            case,
            agent=self.agent.spec.name,
            grade=grade,
            failure=None if grade == "right" else failure_kind,
            fetched=attempt and score_retrieval(attempt.retrieved, case.gold),
            judged=None if error else grade == "right",
            judge_error=error if attempt else None,
            judge=self.judge.model.name,
            seconds=seconds or time.monotonic() - started,
            error=error,
            failed_part=failed_part,
            answer=attempt and attempt.answer,
        )


def can_be_judged(case: Case) -> bool:
    """Whether a baseline can be asked this case.

    Free text can't be compared with a set of resources or a decline, and the baselines take no follow-ups.
    """
    return case.gold.shape != "decline" and not case.gold.by_reference and not case.question.follows


async def grade_by_judge(judge: Judge, case: Case, answer: Answer) -> Grade:
    """Return the judge's grade of a free-text answer. A verdict that can't be read is an error."""
    if answer.status != "answered":
        return "withheld"
    verdict = await judge.agrees_with_any(case, answer.text)
    return "error" if verdict is None else "right" if verdict else "wrong"


def classify_baseline_failure(attempt: BaselineAttempt, case: Case) -> Failure:
    """Return how an attempt failed, going by what it retrieved.

    A wrong filter in the model's own code leaves no trace, so it counts as `Failure.REST`.
    """
    if attempt.answer.reason == OVERFLOW:
        return Failure.OVERFLOW
    missing = {reference.partition("/")[0] for reference in case.gold.references - attempt.retrieved}
    if not missing or not attempt.asked_for:
        return Failure.REST
    if case.resource_type not in missing:
        return Failure.UNFOLLOWED
    return Failure.TOO_NARROW if case.resource_type in attempt.asked_for else Failure.WRONG_TYPE
