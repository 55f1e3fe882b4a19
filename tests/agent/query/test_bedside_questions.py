"""Questions whose nearest yes or no would answer another question, and names that a chart words otherwise."""

import pytest

from tests.agent.chart.fhir_builders import (
    allergy,
    at,
    cited,
    condition,
    dose,
    encounter,
    find,
    named,
    observation,
    order,
    pairs,
    ref,
    resource,
    vital,
    warned,
)
from tests.agent.query.test_elapsed import line

DIABETIC = (condition("Type 2 diabetes mellitus"), observation("Hemoglobin A1c", 9.1, at(1), "%"))


def test_tolerance_shows_doses_and_reactions_with_no_verdict():
    chart = (dose("Cefazolin", at(1)), allergy("Cephalexin"), dose("Heparin", at(1)))
    finding = find('tolerance("cephalosporins")', *chart)
    assert [row.name for row in finding.value] == ["Cephalexin", "Cefazolin"]
    assert "no_verdict" in warned(finding)
    assert find('tolerance("cephalosporins").any()', *chart).kind == "rows"


def test_tolerance_is_withheld_without_the_allergy_list():
    finding = find('tolerance("cefazolin")', dose("Cefazolin", at(1)), gaps=["AllergyIntolerance"])
    assert finding.reason == "partial_record"


def test_control_gives_values_and_never_a_yes():
    in_urine = observation("Glucose", 500, at(2), "mg/dL", specimen={"display": "Urine"})
    assert pairs(find('control("DM").any()', *DIABETIC, in_urine)) == [("Hemoglobin A1c", 9.1)]
    assert find('control("diabetes insipidus")', *DIABETIC).reason == "no_verdict"


@pytest.mark.parametrize(
    ("held", "question", "value"),
    [
        ((10, 11, 12), "is she getting her losartan", False),
        ((11, 12), "is she receiving losartan", False),
        ((12,), "is she getting her losartan", True),
        ((10, 11), "is she getting her losartan", True),
        ((10, 11, 12), "is losartan ordered", True),
    ],
)
def test_a_drug_whose_doses_are_being_held_is_not_being_given(held, question, value):
    doses = [dose("Losartan", at(d), status="not-done" if d in held else "completed") for d in (10, 11, 12)]
    finding = find('orders("losartan").active().any()', order("Losartan", at(9)), *doses, question=question)
    assert finding.value is value
    assert value or ref(doses[-1]) in cited(finding)


def test_a_dry_weight_and_a_weight_are_two_things():
    chart = (vital("Body weight", 84, at(9), "kg"), vital("Estimated dry weight", 80, at(10), "kg"))
    assert [find(f'vitals("{name}").last()', *chart).value for name in ("weight", "dry weight")] == [84, 80]


def test_nephrotoxins_are_a_class_that_says_it_is_partial():
    chart = [order(drug, at(9)) for drug in ("Ketorolac", "Zosyn", "Gentamicin", "Omnipaque", "Metoprolol")]
    finding = find('orders("nephrotoxic meds").active()', *chart)
    assert {row.name for row in finding.value} == {"Ketorolac", "Zosyn", "Gentamicin", "Omnipaque"}
    assert "commonly listed" in finding.text


def test_an_entry_about_isolation_is_no_yes():
    none = observation("Isolation type", "None", at(11), category="exam")
    assert find('observations("isolation").any()', none).value == "None"
    ordered = resource("ServiceRequest", intent="order", code=named("Contact isolation"), authoredOn=at(11))
    assert "Contact isolation" in find('observations("isolation").any()', ordered).text


def test_an_activity_is_found_in_its_plan_but_is_no_procedure():
    activities = [{"detail": {"description": text}} for text in ("Colonoscopy", "Avoid contrast")]
    plan = resource("CarePlan", title="Follow-up", created=at(1), activity=activities)
    assert find('care_plans("colonoscopy").any()', plan).value is True
    assert find('care_plans("contrast").any()', plan).value is not True
    finding = find('procedures("colonoscopy").any()', plan)
    assert (finding.value, "Found among the care plans" in finding.text) == (None, True)


def test_a_clinic_visit_is_known_by_its_class():
    clinic = encounter(at(1), at(1, 9), "AMB", type=[named("Follow-up")])
    assert find('visits("clinic").last().time', clinic, encounter(at(5), at(6), "EMER")).value == at(1)


@pytest.mark.parametrize(
    ("bone", "name"), [("wrist", "Colles' fracture of left radius"), ("ankle", "Fracture of ankle")]
)
def test_a_broken_bone_is_a_fracture(bone, name):
    assert find(f'conditions("broke her {bone}").any()', condition(name, at(1), "resolved")).value is True


def test_a_device_that_was_removed_is_not_one_that_she_has():
    removed = resource("Device", status="inactive", type=named("Pacemaker"))
    asked = ("does she have a pacemaker", "has she ever had a pacemaker")
    assert [find('devices("pacemaker").any()', removed, question=q).value for q in asked] == [False, True]


def test_a_line_that_was_replaced_is_not_simply_out():
    chart = (line(at(3), at(9)), line(at(10)))
    finding = find('view("lines", "central line")', *chart)
    assert [row.value for row in finding.value] == ["day 3", "removed on day 7"]
