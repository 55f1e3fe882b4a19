"""The glossary: lines under a question, such as `labs: K, Mg`, that say what its names are.

A small model can't learn thousands of names, such as that "shingrix" is a vaccine. The glossary only informs
it: a name may be background, or part of a longer one, and the model decides what is asked. Adapters are
trained on its form, which is part of the dialect. This module has what the lexicon knows, and `linking` adds
what the chart holds.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from chartside_agent.chart.names import Domain
from chartside_agent.chart.names.lexicon import shipped_lexicon
from chartside_agent.chart.names.word_lists import is_everyday_word

_GLOSSARY_HEADINGS: Mapping[Domain, str] = {
    "results": "observations",
    "drugs": "drugs",
    "vaccines": "vaccines",
    "problems": "conditions",
    "procedures": "procedures",
    "devices": "devices",
    "organisms": "cultures",
    "allergens": "allergies",
}
"""The glossary's heading for each domain. A result that has a kind of its own goes under that instead."""

WORD = re.compile(r"(?!(?<=\d )mg\b)(?<![^\W_])[^\W_]+(?:['.&+-][^\W_]+)*")
"""Matches any word but the unit of "40 mg"."""
_NAME_SEPARATOR = re.compile(r"[ /]|, ")
_MAX_NAME_WORDS = 5
MAX_QUESTION_WORDS = 80


@dataclass(frozen=True)
class Link:
    """Some of a question's words, and the name that they may mean."""

    heading: str
    """Where the name is filed, such as "labs" or "procedures or care_plans"."""
    name: str
    """What a program should quote: the words as they were typed, or else the chart's own name."""
    words: tuple[str, ...]
    """The question's words that it stands for."""
    places: tuple[int, ...] = ()
    """Their positions among the question's words."""


def format_glossary(links: Iterable[Link]) -> list[str]:
    """Return a line for each heading, with its names."""
    names: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for link in links:
        names[link.heading][link.name] = None
    return [f"{heading}: {', '.join(listed)}" for heading, listed in names.items()]


def build_glossary(question: str) -> list[str]:
    """Return the glossary of a question that is asked of no chart."""
    return format_glossary(find_listed_names(question))


def find_listed_names(question: str) -> Iterator[Link]:
    """Yield each name that the lexicon lists, as it was typed. From left to right, the longest wins."""
    words, index = list(WORD.finditer(question))[:MAX_QUESTION_WORDS], 0
    while index < len(words):
        start, last = words[index].start(), index
        while last + 1 < min(len(words), index + _MAX_NAME_WORDS) and _NAME_SEPARATOR.fullmatch(
            question, words[last].end(), words[last + 1].start()
        ):
            last += 1
        for end in range(last, index - 1, -1):
            if heading := _heading_for(name := question[start : words[end].end()]):
                places = tuple(range(index, end + 1))
                yield Link(heading, name, tuple(words[at][0] for at in places), places)
                index = end
                break
        index += 1


@lru_cache(maxsize=4096)
def _heading_for(name: str) -> str:
    """Return a name's heading, such as "labs" or "labs or drugs". It is empty for words that name nothing."""
    if is_everyday_word(name):
        return ""
    singular = name.removesuffix("s") if len(name) > 3 else name
    return " or ".join(_headings_listing(name) or _headings_listing(singular))


def _headings_listing(name: str) -> list[str]:
    lexicon = shipped_lexicon()
    domains = [domain for domain in _GLOSSARY_HEADINGS if lexicon.lists(name, domain)]
    if "drugs" in domains:  # every drug is an allergen too
        domains.remove("allergens")
    result = lexicon.concept(name, "results") if "results" in domains else None
    kind = result.kind if result else None
    return [kind if kind and domain == "results" else _GLOSSARY_HEADINGS[domain] for domain in domains]
