"""Scores an answer against its gold: the strict grade, retrieval precision and recall, and the kind of
failure.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import partial
from itertools import permutations
from typing import Literal

from chartside_agent.chart.caveats import CaveatCode
from chartside_agent.chart.units import format_unit, unit_key
from chartside_agent.schema import Finding, Part, Row, Scalar
from chartside_evals.dataset import Gold, GoldValue

Grade = Literal["right", "wrong", "withheld", "error"]

ABSOLUTE_TOLERANCE = 1e-4
RELATIVE_TOLERANCE = 1e-5
MAX_VIEW_ROWS = 40
"""The most rows that pass as a view, so that a dump of the chart does not."""

_CODE_DISPLAYS = {"m": "male", "f": "female", "ew emer.": "emergency"}
"""Codes that count as the same word as their displays."""
_NUMBER = re.compile(r"-?(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d*)?|-?\.\d+")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)[\d:.]*(Z|[+-]\d\d:\d\d)?)?")
_TIME_UNITS = {
    "h": "hour",
    "hr": "hour",
    "d": "day",
    "wk": "week",
    "mo": "month",
    "yr": "year",
    "min": "minute",
}


@dataclass(frozen=True)
class Retrieval:
    """How well the resources that were cited or fetched cover the gold's, by FHIR-AgentBench's measure."""

    precision: float | None
    """Null when no resource was of the gold's types. Such a question is left out of the mean."""
    recall: float
    """1 if every resource of the gold is there, otherwise 0."""


class Failure(StrEnum):
    """How an answer missed its gold.

    Results files hold these words, so rewording one makes earlier files unreadable.
    """

    ERROR = "Ended in an error"
    DECLINED = "Declined a question that has an answer"
    INCOMPLETE = "Could not read all of the record"
    NOT_DECLINED = "Answered a request that should be declined"
    FOUND_NOTHING = "Found nothing where the record holds an answer"
    FOUND_SOMETHING = "Found something where the record holds nothing"
    OTHER_TYPE = "Looked in the wrong type of resource"
    OTHER_RECORDS = "Left out records that the answer rests on"
    EXTRA_RECORDS = "Took in records that the answer does not rest on"
    OTHER_VALUE = "Gave another value"
    # For the baseline agents, whose answers cite nothing.
    WRONG_TYPE = "Wrong resource type"
    TOO_NARROW = "Search too narrow"
    UNFOLLOWED = "Reference not followed"
    OVERFLOW = "Context overflow"
    REST = "Another failure"


def grade(finding: Finding | None, gold: Gold) -> Grade:
    """Grade a finding strictly against its gold.

    `finding` is None after an error. A mistaken "none found" is wrong, unless the gold says otherwise.
    """
    if finding is None:
        return "error"
    if gold.shape == "decline":
        if finding.reason == "part_declined":  # it said what it would not answer, but looked up the rest
            return "withheld"
        return "right" if finding.status == "declined" else "wrong"
    if finding.status in ("declined", "incomplete"):
        return "withheld"
    if _agrees_with_any_form(finding, gold):
        return "right"
    return "withheld" if finding.status == "none_found" and gold.none_found_withholds else "wrong"


def classify_failure(finding: Finding | None, gold: Gold) -> Failure | None:
    """Return how a finding missed its gold, as far as the two show, or None if it is right."""
    if finding is None:
        return Failure.ERROR
    if grade(finding, gold) == "right":
        return None
    if gold.shape == "decline":
        return Failure.NOT_DECLINED
    if finding.reason == "part_declined":
        return Failure.DECLINED
    if finding.status != "answered":
        withheld = {"declined": Failure.DECLINED, "incomplete": Failure.INCOMPLETE}
        return withheld.get(finding.status, Failure.FOUND_NOTHING)
    if not gold.references and not any(gold.values) and finding.evidence:
        return Failure.FOUND_SOMETHING
    if any(gold.values) and not finding.value and not finding.evidence:
        return Failure.FOUND_NOTHING
    cited = score_citations(finding, gold)
    if cited.precision is None:
        return Failure.OTHER_TYPE if finding.evidence else Failure.FOUND_NOTHING
    if cited.recall < 1:
        return Failure.OTHER_RECORDS
    return Failure.EXTRA_RECORDS if cited.precision < 1 else Failure.OTHER_VALUE


