import json
import logging
import re
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import pytest_asyncio

from chartside_service.settings import load_settings
from chartside_service.wiring import open_backends
from tests.service.replica import replica
from tests.service.ward import dead_address, manual, scripted_server

pytestmark = pytest.mark.asyncio(loop_scope="module")

ASKED = {"patient": "p1", "question": "last potassium?"}
JSON = {"Content-Type": "application/json"}


@asynccontextmanager
async def service(**flags):
    async with (
        open_backends(load_settings(**flags)) as backends,
        replica(backends, no_auth=True, **flags) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def shared_model():
    with scripted_server() as server:
        yield server


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def backends(data, shared_model):
    async with open_backends(
        load_settings(data=data, model_url=shared_model.url, model_tuned=True)
    ) as backends:
        yield backends


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(backends):
    async with replica(backends, no_auth=True) as client:
        yield client


def problem_in(reply, status):
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")
    problem = reply.json()
    assert problem["status"] == status
    assert problem["title"]
    assert "Okafor" not in reply.text
    assert "20417733" not in reply.text
    return problem


async def test_the_manual_lists_every_route(client):
    paths = (await client.get("/openapi.json")).json()["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert set(re.findall(r"^\| `([A-Z]+ /\S*)`", manual("api"), re.MULTILINE)) == routes | {
        "GET /openapi.json"
    }


@pytest.mark.parametrize("patient", ["p1", "http://example.org/mrn|20417733"])
async def test_a_question_gets_a_cited_answer(client, patient):
    reply = await client.post("/v1/answers", json=ASKED | {"patient": patient})
    answer = reply.json()
    assert (answer["status"], answer["kind"], answer["value"], answer["unit"]) == (
        "answered",
        "number",
        4.1,
        "mEq/L",
    )
    assert [row["reference"] for row in answer["evidence"]] == ["Observation/k2"]
    assert (answer["verified"], answer["reason"], answer["model"]) == (True, None, "scripted")
    assert reply.headers["cache-control"] == "no-store"


async def test_as_of_and_context_reach_the_agent(client, shared_model):
    reply = await client.post("/v1/answers", json=ASKED | {"as_of": "2024-03-11", "context": "serum only"})
    assert reply.json()["value"] == 3.2
    assert "serum only" in shared_model.requests[-1]["messages"][-1]["content"]


async def test_a_reply_holds_the_first_200_of_the_evidence(data, model_server):
    model_server.program = 'answer(labs("glucose").count())'
    async with service(data=data, model_url=model_server.url) as client:
        answer = (await client.post("/v1/answers", json=ASKED | {"question": "how many glucoses?"})).json()
    assert (answer["value"], answer["evidence_total"], len(answer["evidence"])) == (250, 250, 200)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"question": ...}, "'question' is missing"),
        ({"patient": ...}, "'patient' is missing"),
        ({"asof": "2024"}, "Unknown field 'asof'"),
        ({"Patient": "p1"}, "Unknown field 'Patient'"),
        ({"Okafor": 1}, "Unknown field:"),
        ({"Ada Okafor 20417733": 1}, "Unknown field:"),
        ({"question": ""}, "'question' is empty"),
        ({"question": " \n\u200b\0"}, "'question' is empty"),
        ({"question": "Okafor " * 286}, "'question' is too long: the limit is 2,000"),
        ({"context": "Okafor " * 286}, "'context' is too long"),
        ({"question": None}, "'question' must be a string"),
        ({"patient": 20417733}, "'patient' must be a string"),
        ({"patient": ""}, "'patient' must be a FHIR id"),
        ({"patient": "Patient/20417733"}, "'patient' must be a FHIR id"),
        ({"patient": "p1?name=Okafor"}, "'patient' must be a FHIR id"),
        ({"patient": "p1&x"}, "'patient' must be a FHIR id"),
        ({"patient": "p1\n"}, "'patient' must be a FHIR id"),
        ({"patient": ".."}, "'patient' must be a FHIR id"),
        ({"patient": "http://example.org/mrn|"}, "'patient' must be a FHIR id"),
        ({"as_of": ""}, "as_of"),
        ({"as_of": "Okafor's birthday"}, "as_of"),
        ({"as_of": "2024-02-30"}, "as_of"),
        ({"follows": ""}, "'follows' is empty"),
        ({"fresh": "yes"}, "'fresh' must be true or false"),
    ],
    ids=lambda value: ascii(value)[:40],
)
async def test_a_faulty_field_is_named_before_the_model_is_asked(client, shared_model, changes, cause):
    asked_before = len(shared_model.requests)
    body = {name: value for name, value in (ASKED | changes).items() if value is not ...}
    assert cause in problem_in(await client.post("/v1/answers", json=body), 422)["detail"]
    assert len(shared_model.requests) == asked_before


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"patient": "20417733", "question": Okafor}', "not valid JSON"),
        (b'{"patient": "p1", "question": "Okafor \xff"}', "not valid UTF-8"),
        (b'{"patient": "p1", "question": "Okafor \\ud800"}', "not valid JSON"),
        (b"[" * 30_000 + b"]" * 30_000, "not valid JSON"),
        (b'["Okafor"]', "must be a JSON object"),
    ],
    ids=["empty", "malformed", "latin-1", "lone surrogate", "nested", "array"],
)
async def test_an_unreadable_body_is_named(client, body, cause):
    assert cause in problem_in(await client.post("/v1/answers", content=body, headers=JSON), 422)["detail"]


