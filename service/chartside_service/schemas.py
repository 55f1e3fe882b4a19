"""The requests that callers send, by HTTP or on the command line, and how they are parsed.

No error repeats a value that was sent, since it may be patient data.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from chartside_agent.errors import BadInput
from chartside_agent.schema import Question, Verdict

MAX_TEXT = 2000
MAX_ANSWER_ID = 64
MAX_VALUE = 500
MAX_VALUES = 100

# Wider than https://hl7.org/fhir/R4/datatypes.html#id, since some EHRs' ids are longer.
_FHIR_ID = re.compile(r"(?!\.+$)[A-Za-z0-9._-]+")
_IDENTIFIER = re.compile(r"[^|\s]*\|[^|]*[^|\s]")
_FIELD_NAME = re.compile(r"[a-z_][A-Za-z_-]{0,29}")
"""An unknown field's name is repeated only if it fits this. A capital or digits could be a name or an MRN."""

_Model = TypeVar("_Model", bound=BaseModel)
_CorrectedValue = bool | int | float | Annotated[str, Field(max_length=MAX_VALUE)]


def _check_patient(patient: str) -> str:
    if not patient.isprintable() or not (_FHIR_ID.fullmatch(patient) or _IDENTIFIER.fullmatch(patient)):
        raise ValueError(
            "must be a FHIR id (letters, digits, '-', '.' and '_'; no '/', '?' or '&'), or system|value"
        )
    return patient


PatientIdentifier = Annotated[str, Field(max_length=512), AfterValidator(_check_patient)]


class RequestModel(BaseModel):
    """The base of a request body: strict, frozen, and with no unknown fields."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class AnswerRequest(RequestModel):
    patient: PatientIdentifier
    """The Patient's FHIR id, or an identifier as `system|value`."""
    question: str = Field(max_length=MAX_TEXT, examples=["last potassium?"])
    """In a clinician's own words."""
    as_of: str | None = Field(None, min_length=1, max_length=64)
    """Answer as of this ISO 8601 date or time. Without an offset it is the site's time."""
    context: str | None = Field(None, max_length=MAX_TEXT)
    """Guidance for the model, such as the name under which a result is filed."""
    follows: str | None = Field(None, min_length=1, max_length=MAX_ANSWER_ID)
    """The id of your earlier answer about this patient. Its `as_of` holds, unless one is given."""
    fresh: bool = False
    """Read the chart anew, whatever the cache holds."""
    choice: int | None = Field(None, ge=0)
    """Answer by this one of the `choices` of the answer in `follows`, from 0. `question` must be the same."""

    @field_validator("question")
    @classmethod
    def _reject_blank(cls, question: str) -> str:
        if not any(character.isprintable() and not character.isspace() for character in question):
            raise ValueError("is empty")
        return question.strip()

    @model_validator(mode="after")
    def _require_follows_for_choice(self) -> Self:
        if self.choice is not None and not self.follows:
            raise ValueError("'choice' goes only with 'follows', the id of the answer that offered it.")
        return self

    def to_question(self) -> Question:
        """Return the question alone. `AnswerService` adds the turns that it follows."""
        return Question(self.question, self.as_of, (self.context or "").strip() or None, fresh=self.fresh)


class FeedbackRequest(RequestModel):
    verdict: Verdict
    """Whether the answer was right as it was given, even if it was a decline."""
    value: _CorrectedValue | Annotated[list[_CorrectedValue], Field(max_length=MAX_VALUES)] | None = None
    """With `wrong`: what the answer should have been, such as `4.1 mmol/L`, `yes`, `none` or a date."""
    note: str | None = Field(None, max_length=MAX_TEXT)
    """Anything else, such as the name under which the chart files the result."""

    @field_validator("value", mode="wrap")
    @classmethod
    def _validate_value(cls, value: object, handler: ValidatorFunctionWrapHandler) -> object:
        try:
            return handler(value)
        except ValidationError:
            one = f"a number, true, false or text of up to {MAX_VALUE} characters"
            raise ValueError(f"must be {one}, or a list of up to {MAX_VALUES} of those") from None

    @model_validator(mode="after")
    def _require_wrong_for_value(self) -> Self:
        if self.verdict == "right" and self.value is not None:
            raise ValueError("'value' goes only with the verdict 'wrong'.")
        return self


def parse_request(model: type[_Model], sent: bytes | Mapping[str, Any]) -> _Model:
    """Parse a JSON body or a mapping, or raise `BadInput` that names each bad field."""
    try:
        if isinstance(sent, bytes):
            return model.model_validate_json(sent.decode("utf-8-sig"))
        return model.model_validate(sent)
    except UnicodeDecodeError:
        raise BadInput("The body is not valid UTF-8.") from None
    except ValidationError as error:
        messages = dict.fromkeys(_describe_error(each, model) for each in error.errors())
        raise BadInput(" ".join(list(messages)[:10])) from None


def _describe_error(error: ErrorDetails, model: type[BaseModel]) -> str:
    """Return a sentence that names the field and its problem, but never its value."""
    field = str(error["loc"][0]) if error["loc"] else ""
    context = error.get("ctx", {})
    match error["type"]:
        case "json_invalid":
            return f"The body is not valid JSON: {context['error']}."
        case "model_type":
            return "The body must be a JSON object."
        case "extra_forbidden":
            repeatable = _FIELD_NAME.fullmatch(field) or field.lower() in model.model_fields
            named = f" '{field}'" if repeatable else ""
            return f"Unknown field{named}: the fields are {', '.join(model.model_fields)}."
        case "missing":
            return f"'{field}' is missing."
        case "string_too_short":
            return f"'{field}' is empty."
        case "string_too_long":
            return f"'{field}' is too long: the limit is {context['max_length']:,} characters."
        case "value_error":
            return f"'{field}' {context['error']}." if field else str(context["error"])
        case "string_unicode":
            return f"'{field}' is not valid Unicode."
        case "literal_error":
            return f"'{field}' must be {context['expected']}."
        case "greater_than_equal":
            return f"'{field}' must be {context['ge']:,} or more."
        case "less_than_equal":
            return f"'{field}' must be {context['le']:,} or less."
        case "int_type" | "int_parsing" | "int_parsing_size":
            return f"'{field}' must be a whole number."
        case kind if kind.startswith(("datetime", "timezone")):
            return f"'{field}' must be an ISO 8601 time with an offset, such as 2025-03-12T00:00:00Z."
        case "bool_type" | "bool_parsing":
            return f"'{field}' must be true or false."
        case _:
            return f"'{field}' must be a string."
