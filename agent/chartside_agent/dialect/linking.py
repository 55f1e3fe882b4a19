"""Links a question's words to the names in one chart, so that the model need not guess how they are filed.

A link is firm if the library finds the entry by the words as they were typed. Otherwise it is loose: the
words only share their stems with the chart's name, as "dislocated her hip" does with "Dislocation of hip".
The glossary then offers that name, and the answer's reading shows it.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from importlib.resources import files
from itertools import groupby, islice, pairwise

import snowballstemmer
import yaml

from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import KINDS, MEASUREMENTS, MEDICATIONS
from chartside_agent.chart.names import Label, Lexicon
from chartside_agent.chart.names.word_lists import unread_words, word_list
from chartside_agent.chart.names.words import affirmed_words, correct_typos, split_words, word_set
from chartside_agent.chart.records import ChartTooLarge
from chartside_agent.concurrency import time_left
from chartside_agent.dialect.glossary import MAX_QUESTION_WORDS, WORD, Link, find_listed_names
from chartside_agent.errors import TokenRejected, UpstreamError

ChartNames = Mapping[str, Collection[Label]]
"""The names that a chart holds, by kind."""

_EVENT_KINDS = ("conditions", "procedures", "care_plans", "visits", "reports", "devices")
"""The kinds between which sites differ in where they file a thing."""
_SMALL_KINDS = (*_EVENT_KINDS, "allergies", "vaccines", "orders", "home_meds")
_LARGE_KINDS = ("labs", "vitals", "scores", "outputs", "intake", "social", "observations")
LINKED_KINDS = (*_SMALL_KINDS, *_LARGE_KINDS)
"""In order of preference, where two match equally well."""

_MAX_WAIT_SECONDS = 3.0
"""How long the chart may take to give its names. What is slower is left out of the glossary."""
_MIN_COVERAGE = 0.5
"""The share of a name that a question must hold, for a loose link or for one word of a measurement."""
_MAX_GAP_WORDS = 3
_MAX_CANDIDATES = 24
_MAX_SYNONYM_TRIES = 3
_CLAUSE_BREAK = re.compile(r"[?;:!\n]|\. ")
_LISTING = re.compile(r"[,&]|\b(?:and|or|nor)\b")
_TAG = re.compile(r" \((?:disorder|finding|situation|procedure|regime/therapy|record artifact)\)$")
_ASIDE = re.compile(r"\[[^][]*\]")
_QUOTABLE = re.compile(r'[^"\\\n]{1,80}')
_ABBREVIATIONS = {"ab": "antibody", "ag": "antigen"}
_HEDGES = word_set(
    "no not without family screening risk exposure suspected possible rule prophylaxis "
    "planned scheduled failed attempted declined refused cancelled"
)
_SIDES = frozenset({"left", "right", "bilateral"})
_CONTRASTS = (
    _SIDES,
    *map(
        word_set, ("upper lower", "acute chronic", "mild moderate severe", "high low", "first second third")
    ),
)
"""Sets of words of which one rules out the others."""
_MARK = re.compile(r"[a-z]|\d+[a-z]?|i{2,3}|iv")
"""What tells one of a series from another: the D of "vitamin D", or the 3 of "stage 3"."""
_PLAIN_HEADS = ("joint", "bone", "region", "structure", "injury", "surgery", "operation", "mellitus")
"""A name that ends in one of these is about the same thing without it."""


@dataclass(frozen=True)
class _Word:
    """One word of a question."""

    place: int
    found: re.Match[str]
    stems: frozenset[str]
    joins: bool
    asks: bool
    """Whether it is a number, or one of the words with which any question is asked."""
    is_specific: bool
    """Whether it could name something by itself, which "last" and "serum" can't."""


@dataclass(frozen=True)
class _Overlap:
    """The words that a question shares with one of a chart's names."""

    kind: str
    label: Label
    words: tuple[_Word, ...]
    coverage: float
    """The share of the name that they make up."""

    @property
    def places(self) -> tuple[int, ...]:
        return tuple(word.place for word in self.words)


async def link_question(question: str, chart: Chart) -> list[Link]:
    """Return a question's links to a chart. A kind that is slow, closed or failing gives none."""
    deadline = asyncio.get_running_loop().time() + min(_MAX_WAIT_SECONDS, time_left() / 4)
    return await link_as_needed(question, partial(_read_names, chart, deadline), chart.profile.names)


