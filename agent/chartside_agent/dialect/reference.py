"""Renders the chart library's reference from its code, for an untuned model and for docs/library.md.

`python -m chartside_agent.dialect.reference` prints the docs page.
"""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from string import Template

import yaml
from pydantic import BaseModel, TypeAdapter

from chartside_agent.chart.profiles import WorkedExample
from chartside_agent.dialect.declines import PROGRAM_DECLINE_REASONS
from chartside_agent.dialect.glossary import Link, find_listed_names, format_glossary
from chartside_agent.dialect.prompts import build_feedback, build_turns
from chartside_agent.messages import Message
from chartside_agent.query.evaluate import SOURCES
from chartside_agent.query.fields import FIELDS
from chartside_agent.query.operations import METHODS, format_usage
from chartside_agent.schema import Question


class PreviewStep(BaseModel):
    """A first step that only looks at the chart, and what it printed."""

    program: str
    output: str


class ReferenceExample(WorkedExample):
    """One of the worked examples in examples.yaml."""

    context: str | None = None
    look: PreviewStep | None = None

    def messages(self) -> list[Message]:
        """Return the example as turns of a conversation."""
        messages = build_turns(Question(self.question, context=self.context))
        if self.look:
            messages += [Message("assistant", self.look.program), build_feedback(self.look.output, None)]
        return [*messages, Message("assistant", self.program)]


def build_untuned_prompt(
    question: Question, site_examples: Iterable[WorkedExample], links: Iterable[Link] = ()
) -> list[Message]:
    """Return the messages that put a question to an untuned model, after the site's own examples.

    It knows what the lexicon does, so it is told only of the links that the chart adds.
    """
    listed = set(find_listed_names(question.text))
    notes = [f"In this chart, {line}" for line in format_glossary(k for k in links if k not in listed)]
    site_turns = [
        message for example in site_examples for message in ReferenceExample(**dict(example)).messages()
    ]
    return [*build_untuned_prefix(), *site_turns, *build_turns(question, notes)]


@cache
def build_untuned_prefix() -> tuple[Message, ...]:
    """Return the system prompt and the library's examples, which open every prompt to an untuned model.

    They are the same for every site, patient and question, so the model's server can cache them. The examples
    are turns of the conversation, which a small model follows better than a list.
    """
    examples = (message for example in load_examples() for message in example.messages())
    return Message("system", _render_system_prompt()), *examples


def render_library_page() -> str:
    """Return the text of docs/library.md."""
    templates = {"user": "{}", "assistant": "```python\n{}\n```", "tool": "```text\n{}\n```"}
    examples = (
        "\n".join(templates[m.role].format(m.content) for m in each.messages()) for each in load_examples()
    )
    return Template(_read_text("page.md")).substitute(
        reference=render_reference(), examples="\n\n".join(examples)
    )


def render_reference() -> str:
    """Return the reference as Markdown: the kinds of entry, the methods, the fields and the endings."""
    return Template(_read_text("reference.md")).substitute(
        kinds="\n".join(f"- `{name}()`: {about}" for name, about in SOURCES.items()),
        methods="\n".join(f"- `{format_usage(method)}`: {method.__doc__}" for method in METHODS.values()),
        fields=" ".join(f"`.{field}`" for field in FIELDS),
        reasons=", ".join(f'`"{reason}"`' for reason in PROGRAM_DECLINE_REASONS),
    )


def load_examples() -> list[ReferenceExample]:
    return TypeAdapter(list[ReferenceExample]).validate_python(yaml.safe_load(_read_text("examples.yaml")))


def _render_system_prompt() -> str:
    return Template(_read_text("untuned.txt")).substitute(reference=render_reference())


def _read_text(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8").rstrip()


if __name__ == "__main__":
    print(render_library_page())
