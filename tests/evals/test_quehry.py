"""The quEHRy suite's golds and grades, on a small model-written copy of its layout."""

import json
from collections import Counter

import pytest

from chartside_agent.errors import BadInput
from chartside_agent.schema import Finding, Row
from chartside_evals.dataset import read_cases, write_cases
from chartside_evals.quehry import read_quehry
from chartside_evals.scoring import grade

RESOURCES = {
    "Condition/gout": {"onsetDateTime": "2015-03-01T08:00:00Z", "abatementDateTime": "2015-03-15T08:00:00Z"},
    "Condition/eczema": {"onsetDateTime": "2017-12-02T12:00:00Z"},
    "CarePlan/rest": {
        "period": {"start": "2016-01-01", "end": "2016-01-11"},
        "addresses": [{"reference": "Condition/gout"}],
    },
    "Procedure/splint": {"performedDateTime": "2016-01-01T10:00:00Z"},
    "MedicationRequest/undosed": {"dosageInstruction": [{"asNeededBoolean": True}]},
    "MedicationRequest/dosed": {"dosageInstruction": [{"doseAndRate": [{"doseQuantity": {"value": 5}}]}]},
    "Observation/urate": {"valueQuantity": {"value": 7.25}},
    "Observation/bp": {
        "component": [{"valueQuantity": {"value": 80.0}}, {"valueQuantity": {"value": 126.0}}]
    },
    "Observation/cause": {"valueCodeableConcept": {"text": "Sepsis (disorder)"}},
    "DiagnosticReport/panel": {"result": [{"reference": "Observation/urate"}]},
}
GOUT, ECZEMA, PLAN, SPLINT, UNDOSED, DOSED, URATE, BP, CAUSE, PANEL = RESOURCES