async def link_as_needed(
    question: str, read_names: Callable[[Sequence[str]], Awaitable[ChartNames]], lexicon: Lexicon
) -> list[Link]:
    """Return a question's links, reading the names of no more kinds than its words call for.

    A question about a test or a drug that the lexicon lists reads none. Observations, which are most of a
    chart, are read only for a word that nothing else explains.
    """
    words, listed = _split(question), list(find_listed_names(question))
    links, names = listed, dict[str, Collection[Label]]()
    if not all(word.asks for word in _unlinked(words, listed)) or any(map(_may_be_filed_elsewhere, listed)):
        names |= await read_names(_SMALL_KINDS)
        links = link_to_names(question, names, lexicon)
    # One word that a name happens to hold is no explanation.
    explained = [*listed, *(link for link in links if len(link.places) > 1)]
    if any(word.is_specific for word in _unlinked(words, explained)):
        names |= await read_names(_LARGE_KINDS)
        links = link_to_names(question, names, lexicon)
    return links


def link_to_names(question: str, names: ChartNames, lexicon: Lexicon) -> list[Link]:
    """Return the links to a chart's names and the lexicon's, in the question's order. The longest win."""
    words = _split(question, names)
    listed = [_refile(link, names, lexicon) for link in find_listed_names(question)]
    overlaps = sorted(
        (found for kind, labels in names.items() for found in _find_overlaps(words, kind, labels)),
        key=lambda o: (-len(o.words), o.places, -o.coverage, LINKED_KINDS.index(o.kind), o.label.text),
    )
    links: list[Link] = []
    alike = [list(group) for _, group in groupby(overlaps, key=lambda overlap: overlap.places)]
    for group in alike[:_MAX_CANDIDATES]:
        places = set(group[0].places)
        rivals = [link for link in listed if places.intersection(link.places)]
        if any(places.intersection(link.places) for link in links) or not all(
            _outdoes(group[0], rival, words) for rival in rivals
        ):
            continue
        link = _link_firmly(group, question, words, names, lexicon) or _link_loosely(group, rivals, words)
        if link:
            links.append(link)
    taken = {place for link in links for place in link.places}
    links += [link for link in listed if taken.isdisjoint(link.places)]
    # One word that a name happens to hold may be part of a synonym: the "ankle" of "broke her ankle".
    settled = [link for link in links if len(link.places) > 1 or link in listed]
    for synonym in _link_synonyms(question, words, settled, names, lexicon):
        if not any(link.places == synonym.places for link in links):
            links = [*(link for link in links if link.places[0] not in synonym.places), synonym]
    return sorted(links, key=lambda link: link.places)


def list_labels(entries: Iterable[Entry]) -> set[Label]:
    """Return the names of some entries and of their panels, but not of entries that deny something."""
    # Entries share a few hundred labels, and an id is far quicker to hash than a label.
    labels = {id(label): label for e in entries if not e.denial for label in (e.label, e.panel) if label}
    return set(labels.values())


def heading_of(kind: str) -> str:
    """Return the glossary's heading for a kind. The question, not the chart, says if a drug was given."""
    return "drugs" if kind in MEDICATIONS else kind


async def _read_names(chart: Chart, deadline: float, kinds: Sequence[str]) -> ChartNames:
    """Return the names of each kind that can be read in time. A program that needs another will say why."""
    names: dict[str, set[Label]] = {}

    async def read(kind: str) -> None:
        with suppress(ChartTooLarge, UpstreamError, TokenRejected):
            names[kind] = list_labels(await chart.entries(kind))

    was_interrupted = chart.records.interrupted
    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            await asyncio.gather(*map(read, kinds))
    chart.records.interrupted = was_interrupted
    return names


def _unlinked(words: Sequence[_Word], links: Sequence[Link]) -> list[_Word]:
    linked = {place for link in links for place in link.places}
    return [word for word in words if word.place not in linked]


def _may_be_filed_elsewhere(link: Link) -> bool:
    """Whether sites differ on a listed name's kind. A problem stays one, though a care plan names it."""
    return "procedures" in link.heading


def _refile(link: Link, names: ChartNames, lexicon: Lexicon) -> Link:
    """Put a listed name under the kinds where this chart has it, unless its usual kind has it too."""
    if not _may_be_filed_elsewhere(link):
        return link
    usual = link.heading.split(" or ")
    for kinds in (usual, _EVENT_KINDS):
        if filed := [kind for kind in kinds if _resolve(link.name, kind, names, lexicon)]:
            return replace(link, heading=" or ".join(filed[:2]))
    return link


def _resolve(term: str, kind: str, names: ChartNames, lexicon: Lexicon) -> frozenset[Label]:
    """Return the names of a kind that the library would find by a term."""
    if not (labels := names.get(kind)):
        return frozenset()
    return lexicon.resolve(term, labels, KINDS[kind].domain).labels


