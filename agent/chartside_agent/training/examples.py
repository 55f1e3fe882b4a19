"""Writes the file of examples that `chartside train sft` learns from."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from random import Random
from typing import Protocol

from rich.console import Console
from rich.progress import track

from chartside_agent.chart.chart import Chart
from chartside_agent.errors import BadInput
from chartside_agent.evals.agentbench import load_cases
from chartside_agent.evals.cases import Case
from chartside_agent.fhir.source import ChartSource, Resource
from chartside_agent.questions import Caller
from chartside_agent.training.benchmark_examples import confirmed
from chartside_agent.training.example import Example
from chartside_agent.training.generator import generate
from chartside_agent.training.vocabulary import SiteNames, site_grammar
from chartside_sandbox.placements import local_sandbox

SAMPLED_CHARTS = 50
"""How many charts supply names, besides those that the benchmark asks about."""


class Cohort(ChartSource, Protocol):
    """A source that can also list its patients."""

    async def patients(self, limit: int) -> list[Resource]: ...


async def write_examples(
    source: Cohort, out: Path, count: int, seed: int, questions: Path | None = None
) -> None:
    """Write `count` examples, shuffled, as JSON Lines of `{"messages": [...]}`.

    `questions` is FHIR-AgentBench's file. Its train split supplies up to half of the examples.
    """
    _check(out, count)
    cases = load_cases(questions, "train") if questions else []
    names, examples = await _read_charts(source, cases)
    random = Random(seed)
    examples = random.sample(examples, min(len(examples), count // 2))
    examples += islice(generate(site_grammar(names, _standing_context(cases)), seed), count - len(examples))
    random.shuffle(examples)
    _save(examples, out)


def _check(out: Path, count: int) -> None:
    """Before the charts are read, which takes minutes."""
    if count < 1:
        raise BadInput("The number of examples must be at least 1.")
    if out.is_dir() or not out.parent.is_dir():
        raise BadInput(f"Can't write the examples to {out}. Name a file in a folder that exists.")


async def _read_charts(source: Cohort, cases: Sequence[Case]) -> tuple[SiteNames, list[Example]]:
    """One chart at a time, as a cohort doesn't fit in memory."""
    sampled = {patient["id"] for patient in await source.patients(SAMPLED_CHARTS)}
    patients = sorted(sampled | {case.patient for case in cases})
    names, examples = SiteNames(), []
    console = Console(stderr=True)
    for patient in track(patients, "Reading charts", console=console, disable=not console.is_terminal):
        chart = await Chart.open(source, Caller("training", patient))
        await names.add(chart)
        if asked := [case for case in cases if case.patient == patient]:
            examples += await _confirmed(asked, chart)
    return names, examples


async def _confirmed(cases: Sequence[Case], chart: Chart) -> list[Example]:
    # The programs come from this package's own table, not from a model, so the inner wall is enough.
    async with local_sandbox(outer_wall=False) as sandbox:
        return [example for case in cases if (example := await confirmed(case, chart, sandbox))]


def _standing_context(cases: Sequence[Case]) -> list[str]:
    """The benchmark's usual guidance, which the model must learn to pass over in questions of every shape."""
    contexts = Counter(case.question.context for case in cases if case.question.context)
    return [context for context, _ in contexts.most_common(1)]


def _save(examples: Sequence[Example], out: Path) -> None:
    lines = (json.dumps({"messages": list(map(asdict, example.messages()))}) + "\n" for example in examples)
    try:
        out.write_text("".join(lines), encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Can't write the examples to {out}: {error.strerror}.") from error
