"""Fills the grammar's slots with numbers, the lexicon's names, and the names in a site's charts."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from chartside_agent.chart.chart import Chart
from chartside_agent.chart.entries import UNNAMED
from chartside_agent.chart.names import Domain, Lexicon
from chartside_evals.training.data.grammar import Grammar, load_phrasebook

_NUMBERS = {
    # De-identified data is often shifted into the next century.
    "year": [str(year) for year in (*range(2000, 2040), *range(2100, 2210))],
    "mm": [f"{month:02}" for month in range(1, 13)],
    "dd": [f"{day:02}" for day in range(1, 29)],
    "hh": [f"{hour:02}" for hour in range(24)],
    "n": [str(number) for number in range(2, 100)],
    "few": list("23456789"),
    "digit": list("0123456789"),
}

_KIND_BY_NAME_SLOT = {
    "lab": "labs",
    "vital": "vitals",
    "score": "scores",
    "output": "outputs",
    "intake": "intake",
    "label": "observations",
    "drug": "orders",
    "procedure": "procedures",
    "condition": "conditions",
    "allergen": "allergies",
    "vaccine": "vaccines",
    "device": "devices",
    "report": "reports",
    "care_plan": "care_plans",
    "visit": "visits",
    "ward": "wards",
    "infusion": "infusions",
}
"""The slots that are filled with entries' names, and the kind of entry for each."""
_KIND_BY_DETAIL_SLOT = {"route": "orders", "specimen": "cultures", "source": "admissions"}
"""The slots that are filled with the entry detail of the same name, and the kind of entry for each."""

_SLOT_BY_DOMAIN: dict[Domain, str] = {
    "drugs": "drug",
    "problems": "condition",
    "procedures": "procedure",
    "vaccines": "vaccine",
    "devices": "device",
    "organisms": "organism",
    "routes": "route",
}
_SLOT_BY_RESULT_KIND = {"labs": "lab", "vitals": "vital", "scores": "score"}
_DECLINED_NAMES = {"creatinine clearance"}
"""Names to leave out even when charted, because declines.yaml uses them in requests to calculate."""

_STAY = re.compile("admission|emergency|hospital|inpatient", re.IGNORECASE)

_MAX_NAME_LENGTH = 75
_CHART_WEIGHT = 3
_FEW_SPELLINGS = 20
"""Charted names get less weight in a slot with no more spellings than this, so as not to be memorised."""
_LEXICON_WEIGHT = 1.5
_CONTEXT_WEIGHT = 6


@dataclass(frozen=True)
class SiteNames:
    """The names found in a site's charts."""

    charts_with: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each slot, the number of charts that hold each name."""

    async def add(self, chart: Chart) -> None:
        """Count the names in one more chart."""
        for slot, kind in _KIND_BY_NAME_SLOT.items():
            entries = await chart.entries(kind)
            self.charts_with[slot].update({entry.name for entry in entries if not entry.denial})
        for slot, kind in _KIND_BY_DETAIL_SLOT.items():
            entries = await chart.entries(kind)
            self.charts_with[slot].update({entry.details[slot] for entry in entries if slot in entry.details})


def build_site_grammar(names: SiteNames, idle_contexts: Sequence[str] = ()) -> Grammar:
    """Return the shipped grammar, with words for every slot.

    `idle_contexts` are extra pieces of guidance that have no bearing on a question's program.
    """
    lexicon = Lexicon()
    charted = {slot: _list_charted_words(slot, counts, lexicon) for slot, counts in names.charts_with.items()}
    return (
        Grammar.load()
        .with_slots({"phrase": load_phrasebook()})
        .with_words(_NUMBERS, 1)
        .with_words(_list_lexicon_words(lexicon), _LEXICON_WEIGHT)
        .with_words(
            {slot: words for slot, words in charted.items() if len(set(words)) > _FEW_SPELLINGS},
            _CHART_WEIGHT,
        )
        .with_words({slot: words for slot, words in charted.items() if len(set(words)) <= _FEW_SPELLINGS}, 1)
        .with_words({"idle_context": idle_contexts}, _CONTEXT_WEIGHT)
    )


def _list_charted_words(slot: str, counts: Counter[str], lexicon: Lexicon) -> list[str]:
    """List a slot's charted names, repeated so that a uniform draw favours the common ones.

    Repeats grow with the logarithm of the number of charts, so rare names are not crowded out. Most are in
    lower case, as people type.
    """
    words = []
    for charted, charts in sorted(counts.items()):
        # The wordings add this word themselves.
        name = re.sub(rf"(?i) {slot}$", "", charted) if slot in ("output", "intake") else charted
        if _can_be_quoted(name) and not _means_another_kind(name, slot, lexicon):
            spellings = [name] if slot == "label" else [name, *[name.lower()] * 4]
            words += spellings * charts.bit_length()
    return words


def _can_be_quoted(name: str) -> bool:
    """Return whether the name can go between double quotes in a program, unescaped."""
    plain = name.isprintable() and name == " ".join(name.split()) and not set(name) & set('"\\')
    return plain and 0 < len(name) <= _MAX_NAME_LENGTH and name != UNNAMED.text


def _means_another_kind(name: str, slot: str, lexicon: Lexicon) -> bool:
    """Return whether a clinician who typed this name would mean another kind of entry than the slot's.

    A blood gas has a "Temperature", yet "last temperature?" must always be read as a vital sign.
    """
    if slot == "visit":
        return _STAY.search(name) is not None
    if slot == "report":  # labs and cultures come in reports too
        return "culture" in name.casefold() or lexicon.concept(name, "results") is not None
    concept = lexicon.concept(name, "results") if slot in _SLOT_BY_RESULT_KIND.values() else None
    return concept is not None and (
        concept.kind != _KIND_BY_NAME_SLOT[slot] or concept.name in _DECLINED_NAMES
    )


def _list_lexicon_words(lexicon: Lexicon) -> dict[str, list[str]]:
    """Return the lexicon's names and synonyms, by slot."""
    words: dict[str, list[str]] = defaultdict(list)
    for domain, slot in _SLOT_BY_DOMAIN.items():
        for concept in lexicon.concepts(domain):
            is_class = domain == "drugs" and concept.includes
            words["drug_class" if is_class else slot] += [concept.name, *concept.also]
    for concept in lexicon.concepts("results"):
        if concept.panel and concept.kind == "labs":
            words["panel"] += [concept.name, *concept.also]
        elif (
            concept.kind in _SLOT_BY_RESULT_KIND and not concept.panel and concept.name not in _DECLINED_NAMES
        ):
            words[_SLOT_BY_RESULT_KIND[concept.kind]] += [concept.name, *concept.also]
    return {slot: list(filter(_can_be_quoted, listed)) for slot, listed in words.items()}
