"""The words that time phrases are made of."""

import re
import unicodedata

LONGEST_PHRASE = 120

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_LARGER_COUNTS = {
    **{"fourteen": 14, "fifteen": 15, "eighteen": 18, "twenty": 20, "twenty four": 24, "thirty": 30},
    **{"thirty six": 36, "forty eight": 48, "sixty": 60, "seventy two": 72, "ninety": 90},
}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

MONTH_NUMBERS = {
    **{word.lower(): number for number, name in enumerate(MONTHS, 1) for word in (name, name[:3])},
    "sept": 9,
}
WEEKDAY_NUMBERS = {
    **{word: number for number, name in enumerate(WEEKDAYS) for word in (name, name[:3])},
    **{"tues": 1, "weds": 2, "thur": 3, "thurs": 3},
}
COUNTS = {"a": 1, "an": 1, **{word: number for number, word in enumerate(_COUNTS, 1)}, **_LARGER_COUNTS}
LOOSE_COUNTS = {"couple of": 2, "couple": 2, "few": 3}
"""Good enough for "the last few days", whose reading gives the number, but not for "a few days ago"."""

ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|[1-9]\d?(?:st|nd|rd|th))"
"""A pattern for "second" and "2nd"."""

_SHORT_UNITS = {"year": "yr", "month": "mo|mth", "week": "wk", "hour": "hr"}
_RESPELLINGS = (
    (r"[\u2010-\u2015\u2212]", "-"),
    (r"\u2019", "'"),
    (r"(?<![a-z])([ap])\.m\b\.?", r"\1m"),
    (r"(?<=[a-z])\.|[,#()\"_]|[.?!]+\s*$", " "),
    (r"(?<=[a-z])-(?=(?:to|last|date|four|six|eight|two|admission|discharge)\b)", " "),
    (r"@", " at "),
    (r"\s*/\s*", "/"),
    *((rf"\b(this|last|past)\s+(?:{short})\b", rf"\1 {unit}") for unit, short in _SHORT_UNITS.items()),
    (r"\bhosp\b", "hospital"),
    (r"nite\b", "night"),
    # "Last year" is on the calendar, but "in the last year" reaches up to now.
    (r"\b(?:in|during)\s+the\s+last\s+(?=(?:year|month)\s*$)", "past "),
    # Elsewhere, articles and possessives never change which time is meant.
    (r"\b(?:the|their|his|her|(?:this )?(?:patient|pt)'?s)\b", " "),
    (r"\b(today|yesterday|morning|night|week|month|year)'s\b", r"\1"),
)


class UnreadablePhrase(ValueError):
    """Words that name no time. The model reads the message, and tries again."""


def plain(text: str) -> str:
    """Lower case, single spaces, and none of the marks and words that carry no meaning."""
    text = unicodedata.normalize("NFKC", text).lower()
    text = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


def read_ordinal(word: str) -> int:
    return _ORDINALS.index(word) + 1 if word in _ORDINALS else int(word[:-2])


def spell_ordinal(number: int) -> str:
    if number <= len(_ORDINALS):
        return _ORDINALS[number - 1]
    ending = "th" if 10 < number < 20 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def counted(number: float, unit: str) -> str:
    return f"{number:g} {unit}{'' if number == 1 else 's'}"
