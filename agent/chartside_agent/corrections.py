"""A clinician's verdict on an answer, as the service exports it and `chartside improve` reads it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from chartside_agent.answers import Scalar
from chartside_agent.questions import Turn

Verdict = Literal["right", "wrong"]


class Correction(BaseModel):
    """It holds patient data."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1]
    patient: str = Field(min_length=1)
    question: str = Field(min_length=1)
    as_of: str
    """When the question was asked. The chart has moved on since."""
    context: str | None = None
    follows: tuple[Turn, ...] = ()
    program: str | None = None
    """The answer's. Without it, the model is asked again."""
    verdict: Verdict
    value: Scalar | list[Scalar] | None = None
    """What the answer should have been."""
    note: str | None = None
