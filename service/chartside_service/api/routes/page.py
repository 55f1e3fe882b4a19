"""The routes behind the clinician's page, and the API reference. They are internal, and not in OpenAPI.

A route that reads a chart takes its ids in a body, since a proxy would log them in a URL.
"""

import asyncio
from functools import cached_property
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field

from chartside_agent.access import Caller
from chartside_agent.chart.elements import reference_of
from chartside_agent.errors import BadInput
from chartside_agent.fhir.resources import Resource, patient_links, patient_of
from chartside_agent.suggestions import STARTERS
from chartside_service.api.dependencies import Asker, AuthorizerDep, DeploymentDep, json_body
from chartside_service.api.routes.answers import AnswerLoaderDep, Questioner, respond
from chartside_service.api.streaming import cancel_on_disconnect
from chartside_service.auth.principals import AccessDenied, Principal
from chartside_service.demo.hospital import read_stories
from chartside_service.deployment import Deployment
from chartside_service.schemas import MAX_ANSWER_ID, AnswerRequest, PatientIdentifier, RequestModel
from chartside_service.web.banner import PatientBanner, build_banner
from chartside_service.web.pages import Pages
from chartside_service.web.smart import AuthorizationRequest, SmartLauncher, TokenGrant
from chartside_service.wiring import Backends

MAX_PATIENTS_LISTED = 100

_Text = Annotated[str, Field(min_length=1, max_length=4096)]

router = APIRouter(include_in_schema=False)


class _SmartRequest(RequestModel):
    issuer: _Text
    redirect_uri: Annotated[str, Field(max_length=512)]
    """The page's own address, which only the browser knows. The EHR checks it against the registered one."""


class _LaunchRequest(_SmartRequest):
    launch: _Text | None = None


class _TokenRequest(_SmartRequest):
    code: _Text
    verifier: _Text


class _BannerRequest(RequestModel):
    patient: PatientIdentifier


class _PrefetchRequest(RequestModel):
    patient: PatientIdentifier
    fresh: bool = False
    """Read it anew, since what the cache holds is about to expire."""


class _PrefetchReply(BaseModel):
    seconds: float | None
    """How long the cache will hold what was read: 0 if it was not all read, and null if the cache is off."""
    starters: list[str] | None = None
    """The starter questions that this chart answers, if it was all read."""


class _SourceRequest(RequestModel):
    answer: str = Field(max_length=MAX_ANSWER_ID)
    reference: str = Field(max_length=1024)


class PageState:
    """What these routes keep for the life of the application."""

    def __init__(self, deployment: Deployment, authenticates: bool) -> None:
        self.pages = Pages(deployment.settings, authenticates=authenticates, demo=deployment.demo)
        self.launcher = SmartLauncher(deployment.settings)
        self._deployment = deployment

    async def build_banners(self, patients: list[Resource]) -> list[PatientBanner]:
        """Return each patient's banner. In the demo, it also has their story and some questions to ask."""
        stories, profile = await asyncio.to_thread(lambda: self._stories), self._deployment.backends.profile
        return [
            build_banner(patient, profile).model_copy(update=stories.get(patient["id"]))
            for patient in patients
        ]

    @cached_property
    def _stories(self) -> dict[str, dict[str, object]]:
        stories = read_stories() if self._deployment.demo else []
        return {story.id: {"story": story.story, "questions": story.questions} for story in stories}


async def _get_page_state(request: Request) -> PageState:
    state: PageState = request.app.state.page
    return state


_State = Annotated[PageState, Depends(_get_page_state)]


@router.get("/")
async def page(state: _State) -> Response:
    return state.pages.render_page()


@router.get("/page/report")
async def report_frame(state: _State) -> Response:
    return state.pages.render_report_frame()


@router.get("/docs")
async def api_reference(state: _State) -> Response:
    return state.pages.render_api_reference()


@router.get("/page/static/{name}")
async def static_file(name: str, state: _State) -> Response:
    if response := state.pages.serve_static(name):
        return response
    raise HTTPException(404)


@router.post("/page/launch")
async def launch(
    body: Annotated[_LaunchRequest, Depends(json_body(_LaunchRequest))], state: _State
) -> AuthorizationRequest:
    """Start a SMART sign-in. This and the next route are public, since the caller has no token yet."""
    return await state.launcher.start(body.issuer, body.launch, body.redirect_uri)


@router.post("/page/token")
async def token(
    body: Annotated[_TokenRequest, Depends(json_body(_TokenRequest))], state: _State
) -> TokenGrant:
    """Finish a SMART sign-in."""
    return await state.launcher.exchange_code(body.issuer, body.code, body.verifier, body.redirect_uri)


