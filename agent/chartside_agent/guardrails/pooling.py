"""Pools candidate programs by their results, and decides whether one result leads clearly enough to be given.

A model spreads its probability over many wordings of one reading, so the probability of any one program
understates it. Programs that give the same result on this chart therefore add theirs.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from chartside_agent.dialect.declines import withhold_finding
from chartside_agent.guardrails.program import names_sought
from chartside_agent.models.interface import Calibration, ConfidenceSignals
from chartside_agent.schema import Choice, Finding, Row

_SURE_PROBABILITY = 0.9
"""A first program that is less likely than this has others run beside it."""
_MIN_LEAD = 2
"""How many times as likely as the next result the leader must be."""
_MIN_REPLACING_SHARE = 0.5
"""The share of the remaining probability that a result needs, to be given in place of a rejected one."""
_MIN_CHOICE_SHARE = 0.05
_MAX_CHOICES = 3
_MISSES = ("unknown_term", "other_kind")
"""Reasons for finding nothing that suggest a miscopied name, or the wrong kind."""

_Outcome = frozenset[tuple[object, ...]]


@dataclass(frozen=True)
class Candidate:
    """A program that was run and reviewed."""

    code: str
    probability: float | None
    finding: Finding | None
    """None if the program failed."""
    objection: str | None = None
    """Why it does not answer the question, or all of the question."""
    is_partial: bool = False
    """Whether it is sound as far as it goes. Its finding then names the parts that it leaves out."""
    is_misfiled: bool = False
    """Whether it looks for a name under another kind than the glossary gave."""

    @property
    def is_sound(self) -> bool:
        return self.finding is not None and not self.objection

    @property
    def hits(self) -> bool:
        """Whether it is sound, and nothing in its finding suggests that it looked in the wrong place."""
        return self.is_sound and self.finding is not None and self.finding.reason not in _MISSES


@dataclass(frozen=True)
class Decision:
    """The finding to give, and the program that it is from or, if it is withheld, about."""

    finding: Finding
    code: str
    confidence: float | None = None


@dataclass(frozen=True)
class _Result:
    """A finding that some candidates agree on, with the likeliest of their programs."""

    finding: Finding
    code: str
    share: float


@dataclass(frozen=True)
class Pool:
    """The candidates for one step. The first is the model's own reply."""

    candidates: Sequence[Candidate]
    calibration: Calibration | None
    stumbled: bool = False
    """Whether an earlier step failed."""

    @property
    def needs_alternatives(self) -> bool:
        """Whether the first program leaves enough doubt to pay for running others."""
        first = self.candidates[0]
        if first.finding is None or not self._hits(first):
            return True
        probability = 1 if first.probability is None else first.probability
        if first.finding.status == "declined":
            return probability < _MIN_REPLACING_SHARE
        return probability < _SURE_PROBABILITY or self._find_leader(self._hits) is None

    def decide(self) -> Decision | None:
        """Return the leading result, or else a decline that offers the readings. None if no program ran."""
        first = self.candidates[0]
        # A miss, or an answer to only a part, is given only if nothing better leads.
        leaders = (
            self._find_leader(self._hits),
            self._find_leader(lambda each: each.is_sound),
            self._find_leader(lambda each: each.is_sound or each.is_partial),
        )
        if leader := next(filter(None, leaders), None):
            return leader
        if first.finding is None:
            return None
        if first.finding.status == "declined":
            return Decision(first.finding, first.code)
        objection = None if first.is_partial else first.objection
        withheld = withhold_finding(first.finding, objection, names_sought(first.code))
        return Decision(withheld.model_copy(update={"choices": self._list_choices()}), first.code)

    def _hits(self, candidate: Candidate) -> bool:
        """Whether a candidate can't be set aside as a miss.

        If the first looked in the right place, a mention elsewhere is its finding, and no hint to look there:
        a colonoscopy that was ordered was not done.
        """
        finding, is_first = candidate.finding, candidate is self.candidates[0]
        if is_first and finding and finding.reason == "other_kind" and not candidate.is_misfiled:
            return candidate.is_sound
        return candidate.hits

    def _find_leader(self, counts: Callable[[Candidate], bool]) -> Decision | None:
        """Return the result that clearly leads among the candidates that count, if one does."""
        if not (results := self._pool(counts)):
            return None
        (leader, *rivals), first = results, self.candidates[0]
        replaces = not counts(first)
        if (rivals and leader.share < _MIN_LEAD * rivals[0].share) or (
            replaces and leader.share < _MIN_REPLACING_SHARE
        ):
            return None
        # If the first program is set aside, a "no" or a decline from the next is no better a finding.
        must_find = first.finding and (first.is_sound or leader.finding.status == "declined")
        if replaces and must_find and not leader.finding.value:
            return None
        if leader.finding.status == "declined":
            return Decision(leader.finding, leader.code)
        if not self.calibration:
            return Decision(leader.finding, leader.code, None if first.probability is None else leader.share)
        signals = ConfidenceSignals(leader.share, self.stumbled or replaces, not leader.finding.value)
        confidence = self.calibration.confidence(signals)
        is_sure = confidence >= self.calibration.decline_below
        return Decision(leader.finding, leader.code, confidence) if is_sure else None

    def _pool(self, counts: Callable[[Candidate], bool]) -> list[_Result]:
        """Return the distinct results, the likeliest first. Each share is of what is not set aside."""
        set_aside = sum(each.probability or 0 for each in self.candidates if not counts(each))
        agreeing: defaultdict[_Outcome, list[tuple[Finding, Candidate]]] = defaultdict(list)
        for each in sorted(self.candidates, key=lambda each: -(each.probability or 0)):
            if each.finding and counts(each):
                agreeing[_describe_result(each.finding)].append((each.finding, each))
        results = []
        for group in agreeing.values():
            pooled = sum(each.probability or 0 for _, each in group)
            finding, likeliest = group[0]
            results.append(_Result(finding, likeliest.code, pooled and pooled / max(1 - set_aside, pooled)))
        return sorted(results, key=lambda result: -result.share)

    def _list_choices(self) -> list[Choice]:
        """Return the readings that get an answer. One that was objected to comes after the sound ones."""
        sound = self._pool(lambda each: each.is_sound)
        choices: dict[str, Choice] = {}
        for result in (*sound, *self._pool(lambda each: True)):
            finding = result.finding
            is_likely = result.share >= _MIN_CHOICE_SHARE or result.code == self.candidates[0].code
            if is_likely and finding.status == "answered" and finding.verified and finding.reading:
                choices.setdefault(finding.reading, Choice(reading=finding.reading, program=result.code))
        return list(choices.values())[:_MAX_CHOICES]


def _describe_result(finding: Finding) -> _Outcome:
    """Return what two findings must share in order to agree. Declines agree, whatever their reasons.

    Records that are shown as they stand agree in any shape: as a value, as rows, or in several parts.
    """
    outcome: set[tuple[object, ...]] = set()
    for at, part in enumerate(finding.parts or [finding]):
        is_record = len(part.evidence) == 1 and part.kind == "number" and part.value == part.evidence[0].value
        values = part.value if isinstance(part.value, list) else part.evidence if is_record else []
        if rows := [row for row in values if isinstance(row, Row)]:
            outcome.update((row.reference, row.name, row.time, row.value) for row in rows)
        else:
            outcome.add((at, part.model_dump_json(include={"status", "value", "unit"})))
    return frozenset(outcome)
