"""Checks whom a question names against the open chart, and takes the name or number out.

A question about someone else must not be answered from this chart. Clinical text is full of numbers and
names that identify nobody ("below 100000", "Crohn's"), so a mention counts only where its setting says so.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from chartside_agent.chart.names.lexicon import shipped_lexicon
from chartside_agent.fhir.source import Resource


class AnotherPatient(Exception):
    """The question names someone other than the chart's patient. The message does not say whom."""

    def __init__(self) -> None:
        super().__init__("The question names another patient.")


def without_patient(text: str, patient: Resource) -> str:
    """The text with the patient's number and name replaced by "patient", or `AnotherPatient`."""
    plain = _without_names(_without_numbers(text, _numbers_of(patient)), _names_of(patient))
    return text if plain == text else _tidy(plain)


# Stands where a mention was, until `_tidy` has seen the words around it.
_MENTION = "\ue000"
_APOSTROPHE = "['\u2019]"
_POSSESSIVE = rf"{_APOSTROPHE}[sS]\b|(?<=[sS]){_APOSTROPHE}(?!\w)"

_NUMBER = r"[^\W_]+(?:[-._][^\W_]+)*"
_LABEL = (
    r"(?:mrn|csn|ssn|(?:medical record|nhs) (?:number|no\b\.?)|(?:patient|pt|subject)[ _]?(?:id|number|no\.))"
)
_LABELLED = re.compile(
    rf"\b(?:(?P<label>{_LABEL}(?![a-z])(?: is)?[\s:=#]*|(?:patient|pt)\.?\s*#\s*|patient/)"
    rf"|(?:patient|pt|subject)\b\.?[\s:]+(?!{_LABEL}))(?P<number>{_NUMBER})",
    re.IGNORECASE,
)
_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.IGNORECASE)
_UNIT = (
    r"(?:m?c?gs?|ug|kg|lbs?|m?ls?|cc|meq|mmol|i?u|units?|doses?|times|x|cfu|copies|k?cal(?:orie)?s?|steps"
    r"|(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|month|y(?:ea)?r)s?|h|d|yo)\b"
)
_IS_QUANTITY = re.compile(
    rf"[\d.]+(?:-[\d.]+)?(?:\s*{_UNIT}|\s*%|[,/:]\d)|\d+\.\d|\d+-\d\d?\b", re.IGNORECASE
)
_COMPARED = re.compile(r"(?:[<>=]|\b(?:above|below|over|under|than|least|most))\s*$", re.IGNORECASE)
_SUBJECT_FOLLOWS = frozenset({"for", "of", "about", "does", "did", "has", "had", "is", "was"})


def _numbers_of(patient: Resource) -> set[str]:
    identifiers = _objects(patient.get("identifier"))
    return set(_strings([patient.get("id"), *(each.get("value") for each in identifiers)]))


def _without_numbers(text: str, own: set[str]) -> str:
    keys = {_number_key(number) for number in own}

    def labelled(match: re.Match[str]) -> str:
        number = match["number"]
        is_own = _number_key(number) in keys
        digits = sum(map(str.isdigit, number))
        quantity = _IS_QUANTITY.match(match.string, match.start("number"))
        if quantity and not match["label"] and not _too_exact(number):
            return match[0]
        identifies = (
            match["label"]
            or digits >= 5
            or re.match(_POSSESSIVE, match.string[match.end() :])
            or ((is_own or digits >= 3) and _word_before(match.string, match.start()) in _SUBJECT_FOLLOWS)
        )
        if is_own and identifies:
            return f"patient {_MENTION}"
        if digits and identifies:
            raise AnotherPatient
        return match[0]

    def bare(match: re.Match[str]) -> str:
        is_value = _COMPARED.search(match.string[: match.start()]) or re.match(
            rf"\s*{_UNIT}", match.string[match.end() :], re.IGNORECASE
        )
        return match[0] if is_value and match[0].isdigit() and not _too_exact(match[0]) else _MENTION

    for number in sorted(own, key=len, reverse=True):
        if len(number) >= 6 and any(map(str.isdigit, number)):
            text = re.sub(rf"(?<![\w.-])#?{re.escape(number)}(?![\w-]|\.\d)", bare, text, flags=re.IGNORECASE)
    text = _LABELLED.sub(labelled, text)
    if _UUID.search(text):
        raise AnotherPatient
    return text


