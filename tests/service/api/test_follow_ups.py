import pytest

from tests.service.api.clinic import LAST_SODIUM, MRN, detail_of, warned
from tests.service.ward import LAST_POTASSIUM

pytestmark = pytest.mark.asyncio(loop_scope="module")

WHEN_SODIUM = 'answer(labs("sodium").last().time)'
BEFORE = "what about the admission before?"


def highest(period):
    return f'answer(labs("potassium").during("{period}").max())'


def told(service):
    """The conversation as the model last got it, less the system message and the glossary."""
    *earlier, question = service.model.heard[-1][1:]
    return [*earlier, question.splitlines()[0]]


def assert_withheld(answer, cause):
    assert (answer["status"], answer["reason"], answer["confidence"]) == ("declined", "unclear", None)
    assert (answer["value"], answer["evidence"], answer["reading"]) == (None, [], None)
    assert cause in answer["text"]


async def test_a_tuned_model_is_shown_the_one_turn_before(service):
    first = await service.ask()
    second = await service.ask("and sodium?", LAST_SODIUM, follows=first["id"])
    assert (second["value"], told(service)) == (137, ["last potassium?", LAST_POTASSIUM, "and sodium?"])
    third = await service.ask("when was that?", WHEN_SODIUM, follows=second["id"])
    assert third["value"].startswith("2024-03-12T06:40")
    assert told(service) == ["and sodium?", LAST_SODIUM, "when was that?"]


@pytest.mark.parametrize("aside", ["when was that?", "When?", "and what time was it drawn"])
async def test_asking_when_leaves_the_conversation_where_it_was(service, aside):
    first = await service.ask("last sodium?", LAST_SODIUM)
    second = await service.ask(aside, WHEN_SODIUM, follows=first["id"])
    await service.ask("and potassium?", follows=second["id"])
    assert (second["kind"], told(service)) == ("time", ["last sodium?", LAST_SODIUM, "and potassium?"])


@pytest.mark.parametrize(
    ("question", "whole"),
    [
        ("last sodium?", True),
        ("What was her most recent Na", True),
        ("What is the trend in creatinine?", True),
        ("is she on heparin?", True),
        ("any sodium under 130?", True),
        ("allergies?", True),
        ("sodium?", False),
        ("is it sensitive to ceftriaxone?", False),
        ("what was the creatinine at the time?", False),
        ("when was she discharged?", False),
        ("what about her home dose", False),
        ("and the trend in creatinine?", False),
        ("last one?", False),
        ("last admission?", False),
        ("last sodium that day?", False),
        ("and the last sodium?", False),
    ],
)
async def test_a_plain_question_about_one_thing_starts_afresh(service, question, whole):
    first = await service.ask("when was the last sodium?", WHEN_SODIUM)
    await service.ask(question, 'decline("unclear")', follows=first["id"])
    assert told(service) == [*([] if whole else ["when was the last sodium?", WHEN_SODIUM]), question]


@pytest.mark.parametrize(("padding", "kept"), [(0, [2, 3, 4, 5]), (1990, [4, 5])])
async def test_an_untuned_model_is_shown_four_turns_or_as_many_as_fit(service, monkeypatch, padding, kept):
    monkeypatch.setattr(service.model, "tuned", False)
    questions, follows = [f"potassium{'?' * (1 + n)}".ljust(padding, "?") for n in range(7)], None
    for n, question in enumerate(questions):
        follows = (await service.ask(question, f"{LAST_POTASSIUM}  # turn {n}", follows=follows))["id"]
    assert [int(text[-1]) for text in told(service) if "# turn" in text] == kept


async def test_the_turn_before_is_its_answering_program_with_no_output_and_no_name(service):
    steps = ['print(labs("potassium"))', 'k = labs("potassium")', "x = 1 / 0", "answer(k.last())"]
    first = await service.ask("last potassium for Ada Okafor?", *steps)
    await service.ask("and sodium?", LAST_SODIUM, follows=first["id"])
    question, program, _ = told(service)
    assert (program, "Okafor" in question) == ('k = labs("potassium")\nanswer(k.last())', False)


async def test_as_of_is_inherited_with_a_warning_until_another_is_given(service):
    first = await service.ask(as_of="2024-03-11")
    second = await service.ask("and sodium?", LAST_SODIUM, follows=first["id"])
    third = await service.ask("and potassium?", follows=second["id"])
    later = await service.ask("and sodium?", LAST_SODIUM, follows=third["id"], as_of="2024-03-13")
    seen = [(answer["value"], "as_of_inherited" in warned(answer)) for answer in (second, third, later)]
    assert seen == [(131, True), (3.2, True), (137, False)]


@pytest.mark.parametrize(
    ("question", "warns"), [("sodium?", True), ("and sodium?", False), ("sodium in 2023?", False)]
)
async def test_a_period_that_is_carried_into_what_may_be_a_new_question_is_pointed_out(
    service, question, warns
):
    first = await service.ask("any potassium in 2023?", 'answer(labs("potassium").during("2023").any())')
    answer = await service.ask(question, 'answer(labs("sodium").during("2023").any())', follows=first["id"])
    assert (answer["status"] != "declined", "period_inherited" in warned(answer)) == (True, warns)


