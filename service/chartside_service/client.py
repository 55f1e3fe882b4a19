"""A client for a running service's API, used by the commands that take --url."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeVar
from urllib.parse import quote, urlencode

import httpx
from pydantic import BaseModel, ValidationError

from chartside_agent.access import Caller
from chartside_agent.errors import ChartsideError
from chartside_agent.http import RequestFailed, create_client, map_errors
from chartside_agent.schema import Answer, Question
from chartside_service.api.errors import Problem
from chartside_service.auth.principals import USER_HEADER, os_username
from chartside_service.certification.schema import Run, RunRequest
from chartside_service.settings import Settings
from chartside_service.tls import tls_context

_TIMEOUT = httpx.Timeout(600, connect=5)
_MAX_TRIES = 10
"""How often a question is sent, while it meets the rate limit or a full queue."""
_MAX_RETRY_SECONDS = 60
_NOT_CHARTSIDE = (
    "The server at --url does not reply as Chartside does. Give the address that `serve` printed."
)

_Model = TypeVar("_Model", bound=BaseModel)


class ServiceError(ChartsideError):
    """Raised when the service can't be reached, or replies with a problem."""


class ServiceUnavailable(ServiceError):
    """Raised when the service or one of its dependencies is down, and may be back shortly."""


@dataclass(frozen=True)
class ServiceClient:
    """Calls the API. Each method raises `ServiceError` if that fails."""

    http: httpx.AsyncClient

    async def answer(
        self, caller: Caller, question: Question, *, follows: str | None = None, choice: int | None = None
    ) -> Answer:
        """Ask a question. `follows` is an earlier answer's id, and `choice` picks one of its `choices`."""
        fields = {"question": question.text, "as_of": question.as_of, "context": question.context}
        body: dict[str, object] = {"patient": caller.patient, **fields, "fresh": question.fresh}
        # An older service refuses a field that it does not know, even a null one.
        body |= {
            name: value for name, value in [("follows", follows), ("choice", choice)] if value is not None
        }
        reply = await self._send("POST", "v1/answers", body, tries=_MAX_TRIES)
        return _parse_reply(Answer, reply)

    async def certify(self, request: RunRequest) -> Run:
        """Start a certification run."""
        return _parse_reply(
            Run, await self._send("POST", "v1/certifications", request.model_dump(exclude_defaults=True))
        )

    async def certification(self, id: str) -> Run:
        return _parse_reply(Run, await self._send("GET", f"v1/certifications/{id}"))

    async def why_stopped(self) -> str | None:
        """Return why certification has stopped answers and how to restore them, or None if it has not."""
        return _parse_reply(_StoppedField, await self._send("GET", "v1/certifications?limit=1")).stopped

    async def report(self, id: str, format: Literal["html", "json"]) -> bytes:
        return (await self._send("GET", f"v1/certifications/{id}/report?format={format}")).content

    async def feedback(self, since: datetime | None) -> bytes:
        """Return the export of clinicians' verdicts, as JSON Lines."""
        query = f"?{urlencode({'since': since.isoformat()})}" if since else ""
        reply = await self._send("GET", f"v1/feedback{query}")
        if not reply.headers.get("content-type", "").startswith("application/x-ndjson"):
            raise ServiceError(_NOT_CHARTSIDE)
        return reply.content

    async def check(self) -> None:
        """Raise unless the service is ready."""
        await self._send("GET", "readyz")

    async def _send(self, method: str, path: str, body: object = None, tries: int = 1) -> httpx.Response:
        try:
            async with map_errors():
                reply = await self.http.request(method, path, json=body)
        except RequestFailed as error:
            raise ServiceUnavailable(f"No reply from the service at {self.http.base_url}: {error}") from None
        if reply.is_success:
            return reply
        wait = reply.headers.get("retry-after", "")
        if reply.status_code == 429 and wait.isdecimal() and tries > 1:
            await asyncio.sleep(min(int(wait), _MAX_RETRY_SECONDS))
            return await self._send(method, path, body, tries - 1)
        try:
            detail = Problem.model_validate_json(reply.content).detail
        except ValidationError:
            detail = _NOT_CHARTSIDE
        hint = " Set CHARTSIDE_API_KEY to the key." if reply.status_code == 401 else ""
        if reply.status_code == 404 and self.http.base_url.path != "/":
            hint = f" If --url is at fault, leave out its path, {self.http.base_url.path.rstrip('/')}."
        error_type = ServiceUnavailable if reply.status_code in (502, 503, 504) else ServiceError
        raise error_type(f"HTTP {reply.status_code}: {detail}{hint}")


@asynccontextmanager
async def connect(url: str, settings: Settings) -> AsyncIterator[ServiceClient]:
    """Open a client. With an API key, it names this process's user as the person that it acts for."""
    headers = {}
    if key := settings.api_key:
        person = quote(os_username(), errors="replace")
        headers = {"Authorization": f"Bearer {key.get_secret_value()}", USER_HEADER: person}
    async with create_client(tls_context(settings), timeout=_TIMEOUT, base_url=url, headers=headers) as http:
        yield ServiceClient(http)


class _StoppedField(BaseModel):
    stopped: str | None


def _parse_reply(model: type[_Model], reply: httpx.Response) -> _Model:
    try:
        return model.model_validate_json(reply.content)
    except ValidationError:
        raise ServiceError(_NOT_CHARTSIDE) from None
