"""What SFT and RL share: the adapter that is trained, the learning-rate schedule, and checkpoints."""

import ctypes
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import torch
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from rich.progress import Progress
from safetensors.torch import save_file
from transformers import (
    PreTrainedModel,
    PreTrainedTokenizerBase,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainerControl,
    TrainerState,
)

from chartside_agent.errors import BadInput
from chartside_agent.messages import Message, Tool
from chartside_agent.models.manifest import (
    CONFIG_FILE,
    FINGERPRINT_ROWS,
    WEIGHTS_FILE,
    AdapterManifest,
    TrainingStage,
    fingerprint_embeddings,
    sha256_of,
)
from chartside_agent.models.openai import message_to_json, tool_to_json
from chartside_agent.models.text import add_string_spaces
from chartside_evals.training.base_model import has_bf16, load_base
from chartside_evals.training.recipe import Recipe, Schedule

_LORA_TARGETS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]

_WARMUP_SHARE = 0.03
"""The share of a run over which the learning rate rises from zero."""
_DECAY_SHARE = 0.7
"""The share of a run, at its end, over which the learning rate falls to zero."""
_PROGRESS_FILE = "pace.json"


@dataclass(frozen=True)
class Learner:
    """A base model with a trainable LoRA adapter, its tokenizer, and the adapter's manifest."""

    model: PeftModel
    tokenizer: PreTrainedTokenizerBase
    manifest: AdapterManifest
    """The manifest as it stands before the run's first step."""

    @classmethod
    def load(cls, recipe: Recipe, stage: TrainingStage, base: Path | None, start_from: Path | None) -> Self:
        """Load the recipe's base model, and attach the adapter in `start_from` or a new one.

        `base` is a folder that holds the base model, in place of the hub.
        """
        earlier = AdapterManifest.read(start_from, stage.agent) if start_from else None
        if start_from:
            _require_same_shape(start_from, recipe)
        tokenizer, base_model = load_base(recipe, base)
        embeddings = base_model.get_parameter("model.embed_tokens.weight").detach()
        base_fingerprint = fingerprint_embeddings(embeddings[:FINGERPRINT_ROWS].float().numpy())
        if earlier:
            earlier.require_base(base_fingerprint)
        digest = sha256_of(start_from / WEIGHTS_FILE) if start_from else None
        manifest = AdapterManifest(
            **dict(stage.model_copy(update={"started_from": digest})),
            base_model=recipe.base_model,
            base_revision=recipe.base_revision,
            base_fingerprint=base_fingerprint,
            earlier=earlier.stages if earlier else (),
        )
        return cls(_attach_adapter(base_model, recipe, start_from), tokenizer, manifest)

    def save(self, out: Path, examples_seen: int, seconds: float) -> AdapterManifest:
        """Write the adapter and its manifest to `out`, and return the manifest.

        The format is peft's, but in half precision and without the local paths that peft would record.
        """
        weights = get_peft_model_state_dict(self.model, save_embedding_layers=False)
        half_weights = {
            name: tensor.to("cpu", torch.float16).contiguous() for name, tensor in weights.items()
        }
        if not all(tensor.isfinite().all() for tensor in half_weights.values()):
            raise BadInput("Training diverged. Lower the recipe's learning_rate, and use a new folder.")
        save_file(half_weights, out / WEIGHTS_FILE, metadata={"format": "pt"})
        lora = self.model.peft_config["default"].to_dict()
        config = {
            "peft_type": "LORA",
            "task_type": "CAUSAL_LM",
            "base_model_name_or_path": self.manifest.base_model,
            "target_modules": _LORA_TARGETS,
            "bias": "none",
        } | {
            key: lora[key]
            for key in ("r", "lora_alpha", "layers_to_transform", "layers_pattern")
            if lora[key]
        }
        (out / CONFIG_FILE).write_text(json.dumps(config) + "\n", encoding="utf-8")
        totals = {"examples_seen": examples_seen, "training_seconds": round(seconds)}
        manifest = self.manifest.model_copy(update=totals)
        manifest.write(out)
        return manifest