def write_copy(folder, *questions):
    """Write the resources, and a question for each (id, operation, golds)."""
    (folder / "fhir").mkdir()
    resources = (
        dict(zip(("resourceType", "id"), name.split("/"), strict=True)) | fields
        for name, fields in RESOURCES.items()
    )
    (folder / "fhir" / "charts.ndjson").write_text("\n".join(map(json.dumps, resources)))
    lines = (
        {"id": id_, "patient": "p1", "question": "well?", "logical_form": f"{operation}(x)", "gold": golds}
        for id_, operation, golds in questions
    )
    (folder / "questions.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return folder


def row(reference, value=None):
    return Row(name="entry", value=value, reference=reference)


def answer(value, *cited, unit=None):
    return Finding(status="answered", value=value, unit=unit, text="", evidence=[*map(row, cited)])


def nothing(reason, *cited):
    return Finding(status="none_found", reason=reason, text="", evidence=[*map(row, cited)])


@pytest.mark.parametrize(
    ("operation", "golds", "finding", "expected"),
    [
        ("delta", [GOUT], answer(True), "right"),
        ("delta", [GOUT], answer([row(GOUT)], GOUT), "right"),
        ("delta", [GOUT], answer([row(GOUT), row(ECZEMA)], GOUT, ECZEMA), "wrong"),
        ("delta", [GOUT], answer(False, GOUT), "wrong"),
        ("delta", [GOUT], nothing("unknown_term"), "withheld"),
        ("count", [GOUT, ECZEMA], answer(2), "right"),
        ("count", [GOUT, ECZEMA], answer(3, GOUT, ECZEMA), "wrong"),
        ("count", [GOUT], answer(True, GOUT), "wrong"),
        ("count", [GOUT], answer(0), "wrong"),
        ("time", [GOUT], answer("2015-03-01T08:00:00+00:00"), "right"),
        ("time", [GOUT], answer("2015-03-15"), "right"),
        ("time", [GOUT], answer("2015-03-02", GOUT), "wrong"),
        ("time", [GOUT], answer(["2015-03-01", "2017-12-02"], GOUT, ECZEMA), "wrong"),
        ("time", [PLAN], answer("2016-01-11"), "right"),
        ("duration", [GOUT], answer(14, unit="days"), "right"),
        ("duration", [GOUT], answer(2, unit="weeks"), "right"),
        ("duration", [GOUT], answer(14, GOUT, unit="hours"), "wrong"),
        ("duration", [GOUT], answer(14.5, GOUT, unit="days"), "wrong"),
        ("duration", [ECZEMA], answer(240, unit="hours"), "right"),
        ("duration", [PLAN], answer(10.5, unit="days"), "right"),
        ("duration", [PLAN], answer(12, PLAN, unit="days"), "wrong"),
        ("max", [URATE], answer(7.25), "right"),
        ("min", [URATE], answer(7.3, URATE), "wrong"),
        ("earliest", [URATE], answer([row(URATE, 7.25), row("Observation/x", 6)], URATE), "wrong"),
        ("latest", [BP], answer([row(BP, 126), row(BP, 80)]), "right"),
        ("latest", [BP], answer("126/80"), "right"),
        ("latest", [BP], answer(126, BP), "wrong"),
        ("latest", [CAUSE], answer("Sepsis"), "right"),
        ("latest", [PANEL], answer([row(URATE, 7.25)], URATE), "right"),
        ("latest", [GOUT], answer("resolved", GOUT), "right"),
        ("latest", [GOUT], answer("active", ECZEMA), "wrong"),
        ("dose", [UNDOSED], nothing("missing_field", UNDOSED), "right"),
        ("dose", [UNDOSED], nothing("missing_field", DOSED), "withheld"),
        ("dose", [UNDOSED], nothing("other_kind", UNDOSED), "withheld"),
        ("dose", [DOSED], nothing("missing_field", DOSED), "withheld"),
        ("dose", [DOSED], answer(5, DOSED), "right"),
        ("reason", [SPLINT], nothing("missing_field", SPLINT), "right"),
        ("reason", [PLAN], nothing("missing_field", PLAN), "withheld"),
        ("location", [SPLINT], nothing("missing_field", SPLINT), "withheld"),
        ("trend", [URATE, BP], answer([row(URATE, 7.25)], URATE), "right"),
        ("lambda x", [GOUT], answer(True), "wrong"),
    ],
)
def test_the_outermost_operation_decides_the_grade(tmp_path, operation, golds, finding, expected):
    (case,) = read_quehry(write_copy(tmp_path, ("q", operation, golds))).cases
    assert grade(finding, case.gold) == expected


def test_the_halves_go_by_the_hash_of_the_id(tmp_path):
    # The SHA-256 of "a" begins with 0xca, and that of "e" with 0x3f.
    write_copy(tmp_path, ("a", "delta", [GOUT]), ("e", "delta", [GOUT]))
    ids = [[case.id for case in read_quehry(tmp_path, split).cases] for split in ("diagnose", "report", None)]
    assert ids == [["a"], ["e"], ["a", "e"]]


def test_a_gold_survives_a_questions_file(tmp_path):
    cases = read_quehry(write_copy(tmp_path, ("a", "dose", [UNDOSED])) / "questions.jsonl").cases
    write_cases(cases, tmp_path / "cases.jsonl")
    assert read_cases(tmp_path / "cases.jsonl") == cases


@pytest.mark.parametrize(
    ("question", "split", "message"),
    [
        (("a", "delta", ["Condition/absent"]), None, "line 1: .* lacks its gold"),
        (("a", "time", [UNDOSED]), None, "line 1: .* the time or value"),
        (("a", "delta", []), None, "line 1: gold"),
        (("a", "delta", [GOUT]), "valid", "Give diagnose or report"),
        (("a", "delta", [GOUT]), "report", "no questions of the report split"),
    ],
)
def test_a_copy_that_cannot_be_graded_is_refused(tmp_path, question, split, message):
    with pytest.raises(BadInput, match=message):
        read_quehry(write_copy(tmp_path, question), split)


def test_every_public_question_has_a_gold(public_data):
    cases = read_quehry(public_data / "quehry").cases
    assert Counter(case.annotation.split for case in cases) == {"diagnose": 261, "report": 264}
    assert not any(case.gold.empty for case in cases)
