"""Runs one question's programs in one sandbox worker, and serves their requests from the chart."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from difflib import get_close_matches
from itertools import islice
from typing import Self

from pydantic import ValidationError

from chartside_agent.chart.caveats import Caveat, CaveatCode
from chartside_agent.chart.chart import Chart
from chartside_agent.chart.elements import get_name, reference_of
from chartside_agent.chart.entries import evidence_rows, source_entries
from chartside_agent.concurrency import LARGE_SIZE, to_thread_if_large
from chartside_agent.dialect.declines import PROGRAM_DECLINE_REASONS, build_decline, decline_part
from chartside_agent.dialect.protocol import (
    HOST_REQUEST,
    PRELUDE,
    AnswerWithQueries,
    AnswerWithValue,
    DeclinedPart,
    HostRequest,
    ReadQuery,
    RetrieveResources,
)
from chartside_agent.errors import UpstreamUnreachable
from chartside_agent.events import StageStarted
from chartside_agent.fhir.resources import PATIENT_TYPES, RESOURCE_TYPES
from chartside_agent.fhir.source import describe_gaps
from chartside_agent.guardrails.citations import ServedRows, validate_computed_answer
from chartside_agent.guardrails.program import declines_only_parts, is_lone_answer
from chartside_agent.parts import to_joint_finding
from chartside_agent.query.answering import evaluate_answer
from chartside_agent.query.evaluate import evaluate, kinds_to_prefetch
from chartside_agent.query.finding import attach_caveats, to_finding
from chartside_agent.query.rendering import preview
from chartside_agent.query.selection import Caveats, Selection
from chartside_agent.query.syntax import QueryError, RecordedQuery
from chartside_agent.query.views.table import as_answered
from chartside_agent.schema import Finding, Row, StepOutcome
from chartside_sandbox.interface import Sandbox, SandboxUnavailable, Worker


class Episode:
    """One question's session in the sandbox, as an async context manager.

    The worker starts with the first program, and its variables last from one step to the next.
    """

    def __init__(self, chart: Chart, sandbox: Sandbox) -> None:
        self._chart = chart
        self._sandbox = sandbox
        self._exits = AsyncExitStack()
        self._worker: Worker | None = None
        self._programs: list[str] = []
        self._served = ServedRows()
        self._finding: Finding | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._exits.aclose()

    async def step(self, code: str) -> StepOutcome:
        """Run one program. Raises `UpstreamUnreachable` if no worker can be had."""
        self._programs.append(code)
        self._finding = None
        try:
            self._worker = self._worker or await self._exits.enter_async_context(
                self._sandbox.worker(PRELUDE)
            )
            result = await self._worker.run(code, self._serve)
        except SandboxUnavailable as failure:
            raise UpstreamUnreachable("sandbox", str(failure)) from failure
        # The host's own refusals reach the model as they were written, without a type or a line number.
        error = result.error and result.error.removeprefix("ChartError: ")
        if error and error != result.error:
            error = error.rpartition(" (line ")[0] or error
        if result.worker_lost:
            await self._exits.aclose()
            self._worker, error = None, f"{(error or '').rstrip('.')}. Earlier variables are gone."
        return StepOutcome(result.output, error, None if error else self._finding)

    async def step_apart(self, code: str) -> StepOutcome:
        """Run a program that neither sees the other steps' variables nor leaves any.

        It gets a worker of its own only if it, or an earlier step, could set one.
        """
        if all(map(is_lone_answer, (*self._programs, code))):
            return await self.step(code)
        async with Episode(self._chart, self._sandbox) as apart:
            return await apart.step(code)

    async def _serve(self, untrusted: object) -> object:
        """Reply to a request from the sandbox. An error in the reply is raised inside the program."""
        self._chart.listener(StageStarted("chart"))
        try:
            return {"result": await self._dispatch(HOST_REQUEST.validate_python(untrusted))}
        except ValidationError:
            return {
                "error": "Wrong arguments. Use short text, numbers and queries; answer one value or a list."
            }
        except QueryError as error:
            return {"error": str(error)}
        finally:
            self._chart.listener(StageStarted("sandbox"))

    async def _dispatch(self, request: HostRequest) -> object:
        """Return the data that a request asks for, or record the finding of one that ends the program."""
        if isinstance(request, ReadQuery):
            return await self._read(request)
        if isinstance(request, RetrieveResources):
            return await self._retrieve(request.resource_type)
        if isinstance(request, AnswerWithQueries):
            self._finding = await self._answer(request.queries)
        elif isinstance(request, AnswerWithValue):
            self._finding = validate_computed_answer(request, self._served, self._programs, self._chart.clock)
        else:
            self._finding = build_decline(_known_reason(request.reason))
            return declines_only_parts(self._programs[-1])
        return None

    async def _answer(self, parts: Sequence[RecordedQuery | DeclinedPart]) -> Finding:
        queries, clock = [part for part in parts if isinstance(part, RecordedQuery)], self._chart.clock
        await self._chart.prefetch(kind for query in queries for kind in kinds_to_prefetch(query, clock))
        results = [
            await evaluate_answer(as_answered(part), self._chart)
            if isinstance(part, RecordedQuery)
            else decline_part(_known_reason(part.reason), part.words)
            for part in parts
        ]
        size = sum(_count_source_rows(result) for result in results if isinstance(result, Selection))
        return await to_thread_if_large(size, to_joint_finding, results)

    async def _retrieve(self, resource_type: str) -> object:
        """Return the patient's raw resources of one type, which the program may then cite."""
        if resource_type not in RESOURCE_TYPES:
            nearest = get_close_matches(resource_type, PATIENT_TYPES, n=1, cutoff=0)[0]
            raise QueryError(f'There is no resource type {resource_type}. Try "{nearest}".')
        fetched = await self._chart.resources(resource_type)
        rows = [
            Row(name=get_name(resource, "code", "type") or resource_type, reference=reference_of(resource))
            for resource in fetched.resources
        ]
        text = f"The chart has no {resource_type} resources, which doesn't show that there is nothing."
        doubts = () if rows else (Caveat(CaveatCode.NO_RECORDS, text),)
        warnings = (Caveat(CaveatCode.PARTIAL_RECORD, describe_gaps(fetched.gaps)),) if fetched.gaps else ()
        self._served.record(rows, Caveats(fetched.gaps, doubts, warnings))
        return list(fetched.resources)

    async def _read(self, request: ReadQuery) -> object:
        selection = await evaluate(request.query, self._chart)
        return await to_thread_if_large(
            _count_source_rows(selection), self._render_selection, request, selection
        )

    def _render_selection(self, request: ReadQuery, selection: Selection) -> object:
        """Return a query's result as the program asked for it: a printed sample, one value, or rows."""
        selection = attach_caveats(selection)
        if request.do == "show":
            return preview(selection)
        self._served.record(evidence_rows(selection.entries), selection.caveats, selection.undecided)
        if request.do == "value":
            finding = to_finding(selection)
            if finding.reason not in (None, "no_match"):  # the program would take "not known" for "no"
                raise QueryError(finding.text)
            return finding.model_dump(include={"value"})["value"]
        return [entry.to_row().model_dump() for entry in selection.entries]


def _known_reason(reason: str) -> str:
    return reason if reason in PROGRAM_DECLINE_REASONS else "unclear"


def _count_source_rows(selection: Selection) -> int:
    """Count the records behind a selection, up to `LARGE_SIZE`. A count is one entry, but cites many."""
    return len(selection.compared) + sum(1 for _ in islice(source_entries(selection.entries), LARGE_SIZE + 1))
