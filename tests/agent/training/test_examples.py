import csv
import json
import re
from datetime import UTC, datetime
from random import Random

import pytest

from chartside_agent.chart.chart import Chart
from chartside_agent.episode import Episode
from chartside_agent.errors import BadInput
from chartside_agent.fhir.client import FhirClient
from chartside_agent.fhir.server import serve_files
from chartside_agent.questions import Caller
from chartside_agent.training.examples import write_examples
from chartside_agent.training.sft.examples import read_conversations
from chartside_agent.training.vocabulary import SiteNames, site_grammar
from chartside_sandbox.placements import local_sandbox
from chartside_service.demo.hospital import write_hospital

NOW = datetime(2030, 6, 15, 12, tzinfo=UTC)
SUBJECT = {"reference": "Patient/p1"}
RECORDS = [
    {"resourceType": "Patient", "id": "p1", "identifier": [{"value": "7654321"}]},
    {
        "resourceType": "MedicationRequest",
        "id": "m1",
        "subject": SUBJECT,
        "status": "active",
        "intent": "order",
        "authoredOn": "2030-01-02T03:04:05Z",
        "medicationCodeableConcept": {"text": "Zorblaxin"},
    },
]
# A made-up question in the benchmark's layout.
ROW = {
    "split": "train",
    "question_id": "q1",
    "question": "Was patient 7654321 ever prescribed zorblaxin?",
    "patient_fhir_id": "p1",
    "assumption": "",
    "true_answer": "[[1]]",
    "true_fhir_ids": "{'MedicationRequest': ['m1']}",
    "template": "Has_verb one been prescribed {drug_name}",
    "val_dict": "",
    "sql_query": "SELECT COUNT(*)>0 FROM p WHERE p.drug = 'Zorblaxin'",
    "main_table_name": "prescriptions",
    "flags": "",
}


@pytest.fixture
async def source(tmp_path):
    (tmp_path / "chart.ndjson").write_text("\n".join(map(json.dumps, RECORDS)))
    with serve_files(tmp_path / "chart.ndjson", tmp_path / "cache") as url:
        async with FhirClient(url) as client:
            yield client


def question_file(folder, rows):
    with (folder / "questions.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(ROW))
        writer.writeheader()
        writer.writerows(ROW | row for row in rows)
    return folder / "questions.csv"


async def test_the_file_can_be_trained_on_and_is_the_same_each_time(source, tmp_path):
    for name in "ab":
        await write_examples(source, tmp_path / name, 100, seed=3)
    written = read_conversations(tmp_path / "a")
    assert len(written.by_line) == 100
    assert written.sha256 == read_conversations(tmp_path / "b").sha256
    assert any('("zorblaxin")' in messages[-1].content for messages in written.by_line.values())


async def test_only_undisputed_training_questions_supply_a_target(source, tmp_path):
    changes = [
        {},
        {"split": "valid"},
        {"flags": "a-known-flaw"},
        {"true_answer": "[[0]]"},
        {"question": "Was patient 7654321 given zorblaxin?"},
        {"question": "Was patient 7654321 prescribed that new drug?"},
        {"question": "Was patient 1234567 prescribed zorblaxin?"},
        {"template": "A shape that nobody listed"},
    ]
    rows = [change | {"question": (ROW | change)["question"] + " [marked]"} for change in changes]
    await write_examples(source, tmp_path / "out", 20, seed=0, questions=question_file(tmp_path, rows))
    written = read_conversations(tmp_path / "out").by_line.values()
    assert [
        [m.content for m in messages[1:]] for messages in written if "[marked]" in messages[1].content
    ] == [["Was patient ever prescribed zorblaxin? [marked]", 'answer(orders("zorblaxin").any())']]


@pytest.mark.parametrize(
    ("name", "count", "cause"),
    [("out", 0, "at least 1"), ("absent/out", 5, "a folder that exists"), (".", 5, "Name a file")],
)
async def test_a_bad_count_or_path_is_refused(source, tmp_path, name, count, cause):
    with pytest.raises(BadInput, match=cause):
        await write_examples(source, tmp_path / name, count, seed=0)


async def test_every_rules_program_runs(tmp_path):
    folder = tmp_path / "hospital"
    inpatient = write_hospital(folder, NOW)[0]
    with serve_files(folder, tmp_path / "cache") as url:
        async with FhirClient(url) as client, local_sandbox(outer_wall=False) as sandbox:
            chart = await Chart.open(client, Caller("test", inpatient.id), as_of=NOW.isoformat())
            names = SiteNames()
            await names.add(chart)
            grammar, random = site_grammar(names), Random(0)
            rules = [
                rule for slot in ("sentence", "note", "follow_up", "decline") for rule in grammar.slots[slot]
            ]
            errors = {}
            async with Episode(chart, sandbox) as episode:
                for rule in rules:
                    program = grammar.expand(rule, random).code
                    outcome = await episode.step(program)
                    # A random name may be filed elsewhere in this chart, which the model is taught to act on.
                    if not outcome.finding and not re.search(r"It is in \w+\(\)", outcome.error or ""):
                        errors[program] = outcome.error
    assert errors == {}
