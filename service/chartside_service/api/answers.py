"""The routes that ask questions."""

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPBearer

from chartside_agent.answers import Answer
from chartside_service.access.gate import Gate
from chartside_service.api.bodies import documented_body, json_body
from chartside_service.api.problems import documented
from chartside_service.deployment import Deployment
from chartside_service.requests import AnswerRequest, read_request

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


def answer_routes(here: Deployment, gate: Gate) -> APIRouter:
    routes = APIRouter(prefix="/v1/answers", dependencies=[Depends(HTTPBearer(auto_error=False))])

    @routes.post("", responses=documented(_ANSWER_PROBLEMS), openapi_extra=documented_body(AnswerRequest))
    async def ask(request: Request) -> Answer:
        """Answer one question about one patient."""
        principal = await gate.admit(request, "ask")
        asked = read_request(await json_body(request))
        async with here.audit.of(request, "ask", principal, asked.patient, asked.question) as act:
            caller = await gate.caller(principal, asked.patient)
            answer = await here.answer(caller, asked.asked_by(principal.who)[1], act.hear)
            act.releases(answer)
        return answer.abridged()

    return routes
