"""Every route against every kind of bad credential. A new route needs a row in RULES."""

import re
from dataclasses import dataclass

import pytest
from fastapi.routing import iter_route_contexts

from tests.service.callers import ask, bearing

pytestmark = pytest.mark.asyncio(loop_scope="module")

CHART = "patient/*.rs"
CERTIFY, REVIEW = "__chartside.certify", "__chartside.review"
EVERYTHING = f"{CHART} {CERTIFY} {REVIEW}"


@dataclass(frozen=True)
class Rule:
    needs: tuple[str, ...]
    """Any one of these scopes. With none, the route is public."""
    allowed: int = 200
    """The status for a caller who holds one."""
    body: dict | None = None
    about: str | None = None
    """`patient`, or `answer` where it opens a stored one."""


PUBLIC = Rule(())
ANY = (CHART, CERTIFY, REVIEW)
RULES = {
    "POST /v1/answers": Rule((CHART,), body={"patient": "p1", "question": "K?"}, about="patient"),
    "GET /v1/answers/{id}": Rule((CHART,), about="answer"),
    "GET /v1/answers/{id}/evidence": Rule((CHART,), about="answer"),
    "POST /v1/answers/{id}/feedback": Rule((CHART,), 204, {"verdict": "right"}, "answer"),
    "GET /v1/feedback": Rule((REVIEW,)),
    "POST /v1/certifications": Rule((CERTIFY,), 422, {"sample": -1}),
    "GET /v1/certifications": Rule(ANY),
    "GET /v1/certifications/{id}": Rule(ANY, 404),
    "GET /v1/certifications/{id}/report": Rule(ANY, 404),
    "POST /v1/certifications/{id}/cancel": Rule((CERTIFY,), 404),
    "GET /page/patients": Rule((CHART,), 403),  # only with no authentication
    "POST /page/banner": Rule((CHART,), body={"patient": "p1"}, about="patient"),
    "POST /page/note": Rule(
        (CHART,), 404, body={"answer": "{id}", "reference": "Observation/k1"}, about="answer"
    ),
    "POST /page/prefetch": Rule((CHART,), body={"patient": "p1"}, about="patient"),
    "POST /page/starter": Rule(
        (CHART,), body={"patient": "p1", "question": "Summarise the chart."}, about="patient"
    ),
    "POST /page/source": Rule(
        (CHART,), body={"answer": "{id}", "reference": "Observation/k1"}, about="answer"
    ),
    "POST /page/launch": PUBLIC,
    "POST /page/token": PUBLIC,
    "GET /": PUBLIC,
    "GET /page/report": PUBLIC,
    "GET /page/static/{name}": PUBLIC,
    "GET /docs": PUBLIC,
    "GET /openapi.json": PUBLIC,
    "HEAD /openapi.json": PUBLIC,
    "GET /healthz": PUBLIC,
    "GET /readyz": PUBLIC,
    "GET /metrics": PUBLIC,
}
GUARDED = [route for route, rule in RULES.items() if rule.needs]


async def call(client, route, headers, answer_id):
    method, path = route.split()
    body = RULES[route].body
    body = body and {name: answer_id if value == "{id}" else value for name, value in body.items()}
    return await client.request(method, re.sub(r"\{\w+\}", answer_id, path), json=body, headers=headers)


def trials(issuer, rule):
    """What is wrong with each caller, their headers, and the status that they must get."""
    good = {"scope": EVERYTHING, "patient": "p1"}
    yield "no token", {}, 401
    yield "expired", issuer.bearer(**good, exp=1), 401
    yield "wrong audience", issuer.bearer(**good, aud="https://other.example.org"), 401
    yield "alg none", bearing(issuer.unsigned(**good)), 401
    yield "another patient's", issuer.bearer(**good | {"patient": "p2"}), 403 if rule.about else rule.allowed
    yield (
        "another user",
        issuer.bearer(**good, sub="dr-baker"),
        404 if rule.about == "answer" else rule.allowed,
    )
    narrow = ["openid", "patient/*.cud", *(scope for scope in ANY if scope not in rule.needs)]
    yield "too narrow", issuer.bearer(**good | {"scope": " ".join(narrow)}), 403
    if rule.about == "answer":
        yield "since narrowed", issuer.bearer(**good | {"scope": "patient/Patient.r"}), 403
    for scope in rule.needs:
        yield f"nothing: {scope}", issuer.bearer(**good | {"scope": scope}), rule.allowed


async def test_every_route_has_a_rule(service):
    async with service() as client:
        routes = iter_route_contexts(client.app.routes)
        assert {f"{method} {route.path}" for route in routes for method in route.methods} == set(RULES)


@pytest.mark.parametrize("route", GUARDED)
async def test_a_route_lets_in_only_whom_its_rule_does_and_audits_each_refusal(service, hospital, route):
    async with service() as client:
        answer = (await ask(client, hospital.issuer.bearer(scope=CHART, patient="p1"))).json()
        assert answer["value"] == 4.1
        for fault, headers, expected in trials(hospital.issuer, RULES[route]):
            before = len(client.events())
            reply = await call(client, route, headers, answer["id"])
            assert reply.status_code == expected, fault
            if expected == 401:
                assert reply.headers["www-authenticate"].startswith("Bearer"), fault
            if expected in (401, 403) or (fault == "another user" and RULES[route].about == "answer"):
                assert reply.headers["content-type"] == "application/problem+json", fault
                assert not re.search(r"Okafor|Potassium|4\.1", reply.text), fault
                assert [event["outcome"] for event in client.events()[before:]] == ["4"], fault
            if fault == "another user" and RULES[route].about == "answer":
                assert answer["id"] in str(client.events()[-1])


async def test_a_public_route_needs_no_token_and_tells_nothing_of_a_patient(service, hospital):
    async with service() as client:
        answer = (await ask(client, hospital.issuer.bearer())).json()
        for route in set(RULES) - set(GUARDED):
            reply = await call(client, route, {}, answer["id"])
            assert reply.status_code in (200, 404, 415), route
            assert not re.search(rf"Okafor|20417733|\bp1\b|{answer['id']}", reply.text), route


async def test_a_follow_up_opens_only_the_callers_own_answer(service, hospital):
    async with service() as client:
        first = (await ask(client, hospital.issuer.bearer())).json()["id"]
        assert (await ask(client, hospital.issuer.bearer(), follows=first)).status_code == 200
        for other in ({"sub": "dr-baker"}, {"client_id": "another-app"}):
            assert (await ask(client, hospital.issuer.bearer(**other), follows=first)).status_code == 404
