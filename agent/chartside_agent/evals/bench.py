"""Asks a suite's questions, and grades each answer as it comes."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from chartside_agent.errors import BadInput
from chartside_agent.evals.cases import Case
from chartside_agent.evals.judge import Judge
from chartside_agent.evals.marking import Ask, grade_case
from chartside_agent.evals.published.marking import Judged
from chartside_agent.evals.results import Result, create_results_file
from chartside_agent.evals.summary import Summary, summarise
from chartside_agent.loop import Agent


async def run_bench(
    cases: Sequence[Case],
    asker: Agent | Ask | Judged,
    *,
    judge: Judge | None = None,
    narrowed: bool = False,
    baseline: Sequence[Result] | None = None,
    out: Path | None = None,
    concurrency: int = 1,
    progress: bool = True,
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
                if isinstance(asker, Judged):
                    result = await asker.result(case)
                else:
                    result = await grade_case(case, asker, judge=judge, narrowed=narrowed)
                results.append(result)
                if lines:
                    print(result.model_dump_json(), file=lines, flush=True)
                bar.update(task, advance=1, right=sum(done.grade == "right" for done in results))

        waiting = iter(cases)
        async with asyncio.TaskGroup() as workers:
            for _ in range(min(concurrency, len(cases))):
                workers.create_task(work(waiting))
    return summarise(results, baseline)
