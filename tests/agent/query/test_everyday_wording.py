"""Names as people say them, against a clinic's chart."""

import pytest

from tests.agent.chart.fhir_builders import (
    at,
    cited,
    coded,
    condition,
    encounter,
    find,
    link,
    named,
    ref,
    resource,
)


def done(name, **elements):
    return resource("Procedure", code=named(name), performedDateTime=at(10), **elements)


def plan(name, **elements):
    return resource("CarePlan", category=[named(name)], period={"start": at(2)}, **elements)


def visit(name, day, reason=None, setting="AMB"):
    return encounter(at(day), at(day, 9), setting, type=[named(name)], reasonCode=reason and [named(reason)])


@pytest.mark.parametrize(
    ("query", "record"),
    [
        ('conditions("dislocated shoulder")', condition("Dislocation of shoulder")),
        ('conditions("hypothyroidism caused by amiodarone")', condition("Hypothyroidism due to amiodarone")),
        ('conditions("H. pylori gastritis")', condition("Helicobacter pylori gastritis")),
        ('procedures("abscess incised")', done("Abscess incision")),
        ('procedures("removal of her pessary")', done("Removal of pessary")),
        ('care_plans("burn care plan")', plan("Burn care")),
        ('care_plans("care plan for gout")', plan("Gout self management")),
        ('visits("postnatal check-ups")', visit("Postnatal check-up", 3)),
        ('visits("podiatry appointments")', visit("Podiatry consultation", 3)),
    ],
)
def test_a_name_is_found_despite_its_grammar(query, record):
    found = find(f"{query}.any()", record)
    assert (found.value, cited(found)) == (True, {ref(record)})


@pytest.mark.parametrize(
    ("query", "record"),
    [
        ('procedures("operation")', done("Post-operative wound check")),
        ('conditions("dislocated hip")', condition("Dislocation of shoulder")),
        ('conditions("gout plan")', condition("Gout")),
        ('conditions("hepatitis A")', condition("Hepatitis B")),
        ('procedures("colonoscopy")', visit("Consultation", 3, "Colonoscopy")),
    ],
)
def test_rewording_never_reaches_another_thing(query, record):
    assert find(f"{query}.any()", record).value is not True


def test_a_reason_is_read_from_the_condition_that_a_record_points_to():
    gout = condition("Gout", at(1))
    for kind, record in {
        "care_plans": plan("Dietary advice", addresses=[link(gout)]),
        "procedures": done("Arthrocentesis", reasonReference=[link(gout)]),
        "visits": encounter(at(3), at(3, 9), "AMB", reasonReference=[link(gout)]),
    }.items():
        found = find(f"{kind}().last().reason", gout, record)
        assert (found.value, cited(found)) == ("Gout", {ref(record), ref(gout)})


def test_a_withdrawn_condition_is_no_reason():
    mistake = condition("Gout", at(1), verificationStatus=coded("entered-in-error"))
    found = find("care_plans().last().reason", mistake, plan("Dietary advice", addresses=[link(mistake)]))
    assert (found.value, found.reason) == (None, "missing_field")


def test_a_visit_is_found_by_its_type_and_by_its_reason():
    chart = [visit("Migraine review", 2), visit("Walk-in", 4, "Migraine"), visit("Walk-in", 6, "Cough")]
    assert cited(find('visits("migraine").count()', *chart)) == set(map(ref, chart[:2]))


def test_an_admission_with_no_reason_may_have_been_for_anything():
    chart = [visit("Inpatient", 2, "Pneumonia", "IMP"), visit("Inpatient", 6, setting="IMP")]
    assert find('admissions("pneumonia").any()', *chart).value is True
    assert find('admissions("pneumonia").count()', *chart).status == "incomplete"
