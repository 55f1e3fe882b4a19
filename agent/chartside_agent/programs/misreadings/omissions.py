"""What a question says, and its program leaves out."""

import re

from chartside_agent.chart.kinds import KINDS, STAYS
from chartside_agent.chart.names import Domain, fold
from chartside_agent.chart.names.lexicon import shipped_lexicon
from chartside_agent.programs.misreadings.asked import NAME, PERIOD, Asked, quoted
from chartside_agent.programs.misreadings.cues import cues
from chartside_agent.programs.written import Written
from chartside_agent.questions import Question

_NUMBER = re.compile(r"(?<![\w./:-])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![\w/:-])|(?<![\w.])\.\d+")
_LIMIT = re.compile(r"(?:[<>]=?|\b(?:above|below)) ?(\d+(?:\.\d+)?)(?![\w,/])")
_OF_A_STAY = re.compile(r"admi|stay|visit|hospital|encounter|discharge")
_LONGEST_NAME = 4
_NAMED_DOMAINS: tuple[Domain, ...] = ("results", "drugs", "problems", "vaccines", "allergens")


def omission(question: Question, asked: Asked, written: Written, copies: bool) -> str | None:
    # A quote from the context, the chart or the model itself leaves the asker's words for it unclaimed.
    reworded = {quote.call for quote in written.quotes if not quoted(quote.text).search(fold(question.text))}
    left_out = _cue(asked, written, "during" in reworded, question.context or "")
    if copies or "during" not in reworded:
        left_out = _time_phrase(asked, written) or left_out
    left_out = left_out or _limit(asked, written)
    if copies and not reworded - {"during"}:
        left_out = left_out or _number(asked, written) or _name(asked, written)
    return f'The program leaves out "{left_out}".' if left_out else None


def _time_phrase(asked: Asked, written: Written) -> str | None:
    # "How long was the last admission" picks a stay, and "meds before admission" are the home ones.
    about_stays = not written.uses.isdisjoint((*STAYS, "home_meds", "retrieve"))
    for phrase in asked.time_phrases():
        numbers = {float(number) for number in _NUMBER.findall(phrase.replace(",", ""))}
        is_a_limit = numbers & written.limits and not re.search(r"\d ?[hdwmy]", phrase)
        is_a_frequency = "frequency" in written.uses and phrase.startswith("a ")
        if not is_a_limit and not is_a_frequency and not (about_stays and _OF_A_STAY.search(phrase)):
            return phrase
    return None


def _cue(asked: Asked, written: Written, period_reworded: bool, context: str) -> str | None:
    if "cite" in written.uses:  # free Python has too many ways to say each of these
        return None
    uses = written.uses | ({"after", "before"} if period_reworded else set())
    for need in cues().needs:
        lacking = need.uses.isdisjoint(uses) and not need.beside.isdisjoint(uses)
        lacking = lacking and not (need.unless and asked.search(need.unless))
        if lacking and (said := asked.search(re.compile(rf"(?<!\w)(?:{need.say})(?!\w)"))):
            words = said[0].strip(f" {NAME}{PERIOD}")
            # The "mean" of "mean blood pressure" is part of a name.
            names = [quote.text for quote in written.quotes if quote.call != "during"]
            hinted = [context] if any(fold(name) in fold(context) for name in names) else []
            if not any(quoted(words).search(fold(text)) for text in (*names, *hinted)):
                return words
    return None


def _limit(asked: Asked, written: Written) -> str | None:
    said = asked.search(_LIMIT)
    return said[0] if said and written.limits and float(said[1]) not in written.numbers else None


def _number(asked: Asked, written: Written) -> str | None:
    for clause in asked.clauses:
        for number in _NUMBER.findall(cues().idle_numbers.sub("", clause)):
            if float(number.replace(",", "")) not in {*written.numbers, 1}:
                return str(number)
    return None


def _name(asked: Asked, written: Written) -> str | None:
    """Another name of the same sort as the program's: the Mg of "K and Mg", the A1c of "hemoglobin A1c"."""
    domains = {KINDS[name].domain for name in written.uses if name in KINDS}.intersection(_NAMED_DOMAINS)
    for run in asked.runs(_LONGEST_NAME):
        could_be = NAME not in run and PERIOD not in run and run not in cues().not_names
        could_be = could_be and not (run == "mg" and "dose" in written.uses)
        if could_be and any(shipped_lexicon().lists(run, domain) for domain in domains):
            return run
    return None
