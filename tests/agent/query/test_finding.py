import pytest

from chartside_agent.query.syntax import QueryError
from tests.agent.chart.fhir_builders import (
    allergy,
    at,
    cited,
    dose,
    find,
    observation,
    order,
    pairs,
    potassium,
    ref,
    vital,
    warned,
)


def test_no_needs_a_term_that_was_understood():
    chart = [observation("Troponin T", 0.01, at(11))]
    known = find('labs("lipase").any()', *chart)
    assert known.value is False
    assert known.text.endswith("Looked in the laboratory results; notes were not searched.")
    unknown = find('labs("troponoid factor").any()', *chart)
    assert (unknown.status, unknown.reason, unknown.value) == ("none_found", "unknown_term", None)
    assert [(each.kind, each.name) for each in unknown.subjects] == [("labs", "Troponin T")]


def test_a_near_spelling_answers_with_a_warning():
    found = find('labs("potasium").last()', potassium(4.1, at(11)))
    assert (found.value, warned(found)) == (4.1, {"near_spelling"})


@pytest.mark.parametrize("ending", ["last()", "count()", "max()", "above(9).any()", "value"])
def test_a_partial_record_gives_no_latest_count_or_negative(ending):
    seen = potassium(4.1, at(11))
    found = find(f'labs("K").{ending}', seen, gaps=["Observation"])
    assert (found.status, found.kind, found.value) == ("incomplete", None, None)
    assert cited(found) <= {ref(seen)}


def test_what_was_seen_in_a_partial_record_is_still_a_yes():
    found = find('labs("K").any()', potassium(4.1, at(11)), gaps=["Observation"])
    assert (found.value, warned(found)) == (True, {"partial_record"})


@pytest.mark.parametrize(
    "query", ['labs("K").last().above(4).any()', 'labs("K").after(orders().last()).any()']
)
def test_a_yes_that_rests_on_a_latest_is_withheld_from_a_partial_record(query):
    chart = [order("Senna", at(1)), potassium(4.1, at(11))]
    assert find(query, *chart, gaps=["Observation", "MedicationRequest"]).status == "incomplete"


def test_a_kind_that_the_caller_may_not_read_is_never_none():
    found = find("orders().any()", order("Heparin", at(1)), may_read=frozenset({"Patient", "Observation"}))
    assert (found.status, found.evidence) == ("incomplete", [])


def test_another_patients_resource_is_never_an_entry():
    stray = potassium(9.9, at(12), subject={"reference": "Patient/other"})
    assert find('labs("K").last()', potassium(4.1, at(11)), stray).value == 4.1


def test_several_names_give_the_latest_of_each_and_say_which_are_missing():
    chart = [potassium(3.9, at(10)), potassium(4.1, at(12)), observation("Magnesium", 1.8, at(9), "mg/dL")]
    found = find('labs("K", "Mg", "phos").last()', *chart)
    assert pairs(found) == [("Potassium", 4.1), ("Magnesium", 1.8)]
    assert [warning.text for warning in found.warnings] == ["Nothing was found for phos."]
    assert pairs(find('labs("K, Mg").last()', *chart)) == pairs(found)


def test_a_panel_gives_its_members():
    chart = [potassium(4.1, at(12)), observation("Sodium", 139, at(11)), observation("Lipase", 30, at(12))]
    assert set(pairs(find('labs("BMP").last()', *chart))) == {("Potassium", 4.1), ("Sodium", 139)}


def test_the_latest_vitals_are_the_latest_of_each():
    chart = [
        vital("Heart rate", 90, at(11)),
        vital("Heart rate", 80, at(12)),
        vital("Body weight", 70, at(3)),
    ]
    assert set(pairs(find("vitals().last()", *chart))) == {("Heart rate", 80), ("Body weight", 70)}


def test_a_trend_is_the_series_and_a_sentence():
    chart = [
        observation("Creatinine", value, at(day), "mg/dL") for day, value in ((9, 1.0), (10, 2.6), (11, 1.9))
    ]
    found = find('labs("cr").trend()', *chart)
    assert [row.value for row in found.value] == [1.0, 2.6, 1.9]
    assert found.text.startswith("Creatinine was 1.9 mg/dL on 11 Mar 2024 at 08:00 UTC, down from 2.6 mg/dL")
    assert "the first was 1 mg/dL on 9 Mar" in found.text


def test_without_leaves_names_out():
    assert (
        find('orders().without("laxatives").name', order("Senna", at(1)), order("Heparin", at(2))).value
        == "Heparin"
    )


def test_different_tests_are_never_averaged_together():
    found = find("labs().mean()", potassium(4, at(11)), observation("Sodium", 140, at(11), "mmol/L"))
    assert pairs(found) == [("Potassium", 4), ("Sodium", 140)]


def test_doses_of_different_drugs_are_never_added_together():
    chart = [order("Morphine", at(9), 4), order("Morphine", at(10), 2), order("Oxycodone", at(11), 5)]
    assert pairs(find('orders("opioids").dose.sum()', *chart)) == [("Morphine", 6), ("Oxycodone", 5)]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('labs(route="iv")', 'labs() takes only names. For a field use .where(route="iv").'),
        ('labs(" ")', "A name is empty. Give a name, or none for all entries."),
        ('labs().last("3")', "Wrong arguments. Use .last(n=1)."),
        ("labs().above()", "Wrong arguments. Use .above(limit, unit=None)."),
        ("labs().nth(0)", "nth() counts from 1, or from -1 for the last."),
        ('labs().per("shift")', 'per() takes "day", "month" or "year".'),
        ("labs().organism", "Only cultures() have .organism."),
        ("labs() - labs().first()", "Each side must be one value. Add .first(), .last() or .nth()."),
        ("summary().last()", "summary() takes no names, and only .during() after it."),
    ],
)
def test_the_wording_of_errors_is_part_of_the_dialect(query, message):
    with pytest.raises(QueryError) as raised:
        find(query, vital("Body weight", 70, at(3)), potassium(4, at(1)), potassium(5, at(2)))
    assert str(raised.value) == message


def test_a_time_phrase_that_cannot_be_read_is_an_error_and_not_an_empty_result():
    with pytest.raises(QueryError):
        find('labs().during("around the holidays")', potassium(4, at(1)))


def test_a_highest_value_cites_all_that_it_was_chosen_from_and_its_time_only_itself():
    earlier, low, high = potassium(6.0, at(9)), potassium(3.1, at(11)), potassium(5.2, at(11, 9))
    highest = 'labs("K").during("yesterday").max()'
    assert [row.reference for row in find(highest, earlier, low, high).evidence] == [ref(high), ref(low)]
    assert cited(find(f"{highest}.last().time", earlier, low, high)) == {ref(high)}


def test_a_series_of_daily_peaks_cites_all_that_they_were_chosen_from():
    chart = [potassium(4, at(10, 6)), potassium(5, at(10, 9)), potassium(3, at(11))]
    assert cited(find('labs("K").per("day").max()', *chart)) == set(map(ref, chart))


@pytest.mark.parametrize("drug", ["zorblatinib", "insulin icodec", "zorblatinib and warfarin"])
@pytest.mark.parametrize(
    "asked", ["orders({!r}).active().any()", "given({!r}).count()", "allergies({!r}).any()"]
)
def test_a_drug_that_neither_the_lexicon_nor_the_chart_has_gets_no_plain_no(drug, asked):
    chart = [order("Insulin glargine", at(11)), dose("Insulin glargine", at(11)), allergy("Penicillin")]
    finding = find(asked.format(drug), *chart, as_of=None)
    assert (finding.status, finding.reason) == ("none_found", "unknown_term")
