"""The evaluation loop, and the scorer for Chartside's own agent.

A scorer takes one item, asks it, and returns its result. `evaluate` applies a scorer to many items, for every
kind of run: `chartside bench`, the baselines, the reference programs, FHIR Workbench, calibration and
certification.
"""

import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from chartside_agent.access import Caller
from chartside_agent.chart.elements import reference_of
from chartside_agent.concurrency import gather_or_cancel
from chartside_agent.errors import ChartsideError, Dependency, UpstreamError
from chartside_agent.fhir.resources import Resource
from chartside_agent.fhir.source import ChartSource, ForwardingSource, Page
from chartside_agent.loop import Agent
from chartside_agent.schema import Answer
from chartside_agent.site_profiles import load_profile
from chartside_evals.dataset import AGENTBENCH_PROFILE, Case
from chartside_evals.jsonl import open_results_file
from chartside_evals.judge import NO_VERDICT, Judge
from chartside_evals.results import Result
from chartside_evals.scoring import classify_failure, grade, score_citations, score_retrieval
from chartside_evals.summary import Summary, summarise

_ItemT = TypeVar("_ItemT")
_ResultT = TypeVar("_ResultT", bound=BaseModel)

Scorer = Callable[[_ItemT], Awaitable[_ResultT]]
"""Asks one item and returns its result. A failure to answer is a result; an exception ends the run."""
Ask = Callable[[Case], Awaitable[Answer]]
"""Answers a case by other means than an agent in this process, such as a running service."""


async def evaluate(
    items: Sequence[_ItemT],
    scorer: Scorer[_ItemT, _ResultT],
    on_result: Callable[[_ResultT], Awaitable[None]],
    concurrency: int = 1,
) -> list[_ResultT]:
    """Score the items, `concurrency` at a time, and return the results in the items' order.

    A worker passes each result to `on_result` before it takes the next item, so a run that is cut short
    loses only the items in flight. The first exception from either function cancels the rest, and is raised.
    """
    waiting = enumerate(items)
    results: dict[int, _ResultT] = {}

    async def work() -> None:
        for place, item in waiting:
            results[place] = await scorer(item)
            await on_result(results[place])

    await gather_or_cancel(work() for _ in range(min(concurrency, len(items))))
    return [results[place] for place in range(len(items))]


async def evaluate_with_progress(
    items: Sequence[_ItemT],
    scorer: Scorer[_ItemT, _ResultT],
    out: Path | None = None,
    concurrency: int = 1,
    describe: Callable[[Sequence[_ResultT]], str] = lambda results: "Asking",
) -> list[_ResultT]:
    """Evaluate for a command: show a progress bar, and save each result to `out` as it comes.

    `describe` labels the bar, given the results so far.
    """
    results: list[_ResultT] = []
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with open_results_file(out) as save, Progress(*columns, console=Console(stderr=True)) as bar:
        task = bar.add_task(describe(results), total=len(items))

        async def record(result: _ResultT) -> None:
            results.append(result)
            save(result)
            bar.update(task, advance=1, description=describe(results))

        return await evaluate(items, scorer, record, concurrency)


async def run_suite(
    cases: Sequence[Case],
    scorer: Scorer[Case, Result],
    *,
    baseline: Sequence[Result] | None = None,
    out: Path | None = None,
    concurrency: int = 1,
) -> Summary:
    """Evaluate a suite's cases for a command, and return the run's summary."""
    results = await evaluate_with_progress(cases, scorer, out, concurrency, _describe_progress)
    return summarise(results, baseline)


async def score_case(
    case: Case, asker: Agent | Ask, *, judge: Judge | None = None, narrowed: bool = False
) -> Result:
    """Ask one question, and score the answer in every way that a run reports.

    A failure to answer becomes the result's grade, and is not raised. With `narrowed`, the question is asked
    again under the `agentbench` profile. That, and the score of what was fetched, need `asker` to be an
    `Agent`.
    """
    attempt = await _ask(case, asker)
    answer, narrowed_grade = attempt.answer, None
    if narrowed and isinstance(asker, Agent):
        again = await _ask(case, replace(asker, profile=load_profile(AGENTBENCH_PROFILE)))
        narrowed_grade = grade(again.answer, case.gold)
    judged, judge_error = await _ask_judge(judge, case, answer) if judge else (None, None)
    cut = answer is not None and answer.evidence_total > len(answer.evidence)
    return Result.of(
        case,
        grade=grade(answer, case.gold),
        failure=classify_failure(answer, case.gold),
        cited=None if cut else score_citations(answer, case.gold),
        fetched=None if attempt.fetched is None else score_retrieval(attempt.fetched, case.gold),
        judged=judged,
        judge_error=judge_error,
        judge=judge.model.name if judge else None,
        narrowed_grade=narrowed_grade,
        seconds=attempt.seconds,
        error=attempt.error,
        failed_part=attempt.failed_part,
        answer=answer and answer.abridged(),
    )


def describe_error(failure: Exception) -> tuple[str, Dependency | None]:
    """Return an error's text for a result, and the dependency that failed, if one did.

    Another library's message could hold patient data, so only the name of its type is kept.
    """
    message = str(failure) if isinstance(failure, ChartsideError) else type(failure).__name__
    return message, failure.dependency if isinstance(failure, UpstreamError) else None


def _describe_progress(results: Sequence[Result]) -> str:
    return f"Asking: {sum(result.grade == 'right' for result in results)} right"


@dataclass(frozen=True)
class _Attempt:
    answer: Answer | None
    error: str | None
    failed_part: Dependency | None
    fetched: Collection[str] | None
    seconds: float


async def _ask(case: Case, asker: Agent | Ask) -> _Attempt:
    answer, error, failed_part, fetched = None, None, None, None
    started = time.monotonic()
    try:
        if isinstance(asker, Agent):
            source = _RecordingSource(asker.source)
            fetched = source.fetched
            answer = await replace(asker, source=source).ask(Caller("bench", case.patient), case.question)
        else:
            answer = await asker(case)
    except Exception as failure:  # one question's crash is its grade, not the run's end
        error, failed_part = describe_error(failure)
    return _Attempt(answer, error, failed_part, fetched, time.monotonic() - started)


async def _ask_judge(judge: Judge, case: Case, answer: Answer | None) -> tuple[bool | None, str | None]:
    """Return the judge's verdict and its error. A judge that fails leaves the strict grade standing."""
    try:
        verdict = await judge.verdict(case, answer)
    except UpstreamError as failure:
        return None, str(failure)
    return verdict, NO_VERDICT if verdict is None else None


class _RecordingSource(ForwardingSource):
    """A `ChartSource` that records the reference of each resource that it returns."""

    def __init__(self, source: ChartSource) -> None:
        super().__init__(source)
        self.fetched: set[str] = set()

    async def patient(self, key: str) -> Resource:
        patient = await self.source.patient(key)
        self.fetched.add(reference_of(patient))
        return patient

    async def pages(
        self, resource_type: str, patient_id: str, narrowed: Mapping[str, str] = {}
    ) -> AsyncGenerator[Page, None]:
        async with aclosing(self.source.pages(resource_type, patient_id, narrowed)) as pages:
            async for page in pages:
                self.fetched.update(map(reference_of, page.resources))
                yield page

    async def read(self, references: Collection[str]) -> Mapping[str, Resource]:
        found = await self.source.read(references)
        self.fetched.update(map(reference_of, found.values()))
        return found
