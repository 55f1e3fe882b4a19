"""Draws random examples about a batch of charts, and runs each one's program to find its answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from chartside_agent.chart.chart import Chart
from chartside_agent.schema import Question
from chartside_evals.scoring import gold_from_finding
from chartside_evals.training.data.examples import EarlierStep, TrainingExample
from chartside_evals.training.data.glossaries import follow_links, link_example, plant_names
from chartside_evals.training.data.grammar import Draft, Grammar, fill_with_dummies
from chartside_evals.training.data.holdouts import HELD_OUT_COMBINATIONS, Holdouts
from chartside_evals.training.data.programs import align_quotes, find_combinations
from chartside_evals.training.data.scenes import SCENE_SLOTS, IndexedChart, Scene, choose_scene
from chartside_evals.training.data.steps import STEP_SLOTS, ProgramRunner, make_mistake, run_first_step
from chartside_evals.training.data.typos import type_as_note, type_as_sentence

_T = TypeVar("_T")

_QUESTION_SHARES = {
    "phrase": 56,
    "shorthand": 11,
    "composed": 6,
    "sentence": 8,
    "several_parts": 6,
    "decline": 2.5,
    "follow_up": 8,
}
"""The slots that are whole questions, and the relative share of each."""
_TRAINING_SHARES = {**_QUESTION_SHARES, "stepwise": 0.7, "recovery": 1}
_RECOVERY_SHARES = {"phrase": 5, "shorthand": 2, "composed": 2, "sentence": 1}
"""The slots from which to draw an example that starts with a mistake."""
_HELD_OUT_WEIGHT = 3
"""The multiplier on held-out rules' weights, when a held-out wording is wanted."""

_PRONOUN_SLOTS = ("patient", "them", "whose")
_IDLE_CONTEXT_CHANCES = {"sentence": 0.25}
"""By slot, the chance of adding guidance that has no bearing on the program."""
_DEFAULT_IDLE_CONTEXT_CHANCE = 0.03
_MAX_TRIES = 12
"""The most scenes to try for one example."""
_MAX_DRAWS = 3000
"""The most drafts to draw in search of one that is held out in the wanted way."""
_KEEP_EMPTY_CHANCE = 0.03
"""The chance of keeping an evaluation question whose answer is empty, and so proves little."""


@dataclass(frozen=True)
class _Target:
    """What to draw: a slot, and how the result must be held out."""

    slot: str
    flags: frozenset[str] = frozenset()
    """The ways in which the example must be held out. It is empty for an example that must not be."""
    combination: tuple[str, str] | None = None
    """A kind and an operation that the program must use."""


_HELD_OUT_SHARES = {
    _Target("composed", frozenset({"combination"})): 8,
    _Target("phrase", frozenset({"wording"})): 72,
    _Target("shorthand", frozenset({"wording"})): 11,
    _Target("decline", frozenset({"wording"})): 5,
    _Target("shorthand", frozenset({"name"})): 2,
    _Target("composed", frozenset({"name"})): 2,
}


