import csv
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chartside_agent.guardrails.patient_mentions import OtherPatientNamed, redact_text
from chartside_evals.training.data.grammar import load_phrasebook

UUID = "0a8eebfd-a352-522e-89f0-1d4a13abdebc"


def patient(given="Ada", family="Okafor", numbers=("20417733", "123", "MRN-0045678"), id=UUID):
    return {
        "id": id,
        "identifier": [{"value": number} for number in numbers],
        "name": [{"given": given.split(), "family": family}],
    }


@pytest.mark.parametrize(
    ("asked", "seen"),
    [
        ("What was patient 20417733's last K?", "What was patient's last K?"),
        ("labs for patient 20417733 since May", "labs for patient since May"),
        ("Patient 20417733, any lasix?", "Patient, any lasix?"),
        ("Was patient 20417733 2 days ago febrile", "Was patient 2 days ago febrile"),
        ("last K for 20417733?", "last K for the patient?"),
        ("last K for MRN 123", "last K for patient"),
        ("last K for MRN: 45678", "last K for patient"),
        ("last K for pt #123", "last K for patient"),
        ("last K for patient ID 20417733", "last K for patient"),
        (f"last K for Patient/{UUID}", "last K for Patient"),
        (f"{UUID.upper()} last K", "the patient last K"),
        ("Mrs. Okafor's last K", "the patient's last K"),
        ("mrs okafor\u2019s last K", "the patient\u2019s last K"),
        ("Is Ada N. Okafor on heparin?", "Is the patient on heparin?"),
        ("OKAFOR, ADA last K", "the patient last K"),
        ("does ada have a line", "does the patient have a line"),
        ("Ada's lactate", "the patient's lactate"),
        ("Is the patient Ada Okafor (MRN 20417733) on heparin?", "Is the patient on heparin?"),
        ("Is the patient (MRN 20417733) on heparin?", "Is the patient on heparin?"),
    ],
)
def test_the_patients_own_name_or_number_is_taken_out(asked, seen):
    assert redact_text(asked, patient()) == seen


@pytest.mark.parametrize(
    "asked",
    [
        "last K for patient 999999",
        "patient 204177330's last K",
        "last K for patient 4521?",
        "MRN 124 last K",
        "pt #77 last K",
        "Mr Jones last K",
        "Mr. White last K",
        "mr jones's last K",
        "Mrs Ada Jones last K",
        "last K for patient John Smith",
        "last K for patient Chidi Nwosu",
        "last potassium for Chidi Nwosu?",
        "is Chidi Nwosu on heparin",
        "John Smith's potassium",
        "john smith's potassium",
        "Chidi Okafor's potassium",
        "Ada Nwosu's lactate",
        "compare patient 20417733 with patient 20417734",
        "last K for 11111111-2222-3333-4444-555555555555",
    ],
)
def test_another_patient_is_refused_without_being_repeated(asked):
    with pytest.raises(OtherPatientNamed, match=r"^The question names another patient\.$"):
        redact_text(asked, patient())


@pytest.mark.parametrize(
    "who",
    [
        patient(),
        patient("May", "White", numbers=["100000"], id="2"),
        patient("Jackson", "Foley", numbers=["2150"], id="1"),
        patient("Lee", "Wilson", id="example"),
    ],
    ids=["Okafor", "White", "Foley", "Wilson"],
)
@pytest.mark.parametrize(
    "asked",
    [
        "platelets below 100000 in 2150?",
        "urine culture with 100000 CFU",
        "what did we give the patient 2 days ago",
        "K for patient 2 days ago",
        "did we give the patient 50000 units of vitamin D",
        "labs for patient 2150-03-12",
        "labs for patient 03/2150",
        "was the PT 14.5 or above",
        "Dr Lee's note",
        "Dr. John Smith's note",
        "note by Mary Jones",
        "Has Crohn's been diagnosed?",
        "history of Wilson's disease",
        "any Non Hodgkin's lymphoma",
        "was Lactated Ringer's given",
        "is she on St John's Wort",
        "Jackson Pratt #1 output",
        "any order for Humalog Kwikpen",
        "is she on Sodium Chloride",
        "MS Contin dose",
        "Ms Contin dose",
        "MR brain result",
        "did we miss Lasix",
        "White count in May",
        "may white cells be low",
        "last May's white count",
        "Last Monday's labs",
        "Foley output since  May 3",
        "Is Foley still in?",
        "is patient Full Code",
        "did we give the patient Insulin Glargine",
        "what is the patient's MRN",
        "patient B12 level",
        "Look under 'Serum Phosphorus' for it",
    ],
)
def test_clinical_text_is_left_as_written(asked, who):
    assert redact_text(asked, who) == asked


