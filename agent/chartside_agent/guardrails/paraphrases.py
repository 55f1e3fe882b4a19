"""Finds the asker's own words for a name or a time phrase that the model paraphrased.

A paraphrase counts only where the lexicon or the time parser agrees that both mean the same.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import get_args

from chartside_agent.chart.names import Concept, Domain, Label, Lexicon, fold
from chartside_agent.chart.names.words import spelling_key, word_runs
from chartside_agent.chart.notes.vocabulary import note_vocabulary
from chartside_agent.chart.times import (
    Clock,
    Stay,
    TimePhraseError,
    Window,
    parse_duration,
    parse_time_phrase,
)
from chartside_agent.dialect.glossary import Link
from chartside_agent.guardrails.program import Quote, quote_pattern
from chartside_agent.query.calculators.source import find_calculator, name_key

_MAX_RUN_WORDS = 9
_MAX_QUESTION_WORDS = 80
_PUNCTUATION = "?!.,;:()\"'"

_Bounds = tuple[datetime | None, datetime]


@dataclass(frozen=True)
class SiteContext:
    """The lexicon and the clock that decide whether two wordings mean the same at a site."""

    lexicon: Lexicon
    clock: Clock
    links: Sequence[Link] = ()
    """What the question's words were linked to. A program may quote a link's name in place of its words."""


def find_linked_words(quote: Quote, text: str, site: SiteContext) -> list[str]:
    """Return the words of `text` that a quote stands for, if it is a name that the model was offered."""
    links = (link for link in site.links if quote.call != "during" and fold(link.name) == fold(quote.text))
    said = (
        link.words for link in links if all(quote_pattern(word).search(fold(text)) for word in link.words)
    )
    return [word for words in said for word in words]


def find_paraphrase(quote: Quote, text: str, site: SiteContext) -> str | None:
    """Return the words of `text` that mean what the quote does, if it has any."""
    if linked := find_linked_words(quote, text, site):
        return " ".join(linked)
    runs = list(_candidate_runs(text))
    if quote.call == "during":
        phrases = _find_time_phrases(runs, site.clock)
        return next((said for said in phrases if _same_window(quote.text, said, site.clock)), None)
    if quote.call in ("before", "after"):
        return next((run for run in reversed(runs) if _same_span(quote.text, run)), None)
    if quote.call == "calculate" and (named := find_calculator(quote.text)):
        same = (run for run in runs if (other := find_calculator(run)) and other[0] is named[0])
        return max(same, key=lambda run: (len(name_key(run)), -len(run)), default=None)
    return _find_synonym(quote.text, runs, site.lexicon) or _find_note_synonym(quote, runs)


def find_search_terms(name: str, text: str, lexicon: Lexicon) -> Iterator[str]:
    """Yield the words of `text` whose search would find this name: "antibiotics", for Vancomycin."""
    for domain in _concepts_by_domain(name, lexicon):
        for run in _candidate_runs(text):
            if lexicon.lists(run, domain):
                match = lexicon.resolve(run, [Label(name)], domain)
                if match.labels or match.related:
                    yield run


def is_known_name(name: str, lexicon: Lexicon) -> bool:
    """Whether the lexicon has a concept for a name, in any domain."""
    return bool(_concepts_by_domain(name, lexicon))


def _candidate_runs(text: str) -> Iterator[str]:
    """Yield each run of consecutive words, the longest first, and then the parts of "K/Mg"."""
    words = fold(text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split()[:_MAX_QUESTION_WORDS]
    for length in range(_MAX_RUN_WORDS, 0, -1):
        runs = (run.strip(_PUNCTUATION).removesuffix("'s") for run in word_runs(words, length))
        yield from filter(None, runs)
    yield from (part.strip(_PUNCTUATION) for word in words if "/" in word for part in word.split("/"))


def _concepts_by_domain(name: str, lexicon: Lexicon) -> dict[Domain, Concept]:
    return {domain: concept for domain in get_args(Domain) if (concept := lexicon.concept(name, domain))}


def _find_synonym(name: str, runs: Sequence[str], lexicon: Lexicon) -> str | None:
    """Return the run that names the same concept as `name`, trying the surest kinds of match first."""
    concepts = _concepts_by_domain(name, lexicon).items()

    def is_spelled_alike(run: str) -> bool:
        return bool(spelling_key(run)) and spelling_key(name) in (spelling_key(run), f"{spelling_key(run)}s")

    def is_listed(run: str) -> bool:
        return any(lexicon.lists(run, d) and lexicon.concept(run, d) == concept for d, concept in concepts)

    def is_named(run: str) -> bool:
        return any(lexicon.concept(run, domain) == concept for domain, concept in concepts)

    def is_mistyped(run: str) -> bool:
        if " " in run or is_known_name(run, lexicon):
            return False
        matches = ((lexicon.resolve(run, [Label(name)], domain), concept) for domain, concept in concepts)
        return any(match.tier == "near" and match.concept == concept for match, concept in matches)

    # A name is found among filler words too, and those may belong to something else: take the fewest.
    tests: tuple[tuple[Callable[[str], bool], Sequence[str]], ...] = (
        (is_spelled_alike, runs),
        (is_listed, runs),
        (is_named, runs[::-1]),
        (is_mistyped, runs),
    )
    return next((run for test, order in tests for run in order if test(run)), None)


def _find_note_synonym(quote: Quote, runs: Sequence[str]) -> str | None:
    """Return the shortest run that names the same service, type of note or section as the quote."""
    vocabulary = note_vocabulary()
    look_ups: tuple[Callable[[str], object], ...] = (
        vocabulary.service,
        vocabulary.note_type,
        vocabulary.section,
    )
    for look_up in look_ups if quote.call in ("notes", "where", "section") else ():
        if meant := look_up(quote.text):
            return next((run for run in reversed(runs) if look_up(run) == meant), None)
    return None


def _same_span(one: str, other: str) -> bool:
    try:
        return parse_duration(one) == parse_duration(other)
    except TimePhraseError:
        return False


def _find_time_phrases(runs: Sequence[str], clock: Clock) -> list[str]:
    """Return the runs that are whole time phrases: "on admission", but not the "admission" within it."""
    phrases: list[str] = []
    for run in runs:
        if not any(f" {run} " in f" {longer} " for longer in phrases):
            with suppress(TimePhraseError):
                parse_time_phrase(run, clock)
                phrases.append(run)
    return phrases


def _same_window(written: str, said: str, clock: Clock) -> bool:
    """Whether two time phrases give the same window for an inpatient, and no other for a patient at home.

    At home, "this admission" is no window at all, and its answer says so.
    """
    try:
        phrases = [parse_time_phrase(text, clock) for text in (written, said)]
        admitted, at_home = (
            [_bounds(phrase.window(stays), clock) for phrase in phrases] for stays in _sample_histories(clock)
        )
    except TimePhraseError:
        return False
    return admitted[0] == admitted[1] is not None and at_home[0] in (at_home[1], None)


def _bounds(window: Window, clock: Clock) -> _Bounds | None:
    """Return a window's start and end, cut off at the present so that "today" is "since midnight"."""
    return (window.start, min(window.end or clock.now, clock.now)) if window.exists else None


def _sample_histories(clock: Clock) -> tuple[list[Stay], list[Stay]]:
    """Return the stays of a made-up inpatient and of a patient at home.

    The dates are odd, so that no two ways of naming a stay agree by chance.
    """

    def ago(days: float) -> datetime:
        return clock.now - timedelta(days=days)

    past = [
        stay
        for days_ago in (911.3, 707.3, 503.3, 307.3, 101.3)
        for stay in (
            Stay("ed", ago(days_ago + 0.2), ago(days_ago), f"ed {days_ago}"),
            Stay("admission", ago(days_ago), ago(days_ago - 17.1), f"admission {days_ago}"),
            Stay("icu", ago(days_ago - 2.1), ago(days_ago - 9.2), f"icu {days_ago}"),
            Stay("visit", ago(days_ago - 40), ago(days_ago - 40.02), f"visit {days_ago}"),
        )
    ]
    present = [Stay("admission", ago(19.3), None, "admission"), Stay("icu", ago(11.6), None, "icu")]
    return [*past, *present], past
