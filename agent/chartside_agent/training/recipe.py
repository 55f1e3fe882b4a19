"""A recipe is all that differs between fine-tuning one model and another."""

from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from chartside_agent.errors import BadInput

RECIPES = Path(__file__).parent / "recipes"


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    base_model: str = Field(pattern=r"^\w[\w.-]*/[\w.-]+$")
    """Its name on the Hugging Face hub, even where the weights come from a folder."""
    base_revision: str = "main"
    rank: int = Field(default=16, ge=1, le=16)
    """vLLM refuses a higher rank unless it is started with `--max-lora-rank`."""
    learning_rate: float = Field(gt=0)
    batch_size: int = Field(ge=1)
    epochs: float = Field(gt=0)
    minutes: float | None = Field(default=None, gt=0)
    """A time budget. The run ends, with its learning rate spent, at this or at `epochs`."""
    checkpoint_minutes: float = Field(default=2, gt=0)
    max_tokens: int = Field(ge=1)
    """A longer example is an error: cut short, it would teach half a program."""
    activation_checkpointing: bool = False


def load_recipe(name_or_path: str) -> Recipe:
    """A shipped recipe by its name, or a YAML file."""
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}
    path = shipped.get(name_or_path, Path(name_or_path))
    try:
        return Recipe.model_validate(yaml.safe_load(path.read_bytes()))
    except OSError as error:
        raise BadInput(
            f"Can't read the recipe {name_or_path}: {error.strerror}. "
            f"Give a YAML file, or one of: {', '.join(shipped)}."
        ) from error
    except yaml.YAMLError as error:
        raise BadInput(f"The recipe {path} is not valid YAML: {error}") from error
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc'])) or 'the file'}: {e['msg']}" for e in error.errors())
        raise BadInput(f"The recipe {path} can't be used. {'; '.join(faults)}.") from error
