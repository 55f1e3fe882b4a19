"""Imaging reports and clinical notes."""

from base64 import b64encode
from html import escape

from chartside_service.demo.record import Record, Stay, hospital
from chartside_service.demo.stories import Note
from chartside_service.demo.terms import LOINC, US_CORE, Json, coded


def add_documents(record: Record, stay: Stay) -> None:
    for report in stay.visit.reports:
        of_the_heart = report.name in ("ECG", "Echocardiogram")
        category = ("LP29708-2", "Cardiology") if of_the_heart else ("LP29684-5", "Radiology")
        record.add(
            "DiagnosticReport",
            status="final",
            category=[coded(LOINC, *category)],
            code=record.terms.concept("tests", report.name),
            subject=record.patient,
            encounter=stay.encounter_at(report.at),
            effectiveDateTime=record.clock.instant(report.at),
            issued=record.clock.instant(report.at),
            performer=[hospital()],
            conclusion=report.conclusion,
        )
    for note in stay.visit.notes:
        record.add(
            "DocumentReference",
            status="current",
            docStatus="final",
            type=record.terms.concept("notes", note.kind),
            category=[coded(US_CORE + "CodeSystem/us-core-documentreference-category", "clinical-note")],
            subject=record.patient,
            date=record.clock.instant(note.at),
            author=[hospital()],
            content=[{"attachment": _attachment(record, note)}],
            context={"encounter": [stay.encounter_at(note.at)]},
        )


def _attachment(record: Record, note: Note) -> Json:
    if not note.html:
        return {"contentType": "text/plain; charset=utf-8", "data": _encoded(note.text), "title": note.kind}
    sections = (line.split(": ", 1) for line in note.text.splitlines())
    body = "".join(f"<h2>{escape(heading)}</h2><p>{escape(words)}</p>" for heading, words in sections)
    page = f"<html><body><h1>{escape(note.kind)}</h1>{body}</body></html>"
    binary = record.add(
        "Binary", contentType="text/html", securityContext=record.patient, data=_encoded(page)
    )
    return {"contentType": "text/html", "url": binary["reference"], "title": note.kind}


def _encoded(text: str) -> str:
    return b64encode(text.encode()).decode()