async def test_the_admission_before_steps_back_one_at_a_time_and_then_is_not_guessed(service):
    answer = await service.ask("highest potassium this admission?", highest("this admission"))
    for period, value in [("previous admission", 2.9), ("second to last admission", 5.6)]:
        answer = await service.ask(BEFORE, highest(period), follows=answer["id"])
        assert (answer["value"], told(service)[-1]) == (value, f"what about {period}?")
    guessed = await service.ask(BEFORE, highest("first admission"), follows=answer["id"])
    assert (guessed["status"], guessed["reason"], guessed["value"]) == ("declined", "misread", None)


async def test_the_admission_before_is_never_the_one_that_the_answer_came_from(service):
    lowest = await service.ask("lowest potassium?", 'answer(labs("potassium").min())')
    program = 'answer(labs("potassium").during("previous admission").min())'
    assert lowest["value"] == 2.9
    assert_withheld(await service.ask(BEFORE, program, follows=lowest["id"]), "which admission")


async def test_a_follow_up_that_is_read_as_the_same_question_is_declined_and_counted_so(service):
    first = await service.ask()
    declines = await service.count(series := 'chartside_answers_total{status="declined"}')
    answer = await service.ask("and the other one?", LAST_POTASSIUM, follows=first["id"])
    assert_withheld(answer, "same question")
    assert await service.count(series) == declines + 1
    assert (await service.http.get(f"/v1/answers/{answer['id']}")).json() == answer


@pytest.mark.parametrize(
    ("question", "fields"),
    [("last potassium?", {}), ("and now?", {"fresh": True}), ("and then?", {"as_of": "2024-03-13"})],
)
async def test_the_same_question_can_be_asked_again_on_purpose(service, question, fields):
    first = await service.ask()
    assert (await service.ask(question, follows=first["id"], **fields))["value"] == 4.1


async def test_a_new_subject_takes_no_threshold_and_is_asked_again_by_itself(service):
    first = await service.ask("potassium ever above 5?", 'answer(labs("potassium").above(5).any())')
    carried = 'answer(labs("sodium").above(5).any())'
    answer = await service.ask("and sodium?", carried, LAST_SODIUM, follows=first["id"])
    assert (answer["value"], told(service)) == (137, ["and sodium?"])
    for question in ("and sodium above 5?", "same for sodium"):
        assert (await service.ask(question, carried, follows=first["id"]))["value"] is True
    kept = 'answer(labs("potassium").during("2024").above(5).any())'
    assert (await service.ask("and in 2024?", kept, follows=first["id"]))["value"] is False


async def test_a_new_subject_takes_no_total(service):
    first = await service.ask("total heparin given?", 'answer(given("heparin").dose.sum())')
    answer = await service.ask(
        "and sodium?", 'answer(labs("sodium").sum())', LAST_SODIUM, follows=first["id"]
    )
    assert answer["value"] == 137


@pytest.mark.parametrize(
    ("question", "program"),
    [
        ("what about in 2023?", 'answer(labs().during("2023").last())'),
        ("what about her home dose", "answer(home_meds().dose)"),
    ],
)
async def test_another_period_or_a_detail_may_not_lose_the_subject(service, question, program):
    first = await service.ask()
    assert_withheld(await service.ask(question, program, follows=first["id"]), "the same thing")


async def test_after_parts_the_declined_one_is_left_behind_and_a_dropped_one_is_named(service):
    both = 'labs("potassium").last(), labs("sodium").last()'
    first = await service.ask(
        "last potassium and sodium, and should I treat?",
        f'answer({both}, decline("advice", "should I treat"))',
    )
    program = 'answer(labs("potassium").during("2023").last())'
    answer = await service.ask("and in 2023?", program, follows=first["id"])
    assert told(service)[1] == f"answer({both})"
    assert [(part["value"], part["reason"]) for part in answer["parts"]] == [
        (5.6, None),
        (None, "not_answered"),
    ]
    assert (answer["status"], answer["parts"][1]["reading"]) == ("incomplete", "sodium")


async def test_a_new_subject_goes_on_from_what_came_before_a_decline(service):
    first = await service.ask()
    decline = await service.ask("should I replete it?", 'decline("advice")', follows=first["id"])
    answer = await service.ask("and sodium?", LAST_SODIUM, follows=decline["id"])
    assert (answer["value"], told(service)) == (137, ["last potassium?", LAST_POTASSIUM, "and sodium?"])


async def test_after_a_decline_only_a_whole_question_is_answered(service):
    first = await service.ask()
    decline = await service.ask("should I replete it?", 'decline("advice")', follows=first["id"])
    leaning = await service.ask("when was that?", "answer(labs().last().time)", follows=decline["id"])
    assert_withheld(leaning, "was declined")
    whole = await service.ask("last sodium?", LAST_SODIUM, follows=decline["id"])
    assert (whole["value"], told(service)) == (137, ["last sodium?"])


@pytest.mark.parametrize("no_auth", [False, True])
async def test_a_conversation_stays_with_its_patient_however_they_are_named(serve, no_auth):
    flags = {"no_auth": True, "all_patient_keys": "", "reviewer_keys": ""} if no_auth else {}
    async with serve(**flags) as service:
        ours, other = await service.ask(), await service.ask(patient="p2")
        same = await service.ask("and sodium?", LAST_SODIUM, follows=ours["id"], patient=MRN)
        assert same["value"] == 137
        for follows, patient in [(ours, "p2"), (other, "p1"), (other, MRN)]:
            reply = await service.post("and sodium?", LAST_SODIUM, follows=follows["id"], patient=patient)
            assert "another patient" in detail_of(reply, 422)
        assert len(service.model.heard) == 3
