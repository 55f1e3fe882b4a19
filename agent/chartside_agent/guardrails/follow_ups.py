"""Decides what a follow-up question takes from the one before it, and checks the answer that it gets.

The model reads the follow-up. The patterns here only choose which turns it sees, resolve "the admission
before", and object. They write no program.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from chartside_agent.chart.kinds import STAYS
from chartside_agent.chart.names import fold
from chartside_agent.dialect.declines import decline_part
from chartside_agent.dialect.glossary import build_glossary
from chartside_agent.errors import BadInput
from chartside_agent.guardrails.clauses import Clause
from chartside_agent.guardrails.program import ParsedProgram, assemble_program, parse_python
from chartside_agent.parts import join_parts
from chartside_agent.query.evaluate import SOURCES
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
_POINTS_BACK = re.compile(
    r"\b(?:its?|that|those|these|them|they|then|same|ones?|too|also|as well|instead|else|other|at the time)\b"
    r"|\b(?:this|since|after(?:wards)?|prior|earlier|later)\W*$",
    re.IGNORECASE,
)
"""Matches words that may stand for something in the question before."""
_FILLER = re.compile(
    r"\b(?:ok|and|or|also|(?:what|how) about|same|for|in|on|over|during|the)\b", re.IGNORECASE
)
_AT_HOME = re.compile(r"\bhome\b", re.IGNORECASE)
_ASKS_FOR_TOTAL = re.compile(r"\b(?:total\w*|sum|cumulative|how (?:much|many)|in all|altogether|same)\b")
_ASKS_FOR_SAME = re.compile(r"\b(?:same|that (?:high|low|limit|level))\b")
_VOLUMES = frozenset({"outputs", "intake", "fluid_balance"})
"""The sources whose total is what is meant, though nobody says so."""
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
    suggested_programs: Mapping[str, str] = field(default_factory=dict)
    """The program for each question that the earlier answer suggested."""
    choice: int | None = None
    """Which of the earlier answer's choices is picked. `asked` then repeats the earlier question."""

    def build_question(self, tuned: bool) -> Question:
        """Return the question to put to the agent, with the earlier turns that it needs.

        A tuned model gets one turn, as in its training: that turn's program holds all that came before.
        A choice or a suggestion comes with its program, and needs no model. Raises `BadInput` for a choice
        that was not offered.
        """
        if self.choice is not None:
            return self._pick(self.choice)
        if program := self.suggested_programs.get(self.asked.text):
            return replace(self.asked, as_of=self._as_of, program=program)
        turns = () if _stands_alone(self.asked.text) else self._turns[-1 if tuned else -_MAX_TURNS :]
        while len(turns) > 1 and sum(len(t.question) + len(t.program) for t in turns) > _MAX_CHARACTERS:
            turns = turns[1:]
        text = self.asked.text
        if self._admission_before:
            text = _ADMISSION_BEFORE.sub(self._admission_before, text)
        return replace(self.asked, text=text, as_of=self._as_of, follows=turns)

    def carries_over(self, answer: Answer) -> bool:
        """Whether the answer gives a new subject the last one's threshold or total, which nobody asked for.

        The question should then be put again, with no earlier turn.
        """
        earlier, now = _parse(self._earlier_program), _parse(assemble_program(answer.steps))
        if self._has_program or not earlier or not now:
            return False
        said = fold(self.asked.text)
        if _names_in(now) <= _names_in(earlier) and (_names_in(now) or _sources_of(now) <= earlier.uses):
            return False
        numbers = {float(number) for number in re.findall(r"\d*\.?\d+", said.replace(",", ""))}
        unsaid = (now.limits & earlier.limits) - numbers - {number * 1000 for number in numbers}
        is_total = "sum" in now.uses & earlier.uses and now.uses.isdisjoint(_VOLUMES)
        return bool(unsaid and not _ASKS_FOR_SAME.search(said)) or (
            is_total and not _ASKS_FOR_TOTAL.search(said)
        )

    def check(self, answer: Answer) -> Answer:
        """Return the answer with a notice of what it inherited, or a decline if the follow-up was misread."""
        if answer.status != "declined" and not self._has_program:
            if objection := self._find_objection(answer):
                text = f"{objection}, so no answer is given. Ask it in full."
                decline = Finding(status="declined", reason="unclear", text=text)
                return answer.model_copy(update=dict(decline) | {"confidence": None})
            if self._changes_only_period(answer) and (dropped := self._dropped_names(answer)):
                unanswered = [decline_part("not_answered", name) for name in dropped]
                joined = dict(join_parts([*(answer.parts or [answer]), *unanswered]))
                answer = answer.model_copy(update=joined | {"suggested_programs": answer.suggested_programs})
        return answer.model_copy(update={"warnings": [*answer.warnings, *self._inheritance_notices(answer)]})

    def _pick(self, index: int) -> Question:
        earlier, asked, choices = self.earlier_question, self.asked, self.earlier_answer.choices
        if not choices:
            raise BadInput("'follows' names an answer that has no choices.")
        if not 0 <= index < len(choices):
            raise BadInput(f"'choice' names no choice of that answer, which has {len(choices)}, from 0.")
        # The earlier text has "the admission before" resolved, so only the words ahead of that are compared.
        lead, *resolved = _ADMISSION_BEFORE.split(asked.text)
        is_same = earlier.text.startswith(lead) if resolved else earlier.text == lead
        if not is_same or self._as_of != earlier.as_of or asked.context not in (None, earlier.context):
            raise BadInput(
                "With 'choice', send the same 'question' again, and no other 'as_of' or 'context'."
            )
        return replace(earlier, program=choices[index].program, fresh=asked.fresh)

    def _inheritance_notices(self, answer: Answer) -> Iterator[Notice]:
        if self._as_of != self.asked.as_of:
            text = f"This is as of {self._as_of}, like the question before."
            yield Notice(code="as_of_inherited", text=text)
        # "Any fevers?" may be meant as a new question, and then a "no" for yesterday alone would mislead.
        period = _period_of(assemble_program(answer.steps))
        carried = (
            period and period == _period_of(self._earlier_program) and period not in self.asked.text.lower()
        )
        if carried and answer.status != "declined" and not self._is_elliptical and not self._has_program:
            text = f'This covers only "{period}", like the question before.'
            yield Notice(code="period_inherited", text=text)

    def _find_objection(self, answer: Answer) -> str | None:
        if self._loses_subject(answer):
            return "This was not read as being about the same thing as the question before"
        if not self._is_elliptical:
            return None
        if not self._earlier_program:
            return None if _has_own_subject(self.asked.text) else "This leans on a question that was declined"
        if _ADMISSION_BEFORE.search(self.asked.text):
            same = answer.evidence and answer.evidence[0] in self.earlier_answer.evidence[:1]
            if same or not self._admission_before:
                return "It is not clear which admission is meant"
        asked_anew = self.asked.fresh or self._as_of != self.earlier_question.as_of
        if assemble_program(answer.steps) == self._earlier_program and not asked_anew:
            return "This was read as the same question again"
        return None

    def _loses_subject(self, answer: Answer) -> bool:
        """Whether a question for another period or a detail was answered with none of the earlier names."""
        earlier, now = _parse(self._earlier_program), _parse(assemble_program(answer.steps))
        if not earlier or not now or not _names_in(earlier) or _names_in(now):
            return False
        rest = _AT_HOME.sub("", self._words_beside_period(now))
        return not Clause(rest, "", "").says_something_new

    def _changes_only_period(self, answer: Answer) -> bool:
        now = _parse(assemble_program(answer.steps))
        return bool(now and "during" in now.uses and not re.search(r"\w", self._words_beside_period(now)))

    def _dropped_names(self, answer: Answer) -> list[str]:
        """Return the earlier names that the answer leaves out, if it keeps the rest as they were written."""
        earlier, now = _parse(self._earlier_program), _parse(assemble_program(answer.steps))
        if not earlier or not now or not _names_in(now) < _names_in(earlier):
            return []
        dropped = _names_in(earlier) - _names_in(now)
        return list(dict.fromkeys(quote.text for quote in earlier.quotes if fold(quote.text) in dropped))

    def _words_beside_period(self, program: ParsedProgram) -> str:
        words = fold(self.asked.text)
        for quote in program.quotes:
            if quote.call == "during":
                words = words.replace(fold(quote.text), "")
        return _FILLER.sub("", words)

    @property
    def _has_program(self) -> bool:
        return self.choice is not None or self.asked.text in self.suggested_programs

    @property
    def _is_elliptical(self) -> bool:
        return bool(_ELLIPTICAL.search(self.asked.text) or _ONLY_WHEN.fullmatch(self.asked.text))

    @property
    def _as_of(self) -> str | None:
        return self.asked.as_of or self.earlier_question.as_of

    @cached_property
    def _turns(self) -> tuple[Turn, ...]:
        question, answer = self.earlier_question, self.earlier_answer
        if answer.status == "declined":
            # "And sodium?" can go on from what came before the decline. "That" may mean what was declined.
            return question.follows if _has_own_subject(self.asked.text) else ()
        if not (program := question.program or assemble_program(answer.steps)):
            return ()
        # "When was that?" is an aside. A model that saw it would go on answering with times.
        if question.follows and _ONLY_WHEN.fullmatch(question.text):
            return question.follows
        return (*question.follows, _drop_declined_parts(Turn(question.text, program)))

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


