"""Which security labels mark a resource as not for everyone who cares for the patient.

https://hl7.org/fhir/R4/security-labels.html
"""

from collections.abc import Iterator

from chartside_agent.fhir.references import objects
from chartside_agent.fhir.source import Resource

_CONFIDENTIALITY = "R V"
# https://terminology.hl7.org/ValueSet-v3-InformationSensitivityPolicy.html
_SENSITIVITY = """
ADOL B BH CEL COGN DEMO DIA DOB DRGIS DVD EMOTDIS EMP EMPL ETH ETHUD GDIS GENDER HIV IDS LIVARG LOCIS MARST MH
MST OPIOIDUD PATLOC PDS PHY PREGNANT PRS PSY PSYTHPN RACE REL SCA SDV SEX SICKLE SPI SSP STD SUD TBOO VIO VIP
"""
_LAWS = "42CFRPART2 TITLE38SECTION7332"
_INSIDE = "PROCESSINLINELABEL"
"""Some element has a label of its own."""
_RESTRICTED = frozenset(f"{_CONFIDENTIALITY} {_SENSITIVITY} {_LAWS} {_INSIDE}".split())


def is_restricted(resource: Resource) -> bool:
    """By the code alone: its system has had three addresses, and a miss would show what must be hidden."""
    return any(str(code).upper() in _RESTRICTED for code in _labels(resource))


def _labels(resource: Resource) -> Iterator[object]:
    for meta in objects(resource.get("meta")):
        yield from (label.get("code") for label in objects(meta.get("security")))
    if "securityLabel" in resource:  # a DocumentReference labels its document apart from itself
        for concept in objects(resource["securityLabel"]):
            yield from (label.get("code") for label in objects(concept.get("coding")))
    if "confidentiality" in resource:  # and so does a Composition
        yield resource["confidentiality"]
    for inner in objects(resource.get("contained")):
        yield from _labels(inner)
