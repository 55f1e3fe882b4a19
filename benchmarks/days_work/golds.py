"""The golds that the ward set has no need of: two-part answers, views, bedside values and more arithmetic."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from benchmarks.ward.facts import Fact, Facts
from benchmarks.ward.golds import GoldBuilder, make_gold
from chartside_evals.dataset import Gold


@dataclass(frozen=True)
class DaysWorkGolds(GoldBuilder):
    """More functions that end a recipe. Where clinicians use several conventions, each is accepted."""

    def both(self, *parts: Gold) -> Gold:
        references = frozenset(reference for part in parts for reference in part.references)
        return Gold("parts", references=references, parts=parts)

    def pair(self, one: Facts, other: Facts) -> Gold:
        """Expect two values, in two parts or in one list."""
        return self.either(self.both(self.value(one), self.value(other)), self.value(_merge(one, other)))

    def view(self, *required: Facts) -> Gold:
        if not all(required):
            raise ValueError("expected something, and found nothing")
        return make_gold("view", _merge(*required))

    def compared(self, earlier: Facts, later: Facts) -> Gold:
        """Accept the two values, or their difference in either direction."""
        parts = self.both(self.value(earlier), self.value(later))
        return self.either(parts, self.series(_merge(earlier, later)), self._difference(earlier, later))

    def fall(self, earlier: Facts, later: Facts) -> Gold:
        """Accept a fall with either sign, since the question gives the direction."""
        if later.number() >= earlier.number():
            raise ValueError("expected a fall")
        return self._difference(earlier, later)

    def ratio(self, numerator: Facts, denominator: Facts) -> Gold:
        gold = make_gold("values", _merge(numerator, denominator), numerator.number() / denominator.number())
        return replace(gold, tolerance=0.05)

    def total_on(self, facts: Facts, time: str) -> Gold:
        """Expect a calendar day's total. An amount charted at midnight may count for either day."""
        start = date.fromisoformat(time[:10])
        opens, closes = f"{start}T00:00", f"{start + timedelta(days=1)}T00:00"
        ending_at_midnight = facts.keep(lambda fact: opens < fact.time <= closes)
        return self.either(self.total(facts.between(opens, closes)), self.total(ending_at_midnight))

    def hourly_per_kg(self, outputs: Facts, weight: Facts, hours: float) -> Gold:
        """Allow 5%, since the charted outputs don't start and end with the period."""
        rate = sum(fact.value for fact in outputs) / weight.number() / hours
        return replace(make_gold("values", _merge(outputs, weight), rate), tolerance=0.05 * rate)

    def bags(self, facts: Facts) -> Gold:
        """Accept the number of bags, or the volume, which is all that the record states."""
        return self.either(self.count(facts), replace(self.total(facts), unit="mL"))

    def day(self, facts: Facts) -> Gold:
        return make_gold("values", facts, facts.time()[:10])

    def ended(self, facts: Facts, by_day: bool = False) -> Gold:
        """Accept the end, or the row that shows it."""
        end = facts.only("end")
        return self.either(make_gold("values", facts, end[:10] if by_day else end), self.rows(facts))

    def day_number(self, start: Facts, first: int = 1) -> Gold:
        days = (date.fromisoformat(self.now[:10]) - date.fromisoformat(start.time()[:10])).days
        return make_gold("values", start, days + first)

    def hours_since_end(self, facts: Facts) -> Gold:
        """Accept hours or days, to within an hour."""
        hours = (datetime.fromisoformat(self.now) - datetime.fromisoformat(facts.only("end"))) / timedelta(
            hours=1
        )
        return self.either(
            replace(make_gold("values", facts, hours), unit="h", tolerance=1),
            replace(make_gold("values", facts, hours / 24), unit="d", tolerance=1 / 24),
        )

    def rate(self, infusion: Facts) -> Gold:
        return self.either(replace(self.bare(infusion, "rate"), tolerance=0.05), self.rows(infusion))

    def fahrenheit(self, facts: Facts) -> Gold:
        celsius = make_gold("values", facts, (facts.number() - 32) / 1.8)
        return self.either(self.value(facts), replace(celsius, tolerance=0.05))

    def pressure(self, components: Facts) -> Gold:
        return self.either(self.value(components), self.rows(components))

    def grew(self, cultures: Facts, organisms: Facts) -> Gold:
        """Accept the organisms, the cultures that grew them, or both."""
        return self.either(
            self.listing(organisms), self.rows(cultures), self.rows(_merge(cultures, organisms))
        )

    def verdict(self, holds: bool, result: Facts) -> Gold:
        """Accept a yes or a no, or the result that settles it."""
        return self.either(self.truth(holds, result), self.field(result, "value"))

    def mic(self, result: Facts) -> Gold:
        bound = f"{result.only('mic_comparator')}{result.only('mic'):g}"
        return self.either(make_gold("values", result, bound), self.field(result, "mic"))

    def _difference(self, earlier: Facts, later: Facts) -> Gold:
        return self.either(self.change(earlier, later), self.change(later, earlier))


def _merge(*groups: Iterable[Fact]) -> Facts:
    return Facts(fact for group in groups for fact in group)
