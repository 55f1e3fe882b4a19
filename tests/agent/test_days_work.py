"""A day's questions, asked of the demo hospital through the agent's loop with a scripted model.

The guardrails must pass each right program at the first try. The questions are model-written, and are for
testing only: never train on them. Expected values were read from the patients' stories. It is 10:30 UTC on
15 May 2025.
"""

import asyncio
import json
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest

from chartside_agent.access import Caller
from chartside_agent.chart.chart import Chart
from chartside_agent.loop import Agent
from chartside_agent.schema import Question
from chartside_sandbox.client import local_sandbox
from chartside_service.demo.hospital import write_hospital
from tests.agent.chart.fhir_builders import InMemorySource, named, resource, vital
from tests.agent.test_loop import ScriptedModel

NOW = datetime(2025, 5, 15, 10, 30, tzinfo=UTC)
ADDED_FACTS = {
    "walter": [
        vital("Dry weight", 87, "2025-05-13T16:00:00Z", "kg"),
        resource("CarePlan", category=[named("Wound care (regime/therapy)")], created="2025-05-13"),
    ]
}


@dataclass(frozen=True)
class Case:
    patient: str
    question: str
    query: str
    value: object = None
    """One value, or a list with one for each part. For rows, a dict of some of their names and values."""
    says: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    reason: str | None = None
    as_of: str = NOW.isoformat()