def _parse(program: str | None) -> ParsedProgram | None:
    return ParsedProgram.parse(program or "")


def _sources_of(program: ParsedProgram) -> frozenset[str]:
    return program.uses.intersection(SOURCES)


def _names_in(program: ParsedProgram) -> set[str]:
    return {fold(quote.text) for quote in program.quotes if quote.call in SOURCES}


def _period_of(program: str | None) -> str:
    """Return the time phrases that a program passes to `during`, or "" if it has none."""
    parsed = _parse(program)
    periods = (quote.text.lower() for quote in (parsed.quotes if parsed else ()) if quote.call == "during")
    return " ".join(dict.fromkeys(periods))


def _drop_declined_parts(turn: Turn) -> Turn:
    """Return a turn whose program has only the parts that were answered, or the model would decline again."""
    match tree := parse_python(turn.program):
        case ast.Module(body=[*_, ast.Expr(ast.Call(ast.Name("answer"), args=[*parts]) as answer)]):
            kept = [part for part in parts if not ast.unparse(part).startswith("decline(")]
            if tree and 0 < len(kept) < len(parts):
                # Each is copied as it was written, since a tuned model has seen only that spelling.
                whole, *texts = (ast.get_source_segment(turn.program, node) or "" for node in (answer, *kept))
                return replace(turn, program=turn.program.replace(whole, f"answer({', '.join(texts)})"))
    return turn


def _has_own_subject(question: str) -> bool:
    """Whether a question names a known thing or a kind of entry, and does not point back to another."""
    kinds = Clause(question, "", "").kinds
    # "When was she discharged?" may be about the stay that was just spoken of.
    is_named = build_glossary(question) or (kinds and kinds.isdisjoint(STAYS))
    return bool(is_named) and not _POINTS_BACK.search(question)


def _stands_alone(question: str) -> bool:
    """Whether a question is complete: "last pH?", "is she on heparin?" or "allergies?", but not "sodium?".

    Shown the turn before, a model might give such a question that turn's period, threshold or field.
    """
    if _ELLIPTICAL.search(question) or not _has_own_subject(question):
        return False
    clause = Clause(question, "", "")
    return clause.is_worded_as_question or clause.opens_with_pick or bool(clause.kinds)