@pytest.mark.parametrize(
    ("who", "asked", "seen"),
    [
        (patient("May", "White"), "Mrs White's white count in May", "the patient's white count in May"),
        (patient("May", "White"), "May White white count", "the patient white count"),
        (patient("Tom", "Foley"), "Mr Foley's Foley output", "the patient's Foley output"),
        (patient("José", "O'Brien-Díaz"), "Jose Diaz's K", "the patient's K"),
        (patient("Alda42", "Marks830"), "Mrs Marks' K", "the patient's K"),
    ],
)
def test_a_name_is_known_however_it_is_spelled_or_whatever_else_it_means(who, asked, seen):
    assert redact_text(asked, who) == seen


BY_ONE_WORD = [
    "{}'s K",
    "{}\u2019s last potassium?",
    "what was {}'s lactate",
    "show me {}'s meds",
    "{}'s last CT",
    "last K for {}",
    "last K for {}?",
    "highest creatinine today for {}",
    "allergies for {} please",
    "is {} on heparin",
    "does {} have diabetes?",
    "Did {} get any lasix today",
    "is {} allergic to latex",
    "patient {}: last K",
    "{}: last K",
    "{} last K",
]


@pytest.mark.parametrize("typed", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    "surname", ["Smith", "Nguyen", "Wilson", "O'Brien", "Garc\u00eda-Lopez", "Kowalczyk"]
)
def test_a_surname_alone_names_another_patient(surname, typed):
    assert [asked for asked in BY_ONE_WORD if not is_refused(asked.format(typed(surname)))] == []


def is_refused(asked):
    try:
        redact_text(asked, patient())
    except OtherPatientNamed:
        return True
    return False


@pytest.mark.parametrize(
    "asked",
    [
        "Jones' K",
        "smiths last K",
        "last K, Nguyen",
        "when was Patel last seen in clinic",
        "pull up garcia",
        "what about Johnson?",
        "same for Lee",
        "Brown's K",
        "Foster's K",
        "last K for porter",
        "last K for White",
        "is Foley on heparin",
        "does Parkinson have any allergies",
        "Zzyzxington's last K",
        "is Zzyzxington allergic to latex",
        "K for a patient named zzyzxington",
    ],
)
def test_a_name_is_told_by_its_place_too(asked):
    assert is_refused(asked)


@pytest.mark.parametrize(
    "asked",
    [
        # Eponyms
        "last Braden",
        "trend for Braden?",
        "output for Foley today",
        "Foley's output",
        "does he have Parkinson's",
        "is he on anything for parkinsons",
        "Parkinson's meds",
        "Addison's labs",
        "copper for Wilson's?",
        "any Stevens Johnson",
        "history of Stevens-Johnson?",
        "Mallory Weiss tear?",
        "any Jones fracture",
        "anti-Smith result",
        "Smith antibody",
        "is the Dobhoff in",
        "Blake output overnight",
        "when was the Nissen",
        "Murphy's sign documented?",
        "Glasgow today",
        "is she on the Miller blade",
        "Foster mother with diabetes?",
        "job as porter",
        "brewer yeast allergy",
        # Brands and tests that the lexicon lacks
        "is she on Camila",
        "any order for Errin?",
        "last INR for Jantoven",
        "Envarsus level",
        "Envarsus's last dose",
        "what about Qelbree?",
        "is Ubrelvy on the list",
        "did Veozah get given",
        "does Auvelity have any refills",
        "last Fungitell",
        "result for Karius",
        "Kleihauer: last result",
        # Other owners, authors and places
        "tonight's K",
        "tommorow's labs",
        "pateint's last K",
        "OSH's creatinine",
        "is baby on ampicillin",
        "what did Patel order",
        "any records from Hopkins",
        "note by Patel",
        "does his wife Maria have a phone number",
        "brown stool?",
    ],
)
def test_eponyms_brands_and_authors_name_no_patient(asked):
    assert redact_text(asked, patient()) == asked


def test_the_patients_own_surname_is_taken_out_in_lower_case_too():
    assert redact_text("last K for okafor", patient()) == "last K for the patient"


def test_no_question_of_the_phrasebook_is_taken_for_another_patients():
    asked = [rule.say[0] for rule in load_phrasebook() if "other_patient" not in rule.code]
    assert list(filter(is_refused, asked)) == []


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["value", "given", "family"]), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(["id", "identifier", "name"]), JSON))
def test_a_malformed_patient_still_tells_a_stranger_apart(resource):
    with pytest.raises(OtherPatientNamed):
        redact_text("last K for patient 987654321987", resource)


def test_each_training_question_loses_its_number_and_nothing_else(public_data):
    with gzip.open(public_data / "fhir-agentbench" / "questions.csv.gz", "rt", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "train"]
    assert rows
    for row in rows:
        question = f"{row['question']} {row['assumption']}"
        number = next(word[:8] for word in question.split() if word[:8].isdigit() and len(word) >= 8)
        who = patient("", f"Patient_{number}", [number])
        assert redact_text(question, who) == question.replace(f" {number}", "")
