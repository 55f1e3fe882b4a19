"""Asks a suite's questions, and grades each answer as it comes."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from chartside_agent.answers import EVIDENCE_SHOWN, Answer
from chartside_agent.errors import BadInput, ChartsideError
from chartside_agent.evals.cases import Case
from chartside_agent.evals.grading import grade, score_citations
from chartside_agent.evals.results import Result, Summary, summarise

Ask = Callable[[Case], Awaitable[Answer]]


async def run_bench(
    cases: Sequence[Case], ask: Ask, *, out: Path | None = None, concurrency: int = 1, progress: bool = True
) -> Summary:
    """Grades every case. `out` gets a JSON line for each as it ends, which outlasts a run cut short."""
    if concurrency < 1:
        raise BadInput(f"A concurrency of {concurrency} asks no questions. Give 1 or more.")
    results: list[Result] = []
    columns = (
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[right]} right"),
    )
    with ExitStack() as stack:
        lines = stack.enter_context(create_results_file(out)) if out else None
        bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), disable=not progress))
        task = bar.add_task("Asking", total=len(cases), right=0)

        async def work(waiting: Iterator[Case]) -> None:
            for case in waiting:
                results.append(result := await _result(case, ask))
                if lines:
                    print(result.model_dump_json(), file=lines, flush=True)
                bar.update(task, advance=1, right=sum(done.grade == "right" for done in results))

        waiting = iter(cases)
        async with asyncio.TaskGroup() as workers:
            for _ in range(min(concurrency, len(cases))):
                workers.create_task(work(waiting))
    return summarise(results)


def create_results_file(path: Path) -> TextIO:
    """Readable by its owner alone, because answers hold patient data."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return open(path, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600))
    except OSError as error:
        raise BadInput(f"Can't write results to {path} ({error.strerror}). Name another file.") from None


async def _result(case: Case, ask: Ask) -> Result:
    answer, error = None, None
    started = time.monotonic()
    try:
        answer = await ask(case)
    except ChartsideError as failure:
        error = str(failure)
    except Exception as failure:
        # One question's crash is its grade, not the run's end. Its message could hold patient data.
        error = type(failure).__name__
    seconds = time.monotonic() - started
    citations = score_citations(answer, case.gold)
    return Result(
        id=case.id,
        question=case.question.text,
        template=case.annotation.template,
        flags=sorted(case.annotation.flags),
        gold=list(case.gold.values),
        grade=grade(answer, case.gold),
        precision=citations.precision,
        recall=citations.recall,
        evidence_cut=answer is not None and answer.evidence_total > len(answer.evidence),
        seconds=seconds,
        error=error,
        answer=answer and answer.model_copy(update={"evidence": answer.evidence[:EVIDENCE_SHOWN]}),
    )
