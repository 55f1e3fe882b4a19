"""Draws examples about a handful of charts, and runs each to find its answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from chartside_agent.evals.grading import gold_of
from chartside_agent.questions import Question
from chartside_agent.training.examples import scenes, steps
from chartside_agent.training.examples.example import Example, Step, as_worded
from chartside_agent.training.examples.grammar import Grammar, Phrase
from chartside_agent.training.examples.holdouts import COMBINATIONS, Holdouts
from chartside_agent.training.examples.keystrokes import as_note, as_sentence
from chartside_agent.training.examples.runner import Runner
from chartside_agent.training.examples.scenes import IndexedChart, Scene, in_outline, set_scene
from chartside_agent.training.examples.shapes import pairs

QUESTIONS = {"shorthand": 52, "composed": 20, "sentence": 6, "decline": 8, "follow_up": 4}
"""The slots that are whole questions, each with its share."""
LESSONS = {**QUESTIONS, "stepwise": 2.2, "recovery": 3.3}
"""A recovery is a question of another sort, after a mistake."""
HELD_OUT = {"combination": 50, "wording": 35, "name": 15}

_PRONOUNS = ("patient", "them", "whose")
_IDLE_CONTEXT = {"sentence": 0.25}
_USUAL_IDLE_CONTEXT = 0.03
_TRIES = 12
_MOST_DRAWS = 3000
"""In search of one that is held out in a given way."""
_EMPTY_QUESTIONS = 0.03
_UNCHARTED_LESSONS = 0.6
"""The chance of keeping a lesson about what no chart holds. It teaches as much, but proves little."""


class Drawing:
    """A method gives None where its draws came to nothing, and may be called again."""

    def __init__(
        self,
        grammar: Grammar,
        charts: Sequence[IndexedChart],
        runner: Runner,
        holdouts: Holdouts,
        random: Random,
    ) -> None:
        self._formal = grammar.with_slots(scenes.BLANKS | steps.BLANKS)
        self._informal = self._formal.with_slots({slot: grammar.slots[f"ward_{slot}"] for slot in _PRONOUNS})
        self._charts = charts
        self._runner = runner
        self._holdouts = holdouts
        self._random = random

    async def lesson(self) -> Example | None:
        """For training."""
        register = self._one_of(LESSONS)
        for _ in range(_TRIES):
            slot = (
                self._one_of({"shorthand": 5, "composed": 4, "sentence": 1})
                if register == "recovery"
                else register
            )
            scene = self._scene(self._grammar(slot), slot, frozenset())
            if scene and (scene.has_subject or self._random.random() < _UNCHARTED_LESSONS):
                example = await self._example(scene, slot, recovers=register == "recovery")
                if example and not example.held_out:
                    return example
        return None

    async def question(self) -> Example | None:
        """For measuring: of the sort that training has, and seldom with an empty answer."""
        slot = self._one_of(QUESTIONS)
        return await self._answerable(self._grammar(slot), slot, frozenset())

    async def held_out(self) -> Example | None:
        """For measuring: held out of training in one way alone."""
        way = self._one_of(HELD_OUT)
        if way == "combination":
            pair = self._random.choice(COMBINATIONS)
            if not any(chart.entries[pair[0]] for chart in self._charts):
                return None
            return await self._answerable(
                self._informal, "composed", frozenset({way}), lambda program: pair in pairs(program)
            )
        slot = self._one_of(
            {"shorthand": 3, "decline": 1} if way == "wording" else {"shorthand": 2, "composed": 1}
        )
        grammar = replace(self._informal, held_out_weight=3 if way == "wording" else 0)
        return await self._answerable(grammar, slot, frozenset({way}))

    async def _answerable(
        self, grammar: Grammar, slot: str, ways: frozenset[str], fits: Callable[[str], bool] = bool
    ) -> Example | None:
        for _ in range(_TRIES):
            if (scene := self._scene(grammar, slot, ways, fits)) is None:
                return None
            example = await self._example(scene, slot) if scene.has_subject else None
            if example and example.held_out == ways:
                proves_something = example.gold.references or example.gold.shape == "decline"
                if proves_something or self._random.random() < _EMPTY_QUESTIONS:
                    return example
        return None

    def _scene(
        self, grammar: Grammar, slot: str, ways: frozenset[str], fits: Callable[[str], bool] = bool
    ) -> Scene | None:
        for _ in range(_MOST_DRAWS):
            phrase = grammar.draw(slot, self._random)
            outline = in_outline(phrase)
            if fits(outline.code) and self._ways(outline) == ways:
                return set_scene(phrase, self._charts, self._random)
        return None

    async def _example(self, scene: Scene, slot: str, recovers: bool = False) -> Example | None:
        chart, phrase = scene.chart.chart.at(scene.as_of), scene.phrase
        ways = self._ways(in_outline(phrase))
        earlier: Step | None = None
        if phrase.first:
            if (looked := await steps.look(phrase, chart, self._runner, self._random)) is None:
                return None
            phrase, earlier = looked
            question, program = (
                self._question(replace(phrase, text=f"{phrase.text}?"), scene, slot),
                phrase.code,
            )
        else:
            phrase = (as_sentence if slot == "sentence" else as_note)(phrase, self._random)
            question = self._question(phrase, scene, slot)
            if (worded := as_worded(phrase.code, question)) is None:
                return None
            program = worded
        outcome = await self._runner.run(program, chart)
        if recovers and (moved := steps.refiled(program, outcome.error)):
            earlier, program = Step(program, error=outcome.error, mistaken=True), moved
            outcome = await self._runner.run(program, chart)
        elif recovers and outcome.finding:
            earlier = await steps.mistake(question, program, chart, self._runner, self._random)
        gold = gold_of(outcome.finding) if outcome.finding else None
        if gold is None or (recovers and earlier is None):
            return None
        ways |= self._holdouts.of([program, *([earlier.program] if earlier else [])])
        return Example(scene.chart.patient, question, program, gold, (earlier,) if earlier else (), ways)

    def _question(self, phrase: Phrase, scene: Scene, slot: str) -> Question:
        context = phrase.context
        if self._random.random() < _IDLE_CONTEXT.get(slot, _USUAL_IDLE_CONTEXT):
            context = " ".join(filter(None, [context, self._formal.draw("idle_context", self._random).text]))
        return Question(phrase.text, scene.as_of, context, (phrase.follows,) if phrase.follows else ())

    def _ways(self, phrase: Phrase) -> frozenset[str]:
        programs = (phrase.code, phrase.follows and phrase.follows.program)
        return self._holdouts.of(filter(None, programs), phrase.held_out)

    def _grammar(self, slot: str) -> Grammar:
        return self._formal if slot == "sentence" else self._informal

    def _one_of(self, shares: dict[str, float] | dict[str, int]) -> str:
        return self._random.choices(list(shares), list(shares.values()))[0]
