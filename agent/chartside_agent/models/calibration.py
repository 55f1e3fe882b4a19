"""Turns a model's probability for its program into the chance that the answer is right."""

import math
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

_NEAREST_TO_CERTAIN = 1e-4


@dataclass(frozen=True)
class Signs:
    """What is known of an answer's soundness when it is given."""

    probability: float
    """The model's own, for the program."""
    retried: bool
    """An earlier program failed, or was sent back."""
    empty: bool
    """Nothing, no or 0, which is also what most mistaken programs find."""

    def features(self) -> tuple[float, ...]:
        probability = min(max(self.probability, _NEAREST_TO_CERTAIN), 1 - _NEAREST_TO_CERTAIN)
        return 1, math.log(probability / (1 - probability)), self.retried, self.empty


class Calibration(BaseModel):
    """A logistic regression on the signs, fitted on questions that the adapter was not trained on."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    weights: tuple[float, float, float, float]
    """For `Signs.features`."""
    decline_below: float = Field(ge=0, le=1)
    questions: int
    """How many answers it was fitted on."""

    def confidence(self, signs: Signs) -> float:
        odds = sum(weight * feature for weight, feature in zip(self.weights, signs.features(), strict=True))
        return (1 + math.tanh(odds / 2)) / 2
