"""Asks a running service, as `Assembly` asks in process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx
from pydantic import SecretStr, ValidationError

from chartside_agent.answers import Answer
from chartside_agent.errors import ChartsideError
from chartside_agent.questions import Caller, Question
from chartside_service.api.problems import Problem

_TIMEOUT = httpx.Timeout(600, connect=5)
_NOT_CHARTSIDE = (
    "The server at --url does not reply as Chartside does. Give the address that `serve` printed."
)


class ServiceFailed(ChartsideError):
    """The service can't be reached, or replied with a problem."""


@dataclass(frozen=True)
class ServiceClient:
    http: httpx.AsyncClient

    async def answer(self, caller: Caller, question: Question) -> Answer:
        fields = {"question": question.text, "as_of": question.as_of, "context": question.context}
        reply = await self._send("POST", "v1/answers", {"patient": caller.patient, **fields})
        try:
            return Answer.model_validate_json(reply.content)
        except ValidationError:
            raise ServiceFailed(_NOT_CHARTSIDE) from None

    async def check(self) -> None:
        await self._send("GET", "readyz")

    async def _send(self, method: str, path: str, body: object = None) -> httpx.Response:
        try:
            reply = await self.http.request(method, path, json=body)
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise ServiceFailed(f"No reply from the service at {self.http.base_url}: {cause}") from None
        if reply.is_success:
            return reply
        try:
            detail = Problem.model_validate_json(reply.content).detail
        except ValidationError:
            detail = _NOT_CHARTSIDE
        cure = " Set CHARTSIDE_API_KEY to the key." if reply.status_code == 401 else ""
        raise ServiceFailed(f"HTTP {reply.status_code}: {detail}{cure}")


@asynccontextmanager
async def connect(url: str, key: SecretStr | None) -> AsyncIterator[ServiceClient]:
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    # A proxy named in the environment is not trusted with patient data.
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=_TIMEOUT, trust_env=False) as http:
        yield ServiceClient(http)
