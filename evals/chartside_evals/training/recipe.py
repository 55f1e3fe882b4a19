"""Loads training recipes: the YAML files that name a base model and set its hyperparameters."""

from pathlib import Path
from typing import Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from chartside_agent.errors import BadInput
from chartside_agent.loop import Budget
from chartside_agent.models.manifest import OWN_AGENT

_SHIPPED_RECIPES = Path(__file__).parent / "recipes"


class Schedule(BaseModel):
    """The learning rate and the length of a run."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    learning_rate: float = Field(gt=0)
    epochs: float = Field(gt=0)
    minutes: float | None = Field(default=None, gt=0)
    """A time budget. The run ends, and its learning rate reaches zero, at this or `epochs` if sooner."""
    checkpoint_minutes: float = Field(default=2, gt=0)


class RlRecipe(Schedule):
    """A recipe's `rl` section."""

    agent: Literal["chartside", "multi-retriever-code"] = "chartside"
    """Which agent is trained. The RL paper's two-tool agent is a baseline: the service can't use it."""
    questions_per_step: int = Field(ge=1)
    group_size: int = Field(default=8, ge=2)
    """The number of episodes played for each question, whose rewards GRPO compares."""
    batch_size: int = Field(ge=1)
    """The number of episodes in one backward pass. It affects memory, and not what is learned."""
    episode_steps: int = Field(default=Budget.steps, ge=1)
    reply_tokens: int = Field(ge=1)
    sampling_tokens: int = Field(default=131_072, ge=1)
    """The most tokens in one batch of samples, prompts included. It limits the memory for sampling."""
    temperature: float = Field(default=1, gt=0)
    thinking: bool = False
    reward: Literal["strict", "judge"] = "strict"
    wrong_penalty: float = Field(default=1, gt=0)
    """What a wrong answer loses. A right answer earns 1, and a decline 0."""

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if self.questions_per_step * self.group_size % self.batch_size:
            raise ValueError("batch_size must divide questions_per_step times group_size")
        if self.agent != OWN_AGENT and self.reward != "judge":
            raise ValueError("that agent answers in free text, so its reward must be judge")
        return self


class Recipe(Schedule):
    """A base model and its settings for SFT, with an optional section for RL."""

    format: Literal[1] = Field(default=1, exclude=True)
    base_model: str = Field(pattern=r"^\w[\w.-]*/[\w.-]+$")
    """The model's name on the Hugging Face hub, even when the weights come from a folder."""
    base_revision: str = "main"
    rank: int = Field(default=16, ge=1, le=16)
    """The LoRA rank. vLLM refuses more than 16 unless it is started with `--max-lora-rank`."""
    upper_layers: int | None = Field(default=None, ge=1)
    """The number of layers, from the top, that get an adapter. Those below need no backward pass."""
    int8_on_cpu: bool = False
    """Whether the frozen weights are held in int8 where there is no GPU."""
    choose: int | None = Field(default=None, ge=1)
    """The number of examples to train on, chosen for coverage. By default all are used, shuffled."""
    batch_size: int = Field(ge=1)
    max_tokens: int = Field(ge=1)
    """The limit on a prompt plus its reply. It bounds SFT's memory too: a larger batch takes several passes.

    A longer example is an error, because truncating it would teach half a program.
    """
    activation_checkpointing: bool = False
    rl: RlRecipe | None = None

    def select_layers(self, count: int) -> range:
        """Return the numbers of the layers that get an adapter, in a model that has `count`."""
        if self.upper_layers and self.upper_layers > count:
            raise BadInput(f"{self.base_model} has {count} layers. Lower the recipe's upper_layers.")
        return range(count - (self.upper_layers or count), count)

    def require_rl(self) -> RlRecipe:
        """Return the `rl` section, or raise `BadInput` if there is none."""
        if self.rl is None:
            raise BadInput("The recipe has no `rl` section. Add one: the shipped recipes show its keys.")
        return self.rl


def load_recipe(name_or_path: str, **overrides: float | None) -> Recipe:
    """Load a shipped recipe by its name, or any other from its path. An override of None is ignored."""
    shipped = {path.stem: path for path in sorted(_SHIPPED_RECIPES.glob("*.yaml"))}
    path = shipped.get(name_or_path, Path(name_or_path))
    try:
        recipe = Recipe.model_validate(yaml.safe_load(path.read_bytes()))
        given = {key: value for key, value in overrides.items() if value is not None}
        return Recipe.model_validate(dict(recipe) | given)
    except OSError as error:
        raise BadInput(
            f"Can't read the recipe {name_or_path}: {error.strerror}. "
            f"Give a YAML file, or one of: {', '.join(shipped)}."
        ) from error
    except yaml.YAMLError as error:
        raise BadInput(f"The recipe {path} is not valid YAML: {error}") from error
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc'])) or 'the file'}: {e['msg']}" for e in error.errors())
        raise BadInput(f"The recipe {path} can't be used. {'; '.join(problems)}.") from error
