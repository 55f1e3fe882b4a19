"""A question's way through the service, whether or not it is streamed."""

import logging
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from chartside_agent.answers import Answer, Notice
from chartside_agent.errors import BadInput
from chartside_agent.progress import Event, Listener, Opened, unheard
from chartside_service.access.gate import Gate
from chartside_service.access.principals import Principal
from chartside_service.api.reopening import reopen
from chartside_service.audit import Act
from chartside_service.conversations.answers import StoredAnswer, StoredAnswers
from chartside_service.conversations.follow_ups import following
from chartside_service.deployment import Deployment
from chartside_service.requests import AnswerRequest
from chartside_service.store.errors import StoreFailed

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Asking:
    here: Deployment
    gate: Gate
    answers: StoredAnswers

    async def answer(
        self, principal: Principal, asked: AnswerRequest, act: Act, listener: Listener = unheard
    ) -> Answer:
        """With all its evidence. It is stored, and may be released once `act` is recorded."""
        now, question, earlier = datetime.now(UTC), asked.as_question(), None
        caller = await self.gate.caller(principal, asked.patient)
        if asked.follows:
            earlier, _ = await reopen(self.answers, self.gate, principal, asked.follows)
            question = following(earlier, question, self.here.assembly.model.tuned)

        def hear(event: Event) -> None:
            act.hear(event)
            # Only now is it known whom an identifier names. The model has not been asked yet.
            if earlier and isinstance(event, Opened) and event.patient != earlier.patient:
                raise BadInput("'follows' names an answer about another patient. Ask the question in full.")
            listener(event)

        answer = await self.here.answer(caller, question, hear)
        if question.as_of != asked.as_of:
            text = f"This is as of {question.as_of}, like the question that it follows."
            warnings = [*answer.warnings, Notice(code="as_of_inherited", text=text)]
            answer = answer.model_copy(update={"warnings": warnings})
        assert act.patient
        stored = StoredAnswer(
            patient=act.patient,
            resource_types=frozenset(filter(caller.may_read, act.resource_types)),
            asked=now,
            question=question,
            answer=answer.abridged(),
        )
        await self.answers.keep(principal.who, stored)
        act.releases(answer)
        return answer

    async def audit_so_far(self, act: Act) -> None:
        """Comes before a step is streamed, since its output is from the chart."""
        async with self.here.audit.recording(
            replace(act, status="step", model=self.here.assembly.model.name)
        ):
            pass

    async def after_replying(self, answer: Answer) -> None:
        try:
            await self.answers.keep_the_rest(answer)
        except StoreFailed as error:
            log.warning("An answer's evidence was not all stored. %s", error)
