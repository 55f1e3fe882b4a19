"""A question as a caller sends it, by HTTP or on the command line."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from chartside_agent.errors import BadInput
from chartside_agent.questions import Caller, Question

MAX_TEXT = 2000

T = TypeVar("T", bound=BaseModel)

# Wider than https://hl7.org/fhir/R4/datatypes.html#id, since some EHRs' ids are longer.
_FHIR_ID = re.compile(r"(?!\.+$)[A-Za-z0-9._-]+")
_IDENTIFIER = re.compile(r"[^|\s]*\|[^|]*[^|\s]")


class AnswerRequest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, use_attribute_docstrings=True)

    patient: str = Field(max_length=512)
    """The Patient's FHIR id, or an identifier as `system|value`."""
    question: str = Field(max_length=MAX_TEXT, examples=["last potassium?"])
    as_of: str | None = Field(None, min_length=1, max_length=64)
    """Answer as of this ISO 8601 date or time. Without an offset it is the site's time."""
    context: str | None = Field(None, max_length=MAX_TEXT)
    """Guidance for the model, such as the name under which a result is filed."""
    follows: str | None = None
    """The id of an earlier answer. This version stores no answers, and refuses it."""

    @field_validator("patient")
    @classmethod
    def _is_id_or_identifier(cls, patient: str) -> str:
        if not patient.isprintable() or not (_FHIR_ID.fullmatch(patient) or _IDENTIFIER.fullmatch(patient)):
            raise ValueError(
                "must be a FHIR id (letters, digits, '-', '.' and '_'; no '/', '?' or '&'), or system|value"
            )
        return patient

    @field_validator("question")
    @classmethod
    def _is_not_blank(cls, question: str) -> str:
        if not any(character.isprintable() and not character.isspace() for character in question):
            raise ValueError("is empty")
        return question.strip()

    @field_validator("follows")
    @classmethod
    def _follows_nothing(cls, follows: str | None) -> None:
        if follows is not None:
            raise ValueError("names an answer, but this version stores none; ask the question in full")

    def asked_by(self, who: str) -> tuple[Caller, Question]:
        context = (self.context or "").strip() or None
        return Caller(who, self.patient), Question(self.question, self.as_of, context)


def read_request(sent: bytes | Mapping[str, Any]) -> AnswerRequest:
    return read_fields(AnswerRequest, sent)


def read_fields(model: type[T], sent: bytes | Mapping[str, Any]) -> T:
    """The request in a JSON body or a mapping, or `BadInput` naming each fault."""
    try:
        if isinstance(sent, bytes):
            return model.model_validate_json(sent.decode("utf-8-sig"))
        return model.model_validate(sent)
    except UnicodeDecodeError:
        raise BadInput("The body is not valid UTF-8.") from None
    except ValidationError as error:
        faults = dict.fromkeys(_described(fault, model) for fault in error.errors())
        raise BadInput(" ".join(list(faults)[:10])) from None


def _described(fault: ErrorDetails, model: type[BaseModel]) -> str:
    """Names the field but never its value, which may be patient data."""
    field = str(fault["loc"][0]) if fault["loc"] else ""
    context = fault.get("ctx", {})
    match fault["type"]:
        case "json_invalid":
            return f"The body is not valid JSON: {context['error']}."
        case "model_type":
            return "The body must be a JSON object."
        case "extra_forbidden":
            named = f" '{field}'" if re.fullmatch(r"[A-Za-z_-]{1,30}", field) else ""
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
        case "bool_type" | "bool_parsing":
            return f"'{field}' must be true or false."
        case _:
            return f"'{field}' must be a string."
