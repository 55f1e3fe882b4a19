"""Packs a batch into one flat row of tokens, with no padding and with each shared prefix stored once.

Examples are short, vary in length, and all start with the same prompt. Every layer but attention works on one
token at a time, so only attention needs replacing: it gathers each example's tokens back into a row of its
own. Importing this module registers that attention with transformers.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypedDict, TypeVar

import torch
from torch.nn.functional import scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence
from transformers import AttentionInterface

FLAT_ATTENTION = "flat"
"""The `attn_implementation` that a model needs in order to read a flat batch."""

_ItemT = TypeVar("_ItemT")


class TokenizedExample(TypedDict):
    """The token ids of a prompt and its reply."""

    prompt: list[int]
    reply: list[int]
    """The tokens that the loss is computed on: the last message, and the token that ends it."""


def group_by_length(
    items: Iterable[_ItemT], length: Callable[[_ItemT], int], max_tokens: int
) -> Iterator[list[_ItemT]]:
    """Yield groups of like length that have at most `max_tokens` when padded. A longer item goes alone.

    Items of equal length keep their order.
    """
    waiting = sorted(items, key=length, reverse=True)
    while waiting:
        size = max(1, max_tokens // length(waiting[0]))
        yield waiting[:size]
        del waiting[:size]


def count_tokens(example: TokenizedExample) -> int:
    return len(example["prompt"]) + len(example["reply"])


def flatten_batch(examples: Sequence[TokenizedExample]) -> dict[str, torch.Tensor]:
    """Return the model's inputs for these examples, as one row.

    `paths` gives each example's places in the row, and `homes` gives each place's first example and position.
    `labels` holds the next token for each place in `logits_to_keep`.
    """
    places: dict[tuple[int, int], int] = {}  # (the place before, token) -> its place in the flat row
    homes: list[tuple[int, int]] = []  # for each place, the first (example, position) that has it
    paths, predicting = [], []
    for number, example in enumerate(examples):
        path, place = [], -1
        for position, token in enumerate(example["prompt"] + example["reply"][:-1]):
            place = places.setdefault((place, token), len(places))
            if place == len(homes):
                homes.append((number, position))
            path.append(place)
        paths.append(torch.tensor(path))
        predicting += path[len(example["prompt"]) - 1 :]
    return {
        "input_ids": torch.tensor([[token for _, token in places]]),
        "position_ids": torch.tensor([[position for _, position in homes]]),
        # Padding comes last in a path, where causal attention hides it from every real token.
        "paths": pad_sequence(paths, batch_first=True),
        "homes": torch.tensor(homes),
        "logits_to_keep": torch.tensor(predicting),
        "labels": torch.tensor([token for example in examples for token in example["reply"]]),
    }


def _flat_attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    paths: torch.Tensor,
    homes: torch.Tensor,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Apply causal attention within each example of a flat batch. The signature is transformers'."""

    def gather_by_example(flat: torch.Tensor) -> torch.Tensor:
        tokens = flat.squeeze(0).transpose(0, 1)
        return tokens.index_select(0, paths.flatten()).unflatten(0, paths.shape).transpose(1, 2)

    # On a CPU, torch's fused attention takes four times as long in bf16 as plain matrix products do.
    attend = _attend_plainly if query.is_cpu else _attend_fused
    attended = attend(gather_by_example(query), gather_by_example(key), gather_by_example(value), scaling)
    places = homes[:, 0] * paths.shape[1] + homes[:, 1]
    return attended.transpose(1, 2).flatten(0, 1).index_select(0, places).unsqueeze(0), None


def _attend_fused(query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float) -> torch.Tensor:
    return scaled_dot_product_attention(query, key, value, is_causal=True, scale=scale, enable_gqa=True)


def _attend_plainly(
    query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float
) -> torch.Tensor:
    batch, heads, length, size = query.shape
    group = heads // key.shape[1]
    future = torch.full((length, length), -torch.inf, dtype=value.dtype).triu(1).repeat(group, 1)
    scores = (query * scale).reshape(batch, -1, group * length, size) @ key.transpose(2, 3)
    return ((scores + future).softmax(-1) @ value).reshape(query.shape)


AttentionInterface.register(FLAT_ATTENTION, _flat_attention)
