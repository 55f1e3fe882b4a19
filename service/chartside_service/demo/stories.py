"""The shape of a patient's file. Moments are written as `clock.py` says, and tables as `tables.py` says."""

from datetime import timedelta
from importlib.resources.abc import Traversable
from typing import Annotated, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, PlainValidator, ValidationError

from chartside_service.demo.clock import read_moment
from chartside_service.demo.tables import Table, read_table

Moment = Annotated[timedelta, PlainValidator(read_moment)]
Flowsheet = Annotated[Table, PlainValidator(read_table)]


class Written(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def read(cls, file: Traversable) -> Self:
        # The C loader is ten times as fast, but not every build of PyYAML has it.
        loader = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
        try:
            return cls.model_validate(yaml.load(file.read_text(encoding="utf-8"), loader))
        except (yaml.YAMLError, ValidationError) as error:
            raise ValueError(f"{file.name}: {error}") from error


class Allergy(Written):
    to: str
    category: Literal["medication", "food", "environment"] = "medication"
    reaction: str
    severity: Literal["mild", "moderate", "severe"]
    noted: Moment


class Condition(Written):
    name: str
    onset: Moment
    resolved: Moment | None = None


class Vaccine(Written):
    name: str
    at: Moment


class Device(Written):
    name: str
    site: str | None = None
    placed: Moment
    removed: Moment | None = None


class Hold(Written):
    """Doses that fall due from `start` until `end` are not given."""

    start: Moment
    end: Moment | None = None
    reason: str


class Prescription(Written):
    drug: str
    dose: str
    route: str
    frequency: str
    start: Moment
    end: Moment | None = None
    reason: str | None = None


class Order(Prescription):
    """In hospital, doses are given on the frequency's schedule. From a clinic, they are dispensed."""

    stopped_for: str | None = None
    held: Hold | None = None
    given: tuple[Moment, ...] = ()
    """When an as-needed dose was taken."""
    filled: tuple[Moment, ...] = ()
    """When the pharmacy handed over 30 days' supply."""


class Infusion(Written):
    drug: str
    unit: str
    rates: dict[Moment, float]
    end: Moment | None = None


class Culture(Written):
    """With no `reported` it is still incubating. Once reported, with no organism, it is negative."""

    specimen: str
    at: Moment
    reported: Moment | None = None
    organism: str | None = None
    susceptibility: dict[str, Literal["S", "I", "R"]] = {}


class Procedure(Written):
    name: str
    at: Moment
    minutes: int = 30


class Report(Written):
    name: str
    at: Moment
    conclusion: str


class CarePlan(Written):
    title: str
    at: Moment
    activities: tuple[str, ...]


class Note(Written):
    """Each line of the text is a section: `Heading: words`."""

    kind: str
    at: Moment
    html: bool = False
    text: str


class Visit(Written):
    kind: Literal["elective admission", "emergency admission", "emergency", "clinic"]
    reason: str
    arrived: Moment | None = None
    """When the emergency visit that led to this admission began."""
    start: Moment
    end: Moment | None = None
    disposition: str | None = None
    wards: dict[Moment, str]
    """Where the patient went, and when. Time in an intensive care unit is also an encounter of its own."""
    diagnoses: tuple[str, ...] = ()
    code_status: dict[Moment, str] = {}
    results: tuple[Flowsheet, ...] = ()
    """Measurements that are recorded just as written."""
    vitals: Flowsheet = Table()
    """The course that routine vital signs follow, give or take, until the visit ends."""
    fluids: Flowsheet = Table()
    """Likewise for intake and output, in mL a shift."""
    cultures: tuple[Culture, ...] = ()
    orders: tuple[Order, ...] = ()
    infusions: tuple[Infusion, ...] = ()
    procedures: tuple[Procedure, ...] = ()
    lines: tuple[Device, ...] = ()
    reports: tuple[Report, ...] = ()
    pending: dict[str, Moment] = {}
    care_plans: tuple[CarePlan, ...] = ()
    notes: tuple[Note, ...] = ()


class Story(Written):
    given: str
    family: str
    mrn: str
    sex: Literal["female", "male"]
    age: int
    race: str
    hispanic: bool = False
    language: str = "English"
    marital_status: str | None = None
    story: str
    questions: tuple[str, ...]
    ranges: dict[str, tuple[float, float]] = {}
    """Reference ranges that differ from an adult's."""
    social: dict[str, str] = {}
    allergies: tuple[Allergy, ...] | Literal["none known"] = ()
    """Left out, the chart has no allergy record at all."""
    problems: tuple[Condition, ...] = ()
    vaccines: tuple[Vaccine, ...] = ()
    implants: tuple[Device, ...] = ()
    home_meds: tuple[Prescription, ...] = ()
    visits: tuple[Visit, ...]
    """The earliest first."""

    @property
    def name(self) -> str:
        return f"{self.given} {self.family}"

    @property
    def id(self) -> str:
        return f"{self.given}-{self.family}".lower()
