"""The routes that ask a question, and read its answer again."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from starlette.background import BackgroundTask

from chartside_agent.access import Caller
from chartside_agent.errors import BadInput
from chartside_agent.events import Event, Listener, ResourcesRead, ignore_event
from chartside_agent.schema import MAX_EVIDENCE_SHOWN, Answer, Row
from chartside_service.api.dependencies import (
    Asker,
    AuthorizerDep,
    DeploymentDep,
    PathId,
    QueryModel,
    json_body,
    query_params,
)
from chartside_service.api.openapi import describe_body, describe_params, describe_problems
from chartside_service.api.streaming import (
    EVENT_STREAM_MEDIA_TYPE,
    EventStream,
    EventStreamResponse,
    cancel_on_disconnect,
    wants_event_stream,
)
from chartside_service.audit import AuditRecord
from chartside_service.auth.authorize import Authorizer
from chartside_service.auth.principals import Principal
from chartside_service.deployment import Deployment
from chartside_service.schemas import MAX_ANSWER_ID, AnswerRequest
from chartside_service.storage.answers import AnswerStore, StoredAnswer
from chartside_service.storage.backend import StoreFailed

ANSWER_ID = "The answer's `id`."
STORED_ANSWER_PROBLEMS = {
    403: "The caller may no longer read this patient, or a type of resource that the answer rests on",
    404: "No such answer of the caller's. It may have expired",
    502: "The FHIR server replied with an error, when asked whether the caller may still read the patient",
    503: "The store or the FHIR server is down, or the request can't be audited",
    504: "The FHIR server did not reply in time",
}
_ASK_PROBLEMS = {
    403: "The caller may not ask, or not about this patient",
    404: "No such patient; or `follows` names no answer of the caller's. It may have expired",
    422: "A field is missing, unknown or wrong; the patient was merged; `follows` is about another; or "
    "`choice` is none of that answer's",
    429: "The caller is over their rate limit, or the service is at capacity",
    502: "The model, sandbox or FHIR server replied with an error",
    503: "A dependency is down, the question can't be audited, or certification has stopped answers",
    504: "The model, sandbox or FHIR server did not reply in time",
}
_EVENTS_SCHEMA = {
    "type": "string",
    "description": "Events, each with one line of JSON: `progress` (`stage` is `model`, `sandbox` or "
    "`chart`) and `step` (a Step), then one `answer` (an Answer) or one `problem` (a Problem).",
}

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/answers", tags=["Answers"])


class _EvidenceQuery(QueryModel):
    offset: int = Field(0, ge=0)
    """How many rows to skip."""
    limit: int = Field(MAX_EVIDENCE_SHOWN, ge=1, le=1000)
    """The most rows to return."""
    part: int | None = Field(None, ge=0)
    """Page through the evidence of this one of the answer's `parts`, counting from 0."""