async def test_a_body_at_every_limit_is_taken_with_its_byte_order_mark(client):
    body = (
        b"\xef\xbb\xbf"
        + json.dumps(ASKED | {"question": "potassium ".ljust(2000, "?"), "follows": None}).encode()
    )
    headers = {"Content-Type": "Application/JSON; charset=utf-8"}
    assert (await client.post("/v1/answers", content=body.ljust(65_536), headers=headers)).status_code == 200


async def test_a_body_over_64_kib_is_refused_even_if_it_never_ends(client):
    async def endless():
        while True:
            yield b" " * 4096

    for body in (json.dumps(ASKED).ljust(65_537), endless()):
        assert (
            "64 KiB"
            in problem_in(await client.post("/v1/answers", content=body, headers=JSON), 413)["detail"]
        )


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "text/plain"}])
async def test_a_body_must_be_sent_as_json(client, headers):
    reply = await client.post("/v1/answers", content=json.dumps(ASKED), headers=headers)
    assert "application/json" in problem_in(reply, 415)["detail"]


@pytest.mark.parametrize("patient", ["20417733", "http://example.org/other|20417733", "x|y&_id=p1"])
async def test_an_unknown_patient_is_not_found(client, patient):
    reply = await client.post("/v1/answers", json=ASKED | {"patient": patient})
    assert "no such patient" in problem_in(reply, 404)["detail"]


async def test_a_wrong_route_or_method_is_a_problem_too(client):
    for path in ("/Okafor", "/v1/answers/"):
        assert "POST /v1/answers" in problem_in(await client.get(path), 404)["detail"]
    reply = await client.get("/v1/answers")
    assert "POST" in problem_in(reply, 405)["detail"]
    assert reply.headers["allow"] == "POST"


async def test_a_crash_is_a_problem_and_its_message_stays_out_of_the_log(backends, caplog):
    class Crashing:
        name, tuned, calibration = "crashing", True, None

        async def reply(self, messages, max_tokens):
            raise KeyError(messages[-1].content)

        async def check(self):
            pass

    caplog.set_level(logging.INFO, "chartside_service")
    async with replica(replace(backends, model=Crashing()), no_auth=True) as client:
        problem_in(await client.post("/v1/answers?mrn=20417733", json=ASKED), 500)
    assert "KeyError" in caplog.text
    assert "POST /v1/answers 500" in caplog.text
    assert "potassium" not in caplog.text
    assert "20417733" not in caplog.text


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:8000", 200),
        ("[::1]:8000", 200),
        ("LOCALHOST", 200),
        ("rebound.example:8000", 403),
        ("localhost.example", 403),
        ("127.0.0.1.example", 403),
    ],
)
async def test_with_no_authentication_a_page_of_another_site_may_not_ask(client, host, status):
    assert (await client.post("/v1/answers", json=ASKED, headers={"Host": host})).status_code == status


async def test_openapi_describes_the_request_the_answer_and_the_problems(client):
    operation = (await client.get("/openapi.json")).json()["paths"]["/v1/answers"]["post"]
    request = operation["requestBody"]["content"]["application/json"]["schema"]
    assert list(request["properties"]) == [
        "patient",
        "question",
        "as_of",
        "context",
        "follows",
        "fresh",
        "choice",
    ]
    assert operation["responses"]["200"]["content"]["application/json"]["schema"]["$ref"].endswith("/Answer")
    assert list(operation["responses"]["422"]["content"]) == ["application/problem+json"]


@pytest.mark.parametrize("part", ["model", "sandbox", "fhir"])
async def test_a_part_that_is_down_is_named_in_the_answer_and_in_readiness(data, model_server, part):
    with dead_address() as address:
        down = {
            "model": {"model_url": f"http://{address}"},
            "sandbox": {"sandbox_url": f"tcp://{address}", "sandbox_token": "token"},
            "fhir": {"fhir": f"http://{address}", "data": None, "allow_no_outer_wall": True},
        }
        async with service(**{"data": data, "model_url": model_server.url} | down[part]) as client:
            problem = problem_in(await client.post("/v1/answers", json=ASKED), 503)
            readiness = problem_in(await client.get("/readyz"), 503)
            assert (await client.get("/healthz")).status_code == 200
    assert problem["part"] == part
    assert part in problem["detail"].lower()
    assert readiness["parts"] == {"model": "ready", "sandbox": "ready", "fhir": "ready"} | {part: "down"}


@pytest.mark.parametrize(("theirs", "ours"), [(500, 502), (504, 504)])
async def test_a_model_that_errs_or_times_out_is_named(data, model_server, theirs, ours):
    model_server.status = theirs
    async with service(data=data, model_url=model_server.url) as client:
        assert problem_in(await client.post("/v1/answers", json=ASKED), ours)["part"] == "model"


async def test_each_server_gets_its_own_secret_and_an_impostor_of_fhir_is_named(model_server):
    with scripted_server() as impostor:
        flags = {"fhir_token": "for-fhir", "model_api_key": "for-model", "allow_no_outer_wall": True}
        async with service(fhir=impostor.url, model_url=model_server.url, **flags) as client:
            await client.get("/readyz")
            assert problem_in(await client.post("/v1/answers", json=ASKED), 502)["part"] == "fhir"
    assert (impostor.authorization, model_server.authorization) == ("Bearer for-fhir", "Bearer for-model")
