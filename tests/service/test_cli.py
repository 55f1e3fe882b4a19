"""The command as a user runs it: in a process of its own."""

import csv
import hashlib
import json
import re
import shlex
import signal
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import httpx
import pytest
import typer

from chartside_service.cli import app
from tests.service.ward import chartside, dead_address, manual, running

ASKED = {"patient": "p1", "question": "last potassium for Mrs Okafor?"}
KEYS = {"CHARTSIDE_ALL_PATIENT_KEYS": hashlib.sha256(b"opensesame").hexdigest()}


@pytest.fixture(autouse=True)
def scripted(monkeypatch, model_server, tmp_path, no_settings_from_outside):
    monkeypatch.setenv("CHARTSIDE_MODEL_URL", model_server.url)
    monkeypatch.setenv("CHARTSIDE_MODEL_TUNED", "true")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def questions(tmp_path):
    """Three questions, of which the scripted program gets the first two right."""
    path = tmp_path / "questions.csv"
    cases = [("", "[[4.1]]"), ("Assume the current time is 2024-03-11 12:00:00.", "[[3.2]]"), ("", "[[9.9]]")]
    rows = [
        {"split": "valid", "question_id": f"q{n}", "question": "last potassium?", "patient_fhir_id": "p1"}
        | {
            "assumption": assumption,
            "true_answer": gold,
            "true_fhir_ids": "{}",
            "template": "",
            "val_dict": "{}",
        }
        | {"sql_query": "SELECT value FROM labs", "main_table_name": "labs"}
        for n, (assumption, gold) in enumerate(cases)
    ]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def grades_in(path):
    return {result["id"]: result["grade"] for result in map(json.loads, path.read_text().splitlines())}


def assert_refused(ran, status, cause):
    assert (ran.returncode, ran.stdout) == (status, "")
    assert cause in ran.stderr
    assert "Traceback" not in ran.stderr


def test_the_version_is_the_projects():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert chartside("--version").stdout == f"chartside {project['version']}\n"


def test_the_manual_lists_every_command():
    def names(prefix, command):
        if not hasattr(command, "commands") or command.invoke_without_command:
            yield prefix
        for name, below in getattr(command, "commands", {}).items():
            yield from names(f"{prefix} {name}", below)

    listed = re.findall(r"`(chartside(?: [a-z]+)+)", manual("commands"))
    assert set(listed) == set(names("chartside", typer.main.get_command(app)))


def test_starting_the_command_loads_nothing_heavy():
    probe = "import sys, chartside_service.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"fastapi", "httpx", "numpy", "torch", "ctranslate2", "chartside_agent.loop"} & set(loaded)


def test_ask_prints_a_readable_answer_or_json(data):
    readable = chartside("ask", "last potassium?", "--patient", "p1", "--data", data).stdout
    assert "4.1 mEq/L" in readable
    assert "Read as:" in readable
    assert "Observation/k2" in readable
    earlier = chartside(
        "ask", "last potassium?", "--patient", "p1", "--data", data, "--as-of", "2024-03-11", "--json"
    )
    assert json.loads(earlier.stdout)["value"] == 3.2


def test_ask_answers_by_the_suggestion_that_is_chosen(data):
    # The scripted program gives the latest, so this question is declined.
    chosen = chartside("ask", "highest potassium?", "--patient", "p1", "--data", data, "--choose", "1")
    assert "4.1 mEq/L" in chosen.stdout


def test_ask_fails_with_one_message(data):
    assert_refused(chartside("ask", "last K?", "--patient", "p1"), 2, "--fhir URL, or --data PATH")
    assert_refused(chartside("ask", " ", "--patient", "p1", "--data", data), 2, "'question' is empty")
    assert_refused(chartside("ask", "last K?", "--patient", "p2", "--data", data), 2, "no such patient")
    with dead_address() as address:
        ran = chartside(
            "ask", "last K?", "--patient", "p1", "--data", data, "--model-url", f"http://{address}"
        )
    assert_refused(ran, 1, "model server")


