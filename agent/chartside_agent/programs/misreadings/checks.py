"""The objections to a program. A model hears them, so their wording is part of the dialect."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import yaml
from pydantic import BaseModel, Field
from rapidfuzz import fuzz, process

from chartside_agent.chart.kinds import KINDS, STAYS
from chartside_agent.chart.names import Domain, fold
from chartside_agent.chart.names.lexicon import shipped_lexicon
from chartside_agent.chart.queries.evaluate import SOURCES
from chartside_agent.programs.misreadings.asked import NAME, PERIOD, Asked, quoted, speaks_of_time
from chartside_agent.programs.written import Written
from chartside_agent.questions import Question

_NUMBER = re.compile(r"(?<![\w./:-])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![\w/:-])|(?<![\w.])\.\d+")
_LIMIT = re.compile(r"(?:[<>]=?|\b(?:above|below)) ?(\d+(?:\.\d+)?)(?![\w,/])")
_OF_A_STAY = re.compile(r"admi|stay|visit|hospital|encounter|discharge")
_LONGEST_NAME = 4
_NAMED_DOMAINS: tuple[Domain, ...] = ("results", "drugs", "problems", "vaccines", "allergens")


class _Need(BaseModel):
    say: str
    uses: frozenset[str]
    beside: frozenset[str] = frozenset({"answer"})
    unless: re.Pattern[str] | None = None


class _Result(BaseModel):
    say: str
    wants: str
    never: frozenset[str] = Field(alias="not")


class _Cues(BaseModel):
    needs: list[_Need]
    results: list[_Result]
    idle_numbers: re.Pattern[str]
    not_names: frozenset[str]
    implied: list[str]


def misreading(
    question: Question, program: str, seen: str = "", copies: bool = True, earlier: Sequence[str] = ()
) -> str | None:
    """Why the program does not answer the question, if that can be told without running it.

    `seen` is what the `earlier` steps printed. A model that `copies` must quote every name and time phrase as
    it was said or seen; a larger one may put them in its own words.
    """
    earlier = [step for step in earlier if Written.read(f"{step}\nanswer()")]  # those that parse
    written = Written.read("\n".join([*earlier, program]) if goes_on(program) else program)
    if written is None:
        return None
    if objection := _invented(question, written, seen) if copies else _invented_period(question, written):
        return objection
    # "Today's, or else the last one": an earlier step may have taken up the time phrase, and found nothing.
    looked = Written.read("\n".join([*earlier, program])) or written
    asked = Asked.read(question.text, looked.quotes)
    # A quote from the context, the chart or the model itself leaves the asker's words for it unclaimed.
    reworded = {quote.call for quote in written.quotes if not quoted(quote.text).search(fold(question.text))}
    left_out = _cue(asked, written, "during" in reworded, question.context or "")
    if copies or "during" not in reworded:
        left_out = _time_phrase(asked, written) or left_out
    left_out = left_out or _limit(asked, written)
    if copies and not reworded - {"during"}:
        left_out = left_out or _number(asked, written) or _name(asked, written)
    if left_out:
        return f'The program leaves out "{left_out}".'
    return _wrong_result(asked, written)


def goes_on(program: str) -> bool:
    """It answers from the variables of earlier steps, with no query of its own."""
    written = Written.read(program)
    return written is not None and written.uses.isdisjoint((*SOURCES, "retrieve"))


def implied_words() -> list[str]:
    """Those that a program may quote though nobody said them."""
    return _cues().implied


def _invented(question: Question, written: Written, seen: str) -> str | None:
    earlier = (text for turn in question.follows for text in (turn.question, turn.program))
    said = fold("\n".join([question.text, question.context or "", *earlier, seen, *implied_words()]))
    for quote in written.quotes:
        if not quoted(quote.text).search(said):
            return f'"{quote.text}" is not in the question.{_nearest(quote.text, question.text)}'
    numbers = {float(number.replace(",", "")) for number in re.findall(r"\d*\.\d+|\d[\d,]*", said)}
    if invented := written.limits - numbers:
        return f"{min(invented):g} is not in the question."
    return None


def _invented_period(question: Question, written: Written) -> str | None:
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
    for need in _cues().needs:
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
        for number in _NUMBER.findall(_cues().idle_numbers.sub("", clause)):
            if float(number.replace(",", "")) not in {*written.numbers, 1}:
                return str(number)
    return None


def _name(asked: Asked, written: Written) -> str | None:
    """Another name of the same sort as the program's: the Mg of "K and Mg", the A1c of "hemoglobin A1c"."""
    domains = {KINDS[name].domain for name in written.uses if name in KINDS}.intersection(_NAMED_DOMAINS)
    for run in asked.runs(_LONGEST_NAME):
        could_be = NAME not in run and PERIOD not in run and run not in _cues().not_names
        could_be = could_be and not (run == "mg" and "dose" in written.uses)
        if could_be and any(shipped_lexicon().lists(run, domain) for domain in domains):
            return run
    return None


def _wrong_result(asked: Asked, written: Written) -> str | None:
    for result in _cues().results:
        if written.result in result.never and asked.search(re.compile(rf"^(?:{result.say})(?!\w)")):
            return f"The question asks for {result.wants}."
    return None


@cache
def _cues() -> _Cues:
    return _Cues.model_validate(yaml.safe_load((files(__package__) / "cues.yaml").read_bytes()))
