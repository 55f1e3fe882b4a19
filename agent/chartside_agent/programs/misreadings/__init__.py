"""Checks that a program answers the question that was asked. They can object, and never write a program.

written.py      what a program calls, quotes and answers with
asked.py        the words of the question that the program has not taken up, less any background
checks.py       the objections, whose wording is part of the dialect
cues.yaml       words that call for an operation, or for a kind of result
"""

from chartside_agent.programs.misreadings.checks import goes_on, implied_words, misreading

__all__ = ["goes_on", "implied_words", "misreading"]
