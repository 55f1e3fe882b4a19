"""Answers that a program computed itself: unverified, and accepted only with citations."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from chartside_agent.answers import Finding, Notice, Row, Scalar, ValueKind
from chartside_agent.chart.queries.conclude import incomplete
from chartside_agent.chart.queries.selection import Caveats, listed
from chartside_agent.chart.queries.syntax import QueryError
from chartside_agent.chart.times import Clock, read_moment
from chartside_agent.chart.units import spell_number
from chartside_agent.programs.requests import Claim

_UNVERIFIED = Notice(
    code="unverified", text="The model's own program computed this from the cited resources. Check it."
)


@dataclass
class Ledger:
    """What the host has handed to one question's programs."""

    rows: dict[str, list[Row]] = field(default_factory=dict)
    caveats: Caveats = field(default_factory=Caveats)
    reads: int = 0

    def record(self, rows: Iterable[Row], caveats: Caveats) -> None:
        self.reads += 1
        self.caveats |= caveats
        for row in rows:
            if row not in (same := self.rows.setdefault(row.reference or "", [])):
                same.append(row)


def judge(claim: Claim, ledger: Ledger, program: str, clock: Clock) -> Finding:
    if any(reference not in ledger.rows for reference in claim.cite):
        raise QueryError(
            "The answer cites something that was not read. Cite rows or resources from this chart."
        )
    nothing = claim.value in (None, [], "") or (not claim.value and not claim.cite)
    if not ledger.reads or not (claim.cite or nothing):
        raise QueryError("A computed answer needs its sources: answer(value, cite=rows).")
    rows = [row for reference in dict.fromkeys(claim.cite) for row in ledger.rows[reference]]
    finding = Finding(
        status="none_found",
        text="The program found nothing.",
        reason="no_match",
        reading=program,
        evidence=rows,
        evidence_total=len(rows),
        warnings=list(dict.fromkeys((_UNVERIFIED, *ledger.caveats.warnings, *ledger.caveats.doubts))),
    )
    if ledger.caveats.gaps:
        text = incomplete(ledger.caveats.gaps)
        return finding.model_copy(update={"status": "incomplete", "reason": "partial_record", "text": text})
    if nothing or claim.value is None or (not claim.value and ledger.caveats.doubts):
        return finding
    values = claim.value if isinstance(claim.value, list) else [claim.value]
    text = (
        f"Computed by the program: {listed(map(_spelled, values), 20)} {claim.unit or ''}".rstrip(". ") + "."
    )
    kind = "list" if isinstance(claim.value, list) else _kind(claim.value, clock)
    answered = {"status": "answered", "reason": None, "kind": kind, "value": claim.value, "unit": claim.unit}
    return finding.model_copy(update={**answered, "text": text})


def _kind(value: Scalar, clock: Clock) -> ValueKind:
    if isinstance(value, str):
        return "time" if "-" in value and read_moment(value, clock.zone) else "text"
    return "boolean" if isinstance(value, bool) else "number"


def _spelled(value: Scalar) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else spell_number(value)
