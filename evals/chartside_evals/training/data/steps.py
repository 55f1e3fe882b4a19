"""Runs the steps of an example: its final program, and any look at the chart or mistake that comes first.

An example always shows the real output or error of a step, and never an invented one.
"""

import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from random import Random
from typing import Self

from chartside_agent.chart.chart import Chart
from chartside_agent.episode import Episode
from chartside_agent.schema import Question, StepOutcome
from chartside_evals.training.data.examples import EarlierStep
from chartside_evals.training.data.grammar import Draft, GrammarRule, fill_placeholders, make_placeholder
from chartside_evals.training.data.programs import compile_words
from chartside_sandbox.interface import Execution, Isolation, OnCall, Sandbox, Worker, WorkerCounts

_PROGRAMS_PER_WORKER = 200

STEP_SLOTS = {
    slot: [GrammarRule([make_placeholder(slot)])] for slot in ("commonest", "recalled", "initials", "dated")
}
"""The slots that stay placeholders until a rule's `first` program has printed its output.

They are the commonest name, any one name with its first letters, and the element that dates a resource.
"""

_MAX_OUTPUT_LENGTH = 260
_NAME_AND_COUNT = re.compile(r'^([^"\\\n]+) \((\d+)\)$', re.MULTILINE)
_TIME_ELEMENT = re.compile(r"'(\w+DateTime|authoredOn|recordedDate|created|whenHandedOver)'")
_PERIOD = re.compile(r'\.during\("([^"]*)"\)')


class ProgramRunner:
    """Runs generated programs as the production loop would, but many in each sandbox worker.

    It is the `Sandbox` of the episodes that it runs. Starting a worker costs more than most programs do.
    Sharing one is safe here, since the programs come from this package and none reads a variable that it did
    not set.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._exits = AsyncExitStack()
        self._shared: _SharedWorker | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._exits.aclose()

    async def run(self, program: str, chart: Chart) -> StepOutcome:
        async with Episode(chart, self) as episode:
            return await episode.step(program)

    @asynccontextmanager
    async def worker(self, prelude: str) -> AsyncIterator[Worker]:
        if self._shared is None or self._shared.programs_left <= 0:
            await self._exits.aclose()
            self._shared = _SharedWorker(await self._exits.enter_async_context(self._sandbox.worker(prelude)))
        yield self._shared

    async def isolation(self) -> Isolation:
        return await self._sandbox.isolation()

    def workers(self) -> WorkerCounts:
        return self._sandbox.workers()


async def run_first_step(
    draft: Draft, chart: Chart, runner: ProgramRunner, random: Random
) -> tuple[Draft, EarlierStep] | None:
    """Run the draft's `first` program, and complete its final program from the output.

    Returns the completed draft and the step, or None if the output is too long or ambiguous.
    """
    program = draft.first or ""
    outcome = await runner.run(program, chart)
    gives_up = draft.code.startswith("decline")
    if outcome.finding or bool(outcome.error) != gives_up or len(outcome.output) > _MAX_OUTPUT_LENGTH:
        return None
    if outcome.output.startswith("Nothing found.") and draft.if_empty:
        draft = replace(draft, code=draft.if_empty)
    try:
        decided = fill_placeholders(draft, _read_placeholders(outcome.output, random))
    except KeyError:
        return None
    return decided, EarlierStep(program, outcome.output, outcome.error)


async def make_mistake(
    question: Question, program: str, chart: Chart, runner: ProgramRunner
) -> EarlierStep | None:
    """Return a first try whose time phrase runs one word too far, if the library really rejects that."""
    period = _PERIOD.search(program)
    match = period and compile_words(period[1]).search(question.text)
    if not (period and match and (following := re.match(r" [A-Za-z]+", question.text[match.end() :]))):
        return None
    mistake = program.replace(period[0], f'.during("{period[1]}{following[0]}")')
    error = (await runner.run(mistake, chart)).error
    return EarlierStep(mistake, error=error, mistaken=True) if error else None


class _SharedWorker:
    """A worker that counts down the programs that it may still run before it is replaced."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self.programs_left = _PROGRAMS_PER_WORKER

    async def run(self, code: str, on_call: OnCall) -> Execution:
        execution = await self._worker.run(code, on_call)
        self.programs_left = 0 if execution.worker_lost else self.programs_left - 1
        return execution


def _read_placeholders(output: str, random: Random) -> dict[str, str]:
    """Return the words for those of `STEP_SLOTS` that the output determines unambiguously."""
    counts = _NAME_AND_COUNT.findall(output)
    words = {"dated": dated[0]} if len(dated := _TIME_ELEMENT.findall(output)) == 1 else {}
    if counts and [count for _, count in counts].count(counts[0][1]) == 1:
        words["commonest"] = counts[0][0]
    prefixes = [name[:3].lower() for name, _ in counts]
    if unique := [
        at for at, letters in enumerate(prefixes) if letters.isalpha() and prefixes.count(letters) == 1
    ]:
        at = random.choice(unique)
        words |= {"recalled": counts[at][0], "initials": prefixes[at]}
    return words
