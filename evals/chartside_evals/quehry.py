"""The quEHRy suite: questions that people wrote about Synthea patients (Soni et al. 2019).

Each question names the resources that answer it, and the outermost operation of its logical form says what to
take from them. Golds are read from the raw resources, so they test the chart library as well as the model.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel, Field

from chartside_agent.errors import BadInput
from chartside_agent.fhir.resources import Resource
from chartside_agent.fhir_server.files import find_fhir_files, read_resources, unreadable_file_error
from chartside_agent.schema import Question
from chartside_evals.dataset import About, Annotation, Case, Gold, Suite, checksum_file, draw_sample
from chartside_evals.jsonl import JsonLines

NOW = datetime(2017, 12, 12, 12, tzinfo=UTC)
"""When every question is asked."""
SPLITS = ("diagnose", "report")

_NOTE = "A mistaken 'nothing found' counts as withheld. Never train on these questions or copy their wording."
_PERIODS = ("period", "performedPeriod", "effectivePeriod")
_STARTS = (
    "effectiveDateTime",
    "onsetDateTime",
    "performedDateTime",
    "occurrenceDateTime",
    "authoredOn",
    "recordedDate",
)
_REASONS = ("reasonCode", "reasonReference", "addresses")
_UNITS = {
    "days": timedelta(days=1),
    "minutes": timedelta(minutes=1),
    "hours": timedelta(hours=1),
    "weeks": timedelta(weeks=1),
    "months": timedelta(days=365.25 / 12),
    "years": timedelta(days=365.25),
}
_SEMANTIC_TAG = re.compile(r" \((?:disorder|finding|situation|event)\)$")


class _QuestionLine(BaseModel):
    id: str = Field(min_length=1)
    patient: str = Field(min_length=1)
    question: str = Field(min_length=1)
    logical_form: str = Field(min_length=1)
    gold: list[str] = Field(min_length=1)

    @property
    def operation(self) -> str:
        """The outermost operation. A bare `lambda x(…)` is `lambda`."""
        return re.split(r"[\s(]", self.logical_form.strip())[0]


_QUESTIONS_FILE = JsonLines(
    _QuestionLine, "questions", "Each line needs id, patient, question, logical_form and gold."
)


def find_questions(path: Path) -> Path:
    """Return the questions file, given it or its folder."""
    return path / "questions.jsonl" if path.is_dir() else path


def split_of(question_id: str) -> str:
    """Return the half that a question is in: misses are studied on one, and the other is reported."""
    return SPLITS[hashlib.sha256(question_id.encode()).digest()[0] % 2]


def read_quehry(path: Path, split: str | None = None, sample: int | None = None, seed: int = 0) -> Suite:
    """Read one half of the suite, or both. The patients are in the folder `fhir`, beside the questions."""
    if split and split not in SPLITS:
        raise BadInput(f'quEHRy has no "{split}" split. Give diagnose or report, or leave it out for both.')
    file = find_questions(path)
    lines, charts = _QUESTIONS_FILE.read(file), file.parent / "fhir"
    if not charts.is_dir():
        raise BadInput(f"{charts} is not a folder. Put quEHRy's patients there, as FHIR R4 files.")
    chart_files = find_fhir_files(charts)
    resources, all_cases = _index_resources(chart_files), []
    for number, line in lines.items():
        if split in (None, split_of(line.id)):
            try:
                all_cases.append(_build_case(line, resources))
            except (KeyError, ValueError):
                raise BadInput(
                    f"{file}, line {number}: {charts} lacks its gold, or the time or value that it asks for. "
                    "Use the patients that came with the questions."
                ) from None
    if not all_cases:
        raise BadInput(f"{file} holds no questions of the {split} split. Leave out --split.")
    cases = draw_sample(all_cases, sample, seed)
    about = About(
        name="quehry",
        split=split,
        size=len(all_cases),
        asked=len(cases),
        seed=seed,
        charts=charts,
        checksums={each.name: checksum_file(each) for each in (file, *chart_files)},
        notes=[_NOTE],
    )
    return Suite(about=about, cases=cases)


def _index_resources(files: Sequence[Path]) -> dict[str, Resource]:
    resources = {}
    for file in files:
        try:
            with file.open("rb") as content:
                for parsed in read_resources(file, content):
                    resources[f"{parsed.resource['resourceType']}/{parsed.resource['id']}"] = parsed.resource
        except OSError as error:
            raise unreadable_file_error(error, file) from None
    return resources


def _build_case(line: _QuestionLine, resources: Mapping[str, Resource]) -> Case:
    first, *others = _right_answers(line.operation, {name: resources[name] for name in line.gold})
    gold = replace(first, references=frozenset(line.gold), alternatives=(*others,), none_found_withholds=True)
    annotation = Annotation(flags=frozenset([line.operation]), source="quehry", split=split_of(line.id))
    return Case(line.id, line.patient, Question(line.question, NOW.isoformat()), gold, annotation)


def _right_answers(operation: str, golds: Mapping[str, Resource]) -> list[Gold]:
    """Return each form that a right answer may take, the plainest first."""
    references, resources = frozenset(golds), golds.values()
    cited = Gold("cited", references=references)
    match operation:
        case "delta":  # to list exactly the golds is to say yes
            return [Gold("yes_no", (True,)), Gold("records", references=references)]
        case "count":
            return [Gold("count", (len(references),))]
        case "time":
            days = (time[:10] for resource in resources for time in _span(resource) if time)
            return [Gold("values", (day,)) for day in dict.fromkeys(days)]
        case "duration":
            return [gold for resource in resources for gold in _lengths(resource)]
        case "latest" | "earliest" | "min" | "max":
            # A condition, a drug or a care plan has no value but itself. A report's is its results.
            values = [gold for resource in resources for gold in _values(resource)]
            return values or [cited, *(gold for resource in resources for gold in _results(resource))]
        case "dose" | "reason":
            holds = _has_dose if operation == "dose" else _has_reason
            blank = frozenset(name for name, resource in golds.items() if not holds(resource))
            return [cited, Gold("unrecorded", references=blank)] if blank else [cited]
    return [cited]


def _span(resource: Resource) -> tuple[str, str | None]:
    """Return when a resource began, and when it ended if it has. Raises `ValueError` if it has no time."""
    for key in _PERIODS:
        if key in resource:
            return resource[key]["start"], resource[key].get("end")
    for key in _STARTS:
        if key in resource:
            return resource[key], resource.get("abatementDateTime")
    raise ValueError("The resource has no time.")


def _lengths(resource: Resource) -> list[Gold]:
    """Return a resource's length in each unit. With no end, as for a vaccine, it is the time since."""
    start, end = _span(resource)
    bounds = (start, end or NOW.isoformat())
    first, last = (time.replace(tzinfo=time.tzinfo or UTC) for time in map(datetime.fromisoformat, bounds))
    precision = _UNITS["minutes" if all("T" in bound for bound in bounds) else "days"]
    return [
        Gold("values", ((last - first) / size,), unit=unit, tolerance=precision / size)
        for unit, size in _UNITS.items()
    ]


def _values(resource: Resource) -> list[Gold]:
    """Return the forms of an observation's value. A panel's is all of its components, apart or as 120/80."""
    if "valueQuantity" in resource:
        return [Gold("values", (resource["valueQuantity"]["value"],))]
    if concept := resource.get("valueCodeableConcept"):
        text = concept.get("text") or concept["coding"][0]["display"]
        return [Gold("values", (name,)) for name in dict.fromkeys([text, _SEMANTIC_TAG.sub("", text)])]
    if numbers := tuple(part["valueQuantity"]["value"] for part in resource.get("component", [])):
        joined = "/".join(f"{number:g}" for number in sorted(numbers, reverse=True))
        return [Gold("values", numbers), Gold("values", (joined,))]
    return []


def _results(resource: Resource) -> list[Gold]:
    results = frozenset(result["reference"] for result in resource.get("result", []))
    return [Gold("records", references=results)] if results else []


def _has_dose(resource: Resource) -> bool:
    return any("doseAndRate" in dosage for dosage in resource.get("dosageInstruction", []))


def _has_reason(resource: Resource) -> bool:
    return any(key in resource for key in _REASONS)
