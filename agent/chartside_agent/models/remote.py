"""Uses a model on an OpenAI-compatible server, such as vLLM or llama.cpp's llama-server."""

import heapq
import ssl
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from chartside_agent.concurrency import gather_or_cancel
from chartside_agent.errors import BadUpstreamResponse, UpstreamError
from chartside_agent.messages import Branch, Message, Reply, Tool
from chartside_agent.models.families import find_family, short_name
from chartside_agent.models.interface import PromptTooLong, Provenance
from chartside_agent.models.manifest import AdapterManifest
from chartside_agent.models.openai import (
    CONTINUE_REPLY,
    ROOT,
    Completion,
    LoraList,
    ModelCard,
    ModelList,
    OpenAIClient,
    message_to_json,
    tool_to_json,
    write_tools_in_text,
)
from chartside_agent.models.text import add_string_spaces, strip_string_spaces

# A tuned model's short program can't loop for long, and a sampled one is only ever a less likely reading.
# The tokens that it passed over lead to its other programs.
_TUNED_SAMPLING = {"temperature": 0, "top_logprobs": 4}
_ALTERNATIVES = 4
_MIN_BRANCH_SHARE = 0.05
"""A branch is not worth finishing if it has less than this of the probability that the first reply left."""

_LIST_SECONDS = 10
_PROBE = Message("user", "Hello")


class WrongModel(BadUpstreamResponse):
    """Raised when the server lacks the adapter's base model, or the log-probabilities that it needs."""

    def __init__(self, detail: str) -> None:
        super().__init__("model", detail)


