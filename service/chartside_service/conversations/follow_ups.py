"""What a question takes from the one that it follows."""

from dataclasses import replace

from chartside_agent.programs.answering import answering
from chartside_agent.questions import Question, Turn
from chartside_service.conversations.answers import StoredAnswer

_MOST_TURNS = 4
_MOST_CHARACTERS = 6000


def following(earlier: StoredAnswer, question: Question, tuned: bool) -> Question:
    """A tuned model has been taught with one earlier turn, whose program holds all that came before."""
    turns = _turns_of(earlier)[-1 if tuned else -_MOST_TURNS :]
    while sum(len(turn.question) + len(turn.program) for turn in turns) > _MOST_CHARACTERS:
        turns = turns[1:]
    return replace(question, as_of=question.as_of or earlier.question.as_of, follows=turns)


def _turns_of(earlier: StoredAnswer) -> tuple[Turn, ...]:
    """A decline ends the thread. To pass over it would tie "that" to something asked before it."""
    program = None if earlier.answer.status == "declined" else answering(earlier.answer.steps)
    return (*earlier.question.follows, Turn(earlier.question.text, program)) if program else ()
