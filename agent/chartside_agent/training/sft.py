"""Supervised fine-tuning: a file of conversations in, an adapter out."""

from importlib.util import find_spec
from pathlib import Path

from chartside_agent.errors import BadInput
from chartside_agent.models.manifest import MANIFEST_FILE, Manifest
from chartside_agent.training.recipe import Recipe
from chartside_agent.training.sft_examples import read_conversations

_TRAIN_EXTRA = ("torch", "transformers", "datasets", "peft", "trl")


def train_sft(
    examples: Path,
    out: Path,
    recipe: Recipe,
    *,
    seed: int = 0,
    base: Path | None = None,
    start_from: Path | None = None,
) -> Manifest:
    """Train an adapter on the last message of each example, and write it to the folder `out`.

    The same call resumes a run that was interrupted. `base` is a folder that holds the recipe's base
    model, in place of the hub. `start_from` is an adapter to go on training.
    """
    if missing := [name for name in _TRAIN_EXTRA if find_spec(name) is None]:
        raise BadInput(
            f"Training needs {', '.join(missing)}. Install Chartside with its `train` extra: "
            'pip install ".[train]" in its source folder.'
        )
    if (out / MANIFEST_FILE).exists():
        raise BadInput(f"{out} already holds an adapter. Choose another folder, or remove that one.")
    conversations = read_conversations(examples)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"Can't make the folder {out}: {error.strerror}. Choose another.") from error

    # Imported late: it needs the extra, and takes seconds that a faulty input should not wait for.
    from chartside_agent.training.sft_trainer import train

    return train(conversations, out, recipe, seed, base, start_from)
