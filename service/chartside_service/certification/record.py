"""What certification's records share."""

from collections.abc import Callable
from datetime import UTC, datetime

from pydantic import BaseModel, ConfigDict

Clock = Callable[[], datetime]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


def wall_clock() -> datetime:
    return datetime.now(UTC)
