"""Suggests questions in place of one that went unanswered, each with a program that answers on this chart.

A suggestion that is taken up runs its program, and not the model, so it can't be declined.
"""

import asyncio
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from chartside_agent.chart.chart import Chart
from chartside_agent.chart.kinds import KINDS, MEASUREMENTS
from chartside_agent.concurrency import time_left, to_thread_if_large
from chartside_agent.dialect.glossary import find_listed_names
from chartside_agent.errors import ChartsideError
from chartside_agent.events import StageStarted
from chartside_agent.guardrails.clauses import Clause
from chartside_agent.query.evaluate import evaluate
from chartside_agent.query.fields import FIELDS
from chartside_agent.query.finding import to_finding
from chartside_agent.query.name_filter import filter_by_name
from chartside_agent.query.overviews import SUMMARY_KINDS
from chartside_agent.query.selection import select_all
from chartside_agent.query.syntax import QueryError, RecordedQuery, call
from chartside_agent.schema import Finding, Part, Question, Subject

MAX_SUGGESTIONS = 3
_MAX_SECONDS = 5
"""The longest that suggestions may delay an answer. Those that were checked by then are offered."""
_MAX_EXTRA_KINDS = 3
"""How many kinds of entry may be tried beyond those that the question itself read."""
_MAX_NAME_LENGTH = 120
_NOTHING_TO_SUGGEST = ("other_patient", "chart_too_large")


@dataclass(frozen=True)
class Suggestion:
    """A question, and the query that answers it: a kind of entry, any name, and steps with no arguments."""

    question: str
    kind: str
    steps: tuple[str, ...] = ()
    name: str | None = None

    @property
    def program(self) -> str:
        name = json.dumps(self.name, ensure_ascii=False) if self.name else ""
        steps = "".join(f".{step}" if step in FIELDS else f".{step}()" for step in self.steps)
        return f"answer({self.kind}({name}){steps})"

    @property
    def query(self) -> RecordedQuery:
        source = call(self.kind, self.name) if self.name else call(self.kind)
        return RecordedQuery(calls=[source, *map(call, self.steps)])


_Wording = tuple[str, tuple[str, ...]]
_ANY_RECORD: _Wording = ("Is there any record of {}?", ("any",))
_ABOUT_ONE: Mapping[str, Sequence[_Wording]] = {
    **{kind: [("What was the last {}?", ("last",))] for kind in MEASUREMENTS},
    "cultures": [("What was the last microbiology result for {}?", ("last",))],
    "orders": [("Is the patient on {}?", ("active", "any")), ("When was {} last ordered?", ("last", "time"))],
    "given": [("When was {} last given?", ("last", "time"))],
    "home_meds": [("Is {} a home medication?", ("any",))],
    "infusions": [("What was the last {} rate?", ("last",))],
    "procedures": [("When was the last {}?", ("last", "time"))],
    "allergies": [("Is the patient allergic to {}?", ("any",))],
    "vaccines": [("When was {} last given?", ("last", "time"))],
    "reports": [("What did the last {} show?", ("last",))],
}
"""By kind, the questions about one name, with their steps. The first that answers is offered."""
_ABOUT_ALL = {
    each.kind: each
    for each in (
        Suggestion("Which medications are active?", "orders", ("active",)),
        Suggestion("Which problems are active?", "conditions", ("active",)),
        Suggestion("Which allergies are recorded?", "allergies"),
        Suggestion("What were the last vital signs?", "vitals", ("last",)),
        Suggestion("What were the last lab results?", "labs", ("last",)),
        Suggestion("Which cultures were taken?", "cultures"),
        Suggestion("Which procedures were done?", "procedures"),
        Suggestion("Which vaccines were given?", "vaccines"),
    )
}
_FALLBACK_KINDS = ("orders", "conditions", "allergies")
"""What is suggested after any decline. These kinds are small in any chart."""
_KINDS_BY_HEADING = {"drugs": ("orders", "given"), "observations": ()}
"""The kinds for a glossary's heading that is not one itself. Every observation would be too much to read."""

_SUMMARY = Suggestion("Summarise the chart.", "summary")
STARTERS = {each.question: each for each in (_SUMMARY, _ABOUT_ALL["orders"], _ABOUT_ALL["vitals"])}
"""The questions that are offered when a chart is opened."""


