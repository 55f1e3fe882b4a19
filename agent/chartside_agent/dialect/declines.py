"""The findings for a question that goes unanswered, each with its reason."""

from collections.abc import Mapping, Sequence

from chartside_agent.schema import Finding, Subject

PROGRAM_DECLINE_REASONS = {
    "advice": "Chartside reports what the chart records, and gives no clinical advice.",
    "prognosis": "Chartside reports what the chart records, and makes no predictions.",
    "action": "Chartside only reads the chart. It can't place orders or change anything.",
    "other_patient": "The question names another patient, or several. Ask from that patient's own chart.",
    "derived": "This was not read as a value that Chartside computes. Ask for what it is made from.",
    "unclear": "This wasn't understood as a question about the patient's chart. Try wording it another way.",
}
"""The reasons that a program can give to `decline`, with the sentence for each."""

_DECLINE_TEXTS = {
    **PROGRAM_DECLINE_REASONS,
    "no_program": "No working program was found for this question. Try asking for one thing at a time.",
    "misread": "The question was not fully understood, so no answer is given.",
    "not_answered": "This part of the question was not looked up. Ask it on its own.",
    "unsure": "The model is not sure that it understood the question, so no answer is given.",
    "out_of_tokens": "The question took more working than is allowed. Try asking for one thing at a time.",
    "chart_too_large": "This chart is too large to read for this question, so no answer is given.",
}


def build_decline(reason: str) -> Finding:
    """Return the finding that declines a question, for one of a program's reasons or one of the host's."""
    return Finding(status="declined", text=_DECLINE_TEXTS[reason], reason=reason)


def decline_part(reason: str, words: str | None) -> Finding:
    """Return the decline of one part of a question. Its reading is the asker's `words` for that part."""
    return Finding(status="declined", text=_DECLINE_TEXTS[reason], reason=reason, reading=words or None)


def withhold_finding(finding: Finding, objection: str | None, sought: Mapping[str, Sequence[str]]) -> Finding:
    """Return a decline in place of a doubtful finding, which says how the question was read.

    With no `objection`, the doubt is the model's low confidence. `sought` maps each kind of entry that the
    program searched to the names that it searched for.
    """
    reason = "misread" if objection else "unsure"
    understood = finding.reading if finding.verified else None
    sentences = [_DECLINE_TEXTS[reason], understood and f"It was read as: {understood}.", objection]
    return Finding(
        status="declined",
        text=" ".join(filter(None, sentences)),
        reading=understood,
        reason=reason,
        subjects=[Subject(kind, name) for kind in sorted(sought) for name in (*sought[kind], None)],
    )
