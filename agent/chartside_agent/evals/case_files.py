"""A questions file: JSON Lines, each line a question with its known answer."""

import codecs
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, JsonValue, ValidationError

from chartside_agent.errors import BadInput
from chartside_agent.evals.cases import Annotation, Case, Gold
from chartside_agent.questions import Question, Turn


class _Line(BaseModel):
    """Other keys are passed over, so that a file of training examples is a questions file too."""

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


def read_cases(path: Path) -> list[Case]:
    """An error names the line, and never quotes it. A question that is repeated is read once."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BadInput(f"Can't read the questions in {path}: {error.strerror}.") from None
    cases: dict[str, Case] = {}
    for number, line in enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), start=1):
        if line.strip():
            case = _case(line, f"{path}, line {number}")
            if cases.setdefault(case.id, case) != case:
                raise BadInput(f"{path}, line {number}: an earlier question has this id. Give each its own.")
    if not cases:
        raise BadInput(f"{path} holds no questions.")
    return list(cases.values())


def write_cases(cases: Iterable[Case], path: Path) -> None:
    """Readable by its owner alone, because golds are patient data."""
    try:
        with open(
            path, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)
        ) as file:
            file.writelines(json.dumps(case_fields(case)) + "\n" for case in cases)
    except OSError as error:
        raise BadInput(f"Can't write the questions to {path}: {error.strerror}.") from None


def case_fields(case: Case) -> dict[str, JsonValue]:
    line = _Line(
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
    return {"format": line.format, **fields, "gold": _gold_fields(case.gold)}


def _gold_fields(gold: Gold) -> dict[str, JsonValue]:
    """Sorted, so that the same cases always make the same file."""
    fields: dict[str, JsonValue] = {
        "shape": gold.shape,
        "values": [*gold.values],
        "references": [*sorted(gold.references)],
        "alternatives": [*map(_gold_fields, gold.alternatives)],
        "unit": gold.unit,
        "tolerance": gold.tolerance,
    }
    return {key: value for key, value in fields.items() if value}


def _case(text: bytes, where: str) -> Case:
    try:
        line = _Line.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(
            f"{where}: {'.'.join(map(str, fault['loc'])) or 'the line'}: {fault['msg']}. Write each question "
            'on one line of UTF-8, as {"id": ..., "patient": ..., "question": ..., "gold": {...}}.'
        ) from None
    question = Question(line.question, line.as_of, line.context, line.follows)
    annotation = Annotation(line.template, flags=frozenset(line.flags), source=line.source, split=line.split)
    return Case(line.id, line.patient, question, line.gold, annotation, line.program, line.dispute)
