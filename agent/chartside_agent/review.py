"""Decides whether a finding may be released: it must answer what was asked, and the model be sure of it."""

from dataclasses import dataclass, field

from chartside_agent.answers import Finding
from chartside_agent.episode import Outcome
from chartside_agent.models.calibration import Signs
from chartside_agent.models.interface import Caution, Reply
from chartside_agent.programs.declines import declined, doubted
from chartside_agent.programs.derived import improvises
from chartside_agent.programs.misreadings import misreading
from chartside_agent.questions import Question

UNSURE = "This may not be what was asked. Read the question again."


@dataclass
class Review:
    """Follows one question's steps. A doubtful program is sent back once, and a second is declined."""

    question: Question
    caution: Caution
    confidence: float | None = None
    """In the finding last reviewed."""
    refusal: Finding | None = None
    """What to say if nothing better comes of the retry."""
    _groundwork: list[str] = field(default_factory=list)
    _printed: list[str] = field(default_factory=list)
    _stumbled: bool = False
    _doubted: tuple[str, float] | None = None
    """The program that was sent back as unsure, and the model's probability for it."""

    def of(self, code: str, reply: Reply, outcome: Outcome) -> Outcome:
        """The outcome as it stands, or with an objection or a decline in place of its finding."""
        finding = outcome.finding
        if finding is None:
            self._note(code, outcome)
            return outcome
        probability = self._probability(reply)
        self.confidence = self._confidence(probability, finding)
        if finding.status == "declined":
            return Outcome(outcome.output, None, self.refusal or finding)
        if improvises(self.question.text, code):
            return Outcome(outcome.output, None, declined("derived"))
        objection = misreading(
            self.question, code, "\n".join(self._printed), self.caution.copies, self._groundwork
        )
        # A model that sees its own program copies it with great assurance, which is no new evidence.
        repeated = self._doubted is not None and code == self._doubted[0]
        if not objection and not repeated and self._is_sure():
            return outcome
        retried, self._stumbled = self.refusal is not None, True
        self.refusal = doubted(finding, code, objection)
        if not objection and probability is not None:
            self._doubted = code, probability
        return Outcome("", None, self.refusal) if retried else Outcome("", objection or UNSURE, None)

    def _note(self, code: str, outcome: Outcome) -> None:
        self._printed.append(outcome.output)
        if outcome.error:
            self._stumbled = True
        else:
            self._groundwork.append(code)

    def _probability(self, reply: Reply) -> float | None:
        """A second thought can have only the chance that the first one left over."""
        if self._doubted is None or reply.probability is None:
            return reply.probability
        return reply.probability * (1 - self._doubted[1])

    def _confidence(self, probability: float | None, finding: Finding) -> float | None:
        if probability is None or not self.caution.calibration:
            return probability
        return self.caution.calibration.confidence(Signs(probability, self._stumbled, not finding.value))

    def _is_sure(self) -> bool:
        calibration = self.caution.calibration
        return not calibration or self.confidence is None or self.confidence >= calibration.decline_below