class ProgressCallback(TrainerCallback):
    """Tracks a run by steps and by time, to set its learning rate, save checkpoints and show progress.

    `run_key` identifies the run's inputs, so that a checkpoint is never resumed with different ones. `metric`
    names the figure in the trainer's log that is shown.
    """

    def __init__(self, run_key: str, steps: int, schedule: Schedule, progress: Progress, metric: str) -> None:
        self.seconds = 0.0
        self._run_key = run_key
        self._steps = steps
        self._schedule = schedule
        self._budget_seconds = schedule.minutes * 60 if schedule.minutes else float("inf")
        self._progress = progress
        self._bar = progress.add_task("Training", total=1)
        self._started_at = self._saved_at = 0.0
        self._metric = metric
        self._metric_values: list[float] = []

    def fraction_done(self, step: int) -> float:
        """Return how much of the run is done, by steps or by the time budget, whichever is greater."""
        return min(1.0, max(step / self._steps, self.seconds / self._budget_seconds))

    def learning_rate_factor(self, step: int) -> float:
        """Return the multiplier of the learning rate: a linear warm-up, a plateau, then a linear decay."""
        return min(
            self.fraction_done(step + 1) / _WARMUP_SHARE, 1.0, (1 - self.fraction_done(step)) / _DECAY_SHARE
        )

    def build_optimizers(self, model: torch.nn.Module) -> tuple[Any, Any]:
        """Return the optimizer and its scheduler, for a trainer's `optimizers` argument."""
        trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
        rate = self._schedule.learning_rate
        optimizer = torch.optim.AdamW(trainable, rate, (0.9, 0.99), weight_decay=0, fused=True)
        return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, self.learning_rate_factor)

    def train(self, trainer: Trainer) -> None:
        """Run the trainer to the end, from its latest complete checkpoint if it has one."""
        trainer.remove_callback(PrinterCallback)
        trainer.add_callback(self)
        # peft would widen each layer's input to float32, only for autocast to narrow it again.
        with disable_input_dtype_casting(trainer.model):
            trainer.train(resume_from_checkpoint=self._restore_checkpoint(Path(trainer.args.output_dir)))

    def _restore_checkpoint(self, checkpoints: Path) -> str | None:
        """Restore the elapsed time from the latest complete checkpoint, and return its path, if any."""
        saved = [(json.loads(p.read_bytes()), p.parent) for p in checkpoints.glob(f"*/{_PROGRESS_FILE}")]
        if not saved:
            return None
        state, checkpoint = max(saved, key=lambda pair: pair[0]["seconds"])
        if state["run"] != self._run_key:
            raise BadInput(
                f"{checkpoints} is from a run with other examples or settings. "
                "Repeat that run to resume it, or remove the folder to start afresh."
            )
        self.seconds = self._saved_at = state["seconds"]
        self._progress.console.print(f"Resuming after {self.seconds / 60:.1f} minutes of training")
        return str(checkpoint)

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        _release_free_memory()
        self._started_at = time.monotonic() - self.seconds

    def on_step_end(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        _release_free_memory()
        self.seconds = time.monotonic() - self._started_at
        done = self.fraction_done(state.global_step)
        self._progress.update(self._bar, completed=done)
        control.should_training_stop = done >= 1
        due = self.seconds - self._saved_at >= self._schedule.checkpoint_minutes * 60
        control.should_save = done < 1 and due

    def on_log(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if (value := state.log_history[-1].get(self._metric)) is not None:
            self._metric_values.append(value)
            self._progress.update(self._bar, description=f"Training, {self._metric} {value:.3f}")

    def on_save(self, args: Any, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        # This file is written last and atomically, so its presence marks the checkpoint as complete.
        draft = Path(args.output_dir, f"checkpoint-{state.global_step}", "pace.draft")
        draft.write_text(json.dumps({"run": self._run_key, "seconds": self.seconds}), encoding="utf-8")
        draft.replace(draft.with_name(_PROGRESS_FILE))
        self._saved_at = self.seconds
        # A log file shows no progress bar, so each checkpoint also prints a line.
        self._progress.console.print(
            f"{self.fraction_done(state.global_step):.0%} after {self.seconds / 60:.1f} minutes: "
            f"step {state.global_step:,}, {self._metric} {fmean(self._metric_values):.4f}"
        )
        self._metric_values.clear()


def tokenize_prompt(
    tokenizer: PreTrainedTokenizerBase,
    messages: Sequence[Message],
    thinking: bool,
    tools: Sequence[Tool] | None = None,
) -> list[int]:
    """Tokenize a conversation exactly as a server would, up to where the model starts to write.

    `tools` is None when the reply is a program in the dialect.
    """
    prompt = tokenizer.apply_chat_template(
        list(map(message_to_json, add_string_spaces(messages) if tools is None else messages)),
        tools=list(map(tool_to_json, tools)) if tools else None,
        add_generation_prompt=True,
        enable_thinking=thinking,  # Qwen3's name for it
        thinking=thinking,  # Granite's
        tokenize=False,
    )
    return list(tokenizer.encode(str(prompt), add_special_tokens=False))


def build_trainer_args(recipe: Recipe, checkpoints: Path, steps: int, seed: int) -> dict[str, Any]:
    """Return the arguments that trl's `SFTConfig` and `GRPOConfig` have in common."""
    return {
        "output_dir": str(checkpoints),
        "max_steps": steps,
        "seed": seed,
        "bf16": has_bf16(),
        "use_cpu": not torch.cuda.is_available(),
        "activation_checkpointing": recipe.activation_checkpointing,
        "remove_unused_columns": False,
        "dataloader_pin_memory": False,
        "save_strategy": "no",  # `ProgressCallback` asks for checkpoints on a timer
        "save_total_limit": 2,
        "logging_steps": 1,
        "disable_tqdm": True,
        "report_to": "none",
    }


def _release_free_memory() -> None:
    """Have glibc return freed memory to the system.

    Batches of varying size fragment its heap: with an 8B, ten steps would leave 4 GB more in use than one.
    """
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _require_same_shape(adapter: Path, recipe: Recipe) -> None:
    """Raise `BadInput` unless the adapter has the recipe's rank and layers."""
    config = LoraConfig.from_pretrained(str(adapter))
    if config.r != recipe.rank:
        raise BadInput(f"The adapter in {adapter} has rank {config.r}. Set the recipe's rank to that.")
    layers = len(config.layers_to_transform) if config.layers_to_transform else None
    if layers != recipe.upper_layers:
        raise BadInput(
            f"The adapter in {adapter} is on the upper {layers} layers. Set upper_layers to that."
            if layers
            else f"The adapter in {adapter} is on every layer. Remove upper_layers from the recipe."
        )


def _attach_adapter(model: PreTrainedModel, recipe: Recipe, start_from: Path | None) -> PeftModel:
    """Wrap the model in the adapter from `start_from`, or else in a new one of the recipe's shape."""
    layers = recipe.select_layers(model.config.num_hidden_layers)
    if layers.start:
        # Activation checkpointing makes the embeddings require gradients, and so every layer above them.
        model.model.layers[0].register_forward_pre_hook(lambda _, inputs: (inputs[0].detach(), *inputs[1:]))
    if start_from:
        config = LoraConfig.from_pretrained(str(start_from))
        config.base_model_name_or_path = model.name_or_path
        return PeftModel.from_pretrained(model, start_from, is_trainable=True, config=config)
    config = LoraConfig(
        task_type="CAUSAL_LM",
        r=recipe.rank,
        lora_alpha=2 * recipe.rank,
        target_modules=_LORA_TARGETS,
        layers_to_transform=list(layers) if recipe.upper_layers else None,
        layers_pattern="layers" if recipe.upper_layers else None,
    )
    return get_peft_model(model, config)
