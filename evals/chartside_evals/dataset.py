"""Questions with known answers: cases, suites, and the files that hold them."""

import asyncio
import codecs
import hashlib
import json
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, JsonValue

from chartside_agent.errors import BadInput
from chartside_agent.fhir.client import FhirClient
from chartside_agent.fhir_server.files import unreadable_file_error
from chartside_agent.fhir_server.server import serve_files
from chartside_agent.schema import Question, Turn
from chartside_evals.jsonl import FrozenModel, JsonLines

Shape = Literal[
    "yes_no",
    "count",
    "total",
    "series",
    "values",
    "records",
    "view",
    "cited",
    "unrecorded",
    "parts",
    "decline",
]
GoldValue = bool | int | float | str
SuiteName = Literal["agentbench", "site", "sentinels", "demo"]
_T = TypeVar("_T")

MIMIC_PROFILE = "mimic"
"""The site profile that reads FHIR-AgentBench's records as a clinician would."""
AGENTBENCH_PROFILE = "agentbench"
"""The site profile that narrows those records to what the benchmark's gold queries see."""
_SUPPORTING_TYPES = ("Medication", "Location", "Specimen", "Practitioner", "Organization")
"""Resource types that an entry is read through. A gold may cite them without being about them."""


@dataclass(frozen=True)
class Gold:
    """A question's known answer."""

    shape: Shape
    """How an answer is compared with `values`.

    A `series` must match point by point, in order, and `values` match as a set. `records` are rows, read from
    exactly `references`. A `view` is a short table that cites at least `references`. `cited` is any answer
    that cites one of `references`, and `unrecorded` one that says that one of them lacks what was asked.
    `parts` is for a question that asks several things. `decline` is for a request that should get no answer.
    """
    values: tuple[GoldValue, ...] = ()
    """Empty when the chart holds nothing. Times are the site's wall clock; a date matches by the day."""
    references: frozenset[str] = frozenset()
    """The resources that the answer comes from, as `Type/id`."""
    alternatives: tuple["Gold", ...] = ()
    """Other forms of the answer that are equally right, such as the matching drugs in place of a yes."""
    unit: str | None = None
    """If it is set, an answer in another unit is wrong."""
    tolerance: float = 0
    """How far a number may be off, for a gold that a person rounded."""
    parts: tuple["Gold", ...] = ()
    """For the shape `parts`, a gold for each part of the answer, in any order."""
    none_found_withholds: bool = False
    """Whether a mistaken "none found" is graded as withheld, and not as wrong."""

    @property
    def by_reference(self) -> bool:
        """Whether an answer is compared with `references`, and not with `values`."""
        return self.shape in ("records", "view", "cited", "unrecorded")

    @property
    def empty(self) -> bool:
        """Whether the chart holds nothing for the question."""
        if self.shape == "parts":
            return all(part.empty for part in self.parts)
        return self.shape != "decline" and not (self.references if self.by_reference else self.values)

    def describe(self) -> str:
        """Return the gold as a short phrase for a report."""
        if self.shape == "decline":
            return "should be declined"
        if self.shape == "parts":
            return " and ".join(part.describe() for part in self.parts)
        if self.empty:
            return "none found"
        if self.by_reference:
            return ", ".join(sorted(self.references))
        words = (("yes" if v else "no") if isinstance(v, bool) else str(v) for v in self.values)
        return " ".join(filter(None, ["; ".join(words), self.unit]))


@dataclass(frozen=True)
class Annotation:
    """How a question was made. It serves analysis and training targets, and is never used to answer."""

    template: str = ""
    """The template that the question was generated from."""
    sql_query: str = ""
    main_table: str = ""
    flags: frozenset[str] = frozenset()
    """Labels to report by: a benchmark's known flaws, or what was held out of training."""
    source: str = ""
    """The suite that the question comes from."""
    split: str = ""
    resource_type: str = ""
    """The resource type that the question asks about, for when the gold's references don't show it."""


@dataclass(frozen=True)
class Case:
    """A question about one patient, with its gold. An agent may see only `patient` and `question`."""

    id: str
    patient: str
    question: Question
    gold: Gold
    annotation: Annotation = Annotation()
    program: str | None = None
    """A program that gives the gold, where one is known."""
    dispute: str | None = None
    """Why the record contradicts the gold, if it does.

    A disputed gold is never a training target or a reward.
    """

    @property
    def resource_type(self) -> str:
        """The resource type that the question asks about, by which reports group it."""
        types = Counter(reference.partition("/")[0] for reference in sorted(self.gold.references))
        ranked = sorted(types, key=lambda name: (name in _SUPPORTING_TYPES, -types[name]))
        return self.annotation.resource_type or next(iter(ranked), "No resource")


class About(FrozenModel):
    """What a report says about a suite: its source, size and checksums. It holds no patient data."""

    name: str
    split: str | None = None
    size: int
    """How many questions there are to draw from."""
    asked: int
    """How many were drawn."""
    seed: int = 0
    charts: Path | None = None
    """The suite's own FHIR files. If null, the questions go through the hospital's server."""
    profile: str | None = None
    """The profile to read `charts` with."""
    checksums: dict[str, str] = Field(default_factory=dict)
    """Each file's SHA-256."""
    notes: list[str] = Field(default_factory=list)
    """Caveats that a reader of the score must know."""

    @property
    def whole(self) -> bool:
        """Whether every question of the suite was drawn."""
        return self.asked == self.size

    @property
    def full_benchmark(self) -> bool:
        """Whether this is a whole split of FHIR-AgentBench.

        The train split never counts: models are trained on it.
        """
        return self.name == "agentbench" and self.whole and self.split != "train"

    @property
    def site_data(self) -> bool:
        """Whether the questions and their results hold the hospital's patient data."""
        return self.charts is None

    def describe(self) -> str:
        """Return the suite's name and extent, as a report's heading."""
        count = f"all {self.size:,}" if self.whole else f"{self.asked:,} (seed {self.seed}) of {self.size:,}"
        return f"{self.name}{f', {self.split} split' if self.split else ''}: {count} questions"


