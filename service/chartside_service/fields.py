"""Reads the fields that a caller sent, and words their faults without repeating a value."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from chartside_agent.errors import BadInput

T = TypeVar("T", bound=BaseModel)

_FIELD_NAME = re.compile(r"[a-z_][A-Za-z_-]{0,29}")
"""What an error may repeat. A capital could start a person's name, and digits be their number."""


class Sent(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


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