class ExampleSampler:
    """Draws examples about some charts. A draw returns None if its tries all fail, and may be repeated."""

    def __init__(
        self,
        grammar: Grammar,
        charts: Sequence[IndexedChart],
        runner: ProgramRunner,
        holdouts: Holdouts,
        random: Random,
    ) -> None:
        self._formal = grammar.with_slots(SCENE_SLOTS | STEP_SLOTS)
        self._informal = self._formal.with_slots(
            {slot: grammar.slots[f"ward_{slot}"] for slot in _PRONOUN_SLOTS}
        )
        self._charts = charts
        self._runner = runner
        self._holdouts = holdouts
        self._random = random

    async def draw_for_training(self) -> TrainingExample | None:
        """Draw an example that is not held out in any way."""
        style = self._choose(_TRAINING_SHARES)
        for _ in range(_MAX_TRIES):
            slot = self._choose(_RECOVERY_SHARES) if style == "recovery" else style
            if scene := self._draw_scene(_Target(slot)):
                example = await self._build_example(scene, slot, plants=True, recovers=style == "recovery")
                if example and not example.held_out:
                    return example
        return None

    async def draw_question(self) -> TrainingExample | None:
        """Draw an evaluation question of the sort that training has. Its answer is seldom empty."""
        return await self._draw_answerable(_Target(self._choose(_QUESTION_SHARES)))

    async def draw_held_out(self) -> TrainingExample | None:
        """Draw an evaluation question that is held out of training in exactly one way."""
        target = self._choose(_HELD_OUT_SHARES)
        if "combination" in target.flags:
            kind, operation = self._random.choice(HELD_OUT_COMBINATIONS)
            if not any(chart.entries[kind] for chart in self._charts):
                return None
            target = replace(target, combination=(kind, operation))
        return await self._draw_answerable(target)

    async def _draw_answerable(self, target: _Target) -> TrainingExample | None:
        for _ in range(_MAX_TRIES):
            if (scene := self._draw_scene(target)) is None:
                return None
            example = await self._build_example(scene, target.slot) if scene.has_subject else None
            if example and example.held_out == target.flags:
                proves_something = example.gold.references or example.gold.shape == "decline"
                # Calibration needs true negatives, or it would learn that every "no" is a mistake.
                calibrates = not target.flags.isdisjoint({"wording", "name"})
                if proves_something or calibrates or self._random.random() < _KEEP_EMPTY_CHANCE:
                    return example
        return None

    def _draw_scene(self, target: _Target) -> Scene | None:
        grammar = self._formal if target.slot == "sentence" else self._informal
        if "wording" in target.flags:
            grammar = replace(grammar, held_out_weight=_HELD_OUT_WEIGHT)
        for _ in range(_MAX_DRAWS):
            draft = grammar.draw(target.slot, self._random)
            if target.combination and not _has_combination(draft, target.combination):
                continue
            if self._classify(draft) == target.flags:
                return choose_scene(draft, self._charts, self._random)
        return None

    async def _build_example(
        self, scene: Scene, slot: str, plants: bool = False, recovers: bool = False
    ) -> TrainingExample | None:
        """Run the scene's program to get its gold.

        With `plants`, the glossary may have names that the chart lacks. With `recovers`, a first try that
        fails comes before the program.
        """
        chart = scene.chart.chart.at(scene.as_of)
        if (written := await self._write_draft(scene, slot, chart)) is None:
            return None
        draft, earlier = written
        question, names = self._add_context(draft, scene, slot), scene.chart.names
        if plants:
            names = plant_names(fill_with_dummies(scene.draft).code, names, self._random)
        links = await link_example(question.text, names, chart.profile.names)
        program = (
            draft.code
            if earlier
            else align_quotes(follow_links(draft.code, question.text, links), question, links)
        )
        if program is None:
            return None
        chart = replace(chart, question=question)
        outcome = await self._runner.run(program, chart)
        if recovers and outcome.finding:
            earlier = await make_mistake(question, program, chart, self._runner)
        gold = gold_from_finding(outcome.finding) if outcome.finding else None
        if gold is None or (recovers and earlier is None):
            return None
        steps = (earlier,) if earlier else ()
        flags = self._classify(scene.draft) | self._holdouts.classify(step.program for step in steps)
        return TrainingExample(scene.chart.patient, question, program, gold, steps, flags, links)

    async def _write_draft(
        self, scene: Scene, slot: str, chart: Chart
    ) -> tuple[Draft, EarlierStep | None] | None:
        """Return the draft as it is typed, and any step that looks at the chart first."""
        if not scene.draft.first:
            return (type_as_sentence if slot == "sentence" else type_as_note)(scene.draft, self._random), None
        # The step's output may quote the question, so it gets no typos.
        if (result := await run_first_step(scene.draft, chart, self._runner, self._random)) is None:
            return None
        draft, step = result
        return replace(draft, text=f"{draft.text}?"), step

    def _add_context(self, draft: Draft, scene: Scene, slot: str) -> Question:
        """Return the draft's question with its context, and sometimes with irrelevant guidance too."""
        context = draft.context
        if self._random.random() < _IDLE_CONTEXT_CHANCES.get(slot, _DEFAULT_IDLE_CONTEXT_CHANCE):
            context = " ".join(filter(None, [context, self._formal.draw("idle_context", self._random).text]))
        return Question(draft.text, scene.as_of, context, (draft.follows,) if draft.follows else ())

    def _classify(self, draft: Draft) -> frozenset[str]:
        parseable = fill_with_dummies(draft)
        programs = [parseable.code, *([parseable.follows.program] if parseable.follows else [])]
        return self._holdouts.classify(programs, draft.held_out)

    def _choose(self, shares: Mapping[_T, float]) -> _T:
        return self._random.choices(list(shares), list(shares.values()))[0]


def _has_combination(draft: Draft, combination: tuple[str, str]) -> bool:
    kind, _ = combination
    # Most drafts lack the kind, and searching for it costs far less than parsing.
    return f"{kind}(" in draft.code and combination in find_combinations(fill_with_dummies(draft).code)
