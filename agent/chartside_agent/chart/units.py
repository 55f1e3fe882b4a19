"""Spells numbers, and tells whether two spellings are one unit. No recorded value is ever converted."""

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
_USUAL = {spelling: spellings[0] for spellings in _SPELLINGS for spelling in spellings}


def unit_key(unit: str) -> str:
    """Equal for spellings of one unit."""
    folded = unit.casefold().replace(" ", "")
    return _USUAL.get(folded, folded)


def limit_in(unit: str | None, limit: float) -> float:
    """A threshold, in a result's unit. "Above 38" and "above 100.4" are one fever on either scale."""
    key = unit_key(unit or "")
    if key == "°f" and limit < 50:
        return round(limit * 9 / 5 + 32, 6)
    return round((limit - 32) * 5 / 9, 6) if key == "°c" and limit >= 50 else limit


def spell_number(value: float) -> str:
    """For reading: six significant digits, and no exponent or trailing zero."""
    if abs(value) >= 1e6:
        return f"{value:.0f}"
    return (
        f"{float(f'{value:.6g}') + 0:.12f}".rstrip("0").rstrip(".") if abs(value) < 1e-4 else f"{value:.6g}"
    )