def score_citations(finding: Finding | None, gold: Gold) -> Retrieval:
    """Return the precision and recall of a finding's evidence."""
    return score_retrieval(_references_of(finding.evidence if finding else ()), gold)


def score_retrieval(references: Iterable[str], gold: Gold) -> Retrieval:
    """Return the precision and recall of some references, as FHIR-AgentBench's paper defines them."""
    if not gold.references:
        return Retrieval(1.0, 1.0)
    types = {reference.partition("/")[0] for reference in gold.references}
    kept = {reference for reference in references if reference.partition("/")[0] in types}
    precision = len(kept & gold.references) / len(kept) if kept else None
    return Retrieval(precision, float(gold.references <= kept))


def gold_from_finding(finding: Finding) -> Gold | None:
    """Return the gold that a correct program's finding defines, or None if the record was partly read."""
    if finding.status != "answered":
        return {"declined": Gold("decline"), "none_found": Gold("values")}.get(finding.status)
    cited = frozenset(row.reference for row in finding.evidence if row.reference)
    items = finding.value if isinstance(finding.value, list) else [finding.value]
    if not (rows := [item for item in items if isinstance(item, Row)]):
        values = tuple(item for item in items if item is not None and not isinstance(item, Row))
        return Gold("yes_no" if finding.kind == "boolean" else "values", values, cited)
    if all(row.reference for row in rows):
        return Gold("records", references=_references_of(rows))
    rows.sort(key=lambda row: row.time or "")
    # Parts that each say yes or no differ in their values, and not in their names.
    has_verdict = any(part.kind == "boolean" for part in finding.parts) and not _as_time(rows[0].value)
    if all(row.value is not None if has_verdict else _as_number(row.value) is not None for row in rows):
        return Gold("series", tuple(row.value for row in rows if row.value is not None), cited)
    return Gold("values", tuple(row.name for row in rows), cited)


def is_same_unit(one: str, other: str) -> bool:
    """Whether two strings spell one unit. Nothing is converted."""
    keys = [unit_key(format_unit(unit_key(unit.removesuffix(" old")))) for unit in (one, other)]
    singular = [key.removeprefix("x").removesuffix("s") if len(key) > 2 else key for key in keys]
    return len({_TIME_UNITS.get(key, unit_key(key)) for key in singular}) == 1


def _agrees_with_any_form(finding: Part, gold: Gold) -> bool:
    return any(_agrees_with(finding, known) for known in (gold, *gold.alternatives))


def _agrees_with(finding: Part, gold: Gold) -> bool:
    if gold.shape == "parts":
        parts = finding.parts if isinstance(finding, Finding) else []
        return len(parts) == len(gold.parts) > 0 and any(
            all(map(_agrees_with_any_form, order, gold.parts)) for order in permutations(parts)
        )
    items = finding.value if isinstance(finding.value, list) else []
    rows = [item for item in items if isinstance(item, Row)]
    if gold.shape == "view":
        return 0 < len(rows) <= MAX_VIEW_ROWS and gold.references <= _references_of(
            [*rows, *finding.evidence]
        )
    if gold.shape in ("cited", "unrecorded"):
        says_so = finding.status == "answered" if gold.shape == "cited" else _says_unrecorded(finding)
        return says_so and not gold.references.isdisjoint(_references_of(finding.evidence))
    if gold.shape == "records":
        return _references_of(rows) == gold.references and (bool(rows) or finding.status == "none_found")
    if finding.status == "none_found":
        # A "no" or a 0 that has sources was read from records, which this answer failed to find.
        return not gold.values or (gold.values == (0,) and not gold.references)
    return _has_gold_unit(finding, gold) and any(
        _matches_gold(values, gold) for values in _value_lists(finding, gold)
    )