def _find_overlaps(words: Sequence[_Word], kind: str, labels: Iterable[Label]) -> Iterator[_Overlap]:
    said = frozenset[str]().union(*(word.stems for word in words if not word.asks))
    for label in labels:
        if said.isdisjoint(stems := stems_of(label.text)):
            continue
        shared = [word for word in words if word.stems and word.stems <= stems]
        for run in _split_at_gaps(shared, words, label.text):
            # The "dose" of "heparin dose" is what is asked, unless the name is nothing more.
            while kind not in _EVENT_KINDS and _coverage(run, stems) < 1 and run:
                if not (run[0].asks or run[-1].asks):
                    break
                run.pop(0 if run[0].asks else -1)
            coverage = _coverage(run, stems)
            # Together, two vague words can name an event: "drug screening".
            is_named = kind in _EVENT_KINDS and len(run) > 1 and coverage > _MIN_COVERAGE
            if is_named or any(word.is_specific for word in run):
                yield _Overlap(kind, label, tuple(run), coverage)


def _split_at_gaps(shared: Sequence[_Word], words: Sequence[_Word], name: str) -> list[list[_Word]]:
    """Split the shared words wherever another name, a clause's end or a long stretch comes between two.

    A list is split too, unless the name is that list: "albumin and creatinine" is no ratio.
    """
    own = set(_LISTING.findall(name.casefold()))
    runs = [list(shared[:1])]
    for before, after in pairwise(shared):
        between = words[before.place + 1 : after.place]
        gap = after.found.string[before.found.end() : after.found.start()]
        if (
            len(between) > _MAX_GAP_WORDS
            or any(word.is_specific for word in between)
            or _CLAUSE_BREAK.search(gap)
            or not own.issuperset(_LISTING.findall(gap.casefold()))
        ):
            runs.append([])
        runs[-1].append(after)
    return runs


def _coverage(words: Iterable[_Word], stems: frozenset[str]) -> float:
    named = {stem for stem in stems if not stem[0].isdigit()} or stems
    return len(named.intersection(stem for word in words for stem in word.stems)) / len(named)


def _outdoes(overlap: _Overlap, listed: Link, words: Sequence[_Word]) -> bool:
    """Whether the words shared with a chart's name hold all of a listed name, and more."""
    own = {place for place in listed.places if words[place].stems}
    return own < set(overlap.places)


def _link_firmly(
    alike: Sequence[_Overlap], question: str, words: Sequence[_Word], names: ChartNames, lexicon: Lexicon
) -> Link | None:
    """Link the words as they were typed, if they stand together and the library finds a name by them."""
    shared = alike[0].words
    span = words[shared[0].place : shared[-1].place + 1]
    typed = question[span[0].found.start() : span[-1].found.end()]
    if typed.count("(") > typed.count(")") and question.startswith(")", span[-1].found.end()):
        typed += ")"
    if not all(word in shared or word.joins for word in span) or not _QUOTABLE.fullmatch(typed):
        return None
    best: dict[str, float] = {}
    for overlap in alike:
        if len(shared) > 1 or overlap.kind not in MEASUREMENTS or overlap.coverage >= _MIN_COVERAGE:
            best.setdefault(overlap.kind, overlap.coverage)
    filed = [kind for kind in best if _resolve(typed, kind, names, lexicon)]
    # A name that is wholly there outdoes one that it is part of, and every measurement is an observation too.
    filed = [kind for kind in filed if best[kind] == 1] or filed
    if measured := [kind for kind in filed if kind in MEASUREMENTS and kind != "observations"]:
        # An observation that has no category is under every kind.
        filed = [
            kind for kind in filed if kind not in (measured if measured[1:] else ["observations"])
        ] or filed
    if not filed:
        return None
    heading = " or ".join(list(dict.fromkeys(map(heading_of, filed)))[:2])
    return Link(heading, typed, tuple(word.found[0] for word in span), tuple(word.place for word in span))


def _link_synonyms(
    question: str, words: Sequence[_Word], links: Sequence[Link], names: ChartNames, lexicon: Lexicon
) -> list[Link]:
    """Link words that share none with a name, but that the terminologies or a lay term tie to one."""
    free = {word.place for word in _unlinked(words, links) if word.is_specific or word.joins}
    found: list[Link] = []
    runs = (list(run) for is_free, run in groupby(words, lambda word: word.place in free) if is_free)
    telling = ([word for word in run if word.is_specific] for run in runs)
    for specific in islice(filter(None, telling), _MAX_SYNONYM_TRIES):
        span = words[specific[0].place : specific[-1].place + 1]
        typed = question[span[0].found.start() : span[-1].found.end()]
        if not _QUOTABLE.fullmatch(typed) or _CLAUSE_BREAK.search(typed):
            continue
        if kind := next((kind for kind in _SMALL_KINDS if _resolve(typed, kind, names, lexicon)), None):
            texts, places = zip(*((word.found[0], word.place) for word in span), strict=True)
            found.append(Link(heading_of(kind), typed, texts, places))
    return found


