"""Splits a question into the clauses that each ask something.

This only lets the checks object, and writes no program. The words that it goes by are in clauses.yaml.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import yaml
from pydantic import BaseModel

from chartside_agent.chart.names import fold
from chartside_agent.dialect.glossary import build_glossary
from chartside_agent.guardrails.vocabulary import find_senses, is_verb_or_adverb, split_tokens

_JOINING_WORD = r"(?:and|also|as well as|plus|&|\+)"
_BREAK = re.compile(
    r"(?:[?;!\n]|(?<!\d),|,(?!\d)|(?<!\b[a-z])(?<!\bvs)\.(?= )|\s[-\u2013\u2014](?=\s)"
    rf"|(?<=\s){_JOINING_WORD}(?=[\s,])|\s(?=[\s,;?]|{_JOINING_WORD}\s))+\s*",
    re.IGNORECASE,
)
_CONJUNCTION = re.compile(r"[a-z&+]", re.IGNORECASE)
_FIXED_PAIR = re.compile(
    r"\b(?:(?:ins?|i|intake) (?:and|&) (?:outs?|os?|output)|between [^,;?]{1,80}? and \w+)\b", re.IGNORECASE
)
_WORD = re.compile(r"[^\W\d_][\w'/&]*")
_MAX_CLAUSES = 24


class _Wordings(BaseModel):
    opening: str
    shared_subject: str
    pick: str
    stated: str
    whole_question: str
    run_on: str
    not_a_lookup: str
    topics: dict[str, frozenset[str]]
    details: str


@dataclass(frozen=True)
class Clause:
    """Some of a question's words, between punctuation or conjunctions."""

    text: str
    """As it was typed."""
    before: str
    """The break that comes before it, or "" for the first clause."""
    after: str

    @property
    def follows_conjunction(self) -> bool:
        return bool(_CONJUNCTION.search(self.before))

    @property
    def precedes_conjunction(self) -> bool:
        return bool(_CONJUNCTION.search(self.after))

    @property
    def is_worded_as_question(self) -> bool:
        return self._says(f"^(?:{_load_wordings().opening})")

    @property
    def may_continue_statement(self) -> bool:
        return self.follows_conjunction and self._says(f"^(?:{_load_wordings().shared_subject})")

    @property
    def opens_with_pick(self) -> bool:
        return self._says(f"^(?:the |his |her )?(?:{_load_wordings().pick})")

    @property
    def states_a_result(self) -> bool:
        return self._says(_load_wordings().stated)

    @property
    def is_lookup(self) -> bool:
        """False if it asks for advice, a prediction, an order or prose."""
        return not self._says(_load_wordings().not_a_lookup)

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The kinds of entry that answer a word such as "allergies"."""
        topics = _load_wordings().topics
        senses = (sense for word in split_tokens(self._folded) for sense in find_senses(word))
        return frozenset().union(
            *(sense.uses for sense in senses if sense.role == "kinds"),
            *(kinds for words, kinds in topics.items() if self._says(words)),
        )

    @cached_property
    def has_subject(self) -> bool:
        """Whether it names a kind of entry, anything that the lexicon knows, or perhaps a mistyped name."""
        words = filter(str.isalpha, split_tokens(self._folded))
        unknown = (len(word) > 3 and not find_senses(word) and not is_verb_or_adverb(word) for word in words)
        return self.says_something_new and bool(self.kinds or any(unknown) or build_glossary(self.text))

    @property
    def says_something_new(self) -> bool:
        """Whether it does more than ask for a detail of another clause's result, as "and when?" does."""
        return bool(self.kinds) or not set(_WORD.findall(self._folded)) <= set(
            _load_wordings().details.split()
        )

    @cached_property
    def _folded(self) -> str:
        return fold(self.text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")

    def _says(self, pattern: str) -> bool:
        return re.search(rf"(?<!\w)(?:{pattern})(?!\w)", self._folded) is not None


def split_clauses(question: str, unbroken: Sequence[str] = ()) -> list[Clause]:
    """Return a question's clauses. No break is made inside `unbroken` words, such as "head and neck CT"."""
    kept = [_FIXED_PAIR, *(re.compile(re.escape(words), re.IGNORECASE) for words in unbroken if words)]
    spans = [found.span() for pattern in kept for found in pattern.finditer(question)]
    breaks = [
        found
        for found in _BREAK.finditer(question)
        if found[0].strip(" ")
        and not any(start < found.start() and found.end() < end for start, end in spans)
    ]
    return [part for clause in _cut_at(question, breaks[:_MAX_CLAUSES]) for part in _split_run_on(clause)]


def _split_run_on(clause: Clause) -> list[Clause]:
    """Split two questions that nothing separates, as in "whats the K is he on lasix"."""
    wordings = _load_wordings()
    second = re.search(rf" (?=(?:{wordings.run_on})\b)", clause.text, re.IGNORECASE)
    if not second or not re.match(rf"(?:{wordings.whole_question})\b", clause.text, re.IGNORECASE):
        return [clause]
    halves = [
        Clause(clause.text[: second.start()], clause.before, " "),
        Clause(clause.text[second.end() :], " ", clause.after),
    ]
    return halves if all(half.has_subject for half in halves) else [clause]


def _cut_at(question: str, breaks: Sequence[re.Match[str]]) -> Iterator[Clause]:
    start, before = 0, ""
    for found in breaks:
        if text := question[start : found.start()].strip():
            yield Clause(text, before, found[0])
            before = found[0]
        start = found.end()
    if text := question[start:].strip(" ."):
        yield Clause(text, before, "")


@cache
def _load_wordings() -> _Wordings:
    return _Wordings.model_validate(yaml.safe_load((files(__package__) / "clauses.yaml").read_bytes()))
