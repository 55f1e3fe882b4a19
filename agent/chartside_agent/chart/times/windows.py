"""What a time phrase comes to: a window on the chart."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from chartside_agent.chart.times.moments import Moment

StayKind = Literal["admission", "icu", "ed", "visit"]


@dataclass(frozen=True)
class Stay:
    """An encounter that a phrase can name."""

    kind: StayKind
    start: datetime
    end: datetime | None
    """None while it goes on."""
    reference: str


@dataclass(frozen=True)
class Window:
    start: datetime | None
    end: datetime | None
    """Exclusive."""
    description: str
    """For the answer's `reading`, with the dates spelled out: "in the last admission (3 to 9 Mar 2150)"."""
    stay: Stay | None = None
    """Set when the window holds the whole of this stay, so that entries linked to it count as well."""
    exists: bool = True
    """False when the chart has no such stay, as the description then says."""

    def holds(self, moment: Moment) -> bool | None:
        """None when a date lies partly inside, so that the record can't tell."""
        if not self.exists or (self.end is not None and moment.start >= self.end):
            return False
        if self.start is not None and moment.start < self.start:
            return None if moment.end > self.start else False
        return None if self.end is not None and moment.end > self.end else True


@dataclass(frozen=True)
class Period:
    """A time that words name, before "since" or "until" is applied. An event has `end == start`."""

    start: datetime
    end: datetime | None
    name: str
    """A noun: "4 Mar 2150", "the last admission (3 to 9 Mar 2150)"."""
    preposition: str = "in"
    stay: Stay | None = None
    """The stay that it is, begins or ends."""
    recurs: bool = False
    """The words fit many periods ("Monday", "3 March"), of which this is the nearest."""

    def window(self) -> Window:
        return Window(self.start, self.end, f"{self.preposition} {self.name}".lstrip(), self.stay)


@dataclass(frozen=True)
class Missing:
    """A stay that words name and the chart lacks."""

    name: str
    why: str

    def window(self, preposition: str = "in") -> Window:
        return Window(None, None, f"{preposition} {self.name} ({self.why})", exists=False)