class EvidencePage(BaseModel):
    """One page of an answer's evidence."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    evidence: list[Row]
    evidence_total: int
    next_offset: int | None
    """The `offset` of the next page. Null on the last."""


@dataclass(frozen=True)
class AnswerLoader:
    """Loads a stored answer for the caller who asked. Every route that reads one goes through it."""

    answers: AnswerStore
    authorizer: Authorizer

    async def load(
        self, principal: Principal, id: str, record: AuditRecord | None = None
    ) -> tuple[StoredAnswer, Caller]:
        """Return the principal's own answer, if they may still read all that it rests on.

        `record` is given the answer's id, patient and model, even when access is then denied.
        """
        if record:
            record.answer_id = id[:MAX_ANSWER_ID]
        stored = await self.answers.get(principal.who, id)
        if stored is None:
            raise HTTPException(
                404, "You have no such answer. It may have expired: ask the question in full."
            )
        if record:
            record.patient, record.model = stored.patient, stored.answer.model
        return stored, await self.authorizer.reauthorize(principal, stored.patient, stored.rights)


async def _get_loader(deployment: DeploymentDep, authorizer: AuthorizerDep) -> AnswerLoader:
    return AnswerLoader(deployment.answers, authorizer)


AnswerLoaderDep = Annotated[AnswerLoader, Depends(_get_loader)]


async def _authorize_question(
    request: Request, deployment: DeploymentDep, authorizer: AuthorizerDep
) -> Principal:
    """Authorize as `Asker` does, but count an outage of the issuer or the store as a failed question."""
    with deployment.metrics.track_outages():
        return await authorizer.authorize(request, "ask")


Questioner = Annotated[Principal, Depends(_authorize_question)]


@router.post(
    "",
    summary="Ask a question",
    response_model=Answer,
    response_description="The answer, whatever its `status`",
    responses={
        200: {"content": {EVENT_STREAM_MEDIA_TYPE: {"schema": _EVENTS_SCHEMA}}},
        **describe_problems(_ASK_PROBLEMS),
    },
    openapi_extra=describe_body(AnswerRequest),
)
async def ask(
    principal: Questioner,
    body: Annotated[AnswerRequest, Depends(json_body(AnswerRequest))],
    request: Request,
    deployment: DeploymentDep,
    authorizer: AuthorizerDep,
) -> Response:
    """Answer one question about one patient. With `Accept: text/event-stream`, progress and steps arrive
    as they happen. Hanging up cancels the question."""
    return await respond(principal, body, request, deployment, authorizer)


async def respond(
    principal: Principal,
    body: AnswerRequest,
    request: Request,
    deployment: Deployment,
    authorizer: Authorizer,
    program: str | None = None,
) -> Response:
    """Authorize, answer and audit a question. `program` is run in place of the model, and is no caller's."""
    loader = AnswerLoader(deployment.answers, authorizer)
    question = replace(body.to_question(), program=program)
    audit = deployment.audit.recording_request(request, "ask", principal, body.patient, body.question)

    async def get_answer(record: AuditRecord, listener: Listener = ignore_event) -> Answer:
        def on_event(event: Event) -> None:
            record.on_event(event)
            listener(event)
            if isinstance(event, ResourcesRead):
                deployment.prefetcher.give_way(principal.who)

        with deployment.metrics.track_question() as timer:
            caller = await authorizer.authorize_patient(principal, body.patient)
            follows, _ = await loader.load(principal, body.follows) if body.follows else (None, None)
            answer = await deployment.answer_service.answer(
                caller, question, on_event, follows=follows, choice=body.choice, timer=timer
            )
            record.record_answer(answer)
        return answer

    async def write_events(stream: EventStream) -> None:
        async with cancel_on_disconnect(request.receive), audit as record:
            answer = await stream.relay(partial(get_answer, record), partial(_audit_step, deployment, record))
        await stream.send_answer(answer.abridged())
        await _save_overflow(deployment.answers, answer)

    if wants_event_stream(request.headers.get("accept", "")):
        return EventStreamResponse(write_events)
    async with cancel_on_disconnect(request.receive), audit as record:
        answer = await get_answer(record)
    return Response(
        answer.abridged().model_dump_json(),
        media_type="application/json",
        background=BackgroundTask(_save_overflow, deployment.answers, answer),
    )


@router.get(
    "/{id}",
    summary="Read an answer again",
    response_description="The answer",
    responses=describe_problems(STORED_ANSWER_PROBLEMS),
    openapi_extra=describe_params(id=ANSWER_ID),
)
async def answer(
    principal: Asker, id: PathId, request: Request, deployment: DeploymentDep, loader: AnswerLoaderDep
) -> Answer:
    """Return the answer as it was given. The chart is not read again."""
    async with deployment.audit.recording_request(request, "read", principal) as record:
        stored, _ = await loader.load(principal, id, record)
        record.resource_types |= stored.resource_types
        record.record_answer(stored.answer)
    return stored.answer


@router.get(
    "/{id}/evidence",
    summary="Page through an answer's evidence",
    response_description="One page",
    responses=describe_problems(STORED_ANSWER_PROBLEMS | {422: "A parameter is unknown or wrong"}),
    openapi_extra=describe_params(_EvidenceQuery, id=ANSWER_ID),
)
async def evidence(
    principal: Asker,
    id: PathId,
    query: Annotated[_EvidenceQuery, Depends(query_params(_EvidenceQuery))],
    request: Request,
    deployment: DeploymentDep,
    loader: AnswerLoaderDep,
) -> EvidencePage:
    """Return one page of the evidence. It starts with the rows that the answer holds, in the same order."""
    async with deployment.audit.recording_request(request, "read", principal) as record:
        stored, _ = await loader.load(principal, id, record)
        if query.part is not None and query.part >= len(stored.answer.parts):
            raise BadInput("'part' names no part of this answer. Parts count from 0.")
        finding = stored.answer if query.part is None else stored.answer.parts[query.part]
        total, stop = finding.evidence_total, query.offset + query.limit
        rows = await deployment.answers.read_evidence(stored, query.offset, stop, query.part)
        record.resource_types |= stored.resource_types
        record.record_rows(rows)
    return EvidencePage(evidence=rows, evidence_total=total, next_offset=stop if stop < total else None)


async def _audit_step(deployment: Deployment, record: AuditRecord) -> None:
    """Write an audit event for what the question has read so far."""
    async with deployment.audit.recording(
        replace(record, status="step", model=deployment.backends.model.name)
    ):
        pass


async def _save_overflow(answers: AnswerStore, answer: Answer) -> None:
    """Store the evidence that the reply left out. The reply has gone, so a failure can only be logged."""
    try:
        await answers.save_overflow(answer)
    except StoreFailed as error:
        log.warning("An answer's evidence was not all stored. %s", error)
