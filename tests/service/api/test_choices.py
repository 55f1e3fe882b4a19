"""Picking one of a declined answer's choices, and taking up a suggestion."""

import json

import pytest

from chartside_agent.access import Caller
from chartside_agent.schema import Answer, Choice, Question
from chartside_service.client import ServiceClient
from tests.service.api.clinic import LAST_SODIUM, detail_of, warned
from tests.service.callers import bearing
from tests.service.ward import LAST_POTASSIUM

pytestmark = pytest.mark.asyncio(loop_scope="module")

VAGUE = "how is her potassium?"
LOWEST = 'answer(labs("potassium").min())'
DECLINE = 'decline("advice")'


@pytest.fixture
def offer(monkeypatch):
    """Asks a question whose stored answer is a decline with two choices. Returns its id."""

    async def ask(service, **fields):
        answers = service.deployment.answers
        save = answers.save

        async def save_with_choices(caller, question, answer, **details):
            choices = [
                Choice(reading="Latest", program=LAST_POTASSIUM),
                Choice(reading="Lowest", program=LOWEST),
            ]
            await save(caller, question, answer.model_copy(update={"choices": choices}), **details)

        with monkeypatch.context() as patch:
            patch.setattr(answers, "save", save_with_choices)
            return (await service.ask(VAGUE, 'decline("unclear")', **fields))["id"]

    return ask


async def test_a_pick_runs_its_program_as_of_the_same_moment_and_is_audited(serve, offer, tmp_path):
    async with serve(audit_file=tmp_path / "audit") as service:
        follows = await offer(service, as_of="2024-03-11")
        asked = len(service.model.heard)
        picks = [await service.ask(VAGUE, DECLINE, follows=follows, choice=index) for index in (0, 1)]
        assert [(pick["value"], pick["verified"]) for pick in picks] == [(3.2, True), (2.9, True)]
        assert "as_of_inherited" in warned(picks[0])
        assert len(service.model.heard) == asked
        event = (tmp_path / "audit").read_text().splitlines()[-1]
        assert json.loads(event)["outcomeDesc"] == "answered"
        assert all(word in event for word in ("dr-adams", "Patient/p1", "Observation/k24"))
        counts = [
            await service.count(f'chartside_answers_total{{status="{s}"}}') for s in ("declined", "answered")
        ]
        assert counts == [1, 2]


async def test_a_follow_up_follows_the_program_that_was_picked(service, offer):
    picked = await service.ask(VAGUE, follows=await offer(service), choice=1)
    answer = await service.ask("and sodium?", 'answer(labs("sodium").min())', follows=picked["id"])
    assert (answer["value"], service.model.heard[-1][1:3]) == (131, [VAGUE, LOWEST])


async def test_a_pick_that_was_not_offered_is_refused(service, offer):
    follows, plain = await offer(service), (await service.ask())["id"]
    refusals = [
        ({"choice": 2}, 422, "which has 2"),
        ({"choice": -1}, 422, "0 or more"),
        ({"choice": True}, 422, "whole number"),
        ({"follows": None}, 422, "only with 'follows'"),
        ({"follows": plain}, 422, "no choices"),
        ({"follows": "gone"}, 404, "expired"),
        ({"headers": bearing("clinic", "dr-baker")}, 404, "no such answer"),
        ({"patient": "p2"}, 422, "another patient"),
        ({"question": "last sodium?"}, 422, "same 'question'"),
        ({"as_of": "2023-06-01"}, 422, "no other 'as_of'"),
        ({"program": LAST_SODIUM}, 422, "Unknown field"),
    ]
    for fields, status, cause in refusals:
        reply = await service.post(**{"question": VAGUE, "follows": follows, "choice": 0} | fields)
        assert cause in detail_of(reply, status)


async def test_the_client_shows_and_picks_a_choice(service, offer):
    follows = await offer(service)
    shown = Answer.model_validate_json((await service.http.get(f"/v1/answers/{follows}")).content)
    index = [choice.reading for choice in shown.choices].index("Lowest")
    client = ServiceClient(service.http)
    assert (
        await client.answer(Caller("", "p1"), Question(VAGUE), follows=follows, choice=index)
    ).value == 2.9


@pytest.mark.parametrize(
    ("question", "program", "first"),
    [
        ("should I replace the sodium?", DECLINE, "What was the last sodium?"),
        ("last potassium factor?", 'answer(labs("potassium factor").last())', "What was the last Potassium?"),
    ],
)
async def test_every_suggestion_is_answered_without_the_model(service, question, program, first):
    withheld = await service.ask(question, program)
    assert withheld["suggestions"][0] == first
    assert withheld.keys().isdisjoint({"subjects", "suggested_programs"})
    for suggestion in withheld["suggestions"]:
        assert (await service.ask(suggestion, DECLINE, follows=withheld["id"]))["status"] == "answered"


async def test_only_a_starter_is_run_as_one(service):
    reply = await service.http.post("/page/starter", json={"patient": "p1", "question": "last sodium?"})
    assert "starter question" in detail_of(reply, 422)
