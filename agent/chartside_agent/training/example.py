"""One thing for a model to learn: a question, and the program that answers it."""

import re
from dataclasses import dataclass

from chartside_agent.models.interface import Message
from chartside_agent.prompts import conversation, feedback
from chartside_agent.questions import Question

_LITERAL = re.compile(r'(\w*\(|)"([^"]*)"')
_TAKES_A_KEYWORD = {"per(", "ago(", "duration(", "decline(", "demographics("}
_UNITS = {"minutes", "hours", "days", "weeks", "months", "years"}


@dataclass(frozen=True)
class Mistake:
    """A first try, and the error that it got."""

    program: str
    error: str


@dataclass(frozen=True)
class Example:
    question: Question
    program: str
    mistake: Mistake | None = None

    def messages(self) -> list[Message]:
        """The conversation, of which only the last message is to be learned."""
        messages = conversation(self.question)
        if self.mistake:
            messages += [Message("assistant", self.mistake.program), feedback("", self.mistake.error)]
        return [*messages, Message("assistant", self.program)]


def as_worded(program: str, question: Question) -> str | None:
    """The program with each name and time phrase in the asker's letter case; None if one was never said."""
    sources = [question.text, question.context or "", *(turn.question for turn in question.follows)]
    said = "\n".join(sources)
    for literal in _LITERAL.finditer(program):
        call, words = literal.groups()
        if call in _TAKES_A_KEYWORD or words in _UNITS:
            continue
        pattern = rf"(?<!\w){re.escape(words)}(?![^\Ws])"
        worded = re.search(pattern, said) or re.search(pattern, said, re.IGNORECASE)
        if worded is None:
            return None
        program = program.replace(f'"{words}"', f'"{worded[0]}"')
    return program