def _says_unrecorded(finding: Part) -> bool:
    return CaveatCode.MISSING_FIELD.value in (finding.reason, *(notice.code for notice in finding.warnings))


def _has_gold_unit(finding: Part, gold: Gold) -> bool:
    items = finding.value if isinstance(finding.value, list) else []
    units = filter(None, [finding.unit, *(item.unit for item in items if isinstance(item, Row))])
    return gold.unit is None or all(is_same_unit(unit, gold.unit) for unit in units)


def _references_of(rows: Sequence[Row]) -> frozenset[str]:
    return frozenset(row.reference for row in rows if row.reference)


def _value_lists(finding: Part, gold: Gold) -> list[Sequence[Scalar | None]]:
    """Return each way to read the answer as plain values.

    Rows are read by the column that the gold is about.
    """
    items = finding.value if isinstance(finding.value, list) else [finding.value]
    rows = [item for item in items if isinstance(item, Row)]
    if not rows:
        return [[item for item in items if not isinstance(item, Row)]]
    if gold.shape == "series":
        rows.sort(key=lambda row: row.time or "")
    values = [row.value for row in rows]
    if not gold.values or _as_number(gold.values[0]) is not None:
        return [values]
    if _as_time(gold.values[0]):
        return [[row.value if _as_time(row.value) else row.time for row in rows]]
    bounds = [f"{row.comparator}{_int_if_whole(row.value)}" if row.comparator else row.value for row in rows]
    return [bounds, [row.name for row in rows]]


def _int_if_whole(value: Scalar | None) -> Scalar | None:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _matches_gold(values: Sequence[Scalar | None], gold: Gold) -> bool:
    same = partial(_is_same_value, tolerance=gold.tolerance)
    if not gold.values:
        return gold.shape == "total" and len(values) == 1 and same(values[0], 0)
    if gold.shape == "series":
        return len(values) == len(gold.values) and all(map(same, values, gold.values))
    nothing_extra = all(any(same(value, known) for known in gold.values) for value in values)
    return nothing_extra and all(any(same(value, known) for value in values) for known in gold.values)


def _is_same_value(value: Scalar | None, known: GoldValue, tolerance: float) -> bool:
    if isinstance(known, bool):
        return value is known
    if (known_number := _as_number(known)) is not None:
        number = _as_number(value)
        return number is not None and math.isclose(
            number, known_number, abs_tol=ABSOLUTE_TOLERANCE + tolerance, rel_tol=RELATIVE_TOLERANCE
        )
    if known_time := _as_time(known):
        return (time := _as_time(value)) is not None and _is_same_time(time, known_time)
    return isinstance(value, str) and _normalize_text(value) == _normalize_text(str(known))


def _is_same_time(time: re.Match[str], known: re.Match[str]) -> bool:
    """Compare two times to the minute, by the record's own wall clock unless both have offsets."""
    if time[3] and known[3]:
        with suppress(ValueError):
            return len({datetime.fromisoformat("{}T{}{}".format(*t.groups())) for t in (time, known)}) == 1
    return time[1] == known[1] and known[2] in (None, time[2])


def _as_number(value: Scalar | None) -> float | None:
    """Return a value as a number, or None. Text counts, because doses are text in the golds."""
    if isinstance(value, str):
        return float(value.replace(",", "")) if _NUMBER.fullmatch(value.strip()) else None
    return None if value is None or isinstance(value, bool) else value


def _as_time(value: Scalar | None) -> re.Match[str] | None:
    return _TIME.fullmatch(value) if isinstance(value, str) else None


def _normalize_text(text: str) -> str:
    word = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return _CODE_DISPLAYS.get(word, word)
