"""A question with a known answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from chartside_agent.questions import Question

Shape = Literal["yes_no", "count", "total", "series", "values", "records", "decline"]
GoldValue = bool | int | float | str


@dataclass(frozen=True)
class Gold:
    """The known answer."""

    shape: Shape
    """A `series` must match point by point, in order; `values` match as a set. `records` are rows, read from
    exactly `references`. `decline` is for a request that should get no answer."""
    values: tuple[GoldValue, ...] = ()
    """Empty when the chart holds nothing. Times are the site's wall clock; a date matches by the day."""
    references: frozenset[str] = frozenset()
    """The resources that it comes from, as `Type/id`."""
    alternatives: tuple["Gold", ...] = ()
    """Other forms of the answer that are as right, such as the matching drugs in place of a yes."""


@dataclass(frozen=True)
class Annotation:
    """How the question was made. For analysis and for training targets, never for answering."""

    template: str = ""
    """The question's shape."""
    val_dict: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    sql_query: str = ""
    main_table: str = ""
    flags: frozenset[str] = frozenset()
    """Labels to report by: a benchmark's known flaws, or what was held out of training."""


@dataclass(frozen=True)
class Case:
    """`patient` and `question` are all that an agent may see."""

    id: str
    patient: str
    question: Question
    gold: Gold
    annotation: Annotation = Annotation()
    program: str | None = None
    """A program that gives the gold, where one is known."""
