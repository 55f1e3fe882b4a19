"""Why a question goes unanswered, and what to ask instead."""

from chartside_agent.answers import Finding

_LOOKUPS = ["What was the last creatinine?", "Which medications are active?", "Summarise the chart."]

MODEL_REASONS = {
    "advice": "Chartside reports what the chart records, and gives no clinical advice.",
    "prognosis": "Chartside reports what the chart records, and makes no predictions.",
    "action": "Chartside only reads the chart. It can't place orders or change anything.",
    "other_patient": "The question names another patient, or several. Ask from that patient's own chart.",
    "derived": "Chartside computes no risk scores or derived values. Ask for what they are made from.",
    "unclear": "This wasn't understood as a question about the patient's chart. Try wording it another way.",
}
"""The reasons that a program can give to `decline`."""

_REASONS = {
    **MODEL_REASONS,
    "no_program": "No working program was found for this question. Try asking for one thing at a time.",
    "out_of_tokens": "The question took more working than is allowed. Try asking for one thing at a time.",
}


def declined(reason: str) -> Finding:
    suggestions = [] if reason == "other_patient" else _LOOKUPS
    return Finding(status="declined", text=_REASONS[reason], reason=reason, suggestions=suggestions)
