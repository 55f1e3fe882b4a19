"""The shipped wordings are well formed. A bad one would be dropped, or trained on, silently."""

import re
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from random import Random

import pytest

from chartside_agent.chart.kinds import KINDS
from chartside_agent.chart.times import Clock, parse_duration, parse_time_phrase
from chartside_agent.query.operations import METHODS
from chartside_agent.schema import Question
from chartside_evals.training.data.grammar import Draft, Grammar
from chartside_evals.training.data.holdouts import HELD_OUT_COMBINATIONS, Holdouts
from chartside_evals.training.data.programs import align_quotes, find_combinations, label_program
from chartside_evals.training.data.typos import type_as_note
from chartside_evals.training.data.vocabulary import SiteNames, build_site_grammar

_CHOICE = re.compile(r"\([^()]*\|[^()]*\)")


def test_every_bracket_and_bar_belongs_to_a_choice():
    malformed = []
    for wording in (say for rules in Grammar.load().slots.values() for rule in rules for say in rule.say):
        rest = wording
        while _CHOICE.search(rest):
            rest = _CHOICE.sub("", rest)
        if set(rest) & set("(|)"):
            malformed.append(wording)
    assert malformed == []


def test_the_wards_time_phrases_all_read():
    grammar, random = build_site_grammar(SiteNames()), Random(0)
    clock = Clock(datetime(2150, 6, 15, 12, tzinfo=UTC), UTC)
    drawn = {grammar.draw("when_recent", random).code for _ in range(3000)}
    assert len(drawn) > 500
    for code in drawn:
        parse_time_phrase(re.fullmatch(r'\.during\("(.+)"\)', code)[1], clock)


@pytest.fixture(scope="module")
def grammar():
    names = SiteNames()
    names.charts_with["lab"].update(["Zz Marker, Odd", "Temperature", 'Tube "B"'])
    names.charts_with["report"].update(["Zz scan", "Blood culture", "Basic metabolic panel"])
    return build_site_grammar(names)


@pytest.fixture(scope="module")
def drafts(grammar):
    random = Random(0)
    slots = ["note"] * 4000 + ["composed"] * 4000 + ["sentence"] * 1000 + ["follow_up", "decline"] * 500
    return [grammar.draw(slot, random) for slot in slots]


def test_one_wording_has_one_program(drafts):
    programs = defaultdict(set)
    for draft in drafts:
        programs[draft.text.lower(), draft.context, draft.follows].add(draft.code.lower())
    assert {wording: found for wording, found in programs.items() if len(found) > 1} == {}


def test_a_program_quotes_only_what_was_typed(drafts):
    random = Random(0)
    for draft in drafts[::3]:
        typed = type_as_note(draft, random)
        question = Question(typed.text, None, typed.context, (typed.follows,) if typed.follows else ())
        assert align_quotes(typed.code, question), typed


def test_every_time_phrase_reads(drafts):
    clock = Clock(datetime(2150, 6, 15, 12, tzinfo=UTC), UTC, False)
    programs = "\n".join(draft.code for draft in drafts)
    periods = set(re.findall(r'during\("([^"]*)"', programs))
    assert len(periods) > 1000
    for period in periods:
        parse_time_phrase(period, clock)
    for span in set(re.findall(r'within="([^"]*)"', programs)):
        parse_duration(span)


def test_the_wordings_teach_every_kind_and_call(grammar):
    rules = [rule for rules in grammar.slots.values() for rule in rules]
    code = " ".join(f"{rule.first} {rule.code}" for rule in rules)
    assert {*KINDS, *METHODS} - set(re.findall(r"\w+", code)) == {"kinds"}


def test_both_halves_of_a_held_out_combination_are_taught_apart(drafts):
    drawn = [find_combinations(draft.code) for draft in drafts]
    taught = set().union(*(found for found in drawn if found.isdisjoint(HELD_OUT_COMBINATIONS)))
    for kind, operation in HELD_OUT_COMBINATIONS:
        assert len({other for each, other in taught if each == kind}) >= 3
        assert len({other for other, each in taught if each == operation}) >= 3


def test_a_held_out_rule_is_drawn_only_on_request(grammar, drafts):
    assert not any(draft.held_out for draft in drafts)
    measuring, random = replace(grammar, held_out_weight=1), Random(0)
    assert any(measuring.draw("shorthand", random).held_out for _ in range(100))


def test_a_sites_names_are_used_unless_they_would_mislead(grammar):
    def names(slot):
        return {name.lower() for rule in grammar.slots[slot] for name in rule.say}

    assert "zz marker, odd" in names("lab")
    assert not {"temperature", 'tube "b"'} & names("lab")
    assert {"zz scan", "blood culture", "basic metabolic panel"} & names("report") == {"zz scan"}


def test_a_slip_in_a_name_is_copied_and_none_falls_in_a_time_phrase():
    draft = Draft(
        "highest creatinine since yesterday", 'answer(labs("creatinine").during("since yesterday"))'
    )
    random = Random(0)
    typed = [type_as_note(draft, random) for _ in range(600)]
    assert all("since yesterday" in each.text.lower() for each in typed)
    assert all(re.search(r'labs\("(\w+)', each.code)[1] in each.text.lower() for each in typed)
    assert any("creatinine" not in each.code for each in typed)
    assert any("highest" not in each.text.lower() for each in typed)


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ('answer(given("x").dose.min())', {("given", "dose"), ("given", "extreme")}),
        ("answer(visits().last(3))", {("visits", "several")}),
        ("answer(labs().after(given().nth(2)))", {("labs", "beside"), ("given", "nth")}),
        (
            "q = labs()\nanswer(q.last() - q.first())",
            {("labs", "last"), ("labs", "first"), ("labs", "change")},
        ),
        ('decline("advice")', set()),
    ],
)
def test_an_operation_belongs_to_the_kind_that_it_is_done_to(program, expected):
    assert find_combinations(program) == expected


def test_a_label_names_the_kind_and_its_operations():
    assert label_program('answer(labs("K").during("today").above(5).any())') == "labs during threshold any"


def test_about_a_tenth_of_names_are_held_out_but_no_everyday_one():
    names = [f"drug {number}" for number in range(1000)]
    held = [name for name in names if Holdouts(frozenset()).classify([f'answer(orders("{name.upper()}"))'])]
    assert 70 < len(held) < 130
    assert not Holdouts(frozenset(held)).classify(f'answer(orders("{name}"))' for name in held)
