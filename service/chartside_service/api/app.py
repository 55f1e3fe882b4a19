"""The routes."""

import logging
from http import HTTPStatus
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from chartside_agent.answers import Answer
from chartside_agent.errors import ChartsideError, PartFailed
from chartside_service.api.access import Access
from chartside_service.api.bodies import documented_body, json_body
from chartside_service.api.certifications import certification_routes
from chartside_service.api.logs import Discreet
from chartside_service.api.problems import (
    MEDIA_TYPE,
    PART_NAMES,
    Problem,
    documented,
    failure_text,
    problem,
    problem_for,
)
from chartside_service.api.readiness import Readiness, readiness
from chartside_service.deployment import Deployment
from chartside_service.requests import AnswerRequest, read_request
from chartside_service.store.errors import StoreFailed

_ANSWER_PROBLEMS = {
    401: "No API key, or an unknown one",
    403: "A key that may not ask; or, with --no-auth, a Host or Origin that is not this machine",
    404: "No such patient",
    413: "The body is over 64 KiB",
    415: "The body is not sent as application/json",
    422: "The body is not JSON, or a field is missing, unknown or wrong",
    502: "The model, sandbox or FHIR server replied with an error",
    503: "The model, sandbox or FHIR server is down; or the service refuses while it is not certified",
    504: "The model, sandbox or FHIR server did not reply in time",
}

log = logging.getLogger(__name__)


def create_app(deployment: Deployment, access: Access) -> FastAPI:
    app = FastAPI(
        title="Chartside",
        summary="Cited answers to clinicians' questions, from the hospital's own FHIR server",
        version=version("chartside"),
        # FastAPI's documentation pages load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        exception_handlers={ChartsideError: _on_failure, HTTPException: _on_refusal},
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Discreet)
    app.include_router(certification_routes(deployment, access))

    @app.post(
        "/v1/answers",
        responses=documented(_ANSWER_PROBLEMS),
        # The route reads the key and the body itself, in that order and within a limit. These describe them.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        openapi_extra=documented_body(AnswerRequest),
    )
    async def ask(request: Request) -> Answer:
        """Answer one question about one patient."""
        who = access.who(request, "ask")
        return await deployment.answer(*read_request(await json_body(request)).asked_by(who))

    @app.get("/healthz")
    async def alive() -> dict[str, str]:
        """The process is running."""
        return {"status": "alive"}

    @app.get("/readyz", response_model=Readiness, responses=documented({503: "A part is down"}))
    async def ready() -> Readiness | Response:
        """The state of the model, the sandbox and the FHIR server."""
        report = await readiness(deployment)
        down = [part for part, state in report.parts.items() if state == "down"]
        if not down:
            return report
        detail = " ".join(f"The {PART_NAMES[part]} is not ready." for part in down)
        failure = Problem(title="Service Unavailable", status=503, detail=detail, part=down[0])
        return JSONResponse(failure.model_dump() | report.model_dump(), 503, media_type=MEDIA_TYPE)

    return app


async def _on_failure(request: Request, error: ChartsideError) -> Response:
    if isinstance(error, PartFailed):
        log.warning("%s", failure_text(error))
    elif isinstance(error, StoreFailed):
        log.warning("%s", error)
    return problem_for(error)


async def _on_refusal(request: Request, error: HTTPException) -> Response:
    details = {
        404: "No such route. Questions go to POST /v1/answers; /openapi.json lists the rest.",
        405: f"This route takes {(error.headers or {}).get('Allow')}.",
    }
    # The router's own refusals say only "Not Found" and "Method Not Allowed".
    bare = error.detail == HTTPStatus(error.status_code).phrase
    detail = details.get(error.status_code, error.detail) if bare else error.detail
    return problem(error.status_code, detail, headers=error.headers)
