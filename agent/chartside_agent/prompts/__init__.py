"""What the model is told. The short forms here are part of the dialect, so they never change."""

from chartside_agent.models.interface import Message, Reply
from chartside_agent.questions import Question

DIALECT = 1
TUNED_SYSTEM = "Chart"


def conversation(question: Question, system: str = TUNED_SYSTEM) -> list[Message]:
    """The messages that open a question. A follow-up comes after the earlier questions and programs."""
    messages = [Message("system", system)]
    for turn in question.follows:
        messages += [Message("user", turn.question), Message("assistant", turn.program)]
    context = f"\nContext: {question.context}" if question.context else ""
    return [*messages, Message("user", question.text + context)]


def feedback(output: str, error: str | None) -> Message:
    """What the model hears of a program that gave no answer."""
    lines = [output.rstrip(), f"Error: {error}" if error else ""]
    return Message("tool", "\n".join(filter(None, lines)) or "No output. End with answer() or decline().")


def unusable(reply: Reply) -> str:
    """The error for a reply that holds no program to run."""
    if reply.cut_off:
        return "The reply was cut off. Think less, and write a short program."
    return "No program was found. Reply with Python that ends in answer() or decline()."