@router.get("/page/patients")
async def patients(
    principal: Asker, request: Request, deployment: DeploymentDep, authorizer: AuthorizerDep, state: _State
) -> list[PatientBanner]:
    """List patients to choose from, where there is no EHR to launch the page."""
    async with deployment.audit.recording_request(request, "read", principal) as record:
        if authorizer.authenticates:
            raise AccessDenied(403, "Patients are listed only with --no-auth.", principal=principal)
        listed = await deployment.backends.source.patients(MAX_PATIENTS_LISTED)
        record.references = list(map(reference_of, listed))
        return await state.build_banners(listed)


@router.post("/page/banner")
async def banner(
    principal: Asker,
    body: Annotated[_BannerRequest, Depends(json_body(_BannerRequest))],
    request: Request,
    deployment: DeploymentDep,
    authorizer: AuthorizerDep,
    state: _State,
) -> PatientBanner:
    """Return who a patient is."""
    async with deployment.audit.recording_request(request, "read", principal, body.patient) as record:
        caller = await authorizer.authorize_patient(principal, body.patient)
        patient = await deployment.backends.source_for(caller).patient(caller.patient)
        record.patient, record.references = patient["id"], [reference_of(patient)]
        _deny_if_withheld(patient, caller, principal)
        return (await state.build_banners([patient]))[0]


@router.post("/page/prefetch")
async def prefetch(
    principal: Asker,
    body: Annotated[_PrefetchRequest, Depends(json_body(_PrefetchRequest))],
    request: Request,
    deployment: DeploymentDep,
    authorizer: AuthorizerDep,
) -> _PrefetchReply:
    """Read a chart into the cache ahead of the first question. Hanging up stops it."""
    if not deployment.prefetcher.is_useful:
        return _PrefetchReply(seconds=None)
    audit = deployment.audit.recording_request(request, "read", principal, body.patient)
    async with cancel_on_disconnect(request.receive), audit as record:
        caller = await authorizer.authorize_patient(principal, body.patient)
        if refusal := (await deployment.certification.gate()).refusal:
            raise refusal
        read = await deployment.prefetcher.prefetch(caller, record.on_event, fresh=body.fresh)
        record.patient, record.status = caller.patient, "prefetched" if read else "prefetch_stopped"
    return _PrefetchReply(seconds=read.seconds, starters=read.starters) if read else _PrefetchReply(seconds=0)


@router.post("/page/starter")
async def starter(
    principal: Questioner,
    body: Annotated[AnswerRequest, Depends(json_body(AnswerRequest))],
    request: Request,
    deployment: DeploymentDep,
    authorizer: AuthorizerDep,
) -> Response:
    """Answer a starter question as `/v1/answers` would, but by its own program."""
    if body.question not in STARTERS or body.follows:
        raise BadInput("'question' must be a starter question, and follow no other.")
    return await respond(principal, body, request, deployment, authorizer, STARTERS[body.question].program)


@router.post("/page/source")
async def source(
    principal: Asker,
    body: Annotated[_SourceRequest, Depends(json_body(_SourceRequest))],
    request: Request,
    deployment: DeploymentDep,
    loader: AnswerLoaderDep,
) -> Resource:
    """Return a resource that one of the caller's answers cites, as the FHIR server holds it now."""
    async with deployment.audit.recording_request(request, "read", principal) as record:
        stored, caller = await loader.load(principal, body.answer, record)
        if not await deployment.answers.cites(stored, body.reference):
            raise HTTPException(404, "That resource is not among this answer's evidence.")
        resource = await _read_from_chart(deployment.backends, caller, body.reference)
        if resource is None:
            raise HTTPException(404, "This patient's chart no longer holds that resource. Ask again.")
        record.references = [body.reference]
        _deny_if_withheld(resource, caller, principal)
        return resource


async def _read_from_chart(backends: Backends, caller: Caller, reference: str) -> Resource | None:
    """Return the resource, or None if it has since been deleted, or moved to another patient's chart."""
    client = backends.source_for(caller)
    resource = (await client.read([reference])).get(reference)
    if not resource:
        return None
    if owner := patient_of(resource):
        links = patient_links(await client.patient(caller.patient))
        linked_ids = (link.id for link in links if link.id and caller.may_open(link.id))
        if owner.id not in {caller.patient, *linked_ids}:
            return None
    return resource


def _deny_if_withheld(resource: Resource, caller: Caller, principal: Principal) -> None:
    if notice := caller.withheld_notice(resource):
        raise AccessDenied(403, notice, principal=principal)
