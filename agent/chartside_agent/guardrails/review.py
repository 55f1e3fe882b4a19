"""Reviews a program that gave a finding: it must answer what was asked, and all of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from chartside_agent.chart.names import fold
from chartside_agent.dialect.declines import build_decline, decline_part
from chartside_agent.dialect.linking import heading_of
from chartside_agent.guardrails.alignment import find_misreading, occurs_in
from chartside_agent.guardrails.clauses import Clause
from chartside_agent.guardrails.coverage import Coverage, describe_omission
from chartside_agent.guardrails.derived_values import computes_untested_score
from chartside_agent.guardrails.paraphrases import SiteContext
from chartside_agent.guardrails.pooling import Candidate
from chartside_agent.guardrails.program import names_sought, parse_python, uses_earlier_variables
from chartside_agent.messages import Reply
from chartside_agent.parts import join_parts
from chartside_agent.schema import MAX_EVIDENCE_SHOWN, Finding, Question, StepOutcome


@dataclass(frozen=True)
class _EarlierStep:
    code: str
    probability: float | None
    output: str
    failed: bool


@dataclass
class Reviewer:
    """Reviews the programs of one question, in the light of its earlier steps."""

    question: Question
    site: SiteContext
    _steps: list[_EarlierStep] = field(default_factory=list)

    @property
    def has_stumbled(self) -> bool:
        """Whether an earlier step failed, or was sent back."""
        return any(step.failed for step in self._steps)

    def record(self, code: str, reply: Reply, outcome: StepOutcome) -> None:
        """Note a step that did not end the question."""
        self._steps.append(_EarlierStep(code, reply.probability, outcome.output, bool(outcome.error)))

    def review(self, code: str, reply: Reply, finding: Finding | None) -> Candidate:
        """Return a program as a candidate, with any objection to it."""
        # Variables outlive their step, even one that was sent back.
        built_on = self._steps if uses_earlier_variables(code) else []
        probability = reply.probability and reply.probability * math.prod(
            s.probability or 1 for s in built_on
        )
        if finding is None or finding.status == "declined":
            return Candidate(code, probability, finding)
        if computes_untested_score(self.question, code):
            return Candidate(code, probability, build_decline("derived"))
        seen = "\n".join(step.output for step in self._steps)
        earlier = built_on or [step for step in self._steps if not step.failed]
        objection, unanswered = self._check(code, finding, seen, earlier)
        if objection or not unanswered:
            return Candidate(code, probability, finding, objection, is_misfiled=self._is_misfiled(code))
        left_out = (decline_part("not_answered", clause.text) for clause in unanswered)
        partial = join_parts([*(finding.parts or [finding]), *left_out])
        return Candidate(code, probability, partial, describe_omission(unanswered[0].text), is_partial=True)

    def _check(
        self, code: str, finding: Finding, seen: str, earlier: Sequence[_EarlierStep]
    ) -> tuple[str | None, list[Clause]]:
        """Return any objection to what a program does, and the clauses that it does not take up at all."""
        programs = [step.code for step in earlier]
        setup = filter(parse_python, programs) if uses_earlier_variables(code) else ()
        coverage = Coverage.of(self.question, "\n".join([*setup, code]), self.site)
        # The evidence of a "no" is only context, and so accounts for no word.
        rows = finding.evidence[:MAX_EVIDENCE_SHOWN] if finding.value else []
        matched = list({" ".join([row.name, *(row.details or {}).values()]): None for row in rows})
        objection = (
            find_misreading(coverage.question_for_queries(), code, seen, programs, self.site, matched)
            or self._find_invented_part(finding)
            or coverage.find_misread_clause(seen, matched)
        )
        return objection, coverage.find_unanswered()

    def _is_misfiled(self, code: str) -> bool:
        """Whether a program looks for a linked name under a kind that its link does not give."""
        return any(
            fold(link.name) in map(fold, names) and heading_of(kind) not in link.heading.split(" or ")
            for kind, names in names_sought(code).items()
            for link in self.site.links
        )

    def _find_invented_part(self, finding: Finding) -> str | None:
        """Object to a declined part whose words are not the asker's, since the answer would show them."""
        declined = [part.reading for part in finding.parts if part.status == "declined" and part.reading]
        if all(occurs_in(words, self.question.text) for words in declined):
            return None
        return "The declined words are not in the question."
