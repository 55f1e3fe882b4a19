import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartside_agent.access.caller import Caller
from chartside_agent.access.scopes import Scope, reading_scopes

SYSTEM = "http://terminology.hl7.org/CodeSystem/observation-category"
LAB = {
    "resourceType": "Observation",
    "status": "final",
    "category": [{"coding": [{"system": SYSTEM, "code": "laboratory"}]}],
}


def holding(*words):
    return Caller("ada", "p1", token="t").under(reading_scopes(words))


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("patient/Observation.read", Scope("patient", "Observation", True)),
        ("user/*.*", Scope("user", "*", True)),
        ("system/Patient.r", Scope("system", "Patient", False)),
        ("user/Condition.cruds", Scope("user", "Condition", True)),
        ("http://smarthealthit.org/fhir/scopes/user/*.rs", Scope("user", "*", True)),
        ("user/Observation.s?code=a%7Cb", Scope("user", "Observation", True, (("code", "a|b"),))),
        *(
            (word, None)
            for word in (
                *("user/*.write", "user/*.cud", "user/*.sr", "user/*.", "user/observation.rs", "admin/*.rs"),
                *("user/*.rs?", "user/*.rs?category", "user/*.rs?category=", "openid", "launch/patient", ""),
            )
        ),
    ],
)
def test_a_scope_is_read_as_smart_defines_it(word, expected):
    assert reading_scopes([word]) == frozenset(filter(None, [expected]))


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("category=laboratory", True),
        (f"category={SYSTEM}|laboratory", True),
        (f"category={SYSTEM}|", True),
        ("category=vital-signs,laboratory", True),
        ("category=laboratory&status=final", True),
        ("category=|laboratory", False),
        ("category=urn:other|laboratory", False),
        ("category=|", False),
        ("category=laboratory&status=amended", False),
        ("category:not=vital-signs", False),
        ("date=gt2020", False),
    ],
)
def test_a_narrowed_scope_shows_only_what_is_known_to_meet_it(query, shown):
    assert (holding(f"user/Observation.rs?{query}").withheld(LAB) is None) == shown


WORDS = st.lists(
    st.from_regex(
        r"(user|patient)/(\*|Observation|Patient)\.(read|write|c?r?u?d?s?)(\?category=(laboratory|exam))?",
        fullmatch=True,
    )
    | st.text(max_size=12),
    max_size=3,
)


@given(WORDS, WORDS)
def test_more_scopes_never_show_less_or_lose_a_stored_answer(some, more):
    narrow, wide = holding(*some), holding(*some, *more)
    assert narrow.withheld(LAB) or not wide.withheld(LAB)
    assert all(map(wide.holds, narrow.reliance(["Observation", "Patient"])))


@given(WORDS, WORDS)
def test_callers_who_share_a_cache_are_shown_the_same(one, other):
    one, other = holding(*one), holding(*other)
    if one.access == other.access:
        assert (one.withheld(LAB), one.limit("Observation")) == (
            other.withheld(LAB),
            other.limit("Observation"),
        )
