"""A client for OpenAI's chat API, as vLLM and similar servers speak it.

No error quotes a server's response, since that can quote the prompt. Requests are not streamed, because
vLLM's streaming can corrupt tool arguments or leak thinking tags. Output is not constrained either: vLLM has
silently ignored `guided_json`, and constrained output can land in the thinking.
"""

import json
import math
import re
import ssl
from collections.abc import Iterator
from typing import Annotated, Any, TypeVar

import httpx
from pydantic import BaseModel, Field, RootModel, ValidationError

from chartside_agent.errors import (
    BadInput,
    BadUpstreamResponse,
    UpstreamError,
    UpstreamTimeout,
    UpstreamUnreachable,
)
from chartside_agent.http import RequestFailed, create_client, map_errors
from chartside_agent.messages import Branch, Message, Reply, Tool, ToolCall
from chartside_agent.models.interface import PromptTooLong
from chartside_agent.models.text import escape_special_tokens, strip_thinking

MAX_REPLY_BYTES = 16 * 2**20
"""A whole window of 40,960 tokens, each with its log-probability, is under half of this."""
_CONNECT_SECONDS = 5
# The service limits the questions, and the server batches them: a queue here would only leave the GPU idle.
# vLLM closes a connection after 5 idle seconds, and a request that crossed that close would be lost.
_POOL = httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=3)
# vLLM's wording changes by version, and recent ones name the parameter. The last two are llama.cpp's.
_TOO_LONG = re.compile(
    r'"param": ?"(?:input_tokens|input_text|max_tokens|max_completion_tokens)"'
    r"|context.length|maximum model length|max_model_len|max_tokens must be at least 1"
    r"|context.size|context window",
    re.IGNORECASE,
)
_TOOL_CALL_MARK = "<|tool_call|>"
_HOW_TO_CALL = (
    f"To use tools, reply with {_TOOL_CALL_MARK} and then a JSON list of calls, "
    'each with a "name" and its "arguments".'
)
_OUT_OF_RANGE = {"greater_than", "greater_than_equal", "less_than_equal", "finite_number", "string_too_long"}
_UNFINISHED = ("length", "abort", "error", "repetition", "content_filter")

TokenCount = Annotated[int, Field(strict=True, ge=0, le=100_000_000)]
Logprob = Annotated[float, Field(strict=True, le=0.001)]
"""Rounding can leave a certain token's just above 0."""
_Name = Annotated[str, Field(min_length=1, max_length=1024)]
_Text = Annotated[str, Field(max_length=500_000)]
"""The limit exceeds any window, and bounds the search for a program, which runs on the event loop."""
_Body = TypeVar("_Body", bound=BaseModel)
CONTINUE_REPLY = {"continue_final_message": True, "add_generation_prompt": False}
"""The fields of a request whose last message is the start of the reply."""
ROOT = Branch("", 1)
"""Where every reply begins."""
_MAX_BRANCHING_TOKENS = 256
"""Each branch holds the text before it, so only a reply's opening tokens get any."""


class ModelCard(BaseModel):
    """One model that a server lists."""

    id: _Name
    owned_by: str | None = None
    parent: str | None = None
    """With vLLM, the id of an adapter's base model."""
    root: str | None = None
    """With vLLM, the path or hub name of the weights or the adapter."""


class ModelList(BaseModel):
    """The response of `/models`."""

    data: list[ModelCard]


class _Lora(BaseModel):
    scale: float


class LoraList(RootModel[list[_Lora]]):
    """The response of llama-server's `/lora-adapters`."""


class _Function(BaseModel):
    name: str
    arguments: _Text = ""


class _Call(BaseModel):
    id: str
    function: _Function


class _ResponseMessage(BaseModel):
    content: _Text | None = None
    tool_calls: list[_Call] | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    """Older releases of vLLM use this name for `reasoning`."""


class _Token(BaseModel):
    token: str
    logprob: Logprob | None = None


class _WrittenToken(_Token):
    top_logprobs: list[_Token] | None = None


class _Logprobs(BaseModel):
    content: list[_WrittenToken] | None = None


class _Choice(BaseModel):
    message: _ResponseMessage
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def tokens(self) -> list[_WrittenToken]:
        return (self.logprobs and self.logprobs.content) or []


class _Usage(BaseModel):
    prompt_tokens: TokenCount = 0
    completion_tokens: TokenCount = 0