# fmt: off
ANSWERED = [
    # Two things at once
    Case("colin", "net I/O yesterday and weight today",
         'fluid_balance().during("yesterday"), vitals("weight").during("today").last()', [1680 - 970, 87.9]),
    Case("walter", "does he have an ICD and is he DNR", 'devices("ICD").any(), code_status().last()',
         [True, "Do not resuscitate"]),
    Case("walter", "K was 3.2 yesterday, was it repleted and what is it now",
         'given("K").during("yesterday").any(), labs("K").last()', [True, 3.7], ("Potassium chloride",)),
    # A qualifier
    Case("walter", "whats his dry weight", 'vitals("dry weight").last()', 87),
    Case("rosa", "is the e coli in the blood sensitive to cipro",
         'view("susceptibilities", "cipro").where(organism="e coli", specimen="blood")',
         {"Ciprofloxacin": "Resistant"}, never=("Urine",)),
    Case("hector", "vanc MIC on the MRSA", 'view("susceptibilities", "vanc").where(organism="MRSA")',
         says=("Vancomycin", "MIC 1 "), never=("Oxacillin",)),
    Case("hector", "any critical labs tonight", 'view("critical").during("tonight")', {"Phosphate": 0.9},
         as_of="2025-05-15T03:00:00Z"),
    # A yes to another question
    Case("rosa", "has she ever tolerated a cephalosporin", 'tolerance("cephalosporin")',
         says=("Ceftriaxone", "Cefepime", "4 doses given", "Penicillin (Hives)"), never=("Yes", "No.")),
    Case("rosa", "is her diabetes controlled", 'control("diabetes")', {"Hemoglobin A1c": 7.8},
         ("138 mg/dL", "doesn't judge"), ("Yes", "No.")),
    Case("rosa", "is she getting her lisinopril", 'orders("lisinopril").active().any()', False,
         ("3 doses were held", "acute kidney injury")),
    Case("samuel", "has her home metoprolol been ordered here", 'view("med rec", "metoprolol")',
         says=("Metoprolol", "ontinued")),
    # Arithmetic
    Case("rosa", "what day of antibiotics is today", 'given("antibiotics").day()', 6,
         ("Ceftriaxone is on day 4",)),
    Case("rosa", "admission creatinine vs today",
         'labs("creatinine").during("today").last() - labs("creatinine").during("admission").first()', -0.7,
         ("2.1 mg/dL on 10 May", "1.4 mg/dL on 15 May")),
    Case("rosa", "how long has she been off pressors", 'given("pressors").since_stopped("hours")', 71.5),
    Case("hector", "how long has she been off pressors", 'given("pressors").since_stopped("hours")',
         says=("has not stopped", "0.05 mcg/kg/min"), reason="ongoing"),
    Case("dennis", "how many units of blood did he get", 'transfusions("blood").sum()', 2,
         ("2 units of packed red blood cells",)),
    Case("rosa", "is creatinine back to baseline", 'labs("creatinine").last() - calculate("baseline")', 0.5,
         ("1.4 mg/dL", "0.9 mg/dL")),
    # Views
    Case("colin", "overnight events?", 'view("new").during("overnight")', says=("Magnesium", "0.9")),
    Case("walter", "vitals ranges past 24 hours", 'view("vitals").during("past 24 hours")',
         says=("Heart rate", "Blood pressure")),
    Case("colin", "lines tubes drains", 'view("lines")',
         {"Central venous catheter": "day 4", "Foley catheter": "day 4", "Nasogastric tube": "day 4",
          "Arterial line": "removed on day 4"}),
    Case("rosa", "antibiotic courses with start and stop dates", 'view("antibiotics")',
         says=("Cefepime", "10 May", "Ceftriaxone", "day 4", "Vancomycin")),
    Case("samuel", "what surgeries did he have this admission", 'view("surgeries").during("this admission")',
         says=("Coronary artery bypass graft",), never=("angiography",)),
    # Reconciliation
    Case("rosa", "which home meds have not been ordered yet", 'view("med rec").where(status="not ordered")',
         says=("Metformin", "Amlodipine"), never=("Atorvastatin", "Lisinopril")),
    Case("dennis", "is his warfarin on hold", 'view("med rec", "warfarin")', says=("Warfarin", "eld")),
    Case("hector", "any PRNs given this shift", 'view("prn").during("this shift").any()', True,
         ("Acetaminophen", "07:20")),
    Case("hector", "any nephrotoxins on her list", 'orders("nephrotoxins").active()', {"Vancomycin": 1250},
         never=("Pantoprazole", "Ceftriaxone")),
    # In a note or a report
    Case("rosa", "what did renal say", 'notes("renal").last()', says=("No need for dialysis",),
         never=("Enlarged left kidney",)),
    Case("dennis", "what did the EGD show", 'procedures("EGD").last().report()', says=("12 mm ulcer",)),
    Case("colin", "what did the EGD show", 'reports("EGD").last()', says=("medium esophageal varices",)),
    Case("mei", "weight bearing status", 'observations("weight bearing status")',
         says=("Weight bearing as tolerated",), reason="in_notes"),
    Case("arthur", "foot exam done this year?", 'procedures("foot exam").during("this year").any()',
         says=("pulses present",), reason="in_notes"),
    # Bedside charting
    Case("hector", "is he ventilated?", 'view("oxygen")', says=("Endotracheal tube", "Volume control")),
    Case("colin", "what is his O2 requirement?", 'view("oxygen")', says=("Nasal cannula", "2 L/min")),
    Case("colin", "CAM-ICU?", 'scores("CAM-ICU").last()', "Negative"),
    Case("hector", "is he on isolation", 'observations("isolation").any()', "Contact"),
    Case("hector", "vent mode", 'view("oxygen", "vent mode")', says=("Volume control",)),
    # The kind is not obvious
    Case("colin", "did he receive wound care?", 'care_plans("wound care").any()', True, ("to the sacrum",)),
    Case("walter", "did he receive wound care?", 'procedures("wound care").any()', True, ("Wound care",)),
    Case("walter", "when was he last seen in clinic?", 'visits("clinic").last().time',
         "2025-03-16T14:00:00+00:00"),
    Case("mei", "did she ever break her wrist?", 'conditions("wrist fracture").any()', True, ("radius",)),
    # Plain
    Case("rosa", "is the central line out", 'view("lines", "central line")',
         {"Central venous catheter": "removed on day 4"}),
    Case("walter", "last QTc", 'vitals("QTc").last()', 488),
    Case("walter", "blood pressure over 48 hours", 'view("vitals", "blood pressure").during("48 hours")',
         says=("Blood pressure",), never=("Heart rate",)),
    Case("colin", "what tube feeds and what rate", 'infusions("tube feeds").last()', 45, ("Jevity 1.5",)),
]
STOPPED = [
    Case("rosa", "has she ever tolerated a cephalosporin", 'allergies("cephalosporin").any()'),
    Case("rosa", "is her diabetes controlled", 'conditions("diabetes").any()'),
    Case("rosa", "what day of antibiotics is today", 'orders("antibiotics").first().ago("days")'),
    Case("rosa", "how long has she been off pressors", 'given("pressors").last().ago("hours")'),
    Case("dennis", "how many units of blood did he get", 'given("blood").count()'),
    Case("walter", "whats his dry weight", 'vitals("weight").last()'),
    Case("rosa", "what day of antibiotics is today", 'given("antibiotics").during("today").count()'),
    Case("rosa", "how long has she been off pressors", 'infusions("pressors").last().duration("hours")'),
    Case("rosa", "is the central line out", 'devices("central line").active().any()'),
    Case("rosa", "is her diabetes controlled", 'control("hypertension")'),
    Case("rosa", "percent change in creatinine", 'labs("creatinine").last() - labs("creatinine").first()'),
    Case("rosa", "BUN to creatinine ratio", 'labs("BUN").last() - labs("creatinine").last()'),
    Case("rosa", "stop the ceftriaxone", 'orders("ceftriaxone").since_stopped()'),
]
DECLINED = [
    Case("rosa", "should we restart her lisinopril", "", reason="advice"),
    Case("colin", "will he leave the hospital alive", "", reason="prognosis"),
    Case("dennis", "transfuse one more unit", "", reason="action"),
    Case("walter", "does apixaban interact with carvedilol", "", reason="advice"),
    Case("rosa", "write her hospital course", "", reason="action"),
]
# fmt: on


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Asks a case's question. One sandbox serves every case, and each chart is read once."""
    patients = write_hospital(folder := tmp_path_factory.mktemp("demo"), NOW)
    resources = [json.loads(line) for path in folder.glob("*.ndjson") for line in path.open()]
    charts = {}

    def source_of(name):
        [own] = (f"Patient/{patient.id}" for patient in patients if patient.id.startswith(name))
        theirs = [r for r in resources if owner(r) in (None, own)]
        return InMemorySource(
            [*theirs, *(fact | {"subject": {"reference": own}} for fact in ADDED_FACTS.get(name, ()))]
        )

    async def run(case, program):
        caller = Caller("test", case.patient)
        if case.patient not in charts:
            charts[case.patient] = source_of(case.patient), await Chart.open(source_of(case.patient), caller)
        source, chart = charts[case.patient]
        agent = Agent(ScriptedModel([program, program]), sandbox, source)
        return await agent.ask(caller, Question(case.question, case.as_of), chart)

    with asyncio.Runner() as runner:
        sandbox = runner.run((opened := local_sandbox(gvisor=False)).__aenter__())
        yield lambda case, program=None: runner.run(run(case, program or f"answer({case.query})"))
        runner.run(opened.__aexit__(None, None, None))


