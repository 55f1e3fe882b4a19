import re
from collections import defaultdict
from datetime import UTC, datetime
from itertools import islice

import pytest

from chartside_agent.chart.kinds import KINDS
from chartside_agent.chart.queries.evaluate import METHODS
from chartside_agent.chart.times import Clock, read_phrase, read_span
from chartside_agent.training.generator import generate
from chartside_agent.training.vocabulary import SiteNames, site_grammar


@pytest.fixture(scope="module")
def grammar():
    names = SiteNames()
    names.charts_with["lab"].update(["Zz Marker, Odd", "Temperature", 'Tube "B"'])
    return site_grammar(names)


@pytest.fixture(scope="module")
def examples(grammar):
    return list(islice(generate(grammar, seed=0), 6000))


def test_the_seed_decides_the_examples(grammar, examples):
    assert list(islice(generate(grammar, seed=0), 50)) == examples[:50]
    assert list(islice(generate(grammar, seed=1), 50)) != examples[:50]


def test_one_wording_has_one_program(examples):
    programs = defaultdict(set)
    for example in examples:
        if not example.mistake:
            question = example.question
            programs[question.text.lower().strip("?."), question.context, question.follows].add(
                example.program.lower()
            )
    assert {wording: found for wording, found in programs.items() if len(found) > 1} == {}


def test_every_time_phrase_reads(examples):
    clock = Clock(datetime(2150, 6, 15, 12, tzinfo=UTC), UTC, False)
    programs = "\n".join(example.program for example in examples)
    phrases = set(re.findall(r'during\("([^"]*)"', programs))
    assert len(phrases) > 1000
    for phrase in phrases:
        read_phrase(phrase, clock)
    for span in set(re.findall(r'within="([^"]*)"', programs)):
        read_span(span)


def test_the_wordings_teach_every_kind_and_call(grammar):
    code = " ".join(rule.code or "" for rules in grammar.slots.values() for rule in rules)
    assert {*KINDS, *METHODS} - set(re.findall(r"\w+", code)) - {"names", "kinds"} == set()


def test_a_sites_names_are_used_unless_they_would_mislead(examples):
    labs = set(
        re.findall(r'labs\("(.*?)"[,)]', "\n".join(e.program.lower() for e in examples if not e.mistake))
    )
    assert "zz marker, odd" in labs
    assert not {"temperature", 'tube "b"'} & labs


def test_a_second_try_takes_the_kind_that_the_error_names(examples):
    retries = [example for example in examples if example.mistake]
    assert retries
    for example in retries:
        *_, tried, error, answer = example.messages()
        name, wrong, right = re.fullmatch(
            r'Error: (".*") is not in (\w+)\(\)\. It is in (\w+)\(\)\.', error.content
        ).groups()
        assert wrong != right
        assert tried.content.replace(f"{wrong}({name})", f"{right}({name})") == answer.content


def test_about_one_example_in_twenty_five_declines(examples):
    assert 0.03 < sum(example.program.startswith("decline") for example in examples) / len(examples) < 0.06
