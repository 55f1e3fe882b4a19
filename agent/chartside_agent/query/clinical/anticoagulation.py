"""Keeps a heparin that is given for prophylaxis from passing for "anticoagulated"."""

import re
from collections.abc import Sequence

from chartside_agent.chart.caveats import UndecidedReason
from chartside_agent.chart.entries import Entry
from chartside_agent.chart.kinds import MEDICATIONS
from chartside_agent.chart.names import Lexicon, fold
from chartside_agent.chart.units import convert
from chartside_agent.query.selection import Selection, Verdict
from chartside_agent.query.syntax import Call

_TREATMENT = re.compile(r"anticoagulated|(?:therapeutic|full.dose) anticoagulation")
_PROPHYLAXIS_LIMITS: dict[str, dict[str, float]] = {
    "heparin": {"units": 7500},
    "enoxaparin": {"mg": 40, "mg/kg": 0.5},
    "dalteparin": {"units": 5000, "units/kg": 75},
    "fondaparinux": {"mg": 2.5},
}
"""The highest usual single dose for prophylaxis. Model-written; no clinician has reviewed them."""


async def doubt_prophylaxis(found: Selection, source: Call, calls: Sequence[Call]) -> Selection:
    """Leave undecided each heparin that may be for prophylaxis.

    It is not ruled out, since the same dose treats a small patient, or one whose kidneys are failing.
    """
    if source.name not in MEDICATIONS or not any(_TREATMENT.search(fold(str(arg))) for arg in source.args):
        return found
    return found.filter(lambda entry: _is_treatment(entry, found.chart.profile.names), "")


def _is_treatment(entry: Entry, lexicon: Lexicon) -> Verdict:
    drug = lexicon.classify(entry.label, "drugs")
    if not drug or drug.name not in _PROPHYLAXIS_LIMITS or _is_intravenous(entry, lexicon):
        return True
    if entry.number and entry.unit:
        for unit, limit in _PROPHYLAXIS_LIMITS[drug.name].items():
            if (convert(entry.number, entry.unit, unit) or 0) > limit:
                return True
    return UndecidedReason.PROPHYLACTIC_DOSE


def _is_intravenous(entry: Entry, lexicon: Lexicon) -> bool:
    route = lexicon.concept(entry.details.get("route", ""), "routes")
    is_rate = "rate" in entry.details or convert(1, entry.unit or "", "units/h") is not None
    return entry.kind == "infusions" or is_rate or bool(route and route.name.startswith("intravenous"))
