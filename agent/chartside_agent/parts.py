"""Joins the findings for the several things that a question asks into one finding with `parts`.

A client may know nothing of parts, so the other fields describe the whole question. The value is never one
part's own, there is none if any part is withheld, and the text has a line for every part.
"""

from collections.abc import Sequence

from chartside_agent.chart.caveats import Caveat, CaveatCode
from chartside_agent.dialect.declines import build_decline
from chartside_agent.query.finding import to_finding, to_section
from chartside_agent.query.selection import Selection
from chartside_agent.schema import Finding, Notice, Part, Row, Status


def to_joint_finding(results: Sequence[Selection | Finding]) -> Finding:
    """Build the finding for all that a program passed to `answer`: evaluated queries, and declines."""
    findings = [to_finding(result) if isinstance(result, Selection) else result for result in results]
    if len(findings) == 1:
        return findings[0]
    rows = [
        row
        for result, finding in zip(results, findings, strict=True)
        if isinstance(result, Selection) and finding.status == "answered"
        for row in to_section(result, finding.reading)
    ]
    return join_parts(findings, rows)


def join_parts(findings: Sequence[Part], rows: Sequence[Row] = ()) -> Finding:
    """Return one finding with these parts. `rows` are its value, if it has one."""
    parts = [Part(**{field: getattr(each, field) for field in Part.model_fields}) for each in findings]
    declined = [part for part in parts if part.status == "declined"]
    # Once another patient is named, it is not certain whom the rest is about.
    if any(part.reason == "other_patient" for part in declined):
        return build_decline("other_patient")
    if len(declined) == len(parts):
        return build_decline(parts[0].reason or "unclear")
    status, reason = _overall_status(parts)
    read = [part for part in parts if part.status != "declined"]
    evidence = _merge_evidence(parts)
    return Finding(
        status=status,
        kind="rows" if status == "answered" else None,
        value=list(rows) if status == "answered" else None,
        text="\n".join([*_describe_shortfall(parts), *map(_describe_part, parts)]),
        reading="; ".join(part.reading or "" for part in read),
        verified=all(part.verified for part in read),
        evidence=evidence,
        evidence_total=len(evidence),
        warnings=_merge_warnings(parts, status),
        reason=reason,
        parts=parts,
    )


def _overall_status(parts: Sequence[Part]) -> tuple[Status, str | None]:
    """Return the whole's status and reason, which are those of the part that is least settled."""
    first = {part.status: part for part in reversed(parts)}
    if "incomplete" in first:
        return "incomplete", first["incomplete"].reason
    if "declined" in first:
        return "incomplete", "part_declined"
    return ("answered", None) if "answered" in first else ("none_found", parts[0].reason)


def _describe_shortfall(parts: Sequence[Part]) -> list[str]:
    """Return an opening line if any part has no answer, so that the first line can't pass for the whole."""
    answered = sum(part.status == "answered" for part in parts)
    if answered in (0, len(parts)):
        return []
    return [
        f"Only {answered} of the question's {len(parts)} parts {'is' if answered == 1 else 'are'} answered."
    ]


def _describe_part(part: Part) -> str:
    """Return a part's sentence, after its reading if the sentence alone would not say what it is about."""
    if part.status == "declined":
        return (
            f'Not answered: "{part.reading}". {part.text}' if part.reading else f"Not answered: {part.text}"
        )
    is_bare = part.kind == "boolean" or part.reason == "partial_record"
    return f"{part.reading}: {part.text}" if is_bare and part.verified else part.text


def _merge_evidence(parts: Sequence[Part]) -> list[Row]:
    rows: dict[object, Row] = {}
    for part in parts:
        for row in part.evidence:
            rows.setdefault((row.reference, row.name, row.time, row.value), row)
    return list(rows.values())


def _merge_warnings(parts: Sequence[Part], status: Status) -> list[Notice]:
    """Return the parts' warnings, and one for each part that the rows of an answer leave out."""
    absent = [
        Caveat(CaveatCode.NOTHING_FOUND, f"Nothing was found for: {part.reading}.").to_notice()
        for part in parts
        if status == "answered" and part.status == "none_found"
    ]
    return list(dict.fromkeys([*absent, *(warning for part in parts for warning in part.warnings)]))
