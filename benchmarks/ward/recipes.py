"""Reads a file of questions and recipes, whose format README.md describes, and makes its cases."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.ward.formulas import FormulaGolds
from benchmarks.ward.golds import GoldBuilder
from benchmarks.ward.raw_chart import RawChart
from chartside_agent.errors import BadInput
from chartside_agent.schema import Question, Turn
from chartside_evals.dataset import Annotation, Case, Gold


@dataclass(frozen=True)
class QuestionLine:
    """One question of a file, with the patient and the turns that the lines before it gave."""

    place: str
    """The file and line, for an error."""
    patient: str
    moment: str
    follows: tuple[Turn, ...]
    template: str
    text: str
    recipe: str | None
    """Null for a request that should be declined."""

    def to_case(self, case_id: str, as_of: str, chart: RawChart, golds: GoldBuilder, *flags: str) -> Case:
        gold = self._evaluate(chart, golds)
        expected = "should_decline" if gold.shape == "decline" else "answerable"
        annotation = Annotation(self.template, flags=frozenset({expected, *flags}), split="test")
        question = Question(self.text, as_of=as_of, follows=self.follows)
        return Case(case_id, chart.patient["id"], question, gold, annotation)

    def _evaluate(self, chart: RawChart, golds: GoldBuilder) -> Gold:
        """Evaluate the recipe, which is source code from this repository, and never a user's input."""
        if self.recipe is None:
            return Gold("decline")
        owners = (chart, golds, FormulaGolds(golds))
        words = {word: getattr(owner, word) for owner in owners for word in dir(owner) if word[0] != "_"}
        try:
            gold: Gold = eval(self.recipe, words)
        except (ValueError, IndexError) as error:
            raise BadInput(f"{self.place}: the recipe does not fit this chart: {error}.") from None
        return gold


def read_question_lines(source: Path) -> Iterator[QuestionLine]:
    follows: tuple[Turn, ...] = ()
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), start=1):
        if line.startswith("@ "):
            patient, moment = line.split()[1:]
        elif line.startswith("> "):
            question, program = line[2:].split(" | ")
            follows += (Turn(question, program),)
        elif line and not line.startswith("#"):
            template, text, *rest = line.split(" | ")
            recipe = None if template.startswith("decline/") else rest[0]
            yield QuestionLine(f"{source}, line {number}", patient, moment, follows, template, text, recipe)
            follows = ()
