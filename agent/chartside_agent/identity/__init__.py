"""Checks whom a question names against the open chart, and takes the name or number out.

A question about someone else must not be answered from this chart. Clinical text is full of numbers and
names that identify nobody ("below 100000", "Crohn's"), so a mention counts only where its setting says so.
"""

from dataclasses import replace

from chartside_agent.fhir.source import Resource
from chartside_agent.identity.mentions import AnotherPatient, tidied
from chartside_agent.identity.names import names_of, without_names
from chartside_agent.identity.numbers import numbers_of, without_numbers
from chartside_agent.questions import Question

__all__ = ["AnotherPatient", "anonymous", "without_patient"]


def anonymous(question: Question, patient: Resource) -> Question:
    """The model never needs to know who the patient is."""
    return replace(
        question,
        text=without_patient(question.text, patient),
        context=question.context and without_patient(question.context, patient),
        follows=tuple(
            replace(turn, question=without_patient(turn.question, patient)) for turn in question.follows
        ),
    )


def without_patient(text: str, patient: Resource) -> str:
    """The text with the patient's number and name replaced by "patient", or `AnotherPatient`."""
    plain = without_names(without_numbers(text, numbers_of(patient)), names_of(patient))
    return text if plain == text else tidied(plain)
