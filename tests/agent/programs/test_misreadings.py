import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chartside_agent.programs.misreadings import misreading
from chartside_agent.questions import Question, Turn
from chartside_agent.training.examples.phrasebook import phrasebook


def objection(question, query, **keywords):
    return misreading(Question(question), f"answer({query})", **keywords)


@pytest.mark.parametrize("copies", [True, False])
@pytest.mark.parametrize(
    ("question", "query", "left_out"),
    [
        ("max K this admission?", 'labs("K").max()', "this admission"),
        ("Yesterday, what was the K?", 'labs("K")', "yesterday"),
        ("K in the last 48h", 'labs("K")', "in the last 48h"),
        ("K since 03/2150", 'labs("K").during("03/2150")', "since"),
        ("first K after surgery", 'labs("K").first()', "after"),
        ("which meds are not active anymore", "orders().active()", "not active"),
        ("antibiotics other than vanc", 'orders("antibiotics")', "other than"),
        ("any K > 5.5", 'labs("K").any()', "> 5.5"),
        ("any K > 5.5", 'labs("K").below(5.5).any()', "> 5.5"),
        ("any K of at least 5", 'labs("K").above(5).any()', "at least 5"),
        ("lowest K", 'labs("K").max()', "lowest"),
        ("second K", 'labs("K").first()', "second"),
        ("daily peak K", 'labs("K").max()', "daily"),
        ("was heparin administered", 'orders("heparin").any()', "administered"),
        ("how many blood cultures were positive", 'cultures("blood").count()', "were positive"),
        ("whats her husbands a1c", 'labs("a1c").last()', "her husbands"),
        ("is his mother allergic to latex", 'allergies("latex").any()', "is his mother"),
        ("remove pcn allergy, she tolerated amox", 'allergies("pcn").any()', "remove"),
        ("creatinine (peak) today", 'labs("creatinine").during("today").last()', "peak"),
        ("was heparin not given?", 'given("heparin").any()', "not given"),
        ("any K over 5.5?", 'labs("K").any()', "over 5.5"),
        ("last K", 'labs("K").max()', "last"),
        ("heparin given?", 'orders("heparin").any()', "given"),
        ("stop the heparin", 'orders("heparin").stopped()', "stop the"),
        ("number of icu visits", "admissions().count()", "icu"),
        ("ever screened for hep C", 'conditions("hep C").any()', "ever screened"),
    ],
)
def test_dropped_words_are_named(question, query, left_out, copies):
    assert objection(question, query, copies=copies) == f'The program leaves out "{left_out}".'


@pytest.mark.parametrize(
    ("question", "query", "said"),
    [
        ("when was the last K", 'labs("K").count()', "The question asks for a time."),
        ("how many K results", 'labs("K").any()', "The question asks for a number."),
        ("which antibiotics", 'orders("antibiotics").any()', "The question asks for more than yes or no."),
        ("did he get heparin", 'given("heparin").count()', "The question asks for yes or no."),
        (
            "last heparin?",
            'given("hepartin").last()',
            '"hepartin" is not in the question. It says "heparin".',
        ),
        ("last ketones", 'labs("K").last()', '"K" is not in the question.'),
        ("any K over 5.5", 'labs("K").above(5.1).any()', "5.1 is not in the question."),
        ("last 3 K", 'labs("K").last()', 'The program leaves out "3".'),
        ("last K and Mg", 'labs("K").last()', 'The program leaves out "mg".'),
        ("last hemoglobin A1c", 'labs("hemoglobin").last()', 'The program leaves out "a1c".'),
    ],
)
def test_the_wrong_kind_of_result_and_miscopied_words_are_objected_to(question, query, said):
    assert objection(question, query) == said


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("78M, CKD, on vanc: last trough?", 'labs("trough").last()'),
        ("fell yesterday, not on warfarin, last INR?", 'labs("INR").last()'),
        ("last INR? going to theatre on Monday", 'labs("INR").last()'),
        ("80 yo last Hgb because he had 2 units today", 'labs("Hgb").last()'),
        ("how long was the last admission", 'admissions().last().duration("days")'),
        ("platelets below 100,000 in 2150?", 'labs("platelets").during("2150").below(100000)'),
        ("O2 sat under 14.5", 'vitals("O2 sat").below(14.5)'),
        ("last mean arterial pressure", 'vitals("mean arterial pressure").last()'),
        ("any Statins", 'orders("statin").any()'),
        ("hours since the last dose of heparin", 'given("heparin").last().ago("hours")'),
    ],
)
def test_background_and_faithful_programs_pass(question, query):
    assert objection(question, query) is None


def test_a_name_may_come_from_the_context_an_earlier_turn_or_the_chart():
    program = 'answer(vitals("Daily Weight").last())'
    assert misreading(Question("last weight"), program)
    assert not misreading(Question("last weight", context="Search for 'Daily Weight'."), program)
    assert not misreading(Question("and now?", follows=(Turn("daily weight?", "answer(vitals())"),)), program)
    assert not misreading(Question("last weight"), program, seen="Daily Weight (12)")


def test_a_large_model_may_use_its_own_words():
    query = 'labs("potassium").during("past 24 hours")'
    assert objection("K since yesterday", query, copies=False) is None


def test_a_large_model_may_not_bring_its_own_period():
    query = 'labs("potassium").during("last admission").max()'
    assert objection("highest K", query, copies=False) == '"last admission" is not in the question.'


def test_a_large_model_may_not_change_a_limit():
    assert objection("any K above 5.5?", 'labs("K").above(5).any()', copies=False)


def test_a_name_after_a_comma_is_no_background():
    assert objection("last K, Mg, phos?", 'labs("K").last()') == 'The program leaves out "mg".'
    assert objection("last K, on lasix", 'labs("K").last()') is None


def test_a_time_is_no_answer_to_which_drug_or_what_value():
    assert objection("What drug was ordered last?", "orders().last().time") == "The question asks for a name."
    assert (
        objection("What was her first BMI?", 'vitals("BMI").first().time') == "The question asks for a value."
    )
    assert objection("What was her first BMI date?", 'vitals("BMI").first().time') is None


def test_the_checks_pass_the_phrasebook():
    assert [rule.say for rule in phrasebook() if misreading(Question(rule.say[0]), rule.code)] == []


def test_a_program_that_goes_on_from_earlier_variables_is_read_with_them():
    asked, earlier = Question("max K today"), 'q = labs("K").during("today")'
    assert not misreading(asked, "answer(q.max())", earlier=[earlier])
    assert misreading(asked, "answer(q.max())", earlier=['q = labs("K")'])


WORDS = [
    "K",
    "since",
    "2150",
    "1,000",
    ">",
    "not",
    ":",
    "(",
    "\\",
    '"',
    "last",
    "3.",
    "-",
    "\u00b2",
    "\u0663",
    "",
]
TEXT = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXT, TEXT)
def test_no_question_or_quote_crashes_the_checks(question, quote):
    assert objection(question, f"labs({quote!r}).during({quote!r}).above(3)") != ""
    assert objection(f"{question} {quote}", "labs().last()") != ""
