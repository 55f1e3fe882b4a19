"""Training examples, and the JSON Lines file that holds them.

Each line is `{"messages": [{"role": ..., "content": ...}, ...]}`, of which the last message is learned.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, JsonValue

from chartside_agent.dialect.glossary import Link
from chartside_agent.dialect.prompts import build_feedback, build_tuned_prompt
from chartside_agent.errors import BadInput
from chartside_agent.messages import Message
from chartside_agent.schema import Question
from chartside_evals.dataset import Annotation, Case, Gold, case_to_json
from chartside_evals.jsonl import JsonLines
from chartside_evals.training.data.programs import label_program


@dataclass(frozen=True)
class EarlierStep:
    """A program that ran before the final one and gave no answer, with its output or error."""

    program: str
    output: str = ""
    error: str | None = None
    mistaken: bool = False
    """Whether the step is a mistake, which the model should learn to recover from but not to write."""


@dataclass(frozen=True)
class TrainingExample:
    """A question, the program that answers it, and any steps that come first."""

    patient: str
    question: Question
    program: str
    gold: Gold
    earlier_steps: tuple[EarlierStep, ...] = ()
    held_out: frozenset[str] = frozenset()
    """The ways in which it is held out of training, such as "wording". It is empty if it is not."""
    links: Sequence[Link] | None = None
    """What its glossary holds. With None, the names that the lexicon lists."""

    @property
    def case(self) -> Case:
        """The example as a case of a questions file. Its id is a hash of its contents."""
        identity = repr((self.patient, self.question, self.program, sorted(self.held_out)))
        annotation = Annotation(label_program(self.program), flags=self.held_out)
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        return Case(digest, self.patient, self.question, self.gold, annotation, self.program)

    def iter_conversations(self) -> Iterator[list[Message]]:
        """Yield a conversation for each step that is to be learned. That step is its last message."""
        messages = build_tuned_prompt(self.question, self.links)
        for step in self.earlier_steps:
            messages = [*messages, Message("assistant", step.program)]
            if not step.mistaken:
                yield messages
            messages = [*messages, build_feedback(step.output, step.error)]
        yield [*messages, Message("assistant", self.program)]


@dataclass(frozen=True)
class Conversations:
    """The messages of an examples file by line number, and the file's digest for the manifest."""

    path: Path
    sha256: str
    by_line: dict[int, list[Message]]


class _ExampleLine(BaseModel):
    format: Literal[1] = 1
    messages: list[Message]


EXAMPLES_FILE = JsonLines(
    _ExampleLine,
    "examples",
    'Write each example on one line, as {"messages": [{"role": ..., "content": ...}]}.',
)


def format_example_line(case: Case, messages: Sequence[Message]) -> dict[str, JsonValue]:
    """Return a line of the examples file. It includes the case, so that the file is a questions file too."""
    return case_to_json(case) | {"messages": [{"role": m.role, "content": m.content} for m in messages]}


def read_conversations(path: Path) -> Conversations:
    """Read an examples file. Raises `BadInput` for a line that does not end in the assistant's reply."""
    content = EXAMPLES_FILE.read_bytes(path)
    by_line = {number: example.messages for number, example in EXAMPLES_FILE.parse(content, path).items()}
    for number, messages in by_line.items():
        if len(messages) < 2 or messages[-1].role != "assistant" or not messages[-1].content.strip():
            raise BadInput(
                f"{path}, line {number}: an example needs a prompt, "
                "and must end with the assistant's program."
            )
    return Conversations(path, hashlib.sha256(content).hexdigest(), by_line)
