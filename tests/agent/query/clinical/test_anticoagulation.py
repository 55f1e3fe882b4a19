"""Only a dose for treatment makes a patient "anticoagulated"."""

import pytest

from tests.agent.chart.fhir_builders import at, cited, find, order, warned

ANTICOAGULATED = 'orders("anticoagulated").active().any()'


@pytest.mark.parametrize(
    ("drug", "dose", "unit", "route", "value"),
    [
        ("Heparin", 5000, "units", "subcutaneous", None),
        ("Heparin", 5000, "UNIT", "SC", None),
        ("Heparin Sodium", 17500, "UNIT", "SC", True),
        ("Heparin", 17500, "[iU]", "SC", True),
        ("Heparin", 5000, "units", "IV", True),
        ("Heparin", None, "units", "IV DRIP", True),
        ("Heparin", 1200, "units/h", None, True),
        ("Heparin flush", 10, "units", "IV", False),
        ("Lovenox", 40, "mg", "subcutaneous", None),
        ("Enoxaparin", 80, "mg", "subcutaneous", True),
        ("Enoxaparin", 1, "mg/kg", "subcutaneous", True),
        ("0.4 ML Enoxaparin sodium 100 MG/ML Prefilled Syringe", None, "mg", None, None),
        ("Dalteparin", 5000, "units", "subcutaneous", None),
        ("Dalteparin", 200, "units/kg", "subcutaneous", True),
        ("Fondaparinux", 2.5, "mg", "subcutaneous", None),
        ("Fondaparinux", 7.5, "mg", "subcutaneous", True),
        ("Warfarin", 1, "mg", "oral", True),
    ],
)
def test_a_dose_that_may_be_for_prophylaxis_is_neither_a_yes_nor_a_no(drug, dose, unit, route, value):
    assert find(ANTICOAGULATED, order(drug, at(9), dose, route, unit)).value is value


def test_the_answer_shows_the_dose_that_it_could_not_count():
    heparin = order("Heparin", at(9), 5000, "subcutaneous", "units")
    finding = find(ANTICOAGULATED, heparin)
    assert "prophylactic_dose" in warned(finding)
    assert cited(finding) == {f"MedicationRequest/{heparin['id']}"}


def test_prophylaxis_withholds_nothing_beside_a_treatment_or_once_it_is_stopped():
    enoxaparin = order("Enoxaparin", at(9), 40, "subcutaneous")
    assert find(ANTICOAGULATED, enoxaparin, order("Apixaban", at(9), 5)).value is True
    assert find(ANTICOAGULATED, enoxaparin | {"status": "stopped"}).value is False


@pytest.mark.parametrize(
    ("term", "dose", "value"),
    [
        ("anticoagulant", 40, True),
        ("therapeutic anticoagulation", 40, None),
        ("therapeutic anticoagulation", 80, True),
        ("full dose anticoagulation", 40, None),
        ("full-dose anticoagulation", 80, True),
    ],
)
def test_the_dose_matters_only_where_the_question_is_about_treatment(term, dose, value):
    assert find(f'orders("{term}").active().any()', order("Enoxaparin", at(9), dose)).value is value
