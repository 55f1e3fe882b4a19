"""Decides what a follow-up question takes from the one before it, and checks the answer that it gets.

The model reads the follow-up. The patterns here only choose which turns it sees, resolve "the admission
before", and object. They write no program.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from chartside_agent.dialect.glossary import build_glossary
from chartside_agent.guardrails.program import ParsedProgram, assemble_program
from chartside_agent.schema import Answer, Finding, Notice, Question, Turn

_MAX_TURNS = 4
_MAX_CHARACTERS = 6000

_ELLIPTICAL = re.compile(
    r"^\W*(?:ok\W+)?(?:and|or|also|(?:what|how) about|same for)\b|^\s*&"
    r"|\b(?:that|it|those|them|one|before)\W*$"
    r"|^\W*(?:when|why|which|how (?:many|much|often)|what (?:dose|time|reaction))(?: \w+)?\W*$",
    re.IGNORECASE,
)
"""Matches a question that makes no sense alone: "and the sodium?", "why?"."""
_ONLY_WHEN = re.compile(
    r"\W*(?:and )?(?:when|what (?:time|date|day))(?: (?:was|is|were) (?:that|it|this|those))?"
    r"(?: (?:drawn|taken|measured))?\W*",
    re.IGNORECASE,
)
_PLAIN_LOOKUP = re.compile(
    r"(?:what(?:['\u2019]?s| is| was) )?(?:(?:the|his|her|their) )?"
    r"(?:last|latest|most recent|trend (?:in|of|for)) (.+?)[?. ]*",
    re.IGNORECASE,
)
_ADMISSION = r"(?:admission|admit|hospitali[sz]ation|(?:hospital )?stay)"
_ADMISSION_BEFORE = re.compile(rf"\bthe {_ADMISSION} before(?: that| this)?(?: one)?(?=\W*$)", re.IGNORECASE)
_PRECEDING_ADMISSION = {
    rf"(?:(?:this|current) {_ADMISSION}|since {_ADMISSION})?": "previous admission",
    rf"(?:last|previous|prior) {_ADMISSION}": "second to last admission",
}
"""The phrase for the admission before an earlier program's period, by a pattern for that period."""


@dataclass(frozen=True)
class FollowUp:
    """A question, `asked`, that follows an earlier question and its answer."""

    earlier_question: Question
    earlier_answer: Answer
    asked: Question

    def build_question(self, tuned: bool) -> Question:
        """Return the question to put to the agent, with the earlier turns that it needs.

        A tuned model gets one turn, as in its training: that turn's program holds all that came before.
        """
        turns = () if _stands_alone(self.asked.text) else self._turns[-1 if tuned else -_MAX_TURNS :]
        while len(turns) > 1 and sum(len(t.question) + len(t.program) for t in turns) > _MAX_CHARACTERS:
            turns = turns[1:]
        text = self.asked.text
        if self._admission_before:
            text = _ADMISSION_BEFORE.sub(self._admission_before, text)
        return replace(self.asked, text=text, as_of=self._as_of, follows=turns)

    def check(self, answer: Answer) -> Answer:
        """Return the answer with a notice of what it inherited, or a decline if the follow-up was misread."""
        if answer.status != "declined" and (objection := self._find_objection(answer)):
            text = f"{objection}, so no answer is given. Ask it in full."
            decline = Finding(status="declined", reason="unclear", text=text)
            return answer.model_copy(update=dict(decline) | {"confidence": None})
        return answer.model_copy(update={"warnings": [*answer.warnings, *self._inheritance_notices(answer)]})

    def _inheritance_notices(self, answer: Answer) -> Iterator[Notice]:
        if self._as_of != self.asked.as_of:
            text = f"This is as of {self._as_of}, like the question before."
            yield Notice(code="as_of_inherited", text=text)
        # "Any fevers?" may be meant as a new question, and then a "no" for yesterday alone would mislead.
        period = _period_of(assemble_program(answer.steps))
        carried = (
            period and period == _period_of(self._earlier_program) and period not in self.asked.text.lower()
        )
        if carried and answer.status != "declined" and not self._is_elliptical:
            text = f'This covers only "{period}", like the question before.'
            yield Notice(code="period_inherited", text=text)

    def _find_objection(self, answer: Answer) -> str | None:
        if not self._is_elliptical:
            return None
        if not self._earlier_program:
            return "This leans on a question that was declined"
        if _ADMISSION_BEFORE.search(self.asked.text):
            same = answer.evidence and answer.evidence[0] in self.earlier_answer.evidence[:1]
            if same or not self._admission_before:
                return "It is not clear which admission is meant"
        asked_anew = self.asked.fresh or self._as_of != self.earlier_question.as_of
        if assemble_program(answer.steps) == self._earlier_program and not asked_anew:
            return "This was read as the same question again"
        return None

    @property
    def _is_elliptical(self) -> bool:
        return bool(_ELLIPTICAL.search(self.asked.text) or _ONLY_WHEN.fullmatch(self.asked.text))

    @property
    def _as_of(self) -> str | None:
        return self.asked.as_of or self.earlier_question.as_of

    @cached_property
    def _turns(self) -> tuple[Turn, ...]:
        question, answer = self.earlier_question, self.earlier_answer
        # A decline ends the thread. To pass over it would tie "that" to something asked before it.
        if answer.status == "declined" or not (program := assemble_program(answer.steps)):
            return ()
        # "When was that?" is an aside. A model that saw it would go on answering with times.
        if question.follows and _ONLY_WHEN.fullmatch(question.text):
            return question.follows
        return (*question.follows, Turn(question.text, program))

    @property
    def _earlier_program(self) -> str | None:
        return self._turns[-1].program if self._turns else None

    @cached_property
    def _admission_before(self) -> str | None:
        """What "the admission before" means as a time phrase, which can't say what "before" counts from."""
        if not self._earlier_program:
            return None
        period = _period_of(self._earlier_program)
        return next(
            (before for pattern, before in _PRECEDING_ADMISSION.items() if re.fullmatch(pattern, period)),
            None,
        )


def _period_of(program: str | None) -> str:
    """Return the time phrases that a program passes to `during`, or "" if it has none."""
    parsed = ParsedProgram.parse(program or "")
    periods = (quote.text.lower() for quote in (parsed.quotes if parsed else ()) if quote.call == "during")
    return " ".join(dict.fromkeys(periods))


def _stands_alone(question: str) -> bool:
    """Whether a question is a plain look-up of one known name, such as "last pH?".

    Shown the turn before, a model might give such a question that turn's period or field.
    """
    plain = _PLAIN_LOOKUP.fullmatch(question)
    return plain is not None and any(line.endswith(f": {plain[1]}") for line in build_glossary(plain[1]))