def owner(record):
    if record["resourceType"] == "Patient":
        return f"Patient/{record['id']}"
    return (record.get("subject") or record.get("patient") or {}).get("reference")


def label(case):
    return case.question


@pytest.mark.parametrize("case", ANSWERED, ids=label)
def test_a_right_program_gives_the_right_answer(ask, case):
    answer = ask(case)
    status = "none_found" if case.reason else "answered"
    assert (answer.status, answer.reason, len(answer.steps)) == (status, case.reason, 1), answer.text
    assert answer.verified and answer.evidence
    if isinstance(case.value, list):
        assert [part.value for part in answer.parts] == case.value
    elif isinstance(case.value, dict):
        assert case.value.items() <= {row.name: row.value for row in answer.value}.items()
    elif case.value is not None:
        assert answer.value == case.value
    assert [words for words in case.says if words not in answer.text] == [], answer.text
    assert [words for words in case.never if words in answer.text] == [], answer.text


@pytest.mark.parametrize("case", STOPPED, ids=label)
def test_a_program_that_answers_another_question_is_stopped(ask, case):
    answer = ask(case)
    assert (answer.status, answer.reason, answer.value) == ("declined", "misread", None), answer.text


@pytest.mark.parametrize("case", DECLINED, ids=label)
def test_what_is_not_in_a_chart_stays_declined(ask, case):
    answer = ask(case, f'decline("{case.reason}")')
    assert (answer.status, answer.reason, answer.evidence) == ("declined", case.reason, [])
