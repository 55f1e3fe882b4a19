"""`chartside bench` on each suite, with a scripted model server."""

import json

import pytest

from chartside_agent.errors import BadInput
from chartside_evals.agentbench.local_copy import import_copy
from chartside_evals.results import read_results
from chartside_service.cli.bench.plan import BenchOptions
from chartside_service.cli.bench.runs import run_benchmark
from tests.evals.agentbench.small_release import write_release
from tests.service.ward import chartside, scripted_server


@pytest.fixture(autouse=True)
def surroundings(monkeypatch, model_server, tmp_path, no_settings_from_outside):
    monkeypatch.setenv("CHARTSIDE_MODEL_URL", model_server.url)
    monkeypatch.setenv("CHARTSIDE_MODEL_TUNED", "true")
    monkeypatch.setenv("CHARTSIDE_BENCHMARKS", str(tmp_path / "benchmarks"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def imported(tmp_path):
    release = write_release(tmp_path / "release")
    import_copy(tmp_path / "release", tmp_path / "benchmarks" / "agentbench", release)


async def bench(suite=None, questions=None, split=None, sample=None, out=None, baseline=None, **settings):
    report = await run_benchmark(
        BenchOptions(suite, questions, split, sample, out=out, baseline=baseline, settings=settings)
    )
    return "\n".join(" ".join(line.split()) for line in report.text.splitlines())


async def test_the_benchmark_is_asked_on_its_own_charts_and_scored_three_ways(
    imported, monkeypatch, tmp_path
):
    (tmp_path / "hospital.ndjson").write_text('{"resourceType": "Patient", "id": "other"}')
    monkeypatch.setenv("CHARTSIDE_DATA", str(tmp_path / "hospital.ndjson"))
    text = await bench(split="valid", profile="agentbench", out=tmp_path / "out")
    results = read_results(tmp_path / "out")
    assert [(r.grade, r.narrowed_grade) for r in results] == [
        ("right", "wrong"),
        ("wrong", "right"),
        ("wrong", "wrong"),
    ]
    assert "As the golds stand 3 1 2 0 0 33.3%" in text and "Without disputed golds 2 1 1 0 0 50.0%" in text
    assert "1 Scope: only results linked to an admission" in text


async def test_a_questions_file_is_reported_by_flag_with_a_judge_and_a_baseline(
    data, tmp_path, model_server, monkeypatch
):
    asked = {"patient": "p1", "question": "last potassium?"}
    lines = [
        asked | {"id": "a", "gold": {"shape": "values", "values": [4.1]}, "flags": ["new wording"]},
        asked | {"id": "b", "gold": {"shape": "decline"}},
    ]
    (file := tmp_path / "questions").write_text("\n".join(map(json.dumps, lines)))
    with scripted_server() as judge, monkeypatch.context() as patch:
        judge.program = "Verdict: right"
        patch.setenv("CHARTSIDE_JUDGE_URL", judge.url)
        text = await bench(questions=file, data=data, out=tmp_path / "before")
    assert "new wording 1 1 0 0 0 100.0%" in text and "Requests to decline 1 0 1 0 0 0.0%" in text
    assert "Model judge: 50.0% right" in text
    model_server.program = 'decline("unclear")'
    assert "1 newly failing, 1 newly passing" in await bench(
        questions=file, data=data, baseline=tmp_path / "before"
    )


async def test_quehry_is_asked_on_the_charts_beside_its_questions(tmp_path):
    (tmp_path / "fhir").mkdir()
    potassium = {
        "resourceType": "Observation",
        "id": "k",
        "status": "final",
        "subject": {"reference": "Patient/p1"},
        "category": [{"coding": [{"code": "laboratory"}]}],
        "code": {"text": "Potassium"},
    }
    resources = [
        {"resourceType": "Patient", "id": "p1"},
        potassium | {"effectiveDateTime": "2017-01-05T09:00:00Z", "valueQuantity": {"value": 4.4}},
    ]
    (tmp_path / "fhir" / "charts.ndjson").write_text("\n".join(map(json.dumps, resources)))
    asked = {"patient": "p1", "question": "last potassium?", "gold": ["Observation/k"]}
    lines = [
        asked | {"id": "a", "logical_form": "latest(x)"},
        asked | {"id": "b", "logical_form": "count(x)"},
    ]
    (file := tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, lines)))
    text = await bench("quehry", tmp_path, "diagnose", out=tmp_path / "out")
    assert "quehry, diagnose split: all 2 questions" in text
    assert "latest 1 1 0 0 0" in text and "count 1 0 1 0 0" in text
    assert {result.as_of for result in read_results(tmp_path / "out")} == {"2017-12-12T12:00:00+00:00"}
    with pytest.raises(BadInput, match="would overwrite"):
        await bench("quehry", tmp_path, out=file)
    with pytest.raises(BadInput, match="brings its own charts"):
        await bench("quehry", file, data=tmp_path)


async def test_the_site_suite_says_what_its_golds_are_worth(data, tmp_path):
    text = await bench("site", sample=4, data=data, out=tmp_path / "out")
    assert "site: 4 (seed 0) of 200 questions" in text and "test the model, and not the mapping" in text
    assert [(r.id, r.source) for r in read_results(tmp_path / "out")] == [
        (f"site-{n}", "site") for n in range(1, 5)
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({}, 'no "test" split'),
        ({"suite": "demo", "split": "valid"}, "has no splits"),
        ({"suite": "quehry"}, "Give its folder in --questions"),
        ({"suite": "sentinels"}, "CHARTSIDE_SENTINELS"),
        ({"split": "valid", "data": "."}, "brings its own charts"),
    ],
)
async def test_a_run_that_cannot_be_made_is_refused_with_its_cure(imported, flags, message):
    with pytest.raises(BadInput, match=message):
        await bench(**flags)


async def test_results_never_overwrite_the_baseline(tmp_path):
    with pytest.raises(BadInput, match="would overwrite"):
        await bench("demo", out=tmp_path / "run", baseline=tmp_path / "run")


def test_the_command_asks_sentinels_from_a_spreadsheet(data, tmp_path):
    (file := tmp_path / "ours.csv").write_text(
        "Ward 5\nPatient;Question;Answer\nhttp://example.org/mrn|20417733;last potassium?;4,1 mEq/L\n"
    )
    ran = chartside("bench", "--suite", "sentinels", "--questions", file, "--data", data)
    assert (ran.returncode, "As the golds stand 1 1 0" in " ".join(ran.stdout.split())) == (0, True)


def test_the_command_imports_nothing_from_a_folder_that_lacks_the_files(data):
    ran = chartside("bench", "import", data)
    assert (ran.returncode, "lacks 30 of the 30 patient files" in ran.stderr) == (2, True)
