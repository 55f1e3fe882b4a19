"""The types that cross the agent's boundary: a question, its answer, and a clinician's correction.

The answer's classes are the public contract. Their names and docstrings appear in the OpenAPI document.
"""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

Status = Literal["answered", "none_found", "incomplete", "declined"]
ValueKind = Literal["boolean", "number", "text", "time", "list", "rows"]
Scalar = bool | int | float | str

MAX_EVIDENCE_SHOWN = 200

Verdict = Literal["right", "wrong"]


@dataclass(frozen=True)
class Turn:
    """An earlier question of the conversation, with the program that answered it."""

    question: str
    program: str


@dataclass(frozen=True)
class Question:
    """A clinician's question about one chart."""

    text: str
    as_of: str | None = None
    """An ISO 8601 date or time. Without an offset it is the site's time; a date alone is that day's end."""
    context: str | None = None
    """Background that the model is shown below the question."""
    follows: tuple[Turn, ...] = ()
    """The earlier turns of the conversation, oldest first."""
    fresh: bool = False
    """Whether to read the chart again, whatever the cache holds."""
    program: str | None = None
    """The program of a reading that the clinician picked. It is run in place of asking the model."""


@dataclass(frozen=True)
class Subject:
    """Something that a question could be about: a name under a kind of entry, or with None the whole kind."""

    kind: str
    name: str | None = None


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


def _is_none(value: object) -> bool:
    return value is None


class Row(_Frozen):
    """One line of a chart. The fields after `unit` appear only where they apply."""

    name: str
    time: str | None = None
    """ISO 8601, with the record's own offset and precision."""
    value: Scalar | None = None
    unit: str | None = None
    reference: str | None = Field(default=None, exclude_if=_is_none)
    """The FHIR resource that the row was read from."""
    comparator: str | None = Field(default=None, exclude_if=_is_none)
    """`>` in a result of `>100`."""
    range: str | None = Field(default=None, exclude_if=_is_none)
    """The record's own reference range."""
    flag: str | None = Field(default=None, exclude_if=_is_none)
    status: str | None = Field(default=None, exclude_if=_is_none)
    section: str | None = Field(default=None, exclude_if=_is_none)
    details: dict[str, str] | None = Field(default=None, exclude_if=_is_none)
    """Dose, route, specimen, susceptibility and the like."""


Value = Scalar | list[Scalar] | list[Row]


class Notice(_Frozen):
    """Something to know before relying on the answer."""

    code: str
    text: str


class Calculation(_Frozen):
    """How one value was computed by a published formula."""

    name: str
    time: str | None
    """The time that the value is for, if it has one."""
    formula: str
    source: str
    """Where the formula was published."""
    inputs: list[Row]
    """The records that it was computed from, as the chart has them; at most the last 200."""
    inputs_total: int
    notes: list[str]
    """What to know about this value, such as which weight it used."""
    not_found: list[str]
    """What the formula would have counted, had the chart held it."""


class Step(_Frozen):
    """One program that the model wrote, and what the model was told about it."""

    code: str
    output: str


class Choice(_Frozen):
    """One way to read a question that went unanswered, which the clinician may pick."""

    reading: str
    program: str


class Usage(_Frozen):
    prompt_tokens: int
    completion_tokens: int
    seconds: float


class Certification(_Frozen):
    state: Literal["certified", "uncertified", "lapsed", "failed"] = "uncertified"


class Part(_Frozen):
    """The result for one of the things that a question asks."""

    status: Status
    kind: ValueKind | None = None
    """Null unless `answered`."""
    value: Value | None = None
    """Null unless `answered`. Numbers are not rounded."""
    unit: str | None = None
    text: str
    """A sentence rendered by code from the value."""
    reading: str | None = None
    """How the question was understood. For an unverified answer, its program."""
    verified: bool = False
    """The host computed the value itself, from the evidence."""
    evidence: list[Row] = []
    """The resources that the value came from; a reply holds the first 200."""
    evidence_total: int = 0
    warnings: list[Notice] = []
    reason: str | None = None
    """A code for any status but `answered`."""
    suggestions: list[str] = []
    """Questions that this chart answers. Send one as it stands, with `follows`, and it can't be declined."""
    subjects: SkipJsonSchema[list[Subject]] = Field(default=[], exclude=True)
    """What to suggest questions about. It never leaves the agent."""
    calculations: list[Calculation] = Field(default=[], exclude_if=lambda calculations: not calculations)
    """Present only if a formula computed the value. Of a series of more than two, it has the latest."""
    view: str | None = Field(default=None, exclude_if=_is_none)
    """Present for the summary, or a view such as `lines`. Its rows are in sections, the important first."""

    def shown_rows(self) -> list[Row]:
        """Return the rows that a reply shows: the first of the evidence, and those of the value."""
        values = self.value if isinstance(self.value, list) else []
        inputs = (row for calculation in self.calculations for row in calculation.inputs)
        return [
            *self.evidence[:MAX_EVIDENCE_SHOWN],
            *(row for row in values if isinstance(row, Row)),
            *inputs,
        ]

    def abridged(self) -> Self:
        """Return it as a reply holds it, with at most `MAX_EVIDENCE_SHOWN` rows of evidence."""
        return self.model_copy(update={"evidence": self.evidence[:MAX_EVIDENCE_SHOWN]})


class Finding(Part):
    """What the chart says to a program: all of an answer that no model writes."""

    parts: list[Part] = Field(default=[], exclude_if=lambda parts: not parts)
    """Present only if several things were asked, with one for each. The other fields then describe the whole:
    if any part is withheld or declined, `status` is `incomplete` and `value` is null."""
    choices: list[Choice] = Field(default=[], exclude_if=lambda choices: not choices)
    """Present only if no reading of the question clearly led. Up to three, the likeliest first."""
    suggested_programs: SkipJsonSchema[dict[str, str]] = Field(default={}, exclude=True)
    """The program for each suggestion, those of the parts included. It is stored, and never sent."""

    def shown_rows(self) -> list[Row]:
        return [*super().shown_rows(), *(row for part in self.parts for row in part.shown_rows())]

    def abridged(self) -> Self:
        return super().abridged().model_copy(update={"parts": [part.abridged() for part in self.parts]})


class Answer(Finding):
    """A finding, with how it was reached."""

    id: str
    confidence: float | None
    """The chance that the question was read rightly, if the adapter is calibrated; otherwise the model's own
    probability for its program. Null for a decline, and where the model gives no probabilities."""
    fetched_at: str
    steps: list[Step]
    usage: Usage
    model: str
    certification: Certification = Certification()


@dataclass(frozen=True)
class StepOutcome:
    """What came of running one program."""

    output: str
    """What the program printed."""
    error: str | None
    """What the model is told went wrong, if anything did."""
    finding: Finding | None
    """Set if the program ended in `answer()` or `decline()` without an error."""


class Correction(BaseModel):
    """A clinician's verdict on an answer, as the service exports it and `chartside improve` reads it.

    It holds patient data.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1]
    patient: str = Field(min_length=1)
    question: str = Field(min_length=1)
    as_of: str
    """When the question was asked. The chart has moved on since."""
    context: str | None = None
    follows: tuple[Turn, ...] = ()
    program: str | None = None
    """The program that gave the answer. Without it, the model is asked again."""
    verdict: Verdict
    value: Scalar | list[Scalar] | None = None
    """What the answer should have been."""
    note: str | None = None