class Completion(BaseModel):
    """The fields that are read of a `/chat/completions` response. A value out of range is refused."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def has_logprobs(self) -> bool:
        return any(token.logprob is not None for token in self.choices[0].tokens)

    def reply(self, begun: Branch = ROOT) -> Reply:
        """Return the whole reply, of which the request may have given the start."""
        choice = self.choices[0]
        # Content is null when thinking used up the tokens. llama-server repeats the start, and vLLM does not.
        written = begun.text + (choice.message.content or "").removeprefix(begun.text)
        text = strip_thinking(written)  # a draft in the thinking is never run
        probability = _text_probability(choice) if text else None
        return Reply(
            text=text,
            **dict(self.usage or _Usage()),
            cut_off=choice.finish_reason in _UNFINISHED,
            probability=probability and probability * begun.probability,
            calls=tuple(ToolCall(call.id, **dict(call.function)) for call in choice.message.tool_calls or ()),
            branches=tuple(_list_branches(choice, begun, text)),
        )


class OpenAIClient:
    """Sends each request once, with no retry. Cancelling one closes its socket, which tells vLLM to stop."""

    def __init__(self, url: str, api_key: str | None, trust: ssl.SSLContext | None) -> None:
        base = _parse_base_url(url)
        self.server = f"The model server at {base.netloc.decode()}"
        api_key = (api_key or "").strip()
        if not (api_key.isascii() and api_key.isprintable()):
            raise BadInput("The model server's API key must be one line of ASCII characters.")
        # A compressed reply could swell far past the limit before it was counted.
        headers = {"Accept-Encoding": "identity"} | (
            {"Authorization": f"Bearer {api_key}"} if api_key else {}
        )
        timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS)
        self._http = create_client(
            trust, timeout=timeout, base_url=base, headers=headers, limits=_POOL, connect_retries=1
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def call(self, path: str, expected: type[_Body], seconds: float, body: Any = None) -> _Body:
        """GET a path, or POST `body` to it, and parse the response. `seconds` limits the whole exchange."""
        try:
            async with (
                map_errors(seconds),
                self._http.stream("POST" if body else "GET", path, json=body) as response,
            ):
                content = await self._read_body(response)
        except RequestFailed as failure:
            raise self._network_error(failure) from None
        if not response.is_success:
            raise self._status_error(response.status_code, content)
        try:
            return expected.model_validate_json(content)
        except ValidationError as error:
            raise BadUpstreamResponse("model", f"{self.server} {_describe_invalid_body(error)}") from None

    async def complete(self, request: dict[str, object], max_tokens: int, seconds: float) -> Completion:
        """Ask for a reply of at most `max_tokens`, or of what the window has left if that is less."""
        try:
            return await self.call(
                "chat/completions", Completion, seconds, request | {"max_tokens": max_tokens}
            )
        except PromptTooLong:
            # The prompt may still fit. Without a limit the reply gets the rest of the window.
            return await self.call("chat/completions", Completion, seconds, request)

    async def _read_body(self, response: httpx.Response) -> bytearray:
        if response.is_success and response.headers.get("Content-Encoding", "identity") != "identity":
            problem = "compressed its reply, though asked not to. Check any proxy in front of it."
            raise BadUpstreamResponse("model", f"{self.server} {problem}")
        content = bytearray()
        async for chunk in response.aiter_raw():
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                problem = f"sent a reply of over {MAX_REPLY_BYTES >> 20} MiB. Check its URL, and see its log."
                raise BadUpstreamResponse("model", f"{self.server} {problem}")
        return content

    def _network_error(self, failure: RequestFailed) -> UpstreamError:
        if failure.certificate_error:
            return UpstreamUnreachable(
                "model",
                f"{self.server} has a certificate that is not trusted ({failure.certificate_error}). "
                "It must name that host, and a private authority belongs in CHARTSIDE_CA_FILES.",
            )
        match failure.kind:
            case "no_connection":
                hint = "Check that it is running, and its URL."
                return UpstreamUnreachable("model", f"{self.server} can't be reached. {hint}")
            case "timeout":
                return UpstreamTimeout("model", f"{self.server} did not reply in time. Check its load.")
            case "dropped" | "unreadable":
                return BadUpstreamResponse("model", f"{self.server} broke off its reply. See its log.")

    def _status_error(self, status: int, content: bytearray) -> UpstreamError | PromptTooLong:
        if status == 413 or (status == 400 and _TOO_LONG.search(content.decode(errors="replace"))):
            return PromptTooLong("The conversation does not fit the model's window.")
        summary = f"{self.server} replied {status}."
        match status:
            case 401 | 403:
                return BadUpstreamResponse("model", f"{summary} Check the API key.")
            case 404:
                return BadUpstreamResponse("model", f"{summary} Check its URL, and the model's name.")
            case 429 | 503:
                return UpstreamUnreachable("model", f"{summary} It is busy or starting: try again shortly.")
            case 408 | 504:
                return UpstreamTimeout("model", f"{summary} It ran out of time: check its load.")
            case _:
                return BadUpstreamResponse("model", f"{summary} See its log.")


def message_to_json(message: Message) -> dict[str, Any]:
    """Return a message as the API and chat templates take it. vLLM needs no call id on a tool message."""
    fields: dict[str, Any] = {"role": message.role, "content": escape_special_tokens(message.content)}
    if message.call_id:
        fields["tool_call_id"] = message.call_id
    if message.calls:
        fields["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.calls
        ]
    return fields


def write_tools_in_text(messages: list[dict[str, Any]], has_tools: bool) -> list[dict[str, Any]]:
    """Return the messages for Granite's chat template, which shows nothing of one but its content.

    Earlier calls move into the content, and a system message says how to write one.
    """
    written = []
    for message in map(dict, messages):
        if calls := [call["function"] for call in message.pop("tool_calls", ())]:
            listed = [call | {"arguments": json.loads(call["arguments"])} for call in calls]
            message["content"] += _TOOL_CALL_MARK + escape_special_tokens(json.dumps(listed))
        if has_tools and message["role"] == "system":
            message["content"] += f"\n\n{_HOW_TO_CALL}"
        written.append(message)
    return written


def tool_to_json(tool: Tool) -> dict[str, Any]:
    """Return a tool as the API and chat templates take it."""
    parameters = {
        "type": "object",
        "properties": {name: {"type": "string", "description": text} for name, text in tool.parameters},
        "required": [name for name, _ in tool.parameters],
    }
    described = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": described}


def _list_branches(choice: _Choice, begun: Branch, text: str) -> Iterator[Branch]:
    """Yield a branch for each token that was passed over, for as long as the tokens spell `text`.

    They don't if they hold thinking, or half of a character.
    """
    before, probability = begun.text, begun.probability
    for token in choice.tokens[:_MAX_BRANCHING_TOKENS]:
        if token.logprob is None or not text.startswith(before):
            return
        for other in token.top_logprobs or ():
            # A special token would end the reply, and half of a character can't be sent.
            is_text = other.token and "<|" not in other.token and "\ufffd" not in other.token
            if is_text and other.token != token.token and other.logprob is not None:
                yield Branch(before + other.token, probability * math.exp(other.logprob))
        before, probability = before + token.token, probability * math.exp(token.logprob)


def _text_probability(choice: _Choice) -> float | None:
    """Return the probability of the tokens after the thinking, or None if it can't be told.

    The tokens cover the thinking too, even where the server has moved it to a field of its own.
    """
    tokens = choice.tokens
    written = "".join(token.token for token in tokens)
    before, tag, _ = written.rpartition("</think>")
    thinking = (choice.message.reasoning or choice.message.reasoning_content or "").strip()
    if thinking and not tag and written.lstrip().startswith(thinking):
        return None  # nothing marks where the thinking ends

    logprobs, offset = [], 0
    for token in tokens:
        if offset >= len(before + tag):
            if token.logprob is None:
                return None
            logprobs.append(token.logprob)
        offset += len(token.token)
    return math.exp(min(0.0, sum(logprobs))) if logprobs else None


def _describe_invalid_body(error: ValidationError) -> str:
    first = error.errors(include_input=False)[0]
    if first["type"] in _OUT_OF_RANGE:
        return f"replied with an impossible `{first['loc'][-1]}`. See its log."
    return "did not reply as an OpenAI-compatible API does. Check its URL."


def _parse_base_url(url: str) -> httpx.URL:
    problem = "The model server's URL must look like http://localhost:8000/v1."
    try:
        base = httpx.URL(url)
    except httpx.InvalidURL:
        raise BadInput(problem) from None
    if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65535:
        raise BadInput(problem)
    return base.copy_with(path=base.path.rstrip("/").removesuffix("/chat/completions") or "/v1")
