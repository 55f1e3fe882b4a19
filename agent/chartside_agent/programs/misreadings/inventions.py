"""What a program quotes, and nobody said."""

import re

from rapidfuzz import fuzz, process

from chartside_agent.chart.names import fold
from chartside_agent.programs.misreadings.asked import quoted, speaks_of_time
from chartside_agent.programs.misreadings.cues import implied_words
from chartside_agent.programs.written import Written
from chartside_agent.questions import Question


def invention(question: Question, written: Written, seen: str) -> str | None:
    earlier = (text for turn in question.follows for text in (turn.question, turn.program))
    said = fold("\n".join([question.text, question.context or "", *earlier, seen, *implied_words()]))
    for quote in written.quotes:
        if not quoted(quote.text).search(said):
            return f'"{quote.text}" is not in the question.{_nearest(quote.text, question.text)}'
    numbers = {float(number.replace(",", "")) for number in re.findall(r"\d*\.\d+|\d[\d,]*", said)}
    if invented := written.limits - numbers:
        return f"{min(invented):g} is not in the question."
    return None


def invented_period(question: Question, written: Written) -> str | None:
    """A model may reword a time phrase, but not bring one to a question that says nothing of time."""
    if question.follows or speaks_of_time(f"{question.text} {question.context or ''}"):
        return None
    periods = [quote.text for quote in written.quotes if quote.call == "during"]
    unsaid = [period for period in periods if not quoted(period).search(fold(question.text))]
    return f'"{unsaid[0]}" is not in the question.' if unsaid else None


def _nearest(quote: str, question: str) -> str:
    words, length = question.rstrip("?. ").split(), len(quote.split())
    runs = [
        " ".join(words[at : at + size]).strip(",")
        for size in range(max(1, length - 2), length + 3)
        for at in range(len(words) - size + 1)
    ]
    best = process.extractOne(quote, runs, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=60)
    return f' It says "{best[0]}".' if best else ""