def _too_exact(number: str) -> bool:
    """Large doses and thresholds are round, so "patient 204177 second dose" is no count of seconds."""
    return number.isdigit() and len(number) >= 6 and not number.endswith("000")


def _number_key(number: str) -> str:
    """People drop a record number's prefix, dashes and leading zeros."""
    return re.sub(r"[\W_]", "", number).casefold().removeprefix("mrn").lstrip("0")


_WORD = rf"[^\W\d_]\w*(?:(?:-|{_APOSTROPHE}(?![sS]\b))\w+)*"
_QUOTED = re.compile(rf"(?<!\w)['\u2018].*?{_APOSTROPHE}(?!\w)")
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


def _names_of(patient: Resource) -> set[str]:
    keys = set()
    for name in _objects(patient.get("name")):
        given = name.get("given")
        for part in _strings(
            [name.get("family"), name.get("text"), *(given if isinstance(given, list) else [])]
        ):
            for word in re.findall(_WORD, part):
                keys |= {_name_key(word), *map(_name_key, word.split("-"))}
    return keys - _TITLES - {"patient"}


def _name_key(word: str) -> str:
    """Accents, apostrophes and the digits that synthetic names carry make no difference."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", word))).casefold()


def _without_names(text: str, own: set[str]) -> str:
    quotes_close = {match.end() for match in _QUOTED.finditer(text)}
    words = [
        _Word(match[1], *match.span(1), possessive=bool(match[2]) and match.end() not in quotes_close)
        for match in re.finditer(rf"\b({_WORD})({_POSSESSIVE})?", text)
    ]
    pieces, copied, index = [], 0, 0
    while index < len(words):
        run = _run(text, words[index : index + 6])
        before = _word_before(text, run[0].start)
        if before in _word_lists()["bystanders"]:
            index += 2 if len(run) > 1 and run[0].capitalised and run[1].could_be_name else 1
            continue
        length = _own_name_length(run, before, _word_after(text, run[0].end), own)
        if length:
            pieces += [text[copied : run[0].start], _MENTION]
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
    placed = _word_before(text, first.start) in _PERSON_FOLLOWS
    unknown = placed and not any(shipped_lexicon().knows(word.text) for word in (first, second))
    return bool(second.possessive or introduced or unknown)


def _tidy(text: str) -> str:
    """Turns each run of mentions, with the labels and brackets around it, into one "patient"."""
    one = rf"(?:\b(?:{_LABEL}(?: is)?|patient|pt)[\s:=#./]*)*{_MENTION}"
    run = rf"{one}(?:\s*\(\s*{one}\s*\)|[\s,]*{one})*"
    text = re.sub(rf"(?i)(\bpatient(?:{_APOSTROPHE}s)?|\bpt)\s*\(\s*{run}\s*\)", r"\1", text)

    def replace(match: re.Match[str]) -> str:
        word = re.match(r"(?i)(?:patient|pt)\b", match["run"])
        has_article = _word_before(text, match.start()) in {"the", "this", "my", "our"}
        noun = word[0] if word else "patient" if has_article else "the patient"
        return noun + ("'s" if match["bare_apostrophe"] else "")

    return re.sub(rf"(?i)(?P<run>{run})(?P<bare_apostrophe>{_APOSTROPHE}(?!\w))?", replace, text)


def _word_before(text: str, position: int) -> str:
    match = re.search(r"([^\W\d_]+)\.?\s+$", text[max(0, position - 30) : position])
    return match[1].casefold() if match else ""


def _word_after(text: str, position: int) -> str:
    match = re.match(rf"(?:{_APOSTROPHE}s?)?[\s-]+(\w+)", text[position:])
    return match[1].casefold() if match else ""


def _objects(value: object) -> list[Resource]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _strings(values: list[object]) -> Iterator[str]:
    return (value.strip() for value in values if isinstance(value, str) and value.strip())


@cache
def _word_lists() -> dict[str, frozenset[str]]:
    lists = yaml.safe_load(files(__package__).joinpath("identity.yaml").read_text(encoding="utf-8"))
    return {name: frozenset(words.split()) for name, words in lists.items()}
