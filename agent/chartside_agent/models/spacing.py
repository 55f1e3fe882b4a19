"""A tuned model reads and writes `labs(" heparin")`, and all else sees `labs("heparin")`.

A tokenizer joins a word to the space before it. In a question the name is " hepar" + "in", and straight
after a quote it is "he" + "par" + "in", so the model would have to spell it anew, and a small one often
gets that wrong. With the space, it copies the question's own tokens.
"""

import re
from collections.abc import Sequence

from chartside_agent.models.interface import Message

# Single-quoted strings and comments are matched only so that a double quote inside them is passed over.
_STRINGS = re.compile(r"""(?:"(?:[^"\\\n]|\\.)*")|(?:'(?:[^'\\\n]|\\.)*')|#.*""")


def spaced(messages: Sequence[Message]) -> list[Message]:
    """The conversation as a tuned model knows it, with a space opening each string of its programs."""
    return [
        Message(message.role, _STRINGS.sub(_with_space, message.content))
        if message.role == "assistant"
        else message
        for message in messages
    ]


def unspaced(program: str) -> str:
    return _STRINGS.sub(lambda string: re.sub(r'^" (?= *\w)', '"', string[0]), program)


def _with_space(string: re.Match[str]) -> str:
    return re.sub(r'^"(?= *\w)', '" ', string[0])
