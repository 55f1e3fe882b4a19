"""Turns the facts that a recipe selected into a gold, with the other forms that a clinician would accept.

A recipe says whether it expects a yes, a no or nothing, and fails if the chart disagrees. So a mistyped name
can't pass for a negative.
"""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime
from statistics import fmean

from benchmarks.ward.facts import Facts
from benchmarks.ward.raw_chart import Json
from chartside_evals.dataset import Gold, GoldValue, Shape

_SECONDS = {"hours": 3600, "days": 86400, "years": 365.25 * 86400}
_SEMANTIC_TAG = re.compile(r" \((disorder|finding|procedure)\)$")
"""SNOMED CT's suffix to a term, which a clinician would leave out."""


@dataclass(frozen=True)
class GoldBuilder:
    """The functions that end a recipe. Each public method returns a gold."""

    now: str
    patient: Json

    def either(self, gold: Gold, *others: Gold) -> Gold:
        """Accept any of these golds."""
        forms = [
            form for one in (gold, *others) for form in (replace(one, alternatives=()), *one.alternatives)
        ]
        return replace(forms[0], alternatives=tuple(forms[1:]))

    def value(self, facts: Facts) -> Gold:
        """Expect one value for each name. The grader reads a row by its value, so the row is right too."""
        return make_gold(
            "values", facts, *(facts.where(name=one.name).number() for one in facts.last_of_each())
        )

    def series(self, facts: Facts) -> Gold:
        return make_gold("series", facts, *(fact.value for fact in facts))

    def when(self, facts: Facts) -> Gold:
        return make_gold("values", facts, facts.time())

    def rows(self, facts: Facts) -> Gold:
        return make_gold("records", facts)

    def listing(self, facts: Facts) -> Gold:
        """Accept the rows, or their names."""
        return self.either(
            self.rows(facts), make_gold("values", facts, *sorted({fact.name for fact in facts}))
        )

    def bare(self, facts: Facts, key: str) -> Gold:
        """Expect the field itself, for one that its row would not show."""
        return make_gold("values", facts, facts.only(key))

    def field(self, facts: Facts, key: str) -> Gold:
        """Accept the field, or its row."""
        return self.either(self.bare(facts, key), self.rows(facts))

    def dose(self, facts: Facts) -> Gold:
        written = f"{facts.number():g} {facts.only('unit')}"
        return self.either(self.field(facts, "value"), make_gold("values", facts, written))

    def demographic(self, value: GoldValue) -> Gold:
        return Gold("values", (value,), frozenset({f"Patient/{self.patient['id']}"}))

    def truth(self, holds: bool, facts: Facts) -> Gold:
        return make_gold("yes_no", facts, holds)

    def yes(self, facts: Facts) -> Gold:
        """Accept a yes or the matching rows, and for anything but a measurement their names too."""
        measured = any(fact.reference.startswith("Observation/") for fact in facts)
        return self.either(self.truth(True, facts), self.rows(facts) if measured else self.listing(facts))

    def no(self, facts: Facts) -> Gold:
        """Expect a no. The grader also accepts "none found" for a no that has no sources."""
        return replace(self.nothing(facts), shape="yes_no", values=(False,))

    def nothing(self, facts: Facts) -> Gold:
        if facts:
            raise ValueError(f"expected nothing, and found {facts[0].reference}")
        return Gold("values")

    def count(self, facts: Facts) -> Gold:
        return make_gold("count", facts, len(facts)) if facts else Gold("count", (0,))

    def total(self, facts: Facts) -> Gold:
        return make_gold("total", facts, sum(fact.value for fact in facts))

    def mean(self, facts: Facts) -> Gold:
        return make_gold("values", facts, fmean(fact.value for fact in facts))

    def balance(self, taken: Facts, lost: Facts) -> Gold:
        net = sum(fact.value for fact in taken) - sum(fact.value for fact in lost)
        return make_gold("total", Facts((*taken, *lost)), net)

    def change(self, earlier: Facts, later: Facts) -> Gold:
        return make_gold("values", Facts((*earlier, *later)), later.number() - earlier.number())

    def elapsed(self, facts: Facts, unit: str) -> Gold:
        """Expect the time from the fact's start to its end, or to now if it has not ended."""
        (fact,) = facts
        return make_gold("values", facts, _measure_span(fact.time, fact.get("end") or self.now, unit))

    def since(self, facts: Facts, unit: str) -> Gold:
        return make_gold("values", facts, _measure_span(facts.time(), self.now, unit))

    def age(self) -> Gold:
        today, born = date.fromisoformat(self.now[:10]), date.fromisoformat(self.patient["birthDate"])
        return self.demographic(today.year - born.year - ((today.month, today.day) < (born.month, born.day)))


def make_gold(shape: Shape, facts: Facts, *values: GoldValue) -> Gold:
    if not facts:
        raise ValueError("expected something, and found nothing")
    terms = tuple(_SEMANTIC_TAG.sub("", value) if isinstance(value, str) else value for value in values)
    return Gold(shape, terms, frozenset(fact.reference for fact in facts))


def _measure_span(start: str, end: str, unit: str) -> float:
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds() / _SECONDS[unit]