def test_serve_refuses_to_start_without_authentication_or_its_port(data):
    assert_refused(chartside("serve", "--data", data), 2, "export CHARTSIDE_ALL_PATIENT_KEYS=")
    assert_refused(chartside("serve", "--data", data, "--no-auth", "--host", "0.0.0.0"), 2, "loopback only")
    assert_refused(chartside("serve", "--data", data, "--no-auth", **KEYS), 2, "not both")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_refused(
            chartside("serve", "--data", data, "--no-auth", "--port", port), 2, f"Port {port} is in use"
        )


def test_serve_says_when_there_is_no_outer_wall_and_logs_no_patient_data(data, tmp_path):
    with running("serve", "--data", data, "--no-auth", "--port", 0, PATH=str(tmp_path)) as service:
        assert httpx.post(f"{service.address}/v1/answers", json=ASKED, timeout=60).json()["value"] == 4.1
        readiness = httpx.get(f"{service.address}/readyz", timeout=60).json()
        httpx.get(f"{service.address}/Okafor?Okafor")
        service.terminate()
        log = service.stderr.read()
    assert readiness["isolation"] == "none"
    assert "no outer wall" in readiness["warnings"][0]
    assert "no outer wall" in log
    assert "POST /v1/answers 200" in log
    assert not [word for word in ("Okafor", "p1", "potassium", "Traceback") if word in log]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_demo_answers_serves_and_leaves_nothing_behind(tmp_path, stop):
    (temporary := tmp_path / "tmp").mkdir()
    hospitals_own = {"CHARTSIDE_AUDIT_FILE": str(temporary / "audit.ndjson")}
    with running("demo", "--port", 0, TMPDIR=str(temporary), TZ="Asia/Kolkata", **hospitals_own) as demo:
        body = json.loads(shlex.split(demo.stdout.readline())[-1]) | {"question": "last potassium?"}
        answer = httpx.post(f"{demo.address}/v1/answers", json=body, timeout=60).json()
        demo.send_signal(stop)
        assert "Traceback" not in demo.stderr.read()
        assert demo.wait() == 128 + stop
    # The scripted model looks up potassium whatever is asked, so only the first question is answered.
    assert (demo.printed.count("Observation/"), demo.printed.count("not fully understood")) == (1, 3)
    assert answer["evidence"][0]["time"].endswith("+05:30")
    assert not list(temporary.iterdir())


def test_the_demo_can_end_without_serving():
    ran = chartside("demo", "--no-serve")
    assert (ran.returncode, "Observation/" in ran.stdout, "Serving" in ran.stdout) == (0, True, False)


def test_bench_grades_alike_in_process_and_through_http(data, questions, tmp_path):
    local = chartside("bench", "--questions", questions, "--data", data, "--out", tmp_path / "local")
    with running("serve", "--data", data, "--port", 0, **KEYS) as service:
        through_http = ("bench", "--questions", questions, "--url", service.address, "--out")
        chartside(*through_http, tmp_path / "http", CHARTSIDE_API_KEY="opensesame")
        keyless = chartside(*through_http, tmp_path / "keyless", "--sample", 2)
    assert "66.7%" in local.stdout
    expected = {"q0": "right", "q1": "right", "q2": "wrong"}
    assert grades_in(tmp_path / "local") == grades_in(tmp_path / "http") == expected
    assert list(grades_in(tmp_path / "keyless").values()) == ["error", "error"]
    assert (keyless.returncode, "CHARTSIDE_API_KEY" in keyless.stdout) == (1, True)


def test_bench_stops_at_once_if_the_service_is_down(questions):
    with dead_address() as address:
        ran = chartside("bench", "--questions", questions, "--url", f"http://{address}")
    assert_refused(ran, 1, "No reply from the service")


def test_train_examples_writes_conversations(data, tmp_path):
    chartside("train", "examples", "--data", data, "--count", 20, "--out", tmp_path / "examples")
    examples = map(json.loads, (tmp_path / "examples").read_text().splitlines())
    assert [example["messages"][-1]["role"] for example in examples] == ["assistant"] * 20


def test_train_sft_names_the_recipes_that_exist(tmp_path):
    ran = chartside("train", "sft", "--examples", "absent", "--out", tmp_path, "--recipe", "gpt")
    assert_refused(ran, 2, "smollm2-135m")
