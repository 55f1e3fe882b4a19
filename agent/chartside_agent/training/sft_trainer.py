"""The part of supervised fine-tuning that needs torch: one path for every recipe, on a CPU or one GPU."""

import json
import math
import shutil
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from rich.console import Console
from rich.progress import Progress
from safetensors.torch import save_file
from transformers import (
    AttentionInterface,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    PrinterCallback,
    set_seed,
)
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from chartside_agent.errors import BadInput
from chartside_agent.models.manifest import (
    CONFIG_FILE,
    FINGERPRINT_ROWS,
    WEIGHTS_FILE,
    Manifest,
    fingerprint,
    sha256_of,
)
from chartside_agent.training.recipe import Recipe
from chartside_agent.training.sft_batches import flat_attention, flat_batch, tokenize
from chartside_agent.training.sft_examples import Conversations
from chartside_agent.training.sft_pace import Pace

_PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]


class _Trainer(SFTTrainer):
    def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> torch.Tensor:
        labels = inputs.pop("labels")
        logits = model(**inputs, use_cache=False).logits
        return torch.nn.functional.cross_entropy(logits.squeeze(0).float(), labels)

    def _send_telemetry(self) -> None:
        """trl reports each run to its makers. Nothing may leave a hospital."""


def train(
    conversations: Conversations,
    out: Path,
    recipe: Recipe,
    seed: int,
    base: Path | None,
    start_from: Path | None,
) -> Manifest:
    set_seed(seed)
    # Most CPUs emulate bf16, many times slower than they run float32.
    bf16 = torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    tokenizer, base_model = _load_base(recipe, base, torch.bfloat16 if bf16 else torch.float32)
    examples = tokenize(conversations, tokenizer, recipe.max_tokens)
    embeddings = base_model.get_parameter("model.embed_tokens.weight").detach()
    base_fingerprint = fingerprint(embeddings[:FINGERPRINT_ROWS].float().numpy())
    if start_from:
        Manifest.read(start_from).require_base(base_fingerprint)
    model = _with_adapter(base_model, recipe, start_from)
    manifest = Manifest(
        base_model=recipe.base_model,
        base_revision=recipe.base_revision,
        base_fingerprint=base_fingerprint,
        recipe=recipe.model_dump(exclude={"base_model", "base_revision"}),
        seed=seed,
        examples_sha256=conversations.sha256,
        examples=len(examples),
        examples_seen=0,
        training_seconds=0,
        started_from=sha256_of(start_from / WEIGHTS_FILE) if start_from else None,
    )

    checkpoints = out / "checkpoints"
    steps_an_epoch = math.ceil(len(examples) / recipe.batch_size)
    steps = math.ceil(recipe.epochs * steps_an_epoch)
    with Progress(console=Console(stderr=True)) as progress:
        pace = Pace(manifest.model_dump_json(), steps, recipe, progress)
        checkpoint = pace.resume(checkpoints)
        learned = [parameter for parameter in model.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(learned, recipe.learning_rate, (0.9, 0.99), weight_decay=0, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, pace.learning_rate_factor)
        trainer = _Trainer(
            model=model,
            args=_settings(recipe, checkpoints, steps, seed, bf16),
            train_dataset=Dataset.from_list(examples),
            data_collator=flat_batch,
            processing_class=tokenizer,
            optimizers=(optimizer, schedule),
            callbacks=[pace],
        )
        trainer.remove_callback(PrinterCallback)
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)

    epochs, further_steps = divmod(trainer.state.global_step, steps_an_epoch)
    seen = epochs * len(examples) + further_steps * recipe.batch_size
    manifest = manifest.model_copy(update={"examples_seen": seen, "training_seconds": round(pace.seconds)})
    _save(model, manifest, out)
    shutil.rmtree(checkpoints)
    return manifest


def _load_base(
    recipe: Recipe, folder: Path | None, dtype: torch.dtype
) -> tuple[PreTrainedTokenizerBase, PreTrainedModel]:
    if folder and not (folder / "config.json").is_file():
        raise BadInput(f"{folder} is not a model: it has no config.json. Give a copy of {recipe.base_model}.")
    AttentionInterface.register("flat", flat_attention)
    source = folder or recipe.base_model
    try:
        tokenizer = AutoTokenizer.from_pretrained(source, revision=recipe.base_revision)
        model = AutoModelForCausalLM.from_pretrained(
            source, revision=recipe.base_revision, dtype=dtype, attn_implementation="flat"
        )
    except OSError as error:
        raise BadInput(
            f"Can't load {source}. Without access to the Hugging Face hub, give a folder that holds a "
            f"copy of {recipe.base_model}. The cause: {error}"
        ) from error
    return tokenizer, model


def _with_adapter(model: PreTrainedModel, recipe: Recipe, start_from: Path | None) -> Any:
    if start_from:
        if (rank := LoraConfig.from_pretrained(str(start_from)).r) != recipe.rank:
            raise BadInput(f"The adapter in {start_from} has rank {rank}. Set the recipe's rank to that.")
        return PeftModel.from_pretrained(model, start_from, is_trainable=True)
    config = LoraConfig(
        task_type="CAUSAL_LM",
        r=recipe.rank,
        lora_alpha=2 * recipe.rank,
        target_modules=_PROJECTIONS,
    )
    return get_peft_model(model, config)


def _settings(recipe: Recipe, checkpoints: Path, steps: int, seed: int, bf16: bool) -> SFTConfig:
    return SFTConfig(
        output_dir=str(checkpoints),
        max_steps=steps,
        per_device_train_batch_size=recipe.batch_size,
        activation_checkpointing=recipe.activation_checkpointing,
        bf16=bf16,
        seed=seed,
        dataset_kwargs={"skip_prepare_dataset": True},
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        save_strategy="no",  # `Pace` asks for checkpoints, by the clock
        save_total_limit=2,
        logging_steps=1,
        disable_tqdm=True,
        report_to="none",
    )


def _save(model: PeftModel, manifest: Manifest, out: Path) -> None:
    """peft's format, but in half precision, and without the paths that peft would record."""
    weights = get_peft_model_state_dict(model, save_embedding_layers=False)
    halves = {name: tensor.to("cpu", torch.float16).contiguous() for name, tensor in weights.items()}
    if not all(tensor.isfinite().all() for tensor in halves.values()):
        raise BadInput("Training diverged. Lower the recipe's learning_rate, and train into a new folder.")
    save_file(halves, out / WEIGHTS_FILE, metadata={"format": "pt"})
    lora = model.peft_config["default"].to_dict()
    config = {
        "peft_type": "LORA",
        "task_type": "CAUSAL_LM",
        "base_model_name_or_path": manifest.base_model,
        "target_modules": _PROJECTIONS,
        "bias": "none",
    } | {key: lora[key] for key in ("r", "lora_alpha")}
    (out / CONFIG_FILE).write_text(json.dumps(config) + "\n", encoding="utf-8")
    manifest.write(out)