def _link_loosely(alike: Sequence[_Overlap], listed: Sequence[Link], words: Sequence[_Word]) -> Link | None:
    """Offer the chart's own name, if the words make up most of it and of no other name of its kind."""
    best, *others = alike
    name = _TAG.sub("", best.label.text)
    unsaid = word_set(name) - word_set(" ".join(word.found[0] for word in best.words))
    if (
        best.coverage < (_MIN_COVERAGE if len(best.words) > 1 else 1)
        or unsaid & (_HEDGES | word_list("relatives"))
        or word_set(name) != affirmed_words(name)
        or not _QUOTABLE.fullmatch(name)
        or _contradicts(name, best.words, words)
        or (best.kind in ("conditions", "procedures") and _has_unsaid_head(name, best.words))
        # A product's name would leave out the same drug in other strengths.
        or (listed and best.kind in (*MEDICATIONS, "vaccines"))
        or any(o.kind == best.kind and word_set(o.label.text) != word_set(best.label.text) for o in others)
    ):
        return None
    return Link(heading_of(best.kind), name, tuple(word.found[0] for word in best.words), best.places)


def _contradicts(name: str, shared: Sequence[_Word], words: Sequence[_Word]) -> bool:
    """Whether the question has another side, degree, number or letter than the name has."""
    named = set(split_words(name))
    said = {part for word in words for part in split_words(word.found[0])}
    if any((named - said) & group and (said - named) & group for group in _CONTRASTS):
        return True
    first, last = shared[0].place, shared[-1].place
    leading = {word.found[0].casefold() for word in words[max(first - 1, 0) : last]}
    trailing = {word.found[0].casefold() for word in words[first + 1 : last + 2]}
    return bool((leading - named) & _SIDES) or all(
        any(map(_MARK.fullmatch, unshared)) for unshared in (named - said, trailing - named)
    )


def _has_unsaid_head(name: str, shared: Sequence[_Word]) -> bool:
    """Whether a shared word only describes the name's real subject, as in "Removal of kidney stone"."""
    said = frozenset[str]().union(*(word.stems for word in shared))
    plain = stems_of(" ".join((*word_list("vague"), *_PLAIN_HEADS)))
    joining = _load_words()["joining"]
    for joins, phrase in groupby(split_words(_ASIDE.sub("", name)), lambda word: word in joining):
        stems = [stems_of(word) for word in phrase if not joins and not _MARK.fullmatch(word)]
        telling = [each for each in stems if each & said or not each <= plain]
        if any(each & said for each in telling) and not telling[-1] & said:
            return True
    return False


def _split(question: str, names: ChartNames | None = None) -> list[_Word]:
    """Return a question's words. One that is no word at all is read as a typo for one of the chart's."""
    words = []
    for place, found in enumerate(list(WORD.finditer(question))[:MAX_QUESTION_WORDS]):
        text = re.sub("['\N{RIGHT SINGLE QUOTATION MARK}]s$", "", found[0])
        if names and len(text) > 5 and unread_words(word_set(text), frozenset()):
            known = frozenset[str]().union(*(_words_of_name(n.text) for some in names.values() for n in some))
            text = correct_typos(text, known) or text
        joins = text.casefold() in _load_words()["joining"]
        stems = frozenset() if joins else stems_of(text)
        telling = [stem for stem in stems - _unspecific_stems() if stem[0].isalpha() and len(stem) > 1]
        asks = stems <= _asking_stems() or all(stem[0].isdigit() for stem in stems)
        words.append(_Word(place, found, stems, joins, asks, bool(telling)))
    return words


@lru_cache(maxsize=20_000)
def _words_of_name(text: str) -> frozenset[str]:
    words = word_set(_ASIDE.sub("", text)) - _load_words()["joining"]
    return frozenset(_ABBREVIATIONS.get(word, word) for word in words)


@lru_cache(maxsize=20_000)
def stems_of(text: str) -> frozenset[str]:
    """Return the stems of the words that carry a name's meaning."""
    return frozenset(snowballstemmer.stemmer("english").stemWords(_words_of_name(text)))


@cache
def _asking_stems() -> frozenset[str]:
    return stems_of(" ".join(_load_words()["asking"]))


@cache
def _unspecific_stems() -> frozenset[str]:
    return _asking_stems() | stems_of(" ".join(word_list("vague")))


@cache
def _load_words() -> Mapping[str, frozenset[str]]:
    lists = yaml.safe_load((files(__package__) / "asking_words.yaml").read_bytes())
    return {name: frozenset(split_words(words)) for name, words in lists.items()}
