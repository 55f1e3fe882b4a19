"""Runs supervised fine-tuning with trl, on a CPU or one GPU.

This module imports torch, so start it through `launch.train_sft`.
"""

import math
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, cycle, islice
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from rich.console import Console
from rich.progress import Progress
from torch.nn.functional import cross_entropy
from transformers import PreTrainedTokenizerBase, set_seed
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from chartside_agent.dialect.prompts import TUNED_SYSTEM_PROMPT
from chartside_agent.errors import BadInput
from chartside_agent.messages import Message
from chartside_agent.models.manifest import AdapterManifest, TrainingStage
from chartside_agent.models.text import add_string_spaces
from chartside_evals.training.data.examples import Conversations
from chartside_evals.training.data.selection import order_for_coverage
from chartside_evals.training.flat_batches import (
    TokenizedExample,
    count_tokens,
    flatten_batch,
    group_by_length,
)
from chartside_evals.training.learner import Learner, ProgressCallback, build_trainer_args, tokenize_prompt
from chartside_evals.training.recipe import Recipe


class _FlatBatchTrainer(SFTTrainer):
    """trl's `SFTTrainer`, which takes each batch in one or more passes over flat rows."""

    def training_step(self, model: Any, inputs: Any, *_: Any, **__: Any) -> torch.Tensor:
        labels, take_pass = sum(len(row["labels"]) for row in inputs["rows"]), super().training_step
        return torch.stack([take_pass(model, row, labels) for row in inputs["rows"]]).sum()

    def compute_loss(self, model: Any, inputs: Any, *_: Any, **batch: Any) -> torch.Tensor:
        """Return a row's share of its batch's mean loss."""
        labels = inputs.pop("labels")
        logits = model(**inputs, use_cache=False).logits.squeeze(0).float()
        return cross_entropy(logits, labels, reduction="sum") / int(batch["num_items_in_batch"])

    def _send_telemetry(self) -> None:
        """Send nothing. trl would report each run to its makers, and nothing may leave a hospital."""


def run_sft(
    conversations: Conversations,
    out: Path,
    recipe: Recipe,
    seed: int,
    base: Path | None,
    start_from: Path | None,
) -> AdapterManifest:
    """Train an adapter on the conversations, write it to `out`, and return its manifest.

    If `start_from` was trained on the same file with the same seed, the run takes up where that left off.
    """
    set_seed(seed)
    stage = TrainingStage(
        recipe=recipe.model_dump(exclude={"base_model", "base_revision", "rl"}),
        seed=seed,
        examples_sha256=conversations.sha256,
        examples=len(conversations.by_line),
    )
    learner = Learner.load(recipe, stage, base, start_from)
    lines = plan_lines(conversations, recipe, seed, learner.manifest.earlier)
    used = replace(conversations, by_line={line: conversations.by_line[line] for line in sorted(set(lines))})
    examples = dict(
        zip(used.by_line, tokenize_examples(used, learner.tokenizer, recipe.max_tokens), strict=True)
    )
    due = len(lines)

    checkpoints = out / "checkpoints"
    steps = math.ceil(due / recipe.batch_size)
    config = SFTConfig(
        **build_trainer_args(recipe, checkpoints, steps, seed),
        per_device_train_batch_size=recipe.batch_size,
        train_sampling_strategy="sequential",
        dataset_kwargs={"skip_prepare_dataset": True},
    )
    with Progress(console=Console(stderr=True)) as progress:
        callback = ProgressCallback(learner.manifest.model_dump_json(), steps, recipe, progress, "loss")
        trainer = _FlatBatchTrainer(
            model=learner.model,
            args=config,
            train_dataset=Dataset.from_list([examples[line] for line in lines]),
            data_collator=lambda batch: {
                "rows": list(map(flatten_batch, group_by_length(batch, count_tokens, recipe.max_tokens)))
            },
            processing_class=learner.tokenizer,
            optimizers=callback.build_optimizers(learner.model),
        )
        callback.train(trainer)

    manifest = learner.save(out, min(due, trainer.state.global_step * recipe.batch_size), callback.seconds)
    shutil.rmtree(checkpoints)
    return manifest


def plan_lines(
    conversations: Conversations, recipe: Recipe, seed: int, earlier: Sequence[TrainingStage]
) -> list[int]:
    """Return the line of each example that a run trains on, in order.

    The order is taken up after what the `earlier` runs saw of it.
    """
    lines = list(conversations.by_line)
    same_order = [
        stage
        for stage in earlier
        if (stage.method, stage.examples_sha256, stage.seed) == ("sft", conversations.sha256, seed)
        and bool(stage.recipe.get("choose")) == bool(recipe.choose)
    ]
    if recipe.choose:
        # A run's later epochs repeat its choice, and so take nothing more from the order.
        seen = sum(min(s.examples_seen, s.examples, int(str(s.recipe["choose"]))) for s in same_order)
        ranked = cycle(order_for_coverage(list(conversations.by_line.values()), seed))
        lines = [lines[index] for index in islice(ranked, seen, seen + min(recipe.choose, len(lines)))]
        order: Iterator[int] = chain(range(len(lines)), _shuffle_endlessly(len(lines), seed))
    else:
        seen = sum(stage.examples_seen for stage in same_order)
        order = islice(_shuffle_endlessly(len(lines), seed), seen, None)
    return [lines[index] for index in islice(order, math.ceil(recipe.epochs * len(lines)))]


def _shuffle_endlessly(size: int, seed: int) -> Iterator[int]:
    """Yield the examples' indexes, epoch after epoch, each epoch in an order of its own."""
    for epoch in count():
        yield from torch.randperm(size, generator=torch.Generator().manual_seed(seed + epoch)).tolist()


def tokenize_examples(
    conversations: Conversations, tokenizer: PreTrainedTokenizerBase, max_tokens: int
) -> list[TokenizedExample]:
    """Tokenize each conversation as a prompt and a reply, separately, as happens when the model is served.

    Raises `BadInput` for an example that holds a special token or is longer than `max_tokens`.
    """
    special = tokenizer.all_special_tokens
    examples = []
    for line, messages in conversations.by_line.items():
        where = f"{conversations.path}, line {line}"
        if any(token in message.content for message in messages for token in special):
            raise BadInput(f"{where}: a message holds one of the model's special tokens. Remove it.")
        if messages[0].role != "system":
            # A tuned model is served with this one. A template would add its own, perhaps with the date.
            messages = [Message("system", TUNED_SYSTEM_PROMPT), *messages]
        [last] = add_string_spaces(messages[-1:])
        tokens = TokenizedExample(
            prompt=tokenize_prompt(tokenizer, messages[:-1], thinking=last.content.startswith("<think>")),
            reply=tokenizer.encode(f"{last.content}{tokenizer.eos_token}", add_special_tokens=False),
        )
        if (length := count_tokens(tokens)) > max_tokens:
            raise BadInput(
                f"{where}: the example has {length} tokens. Shorten it, or raise the recipe's "
                f"max_tokens from {max_tokens}."
            )
        examples.append(tokens)
    return examples
