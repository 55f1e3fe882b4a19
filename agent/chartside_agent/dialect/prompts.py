"""Builds the messages that a model is sent: the question, its glossary, and feedback on a failed program.

Adapters are trained on these exact texts, so they are part of the dialect and never change. An untuned model
is also sent the library's reference: see `reference.py`.
"""

from collections.abc import Sequence

from chartside_agent.dialect.glossary import Link, build_glossary, format_glossary
from chartside_agent.messages import Message, Reply
from chartside_agent.schema import Question

TUNED_SYSTEM_PROMPT = "Chart"


def build_tuned_prompt(question: Question, links: Sequence[Link] | None = None) -> list[Message]:
    """Return the messages that put a question to a tuned model. With no `links`, the lexicon's are used."""
    glossary = build_glossary(question.text) if links is None else format_glossary(links)
    return [Message("system", TUNED_SYSTEM_PROMPT), *build_turns(question, glossary)]


def build_turns(question: Question, notes: Sequence[str] = ()) -> list[Message]:
    """Return the earlier turns and then the question, with its context and any notes on lines below it."""
    messages = []
    for turn in question.follows:
        messages += [Message("user", turn.question), Message("assistant", turn.program)]
    context = [f"Context: {question.context}"] if question.context else []
    return [*messages, Message("user", "\n".join([question.text, *context, *notes]))]


def build_feedback(output: str, error: str | None) -> Message:
    """Return the message that tells the model what came of a program that gave no answer."""
    lines = [output.rstrip(), f"Error: {error}" if error else ""]
    return Message("tool", "\n".join(filter(None, lines)) or "No output. End with answer() or decline().")


def explain_missing_program(reply: Reply) -> str:
    """Return the error that the model is told for a reply that holds no program to run."""
    if reply.cut_off:
        return "The reply was cut off. Think less, and write a short program."
    return "No program was found. Reply with Python that ends in answer() or decline()."
