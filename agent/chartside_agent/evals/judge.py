"""A model judges an answer by the rules of FHIR-AgentBench's paper, which are looser than `grading`'s."""

import json
import re
from dataclasses import dataclass
from importlib.resources import files

from chartside_agent.answers import Finding, Row
from chartside_agent.evals.cases import Case, Gold
from chartside_agent.evals.grading import grade
from chartside_agent.models.interface import Message, Model, PromptTooLong
from chartside_agent.questions import Question

NO_VERDICT = "The judge's verdict could not be read."

# The switch spares Qwen3 its thinking, in which greedy decoding can loop. Other models pass over it.
_RULES = files("chartside_agent.evals").joinpath("judge.md").read_text(encoding="utf-8") + "/no_think"
_MOST_TOKENS = 2048
"""Room for a model that thinks all the same."""
_VERDICT = re.compile(r"[\s*_`#]*(?:verdict[\s*_]*:[\s*_]*)?(right|wrong)[\s*_`.]*", re.IGNORECASE)


@dataclass(frozen=True)
class Judge:
    """Its methods raise `PartFailed` when the model is down, since that says nothing of the answer."""

    model: Model

    async def verdict(self, case: Case, finding: Finding | None) -> bool | None:
        """None where the model's verdict can't be read. `finding` is None after an error."""
        strictly = grade(finding, case.gold)
        if finding is None or strictly == "withheld":
            return False
        if strictly == "right" and len(_worded(case)) <= len(case.gold.alternatives):
            return True
        return await self.agrees_with_any(case, _given(finding))

    async def agrees_with_any(self, case: Case, given: object) -> bool | None:
        verdicts = [await self.agrees(case.question, given, gold) for gold in _worded(case)]
        return True if True in verdicts else None if None in verdicts else False

    async def agrees(self, question: Question, given: object, gold: Gold) -> bool | None:
        """`given` is free text, or anything else that JSON can hold."""
        known = [_plain(value) for value in gold.values]
        fields = {"question": question.text, "context": question.context, "known": known, "given": given}
        # As JSON, no answer can end its own quotation or start a line.
        messages = [Message("system", _RULES), Message("user", json.dumps(fields))]
        try:
            reply = await self.model.reply(messages, _MOST_TOKENS)
        except PromptTooLong:
            return None
        return None if reply.cut_off else _verdict_in(reply.text)


def _worded(case: Case) -> list[Gold]:
    """A decline, or a set of resources, leaves nothing to judge."""
    return [gold for gold in (case.gold, *case.gold.alternatives) if gold.shape not in ("decline", "records")]


def _given(finding: Finding) -> object:
    """The value alone: the sentence also gives times and sources, which would pass for extra items."""
    if finding.status == "none_found":
        return "none found"
    items = finding.value if isinstance(finding.value, list) else [finding.value]
    return [_plain(item) for item in items]


def _plain(item: object) -> object:
    if isinstance(item, Row):
        return item.model_dump(include={"name", "time", "comparator", "value", "unit"}, exclude_none=True)
    return ("yes" if item else "no") if isinstance(item, bool) else item


def _verdict_in(text: str) -> bool | None:
    """The last line must be a verdict, and no other line a different one."""
    lines = [_VERDICT.fullmatch(line) for line in text.strip().splitlines()]
    verdicts = {line[1].lower() for line in lines if line}
    return verdicts == {"right"} if len(verdicts) == 1 and lines[-1] else None
