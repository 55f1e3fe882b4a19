"""What a bench run records: a result for each question, and their summary."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt
from statistics import NormalDist, fmean
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

from chartside_agent.answers import Answer
from chartside_agent.evals.cases import GoldValue
from chartside_agent.evals.grading import Grade

_Z = NormalDist().inv_cdf(0.975)
_ERRORS_SHOWN = 3


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Result(_Record):
    """One line of a run's results file."""

    format: Literal[1] = 1
    id: str
    question: str
    template: str
    flags: list[str]
    gold: list[GoldValue]
    grade: Grade
    precision: float | None
    recall: float
    evidence_cut: bool
    """The reply held only part of its evidence, so recall may be understated."""
    seconds: float
    """As the caller waited."""
    error: str | None
    answer: Answer | None


class Score(_Record):
    questions: int
    right: int
    wrong: int
    withheld: int
    error: int
    accuracy: float | None
    """The share that was right; null where there was no question."""
    interval: tuple[float, float] | None
    """Wilson's, at 95%."""


class Summary(_Record):
    format: Literal[1] = 1
    model: str | None
    overall: Score
    non_empty: Score
    """Apart, because a broken lookup also gets the empty golds right."""
    empty: Score
    citation_precision: float | None
    citation_recall: float | None
    evidence_cut: int
    """How many replies held only part of their evidence."""
    mean_steps: float | None
    mean_tokens: float | None
    mean_seconds: float | None
    errors: dict[str, int]
    """How often each error ended a question, commonest first."""

    def render(self) -> str:
        """The summary as plain text."""
        heading = "".join(f"{name:>10}" for name in ("questions", *get_args(Grade), "accuracy"))
        lines = [
            f"Model: {self.model or 'none answered'}",
            "",
            f"{'':<16}{heading}  95% interval",
            _line("All", self.overall),
            _line("Non-empty golds", self.non_empty),
            _line("Empty golds", self.empty),
            "",
            f"Citations: precision {_shown(self.citation_precision, '.3f')}, "
            f"recall {_shown(self.citation_recall, '.3f')}"
            + (f" (replies with part of their evidence: {self.evidence_cut})" if self.evidence_cut else ""),
            f"Mean cost: {_shown(self.mean_steps, '.2f')} steps, {_shown(self.mean_tokens, '.0f')} tokens, "
            f"{_shown(self.mean_seconds, '.2f')} s",
        ]
        lines += [f"Error on {count}: {text}" for text, count in list(self.errors.items())[:_ERRORS_SHOWN]]
        return "\n".join(lines)


def summarise(results: Sequence[Result]) -> Summary:
    answers = [result.answer for result in results if result.answer]
    return Summary(
        model=", ".join(sorted({answer.model for answer in answers})) or None,
        overall=_score(results),
        non_empty=_score([result for result in results if result.gold]),
        empty=_score([result for result in results if not result.gold]),
        citation_precision=_mean(result.precision for result in results),
        citation_recall=_mean(result.recall for result in results),
        evidence_cut=sum(result.evidence_cut for result in results),
        mean_steps=_mean(len(answer.steps) for answer in answers),
        mean_tokens=_mean(answer.usage.prompt_tokens + answer.usage.completion_tokens for answer in answers),
        mean_seconds=_mean(result.seconds for result in results),
        errors=dict(Counter(result.error for result in results if result.error).most_common()),
    )


def wilson_interval(right: int, questions: int) -> tuple[float, float]:
    """The 95% interval of a share, which stays sound near 0 and 1 and for few questions."""
    centre = right + _Z**2 / 2
    spread = _Z * sqrt(right * (questions - right) / questions + _Z**2 / 4)
    whole = questions + _Z**2
    return max(0.0, (centre - spread) / whole), min(1.0, (centre + spread) / whole)


def _score(results: Sequence[Result]) -> Score:
    grades, questions = Counter(result.grade for result in results), len(results)
    return Score(
        questions=questions,
        right=grades["right"],
        wrong=grades["wrong"],
        withheld=grades["withheld"],
        error=grades["error"],
        accuracy=grades["right"] / questions if questions else None,
        interval=wilson_interval(grades["right"], questions) if questions else None,
    )


def _mean(numbers: Iterable[float | None]) -> float | None:
    known = [number for number in numbers if number is not None]
    return fmean(known) if known else None


def _line(name: str, score: Score) -> str:
    cells = (score.questions, score.right, score.wrong, score.withheld, score.error)
    interval = f"  {score.interval[0]:.1%} to {score.interval[1]:.1%}" if score.interval else ""
    counts = "".join(f"{cell:>10}" for cell in cells)
    return f"{name:<16}{counts}{_shown(score.accuracy, '.1%'):>10}{interval}"


def _shown(number: float | None, form: str) -> str:
    return "-" if number is None else format(number, form)
