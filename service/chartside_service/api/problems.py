"""Every error as an RFC 9457 problem.

None repeats a value that the caller sent. An unknown field's name is repeated if it is one short word.

https://www.rfc-editor.org/rfc/rfc9457
"""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, Literal

from fastapi import Response
from pydantic import BaseModel, ConfigDict

from chartside_agent.errors import (
    ChartsideError,
    Part,
    PartFailed,
    PartTimedOut,
    PartUnreachable,
    PatientNotFound,
)
from chartside_service.admission import Busy
from chartside_service.audit import AuditFailed
from chartside_service.certification.standing import NotCertified
from chartside_service.store.errors import StoreFailed

MEDIA_TYPE = "application/problem+json"
PART_NAMES: Mapping[Part, str] = {"model": "model", "sandbox": "sandbox", "fhir": "FHIR server"}

Culprit = Part | Literal["store", "audit", "certification"]


class Problem(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """The cause, and the cure where there is one."""
    part: Culprit | None = None
    """With 502, 503 and 504: the part that failed."""


def problem(
    status: int, detail: str, part: Culprit | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, part=part)
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def problem_for(error: ChartsideError) -> Response:
    match error:
        case PartUnreachable():
            return problem(503, failure_text(error), error.part)
        case PartTimedOut():
            return problem(504, failure_text(error), error.part)
        case PartFailed():
            return problem(502, failure_text(error), error.part)
        case StoreFailed():
            return problem(503, str(error), "store")
        case NotCertified():
            return problem(503, str(error), "certification")
        case AuditFailed():
            return problem(503, str(error), "audit")
        case Busy():
            return problem(429, str(error), headers={"Retry-After": str(error.retry_seconds)})
        case PatientNotFound():
            return problem(404, str(error))
        case _:
            return problem(422, str(error))


def failure_text(error: PartFailed) -> str:
    """The error's message, which is sure to name the part."""
    name, detail = PART_NAMES[error.part], str(error)
    return detail if name.lower() in detail.lower() else f"The {name} failed: {detail}"


def documented(causes: Mapping[int, str]) -> dict[int | str, dict[str, Any]]:
    """A route's problems, in the form that OpenAPI takes."""
    content = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
    return {status: {"description": cause, "content": content} for status, cause in causes.items()}
