"""Goes through a source's charts a handful at a time, as a cohort doesn't fit in memory."""

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random
from typing import Protocol

from chartside_agent.access.caller import Caller
from chartside_agent.chart.chart import Chart
from chartside_agent.chart.profiles import Profile
from chartside_agent.errors import BadInput
from chartside_agent.evals.cases import Case
from chartside_agent.fhir.source import ChartSource, Resource
from chartside_agent.training.examples.drawing import Drawing
from chartside_agent.training.examples.example import Example
from chartside_agent.training.examples.grammar import Grammar
from chartside_agent.training.examples.holdouts import Holdouts
from chartside_agent.training.examples.runner import Runner
from chartside_agent.training.examples.scenes import IndexedChart
from chartside_agent.training.examples.vocabulary import SiteNames, site_grammar
from chartside_sandbox.interface import Sandbox

_LISTED_PATIENTS = 500
_CHARTS_AT_ONCE = 12
_ENTRIES_AT_ONCE = 40_000
_EXAMPLES_AT_ONCE = 2500
_MISSES_IN_A_ROW = 60


class Cohort(ChartSource, Protocol):
    """A source that can also list its patients."""

    async def patients(self, limit: int) -> list[Resource]: ...


@dataclass(frozen=True)
class Handful:
    charts: Sequence[IndexedChart]
    drawing: Drawing
    holdouts: Holdouts
    done: float
    """The share of the examples that should be there once these charts have given theirs."""


async def draw_cases(
    source: Cohort, sandbox: Sandbox, profile: Profile | None, count: int, seed: int
) -> list[Case]:
    """Different questions about the source's own charts, each with its program and the library's answer.

    None is held out of training. Charts that hold very little may give fewer than `count`.
    """
    examples: list[Example] = []
    async with Runner(sandbox) as runner:
        async for handful in handfuls(source, runner, profile, count, Random(f"questions {seed}")):
            await top_up(examples, handful.drawing.question, round(count * handful.done))
    return [example.case for example in examples]


async def handfuls(
    source: Cohort,
    runner: Runner,
    profile: Profile | None,
    count: int,
    random: Random,
    idle_contexts: Sequence[str] = (),
) -> AsyncIterator[Handful]:
    """Enough for `count` examples."""
    patients = sorted(str(patient["id"]) for patient in await source.patients(_LISTED_PATIENTS))
    if not patients:
        raise BadInput("The source lists no patients. Name one that holds charts, with --fhir or --data.")
    random.shuffle(patients)
    queue, holdouts = cycle(patients), Holdouts(Grammar.load().spellings())
    turns = -(-count // _EXAMPLES_AT_ONCE)
    for turn in range(1, turns + 1):
        charts = await _read(source, profile, islice(queue, min(len(patients), _CHARTS_AT_ONCE)))
        names = SiteNames()
        for chart in charts:
            await names.add(chart.chart)
        drawing = Drawing(site_grammar(names, idle_contexts), charts, runner, holdouts, random)
        yield Handful(charts, drawing, holdouts, turn / turns)


async def top_up(
    examples: list[Example],
    draw: Callable[[], Awaitable[Example | None]],
    count: int,
    repeats: int = 1,
) -> None:
    """Adds to `examples` until there are `count`, or the charts have no more to give."""
    said = Counter(map(_wording, examples))
    misses = 0
    while len(examples) < count and misses < _MISSES_IN_A_ROW:
        misses += 1
        if (example := await draw()) and said[_wording(example)] < repeats:
            said[_wording(example)] += 1
            examples.append(example)
            misses = 0


def _wording(example: Example) -> tuple[object, ...]:
    return example.question.text, example.question.follows, example.earlier


async def _read(source: Cohort, profile: Profile | None, patients: Iterator[str]) -> list[IndexedChart]:
    charts = []
    for patient in patients:
        charts.append(await IndexedChart.read(await Chart.open(source, Caller("training", patient), profile)))
        if sum(chart.size for chart in charts) > _ENTRIES_AT_ONCE:
            break
    return charts