class RemoteModel:
    """A `Model` over HTTP, and an async context manager.

    `url` is the API's base, as in `http://localhost:8000/v1`; a bare host gets `/v1`.
    With no `name`, the server must have only one model, which is looked up when first needed.
    Sampling follows the base model's family, which is told by its name or by what the server lists.
    Unless `thinking` says, an untuned model thinks if it can, and a tuned one doesn't, as in its examples.
    `greedy` asks for the likeliest reply, with none of vLLM's additions to the API.
    `adapter` describes the adapter that the server has loaded as `name`.
    After any failure the server's models are looked up again, since it may have restarted with others.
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
        adapter: AdapterManifest | None = None,
        trust: ssl.SSLContext | None = None,
    ) -> None:
        self.tuned = tuned or adapter is not None
        self.calibration = adapter.calibration if adapter else None
        self._adapter = adapter
        self._confidence_floor = adapter.calibration.decline_below if adapter and adapter.calibration else 0
        self._given_name = self._name = name
        self._root: str | None = None
        self._family = find_family(adapter.base_model if adapter else name)
        self._thinking = thinking
        self._greedy = greedy
        self._timeout = timeout
        self._client = OpenAIClient(url, api_key, trust)
        self._server = self._client.server
        self._checked = False
        self._reset_check()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    @property
    def name(self) -> str:
        return self._name or "unknown"

    @property
    def provenance(self) -> Provenance:
        return Provenance(served_from=self._root, sampling=self._sampling_params())

    async def reply(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        if not self.tuned:
            return await self.act(messages, (), max_tokens)
        reply = await self.act(add_string_spaces(messages), (), max_tokens)
        return replace(reply, text=strip_string_spaces(reply.text))

    async def alternatives(self, messages: Sequence[Message], first: Reply, max_tokens: int) -> list[Reply]:
        """Finish the likeliest branches of `first`, and then of those replies. The API has no beam search.

        Samples would mostly repeat `first`, and would miss a rival that is less likely than one in a few.
        """
        spaced, least = add_string_spaces(messages), _MIN_BRANCH_SHARE * (1 - (first.probability or 0))

        async def finish(branch: Branch) -> Reply:
            request = self._build_request([*spaced, Message("assistant", branch.text)]) | CONTINUE_REPLY
            return await self._complete(request, max_tokens, branch)

        found: list[Reply] = []
        latest = [first]
        while latest:
            likely = [branch for reply in latest for branch in reply.branches if branch.probability > least]
            chosen = heapq.nlargest(_ALTERNATIVES - len(found), likely, key=lambda branch: branch.probability)
            found += (latest := await gather_or_cancel(map(finish, chosen)))
        return [replace(reply, text=strip_string_spaces(reply.text)) for reply in found]

    async def act(self, messages: Sequence[Message], tools: Sequence[Tool], max_tokens: int) -> Reply:
        """Return a reply that may call some of `tools`. The messages are sent without added spaces."""
        if not self._checked:
            await self.check()
        return await self._complete(self._build_request(messages, tools), max_tokens)

    def _build_request(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> dict[str, object]:
        sent = list(map(message_to_json, messages))
        return {
            "model": self._name,
            "messages": write_tools_in_text(sent, bool(tools)) if self._family.needs_tools_in_text else sent,
            **({"tools": list(map(tool_to_json, tools))} if tools else {}),
            **self._sampling_params(),
        }

    async def _complete(self, request: dict[str, object], max_tokens: int, begun: Branch = ROOT) -> Reply:
        try:
            reply = (await self._client.complete(request, max_tokens, self._timeout)).reply(begun)
            if self._confidence_floor and reply.text and not reply.cut_off and reply.probability is None:
                raise self._no_logprobs_error()
        except UpstreamError:
            self._reset_check()
            raise
        return reply

    async def check(self) -> None:
        """Raise `UpstreamError` unless the server has the model, and all that its adapter needs."""
        try:
            models = await self._client.call("models", ModelList, min(self._timeout, _LIST_SECONDS))
            card = self._choose_model(models)
            base = next((model for model in models.data if model.id == card.parent), card)
            if self._adapter:
                await self._require_adapter(card)
                self._require_base(base, self._adapter.base_model)
            self._name, self._root = card.id, card.root
            self._family = find_family(base.id, base.root)
            if self._confidence_floor and not self._checked:
                await self._require_logprobs()
        except UpstreamError:
            self._reset_check()
            raise
        self._checked = True

    async def _require_logprobs(self) -> None:
        """Ask for one token, since a server may ignore `logprobs` and report no error."""
        request = self._build_request([_PROBE]) | {"max_tokens": 1}
        try:
            completion = await self._client.call("chat/completions", Completion, self._timeout, request)
        except PromptTooLong:
            raise BadUpstreamResponse(
                "model", f"{self._server} refused a prompt of one word. See its log."
            ) from None
        if not completion.has_logprobs:
            raise self._no_logprobs_error()

    def _no_logprobs_error(self) -> WrongModel:
        return WrongModel(
            f"{self._server} gives no log-probabilities for its programs, and the adapter's confidence floor "
            f"of {self._confidence_floor:g} needs them. Use a server that returns `logprobs`, such as vLLM."
        )

    def _reset_check(self) -> None:
        """Look the model up again before the next request. A bare name needs none, as vLLM checks it."""
        self._checked = self._given_name is not None and self._adapter is None

    def _choose_model(self, models: ModelList) -> ModelCard:
        served = {model.id: model for model in models.data}
        name = self._given_name or (next(iter(served)) if len(served) == 1 else None)
        if name is None or name not in served:
            problem = f"has no model named {name}" if name else f"has {len(served)} models"
            hint = f"Name one of: {', '.join(served)}" if served else "Load one"
            raise BadUpstreamResponse("model", f"{self._server} {problem}. {hint}.")
        return served[name]

    async def _require_adapter(self, card: ModelCard) -> None:
        """Check that the model is an adapter. llama-server lists only the base, and applies its adapters."""
        if card.owned_by != "llamacpp":
            if not card.parent:
                raise WrongModel(
                    f"{self._server} does not serve {card.id} as an adapter. Load the adapter with vLLM's "
                    "--lora-modules, and give the name that it has there in --model."
                )
        elif not self._checked:  # this request waits for the batch in progress, and readiness asks often
            loaded = await self._client.call("../lora-adapters", LoraList, self._timeout)
            if [adapter.scale for adapter in loaded.root if adapter.scale] != [1]:
                raise WrongModel(
                    f"{self._server} must apply one adapter, at scale 1. Start llama-server with --lora."
                )

    def _require_base(self, base: ModelCard, wanted: str) -> None:
        """Check by name that the adapter is on its own base. A server loads any of the right shape."""
        if short_name(wanted) not in map(short_name, (base.id, base.root or "")):
            raise WrongModel(
                f"The adapter is for {wanted}. {self._server} has it on {base.id}. Serve {wanted}, "
                "under that name (vLLM's --served-model-name, or llama-server's --alias)."
            )

    def _sampling_params(self) -> dict[str, object]:
        if self._greedy:
            return {"temperature": 0}
        direct = _TUNED_SAMPLING if self.tuned else self._family.direct_sampling
        if self._family.thinking_sampling is None:
            return {"logprobs": True, **direct}
        thinking = not self.tuned if self._thinking is None else self._thinking
        return {
            "logprobs": True,
            "chat_template_kwargs": {"enable_thinking": thinking},
            **(self._family.thinking_sampling if thinking else direct),
        }
