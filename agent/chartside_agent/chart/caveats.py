"""The codes of warnings, and the reasons why a record is undecided.

Their values are public, and docs/answers.md lists them all.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from chartside_agent.schema import Notice


class UndecidedReason(Enum):
    """Why a record is neither matched nor ruled out: a public code, and its description in an answer."""

    UNNAMED = "unnamed", "name or code not understood"
    UNCLASSIFIED = "unclassified", "class not known"
    UNKNOWN_KIND = "unknown_kind", "category or class not understood"
    UNKNOWN_STATUS = "unknown_status", "status missing or not understood"
    UNKNOWN_MODIFIER = "unknown_modifier", "a modifier may change the meaning"
    UNKNOWN_FOCUS = "unknown_focus", "perhaps about someone or something else"
    MALFORMED = "malformed", "malformed"
    UNREAD = "unread_elsewhere", "not read"
    UNCERTAIN_TIME = "uncertain_time", "time missing, or too coarse"
    UNCERTAIN_STAY = "uncertain_stay", "the record of the stay is unclear"
    FUTURE_TIME = "future_time", "dated in the future"
    MISSING_FIELD = "missing_field", "what was asked is not recorded"
    NO_VALUE = "no_value", "no value, and no reason for that"
    NOT_NUMERIC = "not_numeric", "not a plain number"
    MIXED_UNITS = "mixed_units", "unit missing, or not convertible"
    AMBIGUOUS_LIMIT = "ambiguous_limit", "the limit is plausible in two units, so give one"
    UNJUDGED = "undecided", "no range, flag or wording to judge by"
    ON_HOLD = "on_hold", "on hold, so neither active nor stopped"
    CONFLICTING_STATUS = "conflicting_status", "status at odds with its dates or a later record"
    MIXTURE = "mixture", "the dose is a whole mixture's, and may be the vehicle's"
    SUBPOTENT = "subpotent", "subpotent, so it may not count"
    PROPHYLACTIC_DOSE = "prophylactic_dose", "the dose may be for prophylaxis alone"
    FREE_TEXT = "free_text", "free text that is not plainly negative"
    UNREAD_RESULT = "unread_result", "result not read in full"
    MISSING_INPUT = "missing_input", "an input is missing, or too old"
    OUTSIDE_POPULATION = "outside_population", "the formula is not for this patient"
    IMPLAUSIBLE = "implausible", "a value is outside what the formula can take"
    CONFLICTING_VALUES = "conflicting_values", "records of one time disagree or overlap"
    UNKNOWN_SPECIMEN = "unknown_specimen", "specimen missing or not understood"

    description: str

    def __new__(cls, code: str, description: str) -> Self:
        member = object.__new__(cls)
        member._value_, member.description = code, description
        return member


class Prominence(Enum):
    """Where an answer shows a caveat."""

    WARNING_ONLY = auto()
    """It is listed among the warnings."""
    IN_SENTENCE = auto()
    """It changes what the value means, and so is in the sentence too."""
    LEADING = auto()
    """The value would pass for the present one without it, so it comes before the value."""


class CaveatCode(Enum):
    """What a warning or a doubt is about: a public code, and its prominence."""

    BEGAN_EARLIER = "began_earlier", Prominence.IN_SENTENCE
    BY_CATEGORY = "by_category", Prominence.IN_SENTENCE
    DECEASED = "deceased", Prominence.IN_SENTENCE
    ENDED = "ended", Prominence.LEADING
    FREE_TEXT = "free_text", Prominence.WARNING_ONLY
    FUTURE_TIME = "future_time", Prominence.IN_SENTENCE
    HELD_DOSE = "held_dose", Prominence.IN_SENTENCE
    IN_NOTES = "in_notes", Prominence.WARNING_ONLY
    INACTIVE_RECORD = "inactive_record", Prominence.WARNING_ONLY
    INFERRED_LINK = "inferred_link", Prominence.IN_SENTENCE
    LEFT_OUT = "left_out", Prominence.WARNING_ONLY
    LINKED_RECORD = "linked_record", Prominence.WARNING_ONLY
    MISSING_FIELD = "missing_field", Prominence.IN_SENTENCE
    MISSING_INPUT = "missing_input", Prominence.IN_SENTENCE
    MIXED_SPECIMENS = "mixed_specimens", Prominence.IN_SENTENCE
    MIXED_UNITS = "mixed_units", Prominence.IN_SENTENCE
    NEAR_SPELLING = "near_spelling", Prominence.IN_SENTENCE
    NO_CRITICAL_FLAGS = "no_critical_flags", Prominence.IN_SENTENCE
    NO_RECORDS = "no_records", Prominence.WARNING_ONLY
    NO_SUCH_EVENT = "no_such_event", Prominence.WARNING_ONLY
    NO_SUCH_STAY = "no_such_stay", Prominence.WARNING_ONLY
    NO_VALUE = "no_value", Prominence.IN_SENTENCE
    NO_VERDICT = "no_verdict", Prominence.IN_SENTENCE
    NOT_ADDED = "not_added", Prominence.IN_SENTENCE
    NOT_COMPARABLE = "not_comparable", Prominence.IN_SENTENCE
    NOT_MEASURED = "not_measured", Prominence.WARNING_ONLY
    NOTHING_FOUND = "nothing_found", Prominence.IN_SENTENCE
    ONE_SIDED = "one_sided", Prominence.IN_SENTENCE
    ONGOING = "ongoing", Prominence.IN_SENTENCE
    OTHER_ESTIMATE = "other_estimate", Prominence.IN_SENTENCE
    OTHER_KIND = "other_kind", Prominence.IN_SENTENCE
    PARTIAL_CLASS = "partial_class", Prominence.IN_SENTENCE
    PARTIAL_RECORD = "partial_record", Prominence.WARNING_ONLY
    PENDING = "pending", Prominence.IN_SENTENCE
    POOR_SPECIMEN = "poor_specimen", Prominence.IN_SENTENCE
    PRELIMINARY = "preliminary", Prominence.IN_SENTENCE
    PRORATED = "prorated", Prominence.IN_SENTENCE
    RELATED_NAMES = "related_names", Prominence.IN_SENTENCE
    SEE_ALSO = "see_also", Prominence.IN_SENTENCE
    SEVERAL_EVENTS = "several_events", Prominence.IN_SENTENCE
    SHORTENED = "shortened", Prominence.IN_SENTENCE
    STALE_INPUT = "stale_input", Prominence.IN_SENTENCE
    STATUS_NOT_REWOUND = "status_not_rewound", Prominence.IN_SENTENCE
    SUPERSEDED = "superseded", Prominence.LEADING
    TIME_REPORTED = "time_reported", Prominence.IN_SENTENCE
    UNCERTAIN_TIME = "uncertain_time", Prominence.WARNING_ONLY
    UNCONFIRMED = "unconfirmed", Prominence.IN_SENTENCE
    UNKNOWN_SPECIMEN = "unknown_specimen", Prominence.IN_SENTENCE
    UNKNOWN_TERM = "unknown_term", Prominence.IN_SENTENCE
    UNNAMED = "unnamed", Prominence.WARNING_ONLY
    UNREAD_ELSEWHERE = "unread_elsewhere", Prominence.IN_SENTENCE
    UNREAD_INFUSIONS = "unread_infusions", Prominence.IN_SENTENCE
    UNREAD_CONTAINED = "unread_contained", Prominence.WARNING_ONLY
    UNREAD_RESULT = "unread_result", Prominence.IN_SENTENCE
    UNREADABLE_ATTACHMENT = "unreadable_attachment", Prominence.IN_SENTENCE
    VENTILATION = "ventilation", Prominence.LEADING

    prominence: Prominence

    def __new__(cls, code: str, prominence: Prominence) -> Self:
        member = object.__new__(cls)
        member._value_, member.prominence = code, prominence
        return member


@dataclass(frozen=True)
class Caveat:
    """Something that the reader should know before relying on a result."""

    code: CaveatCode
    text: str

    def to_notice(self) -> Notice:
        return Notice(code=str(self.code.value), text=self.text)
