"""Checks that a program's views were asked for, and credits them with the words that ask for them.

A view's name and a reconciled drug's status are the dialect's own words, so the question need not hold them.
The patterns are model-written.
"""

import re
from dataclasses import replace

from chartside_agent.chart.names import fold
from chartside_agent.guardrails.program import VIEW_NAME, ParsedProgram, Quote
from chartside_agent.query.views.table import VIEWS
from chartside_agent.schema import Question

_NOT_ORDERED = (
    r"(?:not|(?:is|are|was|were|ha(?:s|ve|d)|do|does|did)n'?t|never) "
    r"(?:\w+ ){0,3}?(?:(?:re-?)?ordered|continued|resumed|restarted|started|getting|on)"
    r"|missing|omitted|unordered|left off|yet to be \w+|still needs? \w+"
)
_HELD = r"on hold|held|holding"
_STATUS_WORDS = {
    "not ordered": _NOT_ORDERED,
    "held": _HELD,
    "on hold": _HELD,
    "changed": r"changed?s?|different|differs?|adjusted",
    "continued": r"continued?|unchanged|same|resumed|restarted",
    "new": r"new(?:ly)?|added|started",
    "ordered": r"ordered",
    "unclear": r"unclear",
}


def find_unasked_view(question: Question, parsed: ParsedProgram) -> str | None:
    """Object to a view, or a status in one, that no words of the conversation ask for."""
    said = "\n".join([question.text, question.context or "", *(turn.question for turn in question.follows)])
    for quote in parsed.quotes:
        if (pattern := _asking_pattern(quote, parsed)) and not _find_words(pattern, said):
            what = f'view("{quote.text}")' if quote.call == VIEW_NAME else f'the status "{quote.text}"'
            return f"The question does not ask for {what}."
        is_reversed = quote.call == "where" and fold(quote.text) in ("ordered", "continued")
        if pattern and is_reversed and (negated := _find_words(_NOT_ORDERED, question.text)):
            return f'The program leaves out "{negated[0]}".'
    return None


def credit_views(parsed: ParsedProgram, question: Question) -> ParsedProgram:
    """Return the program as if a view quoted the words that ask for it, and made the calls it stands for."""
    quotes: list[Quote] = []
    uses = set(parsed.uses)
    for quote in parsed.quotes:
        if pattern := _asking_pattern(quote, parsed):
            quotes += (Quote("view", words) for words in _find_words(pattern, question.text))
        elif quote.call != VIEW_NAME:  # evaluation reports a view that does not exist
            quotes.append(quote)
        if quote.call == VIEW_NAME and (view := VIEWS.get(fold(quote.text))):
            uses.update((view.kinds[0], *view.stands_for))
    return replace(parsed, quotes=tuple(quotes), uses=frozenset(uses))


def _asking_pattern(quote: Quote, parsed: ParsedProgram) -> str | None:
    """Return the pattern of the words that ask for a view or a status, or None for any other quote."""
    if quote.call == VIEW_NAME:
        return view.asked_by if (view := VIEWS.get(fold(quote.text))) else None
    is_status = quote.call == "where" and Quote(VIEW_NAME, "med rec") in parsed.quotes
    return _STATUS_WORDS.get(fold(quote.text)) if is_status else None


def _find_words(pattern: str, text: str) -> list[str]:
    plain = fold(text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return re.findall(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", plain)
