"""How far a run has come, by steps or by the clock: for its learning rate, checkpoints and progress."""

import json
import time
from pathlib import Path
from statistics import fmean
from typing import Any

from rich.progress import Progress
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from chartside_agent.errors import BadInput
from chartside_agent.training.recipe import Recipe

_WARM_UP = 0.03
_COOL_DOWN = 0.7
_PACE_FILE = "pace.json"


class Pace(TrainerCallback):
    """`run` names the inputs, so that a checkpoint is never resumed with other ones."""

    def __init__(self, run: str, steps: int, recipe: Recipe, progress: Progress) -> None:
        self.seconds = 0.0
        self._run = run
        self._steps = steps
        self._budget = recipe.minutes * 60 if recipe.minutes else float("inf")
        self._checkpoint_seconds = recipe.checkpoint_minutes * 60
        self._progress = progress
        self._bar = progress.add_task("Training", total=1)
        self._began = self._saved_at = 0.0
        self._losses: list[float] = []

    def done(self, step: int) -> float:
        return min(1.0, max(step / self._steps, self.seconds / self._budget))

    def learning_rate_factor(self, step: int) -> float:
        """Up, level, then down to nothing at the end, whichever limit brings the end."""
        return min(self.done(step + 1) / _WARM_UP, 1.0, (1 - self.done(step)) / _COOL_DOWN)

    def resume(self, checkpoints: Path) -> Path | None:
        """Take up the clock of the latest whole checkpoint, if there is one."""
        saved = [(json.loads(p.read_bytes()), p.parent) for p in checkpoints.glob(f"*/{_PACE_FILE}")]
        if not saved:
            return None
        pace, checkpoint = max(saved, key=lambda pair: pair[0]["seconds"])
        if pace["run"] != self._run:
            raise BadInput(
                f"{checkpoints} is from a run with other examples or settings. "
                "Repeat that run to resume it, or remove the folder to start afresh."
            )
        self.seconds = self._saved_at = pace["seconds"]
        self._progress.console.print(f"Resuming after {self.seconds / 60:.1f} minutes of training")
        return checkpoint

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self._began = time.monotonic() - self.seconds

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        self.seconds = time.monotonic() - self._began
        done = self.done(state.global_step)
        self._progress.update(self._bar, completed=done)
        control.should_training_stop = done >= 1
        control.should_save = done < 1 and self.seconds - self._saved_at >= self._checkpoint_seconds

    def on_log(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if (loss := state.log_history[-1].get("loss")) is not None:
            self._losses.append(loss)
            self._progress.update(self._bar, description=f"Training, loss {loss:.3f}")

    def on_save(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        # Written last and renamed into place, so it also marks the checkpoint as whole.
        draft = Path(str(args.output_dir), f"checkpoint-{state.global_step}", "pace.draft")
        draft.write_text(json.dumps({"run": self._run, "seconds": self.seconds}), encoding="utf-8")
        draft.replace(draft.with_name(_PACE_FILE))
        self._saved_at = self.seconds
        # A log file shows no progress bar.
        self._progress.console.print(
            f"{self.done(state.global_step):.0%} after {self.seconds / 60:.1f} minutes: "
            f"{state.global_step * args.train_batch_size:,} examples, loss {fmean(self._losses):.4f}"
        )
        self._losses.clear()
