"""Searches notes. What comes back is passages to read, since "no sign of pneumonia" matches "pneumonia"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import KINDS
from chartside_agent.chart.names import Domain, Lexicon, fold
from chartside_agent.chart.queries.naming import need_words
from chartside_agent.chart.queries.selection import Selection, listed
from chartside_agent.chart.queries.sources import everything
from chartside_agent.chart.readers.notes import UNREADABLE

_REACH = 160
"""Characters kept on each side of a match."""
_PASSAGES_A_NOTE = 5
_NOTE_LENGTH = 4000
_DOMAINS: tuple[Domain, ...] = ("problems", "drugs", "procedures", "results", "organisms", "devices")
_TITLES = (
    ("history and physical", "h&p", "h and p"),
    ("discharge summary", "d/c summary", "dc summary", "discharge letter"),
    ("operative note", "op note", "operation note", "operative report"),
    ("emergency department note", "ed note", "er note"),
)


async def search_notes(chart: Chart, terms: Sequence[str]) -> Selection:
    need_words(terms)
    notes = await everything(chart, KINDS["notes"])
    if unread := [note.reference for note in notes.entries if note.value is None]:
        notes = notes.warn(
            UNREADABLE.code, f"Not read, being missing, damaged, or not text: {listed(unread)}."
        )
    if not terms:
        return replace(notes, entries=tuple(map(_opening, notes.entries)))
    spellings = (spelling for term in terms for spelling in _spellings(term, chart.profile.names))
    words = (r"[\s-]+".join(map(re.escape, spelling.split())) for spelling in spellings)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(words)})(?:e?s)?(?!\w)", re.I)
    entries: list[Entry] = []
    for note in notes.entries:
        titled = pattern.search(f"{note.name}; {note.details.get('title', '')}")
        entries += [_opening(note)] if titled else _passages(note, pattern)
    quoted = listed((f'"{term}"' for term in terms), last="or")
    aside = tuple(aside for aside in notes.aside if pattern.search(str(aside.entry.value)))
    return replace(
        notes,
        kind=replace(notes.kind, countable=False),
        entries=tuple(entries),
        aside=aside,
        one=f"note that mentions {quoted}",
        many=f"passages of notes that mention {quoted}",
    )


def _spellings(term: str, lexicon: Lexicon) -> Iterator[str]:
    yield from next((titles for titles in _TITLES if fold(term) in titles), [fold(term)])
    for concept in filter(None, (lexicon.concept(term, domain) for domain in _DOMAINS)):
        # An abbreviation of one or two letters would match all manner of things in prose.
        yield from (
            spelling for spelling in (concept.name, *concept.also, *concept.includes) if len(spelling) > 2
        )


def _opening(note: Entry) -> Entry:
    if isinstance(note.value, str) and len(note.value) > _NOTE_LENGTH:
        return replace(note, value=note.value[:_NOTE_LENGTH] + "…")
    return note


def _passages(note: Entry, pattern: re.Pattern[str]) -> Iterator[Entry]:
    words, position = str(note.value or ""), 0
    for _ in range(_PASSAGES_A_NOTE):
        if not (found := pattern.search(words, position)):
            return
        start, position = max(found.start() - _REACH, 0), found.end() + _REACH
        passage = words[start:position]
        if start:
            passage = "…" + passage.split(maxsplit=1)[-1]
        if position < len(words):
            passage = passage.rsplit(maxsplit=1)[0] + "…"
        yield replace(note, value=passage)