class Suite(FrozenModel):
    """The cases of one run, with a description of where they came from."""

    format: Literal[1] = 1
    about: About
    cases: list[Case]


class _CaseLine(BaseModel):
    """One line of a questions file.

    Other keys are ignored, so a file of training examples is a questions file too.
    """

    format: Literal[1] = 1
    id: str = Field(min_length=1)
    patient: str = Field(min_length=1)
    question: str = Field(min_length=1)
    as_of: str | None = None
    context: str | None = None
    follows: tuple[Turn, ...] = ()
    gold: Gold
    program: str | None = None
    template: str = ""
    flags: list[str] = []
    source: str = ""
    split: str = ""
    dispute: str | None = None


_QUESTIONS_FILE = JsonLines(
    _CaseLine,
    "questions",
    'Write each on one line of UTF-8, as {"id": ..., "patient": ..., "question": ..., "gold": {...}}.',
)


def draw_sample(cases: Sequence[_T], sample: int | None, seed: int) -> list[_T]:
    """Return `sample` items at random, in their original order, or all of them if there are no more."""
    if sample is None or sample >= len(cases):
        return list(cases)
    return [cases[index] for index in sorted(Random(seed).sample(range(len(cases)), sample))]


def is_questions_file(path: Path) -> bool:
    """Whether `path` is a JSON Lines questions file, rather than FHIR-AgentBench's CSV file or its folder."""
    with suppress(OSError), path.open("rb") as file:  # the reader says what is wrong
        if file.read(4096).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):
            return True
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json")


def read_cases(path: Path) -> list[Case]:
    """Read a questions file. A line that is repeated exactly is read once."""
    cases: dict[str, Case] = {}
    for number, line in _QUESTIONS_FILE.read(path).items():
        case = _case_from_line(line)
        if cases.setdefault(case.id, case) != case:
            raise BadInput(f"{path}, line {number}: an earlier question has this id. Give each its own.")
    return list(cases.values())


def write_cases(cases: Iterable[Case], path: Path) -> None:
    """Write a questions file that only its owner can read."""
    _QUESTIONS_FILE.write(map(case_to_json, cases), path)


def case_to_json(case: Case) -> dict[str, JsonValue]:
    """Return a case as a line of a questions file, without the fields that have their defaults."""
    line = _CaseLine(
        id=case.id,
        patient=case.patient,
        question=case.question.text,
        as_of=case.question.as_of,
        context=case.question.context,
        follows=case.question.follows,
        gold=case.gold,
        program=case.program,
        template=case.annotation.template,
        flags=sorted(case.annotation.flags),
        source=case.annotation.source,
        split=case.annotation.split,
        dispute=case.dispute,
    )
    fields = line.model_dump(mode="json", exclude_defaults=True)
    return {"format": line.format, **fields, "gold": _gold_to_json(case.gold)}


def checksum_file(file: Path) -> str:
    """Return a file's SHA-256."""
    try:
        with file.open("rb") as content:
            return hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        raise unreadable_file_error(error, file) from None


def checksum_cases(cases: Iterable[Case]) -> str:
    """Return the SHA-256 of the cases, as a questions file would hold them."""
    return checksum_text(*(json.dumps(case_to_json(case)) for case in cases))


def checksum_text(*parts: str) -> str:
    """Return the SHA-256 of some strings."""
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()


@asynccontextmanager
async def serve_charts(charts: Path) -> AsyncIterator[FhirClient]:
    """Serve a suite's own FHIR files on loopback, and yield a client for them.

    The files are indexed in a thread, so a service goes on answering meanwhile.
    """
    stack = ExitStack()
    starting = asyncio.ensure_future(asyncio.to_thread(stack.enter_context, serve_files(charts)))
    try:
        async with FhirClient(await asyncio.shield(starting)) as client:
            yield client
    finally:
        if starting.done():
            stack.close()
        else:  # a thread can't be cancelled, so its server is stopped once it has started
            starting.add_done_callback(lambda _: stack.close())


def _gold_to_json(gold: Gold) -> dict[str, JsonValue]:
    """Return a gold's fields. References are sorted, so the same cases always make the same file."""
    fields: dict[str, JsonValue] = {
        "shape": gold.shape,
        "values": [*gold.values],
        "references": [*sorted(gold.references)],
        "alternatives": [*map(_gold_to_json, gold.alternatives)],
        "unit": gold.unit,
        "tolerance": gold.tolerance,
        "parts": [*map(_gold_to_json, gold.parts)],
        "none_found_withholds": gold.none_found_withholds,
    }
    return {key: value for key, value in fields.items() if value}


def _case_from_line(line: _CaseLine) -> Case:
    question = Question(line.question, line.as_of, line.context, line.follows)
    annotation = Annotation(line.template, flags=frozenset(line.flags), source=line.source, split=line.split)
    return Case(line.id, line.patient, question, line.gold, annotation, line.program, line.dispute)
