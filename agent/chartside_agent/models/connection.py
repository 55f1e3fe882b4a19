"""Requests to an OpenAI-compatible server. No error quotes the server's reply, which can quote the prompt."""

import re
import ssl
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from chartside_agent.errors import BadInput, PartFailed, PartMisbehaved, PartTimedOut, PartUnreachable
from chartside_agent.models.interface import PromptTooLong

# vLLM's wording changes by version, and recent ones name the parameter. The last two are llama.cpp's.
_TOO_LONG = re.compile(
    r'"param": ?"(?:input_tokens|input_text|max_tokens|max_completion_tokens)"'
    r"|context.length|maximum model length|max_model_len|max_tokens must be at least 1"
    r"|context.size|context window",
    re.IGNORECASE,
)
_CONNECT_SECONDS = 5
# Admission bounds the questions, and the server batches them: a queue here would only leave the GPU idle.
# vLLM closes a connection after 5 idle seconds, and a request that crossed that close would be lost.
_POOL = httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=3)

_Body = TypeVar("_Body", bound=BaseModel)


class Connection:
    """A request is sent once. Cancelling it closes its socket, which is how vLLM learns to stop."""

    def __init__(self, url: str, api_key: str | None, trust: ssl.SSLContext | None) -> None:
        base = _base_url(url)
        self.server = f"The model server at {base.netloc.decode()}"
        api_key = (api_key or "").strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise BadInput("The model server's API key must be one line of ASCII characters.")
        self._http = httpx.AsyncClient(
            base_url=base,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            # With a transport of its own, prompts follow no proxy. Its one retry is of connecting alone.
            transport=httpx.AsyncHTTPTransport(verify=trust or True, limits=_POOL, retries=1),
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def call(self, path: str, expected: type[_Body], seconds: float, body: Any = None) -> _Body:
        """A GET, or with a body a POST."""
        timeout = httpx.Timeout(seconds, connect=_CONNECT_SECONDS)
        try:
            response = await self._http.request("POST" if body else "GET", path, json=body, timeout=timeout)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise PartUnreachable("model", f"{self.server} {_why_unreachable(error)}") from error
        except httpx.TimeoutException as error:
            raise PartTimedOut("model", f"{self.server} did not reply in time. Check its load.") from error
        except (httpx.HTTPError, ssl.SSLError):
            raise PartMisbehaved("model", f"{self.server} broke off its reply. See its log.") from None
        if not response.is_success:
            raise self._refusal(response)
        try:
            return expected.model_validate_json(response.content)
        except ValidationError:
            fault = "did not reply as an OpenAI-compatible API does. Check its URL."
            raise PartMisbehaved("model", f"{self.server} {fault}") from None

    def _refusal(self, response: httpx.Response) -> PartFailed | PromptTooLong:
        status = response.status_code
        if status == 413 or (status == 400 and _TOO_LONG.search(response.text)):
            return PromptTooLong("The conversation does not fit the model's window.")
        said = f"{self.server} replied {status}."
        match status:
            case 401 | 403:
                return PartMisbehaved("model", f"{said} Check the API key.")
            case 404:
                return PartMisbehaved("model", f"{said} Check its URL, and the model's name.")
            case 429 | 503:
                return PartUnreachable("model", f"{said} It is busy or starting: try again shortly.")
            case 408 | 504:
                return PartTimedOut("model", f"{said} It ran out of time: check its load.")
            case _:
                return PartMisbehaved("model", f"{said} See its log.")


def _why_unreachable(error: BaseException | None) -> str:
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            return (
                f"has a certificate that is not trusted ({error.verify_message.rstrip('.')}). "
                "It must name that host, and a private authority belongs in CHARTSIDE_CA_FILES."
            )
        error = error.__cause__ or error.__context__
    return "can't be reached. Check that it is running, and its URL."


def _base_url(url: str) -> httpx.URL:
    fault = "The model server's URL must look like http://localhost:8000/v1."
    try:
        base = httpx.URL(url)
    except httpx.InvalidURL:
        raise BadInput(fault) from None
    if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65535:
        raise BadInput(fault)
    return base.copy_with(path=base.path.rstrip("/").removesuffix("/chat/completions") or "/v1")
