"""Tells a person's name from an eponym, a brand or an ordinary word."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from chartside_agent.chart.names.lexicon import shipped_lexicon
from chartside_agent.fhir.references import objects
from chartside_agent.fhir.source import Resource
from chartside_agent.identity.mentions import (
    APOSTROPHE,
    MENTION,
    POSSESSIVE,
    AnotherPatient,
    strings,
    word_before,
)

_WORD = rf"[^\W\d_]\w*(?:(?:-|{APOSTROPHE}(?![sS]\b))\w+)*"
_QUOTED = re.compile(rf"(?<!\w)['\u2018].*?{APOSTROPHE}(?!\w)")
_TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx"})
_PERSON_FOLLOWS = frozenset({"for", "on", "about", "does", "did", "has", "is", "was"})


@dataclass(frozen=True)
class _Word:
    text: str
    start: int
    end: int
    possessive: bool

    @property
    def key(self) -> str:
        return _name_key(self.text)

    @property
    def capitalised(self) -> bool:
        return self.text[0].isupper() and not self.text.isupper()

    def among(self, word_list: str) -> bool:
        return self.key in _word_lists()[word_list]

    @property
    def could_be_name(self) -> bool:
        return self.capitalised and not self.among("ordinary") and not self.among("named_things")


def names_of(patient: Resource) -> set[str]:
    keys = set()
    for name in objects(patient.get("name")):
        given = name.get("given")
        for part in strings(
            [name.get("family"), name.get("text"), *(given if isinstance(given, list) else [])]
        ):
            for word in re.findall(_WORD, part):
                keys |= {_name_key(word), *map(_name_key, word.split("-"))}
    return keys - _TITLES - {"patient"}


def _name_key(word: str) -> str:
    """Accents, apostrophes and the digits that synthetic names carry make no difference."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", word))).casefold()


def without_names(text: str, own: set[str]) -> str:
    quotes_close = {match.end() for match in _QUOTED.finditer(text)}
    words = [
        _Word(match[1], *match.span(1), possessive=bool(match[2]) and match.end() not in quotes_close)
        for match in re.finditer(rf"\b({_WORD})({POSSESSIVE})?", text)
    ]
    pieces, copied, index = [], 0, 0
    while index < len(words):
        run = _run(text, words[index : index + 6])
        before = word_before(text, run[0].start)
        if before in _word_lists()["bystanders"]:
            index += 2 if len(run) > 1 and run[0].capitalised and run[1].could_be_name else 1
            continue
        length = _own_name_length(run, before, _word_after(text, run[0].end), own)
        if length:
            pieces += [text[copied : run[0].start], MENTION]
            copied = run[length - 1].end
        elif _is_name(run, text):
            raise AnotherPatient
        index += length or 1
    return "".join([*pieces, text[copied:]])


def _run(text: str, words: list[_Word]) -> list[_Word]:
    """The leading words that could be one name: "Mrs. A. Okafor", "OKAFOR, ADA"."""
    run = words[:1]
    for word in words[1:]:
        gap = r"\.?\s*" if run[-1].key in _TITLES or len(run[-1].key) == 1 else r",?\s+"
        if not re.fullmatch(gap, text[run[-1].end : word.start]):
            break
        run.append(word)
    return run


def _own_name_length(run: list[_Word], before: str, after: str, own: set[str]) -> int:
    """How many of the words name this patient."""
    titled = run[0].key in _TITLES
    rest = run[titled:]
    count = 0
    for position, word in enumerate(rest):
        # In "Ada White white count", the second "white" is no part of the name.
        if word.key in own and not (position and rest[0].capitalised and word.text.islower()):
            count = position + 1
        elif len(word.key) > 1 or not word.text.isupper():
            break
    name = rest[:count]
    if not name:
        return 0
    first, following = name[0], rest[count : count + 1]
    if count == 1 and following and following[0].could_be_name and following[0].start == first.end + 1:
        return (
            0 if titled or following[0].possessive or first.among("given_names") else int(first.could_be_name)
        )
    if titled:
        return 0 if run[0].text.isupper() and first.among("ordinary") else count + 1
    if count > 1:
        return count if name[-1].capitalised or not all(word.among("ordinary") for word in name) else 0
    if after in _word_lists()["named_things"] and not (first.possessive and after == "lactate"):
        return 0
    if first.among("eponyms"):
        return int(before in {"patient", "does", "did"} or (first.possessive and before in {"", "is", "was"}))
    if first.among("ordinary"):
        return int(first.possessive and first.capitalised and before not in {"last", "this", "since"})
    return int(first.possessive or before in {"patient", "pt", "does", "did"} or first.capitalised)


def _is_name(run: list[_Word], text: str) -> bool:
    """Whether the words are surely some patient's name."""
    if len(run) < 2 or run[0].among("bystanders"):
        return False
    first, second = run[0], next((word for word in run[1:] if len(word.key) > 1), run[1])
    if first.key in _TITLES:
        # "MS Contin", "MR brain", "did we miss Lasix".
        if first.key == "mrs" and not first.text.isupper():
            return True
        if first.capitalised and second.capitalised:
            return second.key not in {"contin", "brain", "spine"}
        return second.possessive and first.key != "miss" and not second.among("ordinary")
    if "," in text[first.end : second.start]:
        return False
    if second.among("eponyms") and not first.among("given_names"):
        return False
    if _word_after(text, second.end) in _word_lists()["named_things"] - {"lactate"}:
        return False
    if first.among("given_names"):
        return second.possessive or (first.capitalised and second.capitalised)
    introduced = re.search(
        r"\b(?:for|of|about|does|did|has) (?:patient|pt)\.? $", text[: first.start], re.IGNORECASE
    )
    if not (first.could_be_name and second.could_be_name):
        return False
    # "Last K for Bethany Hauck", where "for Humalog Kwikpen" holds a word that the lexicon knows.
    placed = word_before(text, first.start) in _PERSON_FOLLOWS
    unknown = placed and not any(shipped_lexicon().knows(word.text) for word in (first, second))
    return bool(second.possessive or introduced or unknown)


def _word_after(text: str, position: int) -> str:
    match = re.match(rf"(?:{APOSTROPHE}s?)?[\s-]+(\w+)", text[position:])
    return match[1].casefold() if match else ""


@cache
def _word_lists() -> dict[str, frozenset[str]]:
    lists = yaml.safe_load(files(__package__).joinpath("words.yaml").read_text(encoding="utf-8"))
    return {name: frozenset(words.split()) for name, words in lists.items()}
