"""The verdict on the model.

The full benchmark must prove that the model is good. Any smaller run can only prove that it is not: ten right
answers of ten have an interval that starts at 72%, and must not cost a hospital its certificate.
"""

from collections.abc import Sequence
from typing import Self

from chartside_agent.evals.results import Result
from chartside_agent.evals.statistics import clustered_interval
from chartside_agent.evals.summary import Paired, Summary
from chartside_service.certification.record import Record
from chartside_service.certification.run import Check, Outcome
from chartside_service.settings import Settings

SLOW_SHARE = 0.05
"""The bar for latency is on the 95th percentile."""


class Policy(Record):
    """Each is the setting of the same name."""

    min_accuracy: float
    max_wrong: float
    max_seconds: float
    max_errors: float
    baseline: str | None
    regression_p: float
    max_drift: float
    certificate_hours: float

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(**{name: getattr(settings, name) for name in cls.model_fields})


def accuracy(summary: Summary, policy: Policy, full: bool) -> Check:
    score, floor = summary.overall, policy.min_accuracy
    assert score.interval and score.accuracy is not None
    low, high = score.interval
    measured = f"{score.right:,} of {score.questions:,} right: {score.accuracy:.1%}"
    measured += f" (95% interval {low:.1%} to {high:.1%})."
    if full:
        outcome, bar = _outcome(low > floor, True), f"The interval must lie above {percent(floor)}."
    else:
        outcome = _outcome(score.accuracy >= floor, high < floor)
        bar = f"The floor is {percent(floor)}. Only on the full benchmark must the interval lie above it."
    return Check(name="accuracy", outcome=outcome, finding=f"{measured} {bar}")


def wrong_answers(results: Sequence[Result], policy: Policy, full: bool) -> Check:
    marks = [(result.patient, result.grade == "wrong") for result in results if not result.dispute]
    if not marks:
        return Check(name="wrong_answers", outcome="not_checked", finding="Every gold is disputed.")
    wrong = sum(mark for _, mark in marks)
    share, limit = wrong / len(marks), policy.max_wrong
    return Check(
        name="wrong_answers",
        outcome=_outcome(not wrong or share < limit, full or clustered_interval(marks)[0] >= limit),
        finding=f"{wrong:,} of {len(marks):,} undisputed questions got a wrong answer: {share:.1%}. "
        f"It must be under {percent(limit)}.",
    )


def regression(change: Paired | None, policy: Policy) -> Check:
    if change is None:
        finding = "No baseline run is pinned: set CHARTSIDE_BASELINE to a run's id."
        return Check(name="regression", outcome="not_checked", finding=finding)
    if not change.questions:
        finding = "The baseline run has no results for these questions."
        return Check(name="regression", outcome="not_checked", finding=finding)
    return Check(
        name="regression",
        outcome=_outcome(change.p_worse >= policy.regression_p, True),
        finding=f"Of {change.questions:,} questions that the baseline run was also asked, "
        f"{len(change.newly_failing):,} newly fail and {len(change.newly_passing):,} newly pass "
        f"(p = {change.p_worse:.2g}). A fall with p under {policy.regression_p:g} fails.",
    )


def latency(summary: Summary, results: Sequence[Result], policy: Policy, full: bool) -> Check:
    if summary.latency is None:
        return Check(name="latency", outcome="not_checked", finding="No question ended without an error.")
    p95, limit = summary.latency.p95, policy.max_seconds
    slow = clustered_interval((r.patient, r.seconds > limit) for r in results if r.grade != "error")
    return Check(
        name="latency",
        outcome=_outcome(p95 <= limit, full or slow[0] > SLOW_SHARE),
        finding=f"95% of answers came within {p95:.1f} s, and half within {summary.latency.p50:.1f} s. "
        f"The limit for 95% is {limit:g} s.",
    )


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def _outcome(meets_the_bar: bool, conclusive: bool) -> Outcome:
    return "passed" if meets_the_bar else "failed" if conclusive else "inconclusive"
