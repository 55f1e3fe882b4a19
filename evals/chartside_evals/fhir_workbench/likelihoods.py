"""Asks a model on an OpenAI-compatible server as the Workbench needs: greedily, and for log-likelihoods."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, Field

from chartside_agent.errors import BadUpstreamResponse
from chartside_agent.messages import Message, Reply
from chartside_agent.models.openai import CONTINUE_REPLY, Logprob, OpenAIClient, TokenCount, message_to_json

_TOP_LOGPROBS = 20
"""The most alternatives to a token that vLLM gives by default."""
_QUEUE_SECONDS = 600
_SECONDS_PER_TOKEN = 2
"""Enough for a CPU."""
_PROBE = (Message("user", "Reply with the word MedicationAdministration."), "MedicationAdministration")

_Body = TypeVar("_Body", bound=BaseModel)


class _Alternative(BaseModel):
    token: str
    logprob: Logprob = Field(allow_inf_nan=False)


class _Position(BaseModel):
    top_logprobs: list[_Alternative] = Field(min_length=1)


class _Logprobs(BaseModel):
    content: list[_Position] = Field(min_length=1)


class _Choice(BaseModel):
    logprobs: _Logprobs


class _Usage(BaseModel):
    prompt_tokens: TokenCount = Field(gt=0)


class _FirstToken(BaseModel):
    """The likeliest first tokens of a reply."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage


class _PromptToken(BaseModel):
    decoded_token: str
    logprob: Logprob = Field(allow_inf_nan=False)


class _PromptLogprobs(BaseModel):
    prompt_logprobs: list[dict[str, _PromptToken] | None]
    """vLLM's extension: for each token of the prompt but the first, that token under its id."""


@dataclass(frozen=True)
class LikelihoodModel:
    """A served model that can rank choices by likelihood.

    Thinking is off: the published scoring leaves no room for it.
    """

    connection: OpenAIClient
    name: str

    async def reply(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        """Return a generated reply."""
        seconds = _QUEUE_SECONDS + _SECONDS_PER_TOKEN * max_tokens
        return (await self.connection.complete(self._build_request(messages), max_tokens, seconds)).reply()

    async def gives_likelihoods(self) -> bool:
        """Whether the server returns log-likelihoods.

        It is tried, since some servers silently ignore fields that they don't know.
        """
        asked, word = _PROBE
        try:
            first_token = await self._first_token([asked])
            await self._likelihood([asked], first_token.usage.prompt_tokens, word)
        except BadUpstreamResponse:
            return False
        return True

    async def likeliest(self, messages: Sequence[Message], choices: Sequence[str]) -> Reply:
        """Return the choice that the model is likeliest to begin its reply with.

        No choice is likelier than its own first token, so one request bounds them all. Only those that might
        still win are then scored in full, which spares most of FHIR-ResourceID's 17 requests an item.
        """
        first_token = await self._first_token(messages)
        listed, length = (
            first_token.choices[0].logprobs.content[0].top_logprobs,
            first_token.usage.prompt_tokens,
        )
        bounds = {choice: _upper_bound(choice, listed) for choice in choices}
        best, highest, requests = choices[0], -math.inf, 1
        for choice in sorted(choices, key=lambda choice: -bounds[choice]):
            if bounds[choice] <= highest:
                break
            likelihood = max((token.logprob for token in listed if token.token == choice), default=None)
            if likelihood is None:
                likelihood = await self._likelihood(messages, length, choice)
                requests += 1
            if likelihood > highest:
                best, highest = choice, likelihood
        return Reply(best, length * requests, requests, probability=math.exp(highest))

    async def _first_token(self, messages: Sequence[Message]) -> _FirstToken:
        return await self._score(_FirstToken, messages, logprobs=True, top_logprobs=_TOP_LOGPROBS)

    async def _likelihood(self, messages: Sequence[Message], length: int, choice: str) -> float:
        """Return the log-likelihood of a reply that begins with `choice`.

        `length` counts the tokens before it.
        """
        begun = [*messages, Message("assistant", choice)]
        echo = await self._score(_PromptLogprobs, begun, prompt_logprobs=0, **CONTINUE_REPLY)
        tokens = [token for place in echo.prompt_logprobs[length:] for token in (place or {}).values()]
        if "".join(token.decoded_token for token in tokens).strip() != choice:
            problem = "gave likelihoods for other tokens than were asked about. Check its chat template."
            raise BadUpstreamResponse("model", f"{self.connection.server} {problem}")
        return sum(token.logprob for token in tokens)

    async def _score(self, expected: type[_Body], messages: Sequence[Message], **fields: object) -> _Body:
        """Ask for one token, and for the log-probabilities that `fields` name."""
        request = self._build_request(messages) | {"max_tokens": 1, **fields}
        return await self.connection.call("chat/completions", expected, _QUEUE_SECONDS, request)

    def _build_request(self, messages: Sequence[Message]) -> dict[str, object]:
        return {
            "model": self.name,
            "messages": list(map(message_to_json, messages)),
            "temperature": 0,
            "chat_template_kwargs": {"enable_thinking": False},
        }


def _upper_bound(choice: str, listed: Sequence[_Alternative]) -> float:
    """Return a bound on a choice's log-likelihood.

    Its first token is either listed, or no likelier than the last that is.
    """
    beginnings = [token.logprob for token in listed if choice.startswith(token.token.strip())]
    return max(beginnings, default=min(token.logprob for token in listed))
