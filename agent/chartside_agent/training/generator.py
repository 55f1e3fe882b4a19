"""Examples drawn from the grammar, and typed as people type."""

import re
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from chartside_agent.questions import Question
from chartside_agent.training.example import Example, Mistake, as_worded
from chartside_agent.training.grammar import Grammar

REGISTERS = {"sentence": 66, "shorthand": 25.5, "follow_up": 4, "decline": 4.5}
"""The slots that are whole questions, each with its share of the examples."""

_IDLE_CONTEXT = 0.11
_RECOVERY = 0.04
_MEASURED = ("labs", "vitals", "outputs", "intake", "scores", "observations")
_MEASUREMENT = re.compile(rf'\b({"|".join(_MEASURED)})\(("[^"]+")\)')
_REQUEST = re.compile(
    r"\b(tell|show|give|list|count|find|get|provide|report|name|calculate)\b", re.IGNORECASE
)


def generate(grammar: Grammar, seed: int) -> Iterator[Example]:
    """An endless run of examples, the same for the same grammar and seed."""
    random = Random(seed)
    while True:
        register = random.choices(list(REGISTERS), list(REGISTERS.values()))[0]
        phrase = grammar.draw(register, random)
        text = _as_sentence(phrase.text, random) if register == "sentence" else _as_note(phrase.text, random)
        context = phrase.context
        if random.random() < _IDLE_CONTEXT:
            context = " ".join(filter(None, [context, grammar.draw("idle_context", random).text]))
        question = Question(text, context=context, follows=(phrase.follows,) if phrase.follows else ())
        program = as_worded(phrase.code, question)
        if program is None:
            raise ValueError(f"A {register} rule's code holds words that its wording lacks: {phrase.code}")
        example = Example(question, program)
        yield _after_a_wrong_kind(example, random) if random.random() < _RECOVERY else example


def _as_sentence(text: str, random: Random) -> str:
    if random.random() < 0.06:
        return text.lower() + random.choice(["?", ""])
    return text[0].upper() + text[1:] + (random.choice("..?") if _REQUEST.match(text) else "?")


def _as_note(text: str, random: Random) -> str:
    capitalised = text[0].upper() + text[1:]
    typed = random.choices([text, capitalised, text.lower(), text.upper()], [55, 33, 10, 2])[0]
    return typed + random.choice(["?", "?", ""])


def _after_a_wrong_kind(example: Example, random: Random) -> Example:
    """The example as a second try. Half name a kind at random, so that the error has to be read."""
    found = _MEASUREMENT.findall(example.program)
    if len(found) != 1:
        return example
    kind, name = found[0]
    other = random.choice([other for other in _MEASURED if other != kind])
    wrong, right = (kind, other) if random.random() < 0.5 else ("vitals" if kind == "labs" else "labs", kind)

    def under(new: str) -> str:
        return example.program.replace(f"{kind}({name})", f"{new}({name})")

    error = f"{name} is not in {wrong}(). It is in {right}()."
    return replace(example, program=under(right), mistake=Mistake(under(wrong), error))