async def add_suggestions(finding: Finding, chart: Chart) -> Finding:
    """Return a question's final finding with `suggestions` that answer on its chart, and their programs.

    `chart` is the one that the question read. A failure to read more of it only means fewer suggestions.
    """
    if finding.status == "answered" or finding.choices or finding.reason in _NOTHING_TO_SUGGEST:
        return finding
    chart.listener(StageStarted("chart"))
    parts: Sequence[Part] = finding.parts or [finding]
    found: list[dict[str, str]] = [{} for _ in parts]
    kinds = {subject.kind for part in parts for subject in part.subjects}
    max_kinds = len(kinds) + _MAX_EXTRA_KINDS
    with suppress(TimeoutError):
        async with asyncio.timeout(min(_MAX_SECONDS, time_left() / 2)):
            for part, programs in zip(parts, found, strict=True):
                for wordings in map(_suggest_about, _subjects_of(part, chart.question, part is finding)):
                    if not wordings or len(kinds | {wordings[0].kind}) > max_kinds:
                        continue
                    kinds.add(wordings[0].kind)
                    if suggestion := await _first_that_answers(wordings, chart):
                        programs.setdefault(suggestion.question, suggestion.program)
                    if len(programs) == MAX_SUGGESTIONS:
                        break
    offered = {question: program for programs in found for question, program in programs.items()}
    return finding.model_copy(
        update={
            "suggestions": list(offered)[:MAX_SUGGESTIONS],
            "suggested_programs": offered,
            "parts": [
                part.model_copy(update={"suggestions": list(programs)})
                for part, programs in zip(finding.parts, found, strict=False)
            ],
        }
    )


async def find_starters(chart: Chart) -> list[str]:
    """Return those of `STARTERS` that answer on a chart.

    The summary would read most of the chart, so it is kept if another answers and the caller may read it all.
    """
    others = [each for each in STARTERS.values() if each is not _SUMMARY]
    found = [each.question for each in others if await _first_that_answers([each], chart)]
    types = (KINDS[kind].readers[0].resource_type for kind in SUMMARY_KINDS)
    is_limited = any(chart.records.caller.access_notice(resource_type) for resource_type in types)
    return [_SUMMARY.question, *found] if found and not is_limited else found


def _subjects_of(part: Part, question: Question | None, is_whole: bool) -> Iterable[Subject]:
    """Return what to suggest questions about, beginning with what is closest and has been read already."""
    if part.status != "declined":
        return part.subjects
    if not is_whole:
        return dict.fromkeys(_find_subjects(part.reading or ""))
    named = [*part.subjects, *_find_subjects(question.text if question else "")]
    kinds = chain((subject.kind for subject in named), _FALLBACK_KINDS)
    return dict.fromkeys([*(subject for subject in named if subject.name), *map(Subject, kinds)])


def _find_subjects(words: str) -> Iterator[Subject]:
    """Yield each known name under the kinds that it may be, and then a kind that is asked for by itself."""
    for link in find_listed_names(words):
        for heading in link.heading.split(" or "):
            yield from (Subject(kind, link.name) for kind in _KINDS_BY_HEADING.get(heading, (heading,)))
    kinds = Clause(words, "", "").kinds
    yield from [Subject(kind) for kind in _ABOUT_ALL if kind in kinds][:1]


def _suggest_about(subject: Subject) -> list[Suggestion]:
    kind, name = "orders" if subject.kind == "medications" else subject.kind, subject.name
    if name is None:
        return [_ABOUT_ALL[kind]] if kind in _ABOUT_ALL else []
    if kind not in KINDS or len(name) > _MAX_NAME_LENGTH or not name.isprintable():
        return []
    wordings = _ABOUT_ONE.get(kind, [_ANY_RECORD])
    return [Suggestion(question.format(name), kind, steps, name) for question, steps in wordings]


async def _first_that_answers(suggestions: Sequence[Suggestion], chart: Chart) -> Suggestion | None:
    for suggestion in suggestions:
        with suppress(ChartsideError, QueryError):
            if await _answers(suggestion, replace(chart, question=Question(suggestion.question))):
                return suggestion
    return None


async def _answers(suggestion: Suggestion, chart: Chart) -> bool:
    """Whether a suggestion is answered from records. A "no" would need other kinds and the notes read."""
    if not chart.records.caller.may_read(KINDS[suggestion.kind].readers[0].resource_type):
        return False
    if suggestion.name:
        whole = await select_all(chart, KINDS[suggestion.kind])
        if not (await to_thread_if_large(whole.size, filter_by_name, whole, [suggestion.name])).entries:
            return False
    selection = await evaluate(suggestion.query, chart)
    finding = await to_thread_if_large(selection.size, to_finding, selection)
    return finding.status == "answered" and not selection.is_empty
