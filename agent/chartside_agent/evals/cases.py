"""A question with a known answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from chartside_agent.questions import Question

Shape = Literal["yes_no", "count", "total", "series", "values"]
GoldValue = bool | int | float | str


@dataclass(frozen=True)
class Gold:
    """The known answer."""

    shape: Shape
    """A `series` must match point by point, in order; `values` match as a set."""
    values: tuple[GoldValue, ...]
    """Empty when the chart holds nothing. Times are the site's wall clock; a date matches by the day."""
    references: frozenset[str] = frozenset()
    """The resources that it comes from, as `Type/id`."""


@dataclass(frozen=True)
class Annotation:
    """How the question was made. For analysis and for training targets, never for answering."""

    template: str
    val_dict: Mapping[str, Mapping[str, object]]
    sql_query: str
    main_table: str
    flags: frozenset[str]
    """Known flaws of the question or its gold."""


@dataclass(frozen=True)
class Case:
    """`patient` and `question` are all that an agent may see."""

    id: str
    patient: str
    question: Question
    gold: Gold
    annotation: Annotation
