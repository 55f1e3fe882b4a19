"""An observation's value, range and flag. https://hl7.org/fhir/R4/observation.html#notes"""

import re
from typing import Any

from chartside_agent.chart.elements import codes, every, first, name, number, text
from chartside_agent.chart.units import spell_number, unit_key
from chartside_agent.fhir.source import Resource

_FLAGS = {
    "N": "normal", "H": "high", "L": "low", "HH": "critically high", "LL": "critically low",
    "HU": "very high", "LU": "very low", "A": "abnormal", "AA": "critically abnormal",
    "POS": "positive", "DET": "detected", "NEG": "negative", "ND": "not detected",
}  # fmt: skip
_MEASUREMENT = ("value", "referenceRange", "interpretation")
_NORMAL = {"normal", "negative", "not detected"}
_NUMBER_AS_TEXT = re.compile(r"(<=|>=|<|>)? ?(-?(?:0|[1-9]\d{0,11})(?:\.\d+)?)")


def measurement(observation: Resource) -> Resource:
    """All of it that `measured` looks at."""
    return {key: observation[key] for key in observation if key.startswith(_MEASUREMENT)}


def measured(node: object) -> dict[str, Any]:
    """The entry fields for the `value[x]` of an observation or of one of its components."""
    fields = _value(node)
    ranges = [found for found in every(node, "referenceRange") if codes(found, "type") <= {"normal"}]
    if ranges:
        fields["range"] = "; ".join(filter(None, map(spell_range, ranges))) or None
    if flag := next((_FLAGS[code] for code in sorted(codes(node, "interpretation")) if code in _FLAGS), None):
        return fields | {"flag": flag, "abnormal": flag not in _NORMAL}
    if len(ranges) == 1 and (flag := _against(ranges[0], fields)):
        return fields | {"flag": None if flag == "normal" else flag, "abnormal": flag != "normal"}
    return fields | {"flag": name(node, "interpretation")}


def quantity(node: object) -> dict[str, Any]:
    """The entry fields for a Quantity; none if it has no number."""
    if (value := number(node, "value")) is None:
        return {}
    return {"value": value, "unit": text(node, "unit", "code"), "comparator": text(node, "comparator")}


def spell_quantity(node: object) -> str | None:
    if not (fields := quantity(node)):
        return None
    return f"{fields['comparator'] or ''}{spell_number(fields['value'])} {fields['unit'] or ''}".rstrip()


def spell_range(node: object) -> str | None:
    low, high = number(node, "low.value"), number(node, "high.value")
    if low is not None and high is not None:
        return f"{spell_number(low)} to {spell_number(high)}"
    if low is not None:
        return f">={spell_number(low)}"
    return text(node, "text") if high is None else f"<={spell_number(high)}"


def _value(node: object) -> dict[str, Any]:
    if fields := quantity(first(node, "valueQuantity")):
        return fields
    if (whole := number(node, "valueInteger")) is not None:
        return {"value": whole}
    if isinstance(truth := first(node, "valueBoolean"), bool):
        return {"value": truth}
    if words := text(node, "valueString"):
        found = _NUMBER_AS_TEXT.fullmatch(words)
        return {"value": float(found[2]), "comparator": found[1]} if found else {"value": words}
    if span := first(node, "valueRange"):
        return {"value": spell_range(span), "unit": text(span, "low.unit", "high.unit")}
    if ratio := first(node, "valueRatio"):
        sides = [spell_quantity(first(ratio, side)) for side in ("numerator", "denominator")]
        return {"value": ":".join(side or "?" for side in sides)}
    period = " to ".join(filter(None, (text(node, "valuePeriod.start"), text(node, "valuePeriod.end"))))
    return {
        "value": name(node, "valueCodeableConcept")
        or text(node, "valueDateTime", "valueTime")
        or period
        or None
    }


def why_absent(node: object) -> str | None:
    paths = ("text", "coding.display", "coding.code")
    return text(first(node, "dataAbsentReason"), *paths) or text(first(node, "valueCodeableConcept"), *paths)


def _against(reference: object, fields: dict[str, Any]) -> str | None:
    """High, low or normal; None where the range can't tell, as for `<5` against 1 to 4."""
    value, comparator = fields["value"], fields.get("comparator") or ""
    low, high = number(reference, "low.value"), number(reference, "high.value")
    unit = text(reference, "low.unit", "high.unit")
    if not isinstance(value, int | float) or (low is None and high is None):
        return None
    if unit and fields.get("unit") and unit_key(unit) != unit_key(fields["unit"]):
        return None
    if high is not None and "<" not in comparator and (value > high or (value == high and comparator == ">")):
        return "high"
    if low is not None and ">" not in comparator and (value < low or (value == low and comparator == "<")):
        return "low"
    if ">" in comparator:
        return "normal" if high is None and low is not None and value >= low else None
    if "<" in comparator:
        return "normal" if not low and high is not None and value <= high else None
    return "normal"
