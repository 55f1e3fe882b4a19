"""The objections to a program. A model hears them, so their wording is part of the dialect."""

import re
from collections.abc import Sequence

from chartside_agent.chart.queries.evaluate import SOURCES
from chartside_agent.programs.misreadings.asked import Asked
from chartside_agent.programs.misreadings.cues import cues
from chartside_agent.programs.misreadings.inventions import invented_period, invention
from chartside_agent.programs.misreadings.omissions import omission
from chartside_agent.programs.written import Written, parsed
from chartside_agent.questions import Question


def misreading(
    question: Question, program: str, seen: str = "", copies: bool = True, earlier: Sequence[str] = ()
) -> str | None:
    """Why the program does not answer the question, if that can be told without running it.

    `seen` is what the `earlier` steps printed. A model that `copies` must quote every name and time phrase as
    it was said or seen; a larger one may put them in its own words.
    """
    earlier = [step for step in earlier if parsed(step)]
    written = Written.read("\n".join([*earlier, program]) if goes_on(program) else program)
    if written is None:
        return None
    if objection := invention(question, written, seen) if copies else invented_period(question, written):
        return objection
    # "Today's, or else the last one": an earlier step may have taken up the time phrase, and found nothing.
    looked = Written.read("\n".join([*earlier, program])) or written
    asked = Asked.read(question.text, looked.quotes)
    return omission(question, asked, written, copies) or _wrong_result(asked, written)


def goes_on(program: str) -> bool:
    """It answers from the variables of earlier steps, with no query of its own."""
    written = Written.read(program)
    return written is not None and written.uses.isdisjoint((*SOURCES, "retrieve"))


def _wrong_result(asked: Asked, written: Written) -> str | None:
    for result in cues().results:
        if written.result in result.never and asked.search(re.compile(rf"^(?:{result.say})(?!\w)")):
            return f"The question asks for {result.wants}."
    return None
