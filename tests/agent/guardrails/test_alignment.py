import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chartside_agent.chart.names import Concept, Lexicon
from chartside_agent.chart.times import Clock
from chartside_agent.guardrails.alignment import find_misreading
from chartside_agent.guardrails.paraphrases import SiteContext
from chartside_agent.schema import Question, Turn
from chartside_evals.training.data.grammar import load_phrasebook
from chartside_evals.training.data.programs import align_quotes


def objection(question, query, **keywords):
    return find_misreading(Question(question), f"answer({query})", **keywords)


@pytest.mark.parametrize(
    ("question", "query", "left_out"),
    [
        ("max K this admission?", 'labs("K").max()', "this admission"),
        ("Yesterday, what was the K?", 'labs("K")', "yesterday"),
        ("K in the last 48h", 'labs("K")', "in the last 48h"),
        ("K since 03/2150", 'labs("K").during("03/2150")', "since"),
        ("first K after surgery", 'labs("K").first()', "after surgery"),
        ("which meds are not active anymore", "orders().active()", "not active"),
        ("antibiotics other than vanc", 'orders("antibiotics")', "other than"),
        ("any K > 5.5", 'labs("K").any()', "> 5.5"),
        ("any K > 5.5", 'labs("K").below(5.5).any()', "> 5.5"),
        ("any K of at least 5", 'labs("K").above(5).any()', "at least 5"),
        ("lowest K", 'labs("K").max()', "lowest"),
        ("second K", 'labs("K").first()', "second"),
        ("daily peak K", 'labs("K").max()', "daily"),
        ("was heparin administered", 'orders("heparin").any()', "administered"),
        ("how many blood cultures were positive", 'cultures("blood").count()', "positive"),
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
        ("ever screened for hep C", 'conditions("hep C").any()', "screened"),
    ],
)
def test_dropped_words_are_named(question, query, left_out):
    assert objection(question, query) == f'The program leaves out "{left_out}".'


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
    assert find_misreading(Question("last weight"), program)
    assert not find_misreading(Question("last weight", context="Search for 'Daily Weight'."), program)
    assert not find_misreading(
        Question("and now?", follows=(Turn("daily weight?", "answer(vitals())"),)), program
    )
    assert not find_misreading(Question("last weight"), program, seen="Daily Weight (12)")


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("last K", 'labs("potassium").last()'),
        ("last potassium", 'labs("K").last()'),
        ("K and Mg?", 'labs("potassium", "magnesium").last()'),
        ("K/Mg?", 'labs(["potassium", "magnesium"]).last()'),
        ("serum K level in the last 48h", 'labs("potassium").during("past 48 hours")'),
        ("last hemoglobin A1c", 'labs("HbA1c").last()'),
        ("last potasium", 'labs("potassium").last()'),
        ("on Lasix?", 'orders("furosemide").any()'),
        ("any IV abx", 'orders("antibiotics").where(route="intravenous").any()'),
        ("on a statin?", 'orders("statins").any()'),
        ("has he had a heart attack", 'conditions("myocardial infarction").any()'),
        ("K within 48h after heparin", 'labs("K").after(given("heparin"), within="2 days")'),
    ],
)
def test_a_synonym_that_the_lexicon_knows_passes(question, query):
    assert objection(question, query) is None


@pytest.mark.parametrize(
    ("question", "query", "said"),
    [
        ("last sodium?", 'labs("potassium").last()', '"potassium" is not in the question.'),
        ("last sodium?", 'labs(["potassium"]).last()', '"potassium" is not in the question.'),
        ("last sodium?", '*[labs(n).last() for n in ("Na", "K")]', '"K" is not in the question.'),
        ("on hydralazine?", 'orders("hydroxyzine").any()', '"hydroxyzine" is not in the question.'),
        ("on hydralazin?", 'orders("hydroxyzine").any()', '"hydroxyzine" is not in the question.'),
        ("any antibiotics?", 'orders("vancomycin").any()', '"vancomycin" is not in the question.'),
        ("on vancomycin?", 'orders("antibiotics").any()', '"antibiotics" is not in the question.'),
        ("K and Mg", 'labs("potassium").last()', 'The program leaves out "mg".'),
        ("last 3 K", 'labs("potassium").last()', 'The program leaves out "3".'),
        ("last hemoglobin A1c", 'labs("Hgb").last()', 'The program leaves out "a1c".'),
        ("highest K", 'labs("K").during("last admission").max()', '"last admission" is not in the question.'),
        ("K since 03/2090", 'labs("K").during("March 2090")', '"March 2090" is not in the question.'),
    ],
)
def test_a_rewording_hides_no_mistake(question, query, said):
    assert objection(question, query).startswith(said)


def test_a_sites_own_synonym_passes_there_alone():
    lexicon = Lexicon({"results": [Concept(name="potassium", also=("zorblax",))]})
    site = SiteContext(lexicon, NOON.clock)
    assert objection("last zorblax", 'labs("potassium").last()', site=site) is None
    assert objection("last zorblax", 'labs("potassium").last()')


NOON = SiteContext(Lexicon(), Clock(datetime(2024, 3, 12, 12, tzinfo=UTC), ZoneInfo("UTC"), day_first=True))


