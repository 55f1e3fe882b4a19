"""Spells numbers, and tells whether two spellings are one unit. Nothing is ever converted."""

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


def spell_number(value: float) -> str:
    """For reading: six significant digits, and no exponent or trailing zero."""
    if abs(value) >= 1e6:
        return f"{value:.0f}"
    return (
        f"{float(f'{value:.6g}') + 0:.12f}".rstrip("0").rstrip(".") if abs(value) < 1e-4 else f"{value:.6g}"
    )
