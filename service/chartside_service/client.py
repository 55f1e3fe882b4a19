"""Calls a running service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal, TypeVar

import httpx
from pydantic import BaseModel, SecretStr, ValidationError

from chartside_agent.answers import Answer
from chartside_agent.errors import ChartsideError
from chartside_agent.questions import Caller, Question
from chartside_service.api.problems import Problem
from chartside_service.certification.run import Run, RunRequest

T = TypeVar("T", bound=BaseModel)

_TIMEOUT = httpx.Timeout(600, connect=5)
_NOT_CHARTSIDE = (
    "The server at --url does not reply as Chartside does. Give the address that `serve` printed."
)


class ServiceFailed(ChartsideError):
    """The service can't be reached, or replied with a problem."""


class ServiceDown(ServiceFailed):
    """It, or a part of it, may be back shortly."""


@dataclass(frozen=True)
class ServiceClient:
    http: httpx.AsyncClient

    async def answer(self, caller: Caller, question: Question) -> Answer:
        fields = {"question": question.text, "as_of": question.as_of, "context": question.context}
        body = {"patient": caller.patient, **fields, "fresh": question.fresh}
        reply = await self._send("POST", "v1/answers", body)
        return _read(Answer, reply)

    async def certify(self, asked: RunRequest) -> Run:
        return _read(
            Run, await self._send("POST", "v1/certifications", asked.model_dump(exclude_defaults=True))
        )

    async def certification(self, id: str) -> Run:
        return _read(Run, await self._send("GET", f"v1/certifications/{id}"))

    async def report(self, id: str, format: Literal["html", "json"]) -> bytes:
        return (await self._send("GET", f"v1/certifications/{id}/report?format={format}")).content

    async def check(self) -> None:
        await self._send("GET", "readyz")

    async def _send(self, method: str, path: str, body: object = None) -> httpx.Response:
        try:
            reply = await self.http.request(method, path, json=body)
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise ServiceDown(f"No reply from the service at {self.http.base_url}: {cause}") from None
        if reply.is_success:
            return reply
        try:
            detail = Problem.model_validate_json(reply.content).detail
        except ValidationError:
            detail = _NOT_CHARTSIDE
        cure = " Set CHARTSIDE_API_KEY to the key." if reply.status_code == 401 else ""
        if reply.status_code == 404 and self.http.base_url.path != "/":
            cure = f" If --url is at fault, leave out its path, {self.http.base_url.path.rstrip('/')}."
        failure = ServiceDown if reply.status_code in (502, 503, 504) else ServiceFailed
        raise failure(f"HTTP {reply.status_code}: {detail}{cure}")


def _read(model: type[T], reply: httpx.Response) -> T:
    try:
        return model.model_validate_json(reply.content)
    except ValidationError:
        raise ServiceFailed(_NOT_CHARTSIDE) from None


@asynccontextmanager
async def connect(url: str, key: SecretStr | None) -> AsyncIterator[ServiceClient]:
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    # A proxy named in the environment is not trusted with patient data.
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=_TIMEOUT, trust_env=False) as http:
        yield ServiceClient(http)
