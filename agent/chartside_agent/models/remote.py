"""A model behind an OpenAI-compatible server, such as Qwen3-8B on vLLM."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from chartside_agent.errors import BadInput, PartFailed, PartMisbehaved, PartTimedOut, PartUnreachable
from chartside_agent.models.completions import Completion, ModelList
from chartside_agent.models.interface import Caution, Message, PromptTooLong, Reply
from chartside_agent.models.manifest import Manifest
from chartside_agent.models.plain_text import plain_text
from chartside_agent.models.provenance import Provenance
from chartside_agent.models.spacing import spaced, unspaced

# Qwen3's recommended sampling for each mode. Its makers warn that greedy decoding loops.
_THINKING = {"temperature": 0.6, "top_p": 0.95, "top_k": 20, "min_p": 0}
_NOT_THINKING = {"temperature": 0.7, "top_p": 0.8, "top_k": 20, "min_p": 0}
# A tuned model's short program can't loop for long, and a sampled one is only ever a less likely reading.
_TUNED = {"temperature": 0}

# vLLM's wording changes by version, and recent ones name the parameter. The last two are llama.cpp's.
_TOO_LONG = re.compile(
    r'"param": ?"(?:input_tokens|input_text|max_tokens|max_completion_tokens)"'
    r"|context.length|maximum model length|max_model_len|max_tokens must be at least 1"
    r"|context.size|context window",
    re.IGNORECASE,
)
_CONNECT_SECONDS = 5

_Body = TypeVar("_Body", bound=BaseModel)


class WrongModel(PartMisbehaved):
    """The server's weights are not those that the adapter needs."""

    def __init__(self, detail: str) -> None:
        super().__init__("model", detail)


class RemoteModel:
    """An async context manager. No error quotes the server's reply, which can quote the prompt.

    `url` is the API's base, as in `http://localhost:8000/v1`; a bare host gets `/v1`.
    With no `name`, the server must have only one model, which is looked up when first needed.
    Unless `thinking` says, an untuned model thinks, and a tuned one doesn't, as its examples didn't.
    `greedy` asks for the likeliest reply, with none of vLLM's additions to the API.
    `adapter` describes the adapter that the server has loaded as `name`.
    """

    def __init__(
        self,
        url: str,
        name: str | None = None,
        api_key: str | None = None,
        tuned: bool = False,
        thinking: bool | None = None,
        timeout: float = 120,
        greedy: bool = False,
        adapter: Manifest | None = None,
    ) -> None:
        self.tuned = tuned or adapter is not None
        self.caution = Caution(calibration=adapter.calibration if adapter else None)
        self._adapter = adapter
        self._checked = name is not None and adapter is None
        self._name = name
        self._root: str | None = None
        self._thinking = thinking
        self._greedy = greedy
        base = _base_url(url)
        self._server = f"The model server at {base.netloc.decode()}"
        api_key = (api_key or "").strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise BadInput("The model server's API key must be one line of ASCII characters.")
        self._http = httpx.AsyncClient(
            base_url=base,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            timeout=httpx.Timeout(timeout, connect=_CONNECT_SECONDS),
            # Prompts hold patient data, and must not follow a proxy that was set up for downloads.
            transport=httpx.AsyncHTTPTransport(retries=1),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    @property
    def name(self) -> str:
        return self._name or "unknown"

    @property
    def provenance(self) -> Provenance:
        return Provenance(served_from=self._root, sampling=self._decoding())

    async def reply(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        if not self._checked:
            await self.check()
        if self.tuned:
            messages = spaced(messages)
        request = {
            "model": self._name,
            # vLLM takes a tool message without a call id, and hands it to the chat template as it is.
            "messages": [{"role": m.role, "content": plain_text(m.content)} for m in messages],
            "max_tokens": max_tokens,
            **self._decoding(),
        }
        reply = (await self._call("POST", "chat/completions", Completion, request)).reply()
        return replace(reply, text=unspaced(reply.text)) if self.tuned else reply

    async def check(self) -> None:
        models = await self._call("GET", "models", ModelList)
        served = {model.id: model.root for model in models.data}
        if self._name is None and len(served) == 1:
            [self._name] = served
        if self._name not in served:
            fault = f"has no model named {self._name}" if self._name else f"has {len(served)} models"
            cure = f"Name one of: {', '.join(served)}" if served else "Load one"
            raise PartMisbehaved("model", f"{self._server} {fault}. {cure}.")
        if self._adapter:
            self._require_base(self._adapter.base_model, models)
        self._root, self._checked = served[self._name], True

    def _require_base(self, wanted: str, models: ModelList) -> None:
        """A server loads any adapter of the right shape. It shows no weights, so this goes by names."""
        cards = {model.id: model for model in models.data}
        base = cards.get(cards[self.name].parent or "")
        if base is None:
            raise WrongModel(
                f"{self._server} does not serve {self.name} as an adapter. Load the adapter with vLLM's "
                "--lora-modules, and give the name that it has there in --model."
            )
        names = {name.rstrip("/").rpartition("/")[2].casefold() for name in (base.id, base.root or "")}
        if wanted.rpartition("/")[2].casefold() not in names:
            raise WrongModel(
                f"The adapter is for {wanted}. {self._server} has it on {base.id}. Serve {wanted}, "
                "under that name (vLLM's --served-model-name)."
            )

    def _decoding(self) -> dict[str, object]:
        if self._greedy:
            return {"temperature": 0}
        thinking = not self.tuned if self._thinking is None else self._thinking
        return {
            "logprobs": True,
            "chat_template_kwargs": {"enable_thinking": thinking},
            **(_THINKING if thinking else _TUNED if self.tuned else _NOT_THINKING),
        }

    async def _call(self, method: str, path: str, expected: type[_Body], request: Any = None) -> _Body:
        try:
            response = await self._http.request(method, path, json=request)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            cure = "Check that it is running, and its URL and certificate."
            raise PartUnreachable("model", f"{self._server} can't be reached. {cure}") from error
        except httpx.TimeoutException as error:
            raise PartTimedOut("model", f"{self._server} did not reply in time. Check its load.") from error
        except httpx.HTTPError:
            raise PartMisbehaved("model", f"{self._server} broke off its reply. See its log.") from None
        if not response.is_success:
            raise self._refusal(response)
        try:
            return expected.model_validate_json(response.content)
        except ValidationError:
            fault = "did not reply as an OpenAI-compatible API does. Check its URL."
            raise PartMisbehaved("model", f"{self._server} {fault}") from None

    def _refusal(self, response: httpx.Response) -> PartFailed | PromptTooLong:
        status = response.status_code
        if status == 413 or (status == 400 and _TOO_LONG.search(response.text)):
            return PromptTooLong("The conversation does not fit the model's window.")
        said = f"{self._server} replied {status}."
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


def _base_url(url: str) -> httpx.URL:
    fault = "The model server's URL must look like http://localhost:8000/v1."
    try:
        base = httpx.URL(url)
    except httpx.InvalidURL:
        raise BadInput(fault) from None
    if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65535:
        raise BadInput(fault)
    return base.copy_with(path=base.path.rstrip("/").removesuffix("/chat/completions") or "/v1")
