"""Spells numbers, and tells whether two spellings are one unit. No recorded value is ever converted."""

import re
from decimal import Decimal

SPAN_UNITS = {
    "minutes": 60, "hours": 3600, "days": 86400, "weeks": 7 * 86400,
    "months": 365.25 * 86400 / 12, "years": 365.25 * 86400,
}  # fmt: skip
"""In seconds."""

_SPELLINGS = (
    ("/min", "bpm", "beats/min", "beats/minute", "insp/min", "breaths/min", "breaths/minute", "{beats}/min",
     "{breaths}/min"),
    ("mmhg", "mm[hg]"),
    ("°c", "cel", "c", "degc"),
    ("°f", "[degf]", "f", "degf"),
    ("g", "gm", "gram", "grams"),
    ("mcg", "ug", "μg"),
    ("unit", "units", "u", "[u]"),
    ("meq", "meq."),
    ("k/ul", "10*3/ul", "10*9/l", "10^3/ul", "10^9/l"),
    ("ml/h", "ml/hr", "ml/hour"),
    ("lb", "lbs", "[lb_av]"),
)  # fmt: skip
_SHOWN = {
    "Cel": "°C",
    "[degF]": "°F",
    "[pH]": "",
    "pH": "",
    "ratio": "",
    "1": "",
    "[lb_av]": "lb",
    "[in_i]": "in",
}
_USUAL = {spelling: spellings[0] for spellings in _SPELLINGS for spelling in spellings}


def unit_key(unit: str) -> str:
    """Equal for spellings of one unit."""
    folded = unit.casefold().replace(" ", "")
    return _USUAL.get(folded, folded)


def limit_in(unit: str | None, limit: float) -> float:
    """A threshold, in a result's unit. "Above 38" and "above 100.4" are one fever on either scale."""
    key = unit_key(unit or "")
    if key == "k/ul" and limit >= 2000:  # "platelets below 50000"
        return limit / 1000
    if key == "°f" and limit < 50:
        return round(limit * 9 / 5 + 32, 6)
    return round((limit - 32) * 5 / 9, 6) if key == "°c" and limit >= 50 else limit


def spell_unit(unit: str | None) -> str:
    """UCUM as a clinician writes it."""
    shown = _SHOWN.get(unit or "", unit or "")
    return re.sub(r"\{.*?\}|[\[\]]", "", shown)


def spell_number(value: float, decimals: int | None = None) -> str:
    """For reading: six significant digits or so many decimals, and no exponent or trailing zero."""
    if decimals is not None and abs(value) >= 1:
        value = round(value, decimals)
    rounded = (
        round(value) if abs(value) >= 1e5 else float(f"{value:.{3 if decimals and abs(value) < 1 else 6}g}")
    )
    return format(Decimal(repr(rounded + 0)).normalize(), "f")
