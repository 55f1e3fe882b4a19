"""Answers a question, for the API, the commands and the demo.

Certification and benchmarks use `AnswerService.agent`, which skips the gate, the cache and the store.
"""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

from chartside_agent.access import Caller
from chartside_agent.errors import BadInput
from chartside_agent.events import ChartOpened, Event, Listener, ResourcesRead, StageStarted, ignore_event
from chartside_agent.guardrails.follow_ups import FollowUp
from chartside_agent.loop import Agent
from chartside_agent.schema import Answer, Question, Usage
from chartside_service.concurrency_limit import ConcurrencyLimiter
from chartside_service.wiring import Backends

if TYPE_CHECKING:  # these load the job queue, which the demo's first answers and the benchmarks don't need
    from chartside_service.certification.context import CertificationContext
    from chartside_service.observability.metrics import StageTimer
    from chartside_service.storage.answers import AnswerStore, StoredAnswer


@dataclass(frozen=True)
class AnswerService:
    """Takes a question through the certificate's gate, the queue, the agent and the store.

    Only the backends are required, and a stage that is None is skipped. Authorizing the caller and auditing
    the answer are left to whoever releases it.
    """

    backends: Backends
    certification: "CertificationContext | None" = None
    """Refuses questions while answers are stopped, and stamps each answer with the certificate's state."""
    limiter: ConcurrencyLimiter | None = None
    store: "AnswerStore | None" = None
    """Keeps each answer, so that its caller can read it again, follow it up or give feedback on it."""

    @property
    def agent(self) -> Agent:
        """The agent alone, with no cache, gate or store.

        Certification and the benchmarks ask it directly: they must read the FHIR server for every question,
        and must run while answers are stopped.
        """
        backends = self.backends
        return Agent(
            backends.model,
            backends.sandbox,
            backends.source,
            backends.profile,
            max_resources=backends.max_resources,
        )

    async def answer(
        self,
        caller: Caller,
        question: Question,
        listener: Listener = ignore_event,
        *,
        follows: "StoredAnswer | None" = None,
        choice: int | None = None,
        timer: "StageTimer | None" = None,
    ) -> Answer:
        """Return the answer with all its evidence.

        `follows` is the earlier answer that it follows up, and `choice` picks one of that answer's choices.
        """
        asked, follow_up = datetime.now(UTC), None
        if follows:
            follow_up = FollowUp(
                follows.question, follows.answer, question, follows.suggested_programs, choice
            )
            question = follow_up.build_question(self.backends.model.tuned)
        reads = _ChartReads(caller.patient)

        def on_event(event: Event) -> None:
            listener(event)
            reads.on_event(event)
            if timer and isinstance(event, StageStarted):
                timer.begin(event.stage)
            # Only now is it known whom an identifier names. The model has not been asked yet.
            if follows and isinstance(event, ChartOpened) and event.patient != follows.patient:
                raise BadInput("'follows' names an answer about another patient. Ask the question in full.")

        if timer:
            timer.begin("queue")
        async with self._take_turn(caller) as stamp:
            agent = replace(self.agent, source=self.backends.source_for(caller))
            ask = partial(agent.ask, caller, listener=on_event, cache=self.backends.cache.charts)
            answer = await ask(question)
            if follow_up and question.follows and follow_up.carries_over(answer):
                question = replace(question, follows=())
                answer = _add_usage(await ask(question), answer.usage)
        answer = stamp(follow_up.check(answer) if follow_up else answer)
        if timer:
            timer.stop(answer)
        if self.store:
            await self.store.save(
                caller,
                question,
                answer,
                asked=asked,
                patient=reads.patient,
                resource_types=reads.resource_types,
            )
        return answer

    @asynccontextmanager
    async def _take_turn(self, caller: Caller) -> AsyncIterator[Callable[[Answer], Answer]]:
        """Pass the certificate's gate and wait for a free slot. Yields what stamps the answer."""
        slot = self.limiter.acquire(caller.who) if self.limiter else nullcontext()
        if self.certification is None:
            async with slot:
                yield lambda answer: answer
            return
        gate = await self.certification.gate()
        if refusal := gate.refusal:
            raise refusal
        # A certification run pauses for live questions. With the store down, it can't be told of them.
        async with (
            slot,
            self.certification.live_traffic.track_question() if gate.known else nullcontext(),
        ):
            yield gate.stamp


def _add_usage(answer: Answer, earlier: Usage) -> Answer:
    """Return the answer with the cost of an attempt that came before it."""
    total = Usage(**{name: value + getattr(earlier, name) for name, value in answer.usage})
    return answer.model_copy(update={"usage": total})


@dataclass
class _ChartReads:
    """Which chart a question opened, and which types of resource it read."""

    patient: str
    resource_types: set[str] = field(default_factory=set)

    def on_event(self, event: Event) -> None:
        if isinstance(event, ChartOpened):
            self.patient = event.patient
            self.resource_types.add("Patient")
        elif isinstance(event, ResourcesRead):
            self.resource_types.add(event.resource_type)