@pytest.mark.parametrize(
    ("said", "written", "same"),
    [
        ("in the last 24h", "past 24 hours", True),
        ("over the last two days", "past 48 hours", True),
        ("since 48 hours ago", "past 2 days", True),
        ("since midnight", "today", True),
        ("yest", "yesterday", True),
        ("on 03/02/2024", "3 February 2024", True),
        ("since admission", "this admission", True),
        ("on the current hospital visit", "this admission", True),
        ("while in the ICU", "latest ICU stay", True),
        ("since yesterday", "past 24 hours", False),
        ("on 03/02/2024", "2 March 2024", False),
        ("in the last 48h", "past 24 hours", False),
        ("this admission", "last admission", False),
        ("this admission", "this ICU stay", False),
        ("on admission", "this admission", False),
        ("in the first admission", "second admission", False),
        ("today", "yesterday", False),
    ],
)
def test_a_time_phrase_may_be_reworded_only_to_the_same_window(said, written, same):
    assert (
        objection(f"highest K {said}?", f'labs("K").during("{written}").max()', site=NOON) is None
    ) == same


@pytest.mark.parametrize(
    ("question", "query", "sound"),
    [
        ("Any hemoglobin below 7 g/dL?", 'labs("hemoglobin").below(7).any()', True),
        ("Any hemoglobin below 7 g/dL?", 'labs("hemoglobin").below(70).any()', False),
        ("any calcium above 11 mg per dL", 'labs("calcium").above(11).any()', True),
        ("any ANC < 0.5 x 10^9/L", 'labs("ANC").below(0.5).any()', True),
        ("any platelets under 50 K", 'labs("platelets").below(50).any()', True),
        ("any platelets under 50 K", 'labs("platelets").below(50000).any()', True),
        ("any platelets below 50k", 'labs("platelets").below(50000).any()', True),
        ("any platelets below 50", 'labs("platelets").below(50000).any()', False),
        ("Any ANC below 500?", 'labs("ANC").below(500).any()', True),
        ("any BP under 90/60?", 'vitals("BP").below(90/60).any()', True),
        ("any BP under 90/60?", 'vitals("BP").below(90).any()', True),
        ("any BP under 90/60?", 'vitals("BP").below(60).any()', False),
        ("any BP under 90/60?", 'vitals("BP").below(90/50).any()', False),
        ("any BP under 90/60?", 'vitals("BP").any()', False),
        ("any K above 5.5?", 'labs("K").above(5).any()', False),
    ],
)
def test_a_limit_is_the_askers_number_whatever_its_unit(question, query, sound):
    assert (objection(question, query) is None) == sound


def test_a_name_from_an_earlier_turn_or_the_chart_does_not_replace_the_one_asked_for():
    follows, program = (Turn("last K?", 'answer(labs("K").last())'),), 'answer(labs("potassium").last())'
    assert (
        find_misreading(Question("and sodium?", follows=follows), program)
        == 'The program leaves out "sodium".'
    )
    assert find_misreading(Question("last sodium?"), program, seen="Potassium (3)\nSodium (3)")
    assert not find_misreading(Question("and the last one?", follows=follows), program)
    assert not find_misreading(
        Question("last antibiotic"), 'answer(given("Cefepime").last())', seen="Cefepime (2)"
    )


def test_free_python_may_look_for_a_name_itself():
    program = 'rows = [r for r in labs() if r.name == "Sodium"]\nanswer(rows[0].value, cite=rows)'
    assert not find_misreading(Question("sodium?"), program)
    assert find_misreading(Question("potassium?"), program)


def test_a_name_after_a_comma_is_no_background():
    assert objection("last K, Mg, phos?", 'labs("K").last()') == 'The program leaves out "mg".'
    assert objection("last K, on lasix", 'labs("K").last()') is None


def test_a_time_is_no_answer_to_which_drug_or_what_value():
    assert objection("What drug was ordered last?", "orders().last().time") == "The question asks for a name."
    assert (
        objection("What was her first BMI?", 'vitals("BMI").first().time') == "The question asks for a value."
    )
    assert objection("What was her first BMI date?", 'vitals("BMI").first().time') is None


def test_the_checks_pass_all_but_one_in_200_of_the_phrasebooks_plain_lines():
    plain = [rule for rule in load_phrasebook() if not re.search(r"[{|]", rule.say[0])]
    rules = [rule for rule in plain[::3] if align_quotes(rule.code, Question(rule.say[0]))]  # needs no link
    stopped = [rule.say[0] for rule in rules if find_misreading(Question(rule.say[0]), rule.code)]
    assert len(stopped) < len(rules) / 200, stopped


def test_a_program_that_goes_on_from_earlier_variables_is_read_with_them():
    asked, earlier = Question("max K today"), 'q = labs("K").during("today")'
    assert not find_misreading(asked, "answer(q.max())", earlier=[earlier])
    assert find_misreading(asked, "answer(q.max())", earlier=['q = labs("K")'])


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


@pytest.mark.parametrize(
    ("question", "matched", "is_left_out"),
    [
        ("any left shoulder dislocation?", ["Dislocation of right shoulder"], True),
        ("any left shoulder dislocation?", ["Dislocation of left shoulder", "Dislocation of shoulder"], True),
        ("any left shoulder dislocation?", ["Dislocation of left shoulder"], False),
        ("any left shoulder dislocation?", [], False),
        ("any shoulder dislocation, right?", ["Dislocation of left shoulder"], False),
    ],
)
def test_a_side_may_be_left_out_only_if_every_row_has_it(question, matched, is_left_out):
    program = 'answer(conditions("shoulder dislocation").any())'
    objection = find_misreading(Question(question), program, "", (), None, matched)
    assert objection == ('The program leaves out "left".' if is_left_out else None)
