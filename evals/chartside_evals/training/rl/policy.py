"""Samples replies from the model being trained, computing once whatever several samples have in common.

A group's samples share their prompt, and a trained model's mostly share their tokens too. So a batch has one
row for each distinct text so far, and a row splits only when its samples draw different tokens.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from chartside_agent.errors import BadInput
from chartside_agent.messages import Message, Reply, ToolCall
from chartside_agent.models.manifest import OWN_AGENT
from chartside_agent.models.text import strip_string_spaces, strip_thinking
from chartside_evals.baselines.tool_calls import parse_tool_calls
from chartside_evals.training.flat_batches import FLAT_ATTENTION, group_by_length
from chartside_evals.training.learner import Learner, tokenize_prompt
from chartside_evals.training.recipe import Recipe
from chartside_evals.training.rl.rollouts import ReplyRequest, SampledReply

_CALL_LIST_TOKEN = "<|tool_call|>"
"""Granite's special token, after which it writes its calls as one JSON list."""


@dataclass(frozen=True)
class LearnerPolicy:
    """The `RolloutPolicy` that samples from a `Learner`."""

    learner: Learner
    recipe: Recipe
    end_tokens: Sequence[int]
    """The ids of the tokens that end a reply."""

    def generate(self, requests: Sequence[ReplyRequest]) -> list[SampledReply | None]:
        """Return a reply for each request, or None for one whose prompt leaves no room."""
        rl, window = self.recipe.require_rl(), self.recipe.max_tokens
        prompts = {
            r: tokenize_prompt(self.learner.tokenizer, r.messages, rl.thinking, r.tools)
            for r in set(requests)
        }
        room = {r: min(r.max_tokens, rl.reply_tokens, window - len(prompts[r])) for r in prompts}
        fitting = [prompts[request] for request in requests if room[request] > 0]
        model, end_tokens = self.learner.model, self.end_tokens
        generated = iter(
            sample_tokens(model, fitting, rl.reply_tokens, rl.temperature, end_tokens, rl.sampling_tokens)
        )
        return [
            self._decode(prompts[r], next(generated)[: room[r]]) if room[r] > 0 else None for r in requests
        ]

    def _decode(self, prompt: Sequence[int], tokens: list[int]) -> SampledReply:
        tokenizer = self.learner.tokenizer
        # Granite's tokenizer would otherwise drop the space before a full stop or a comma.
        text = strip_thinking(
            tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        )
        calls: tuple[ToolCall, ...] = ()
        if self.recipe.require_rl().agent == OWN_AGENT:
            text = strip_string_spaces(text)
        elif _CALL_LIST_TOKEN in tokenizer.get_added_vocab():
            text, calls = _parse_call_list(text)
        else:
            text, calls = parse_tool_calls(text)
        reply = Reply(text, len(prompt), len(tokens), cut_off=tokens[-1] not in self.end_tokens, calls=calls)
        return SampledReply(reply, prompt, tokens)


def require_thinking_switch(learner: Learner) -> None:
    """Raise `BadInput` if asking the model to think leaves its prompt as it was."""
    messages = [Message("system", ""), Message("user", "")]
    asked, unasked = (tokenize_prompt(learner.tokenizer, messages, thinking) for thinking in (True, False))
    if asked == unasked:
        raise BadInput(
            f"The chat template of {learner.manifest.base_model} can't turn thinking on beside a system "
            "prompt. Remove rl.thinking from the recipe."
        )


def _parse_call_list(text: str) -> tuple[str, tuple[ToolCall, ...]]:
    """Return no text and the calls, if the text is a JSON list of calls, and otherwise the text alone."""
    try:
        calls = tuple(
            ToolCall(f"call-{n}", str(call["name"]), json.dumps(call["arguments"], ensure_ascii=False))
            for n, call in enumerate(json.loads(text))
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        return text, ()
    return ("" if calls else text), calls


def sample_tokens(
    model: Any,
    prompts: Sequence[Sequence[int]],
    max_tokens: int,
    temperature: float,
    end_tokens: Collection[int],
    batch_tokens: int,
) -> list[list[int]]:
    """Sample up to `max_tokens` tokens for each prompt, stopping after any of `end_tokens`.

    The model's cache never holds more than `batch_tokens`, unless a single sample is longer.
    """
    generated: dict[int, list[int]] = {}
    # Equal prompts are kept together, so that they share a row.
    ordered = sorted(range(len(prompts)), key=lambda n: tuple(prompts[n]), reverse=True)
    for numbers in map(
        sorted, group_by_length(ordered, lambda n: len(prompts[n]) + max_tokens, batch_tokens)
    ):
        replies = _sample_batch(
            model, [prompts[number] for number in numbers], max_tokens, temperature, end_tokens
        )
        generated.update(zip(numbers, replies, strict=True))
    return [generated[number] for number in range(len(prompts))]


def _sample_batch(
    model: Any,
    prompts: Sequence[Sequence[int]],
    max_tokens: int,
    temperature: float,
    end_tokens: Collection[int],
) -> list[list[int]]:
    distinct = list(dict.fromkeys(map(tuple, prompts)))
    rows = {number: distinct.index(tuple(prompt)) for number, prompt in enumerate(prompts)}
    generated: list[list[int]] = [[] for _ in prompts]
    padded = pad_sequence([torch.tensor(prompt) for prompt in distinct], True, -1, "left").to(model.device)
    tokens, mask, cache = padded.clamp(min=0), (padded >= 0).long(), None
    with _generation_mode(model):
        for _ in range(max_tokens):
            positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
            output = model(
                input_ids=tokens,
                attention_mask=mask,
                position_ids=positions,
                cache=cache,
                use_cache=True,
                logits_to_keep=1,
            )
            drawn = _draw_tokens(output.logits[:, -1].float() / temperature, list(rows.values()))
            branches: dict[tuple[int, int], int] = {}  # (row, token) -> its row in the next batch
            for (number, row), token in zip(list(rows.items()), drawn, strict=True):
                generated[number].append(token)
                if token in end_tokens:
                    del rows[number]
                else:
                    rows[number] = branches.setdefault((row, token), len(branches))
            if not rows:
                break
            parents, latest = torch.tensor(list(branches), device=model.device).unbind(1)
            cache = output.cache
            if parents.tolist() != list(range(len(mask))):
                cache.reorder_cache(parents)
            tokens, mask = latest[:, None], torch.nn.functional.pad(mask[parents], (0, 1), value=1)
    return generated


def _draw_tokens(logits: torch.Tensor, rows: Sequence[int]) -> list[int]:
    """Draw one token for each of `rows`, by inverting the cumulative distribution.

    `torch.multinomial` is slower, as it draws a random number for every word of the vocabulary.
    """
    cumulative = logits.softmax(-1).cumsum(-1)[list(rows)]
    points = torch.rand(len(rows), 1, device=logits.device) * cumulative[:, -1:]
    return list(torch.searchsorted(cumulative, points).flatten().tolist())


@contextmanager
def _generation_mode(model: Any) -> Iterator[None]:
    """Switch the model to evaluation, with ordinary attention and no gradients, and then switch it back."""
    training = model.training
    model.eval().set_attn_implementation("sdpa")
    try:
        with torch.no_grad():
            yield
    finally:
        model.train(training).set_attn_implementation(FLAT_ATTENTION)
