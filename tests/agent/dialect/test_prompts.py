import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chartside_agent.dialect.glossary import build_glossary


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("had Shingrix?", ["vaccines: Shingrix"]),
        ("ldh hapto retic", ["labs: ldh, hapto, retic"]),
        ("esr/crp", ["labs: esr, crp"]),
        ("last hemoglobin A1c", ["labs: hemoglobin A1c"]),
        ("on amio, last RASS and HR?", ["drugs: amio", "scores: RASS", "vitals: HR"]),
        ("last 5 INRs", ["labs: INRs"]),
        ("magnesium? magnesium!", ["labs or drugs: magnesium"]),
        ("got 40 mg lasix? Mg?", ["drugs: lasix", "labs or drugs: Mg"]),
        ("latex", ["allergies: latex"]),
        ("heart; rate", []),
        ("is the pt as well as all that, or if not, why", []),
    ],
)
def test_names_are_listed_as_typed_under_their_kinds(question, expected):
    assert build_glossary(question) == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(["K", "heart", "rate", " ", ", ", "/", "\n", '"', "s"]) | st.text(max_size=3))
)
def test_it_adds_no_words_but_its_headings(parts):
    question = "".join(parts)
    for line in build_glossary(question):
        assert "\n" not in line
        assert all(name in question for name in line.split(": ", 1)[1].split(", "))
