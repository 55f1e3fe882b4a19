"""The library's reference, generated from its code: for an untuned model's prompt, and for docs/library.md.

`python -m chartside_agent.prompts.reference` prints the docs page.
"""

from functools import cache
from importlib.resources import files
from string import Template

import yaml

from chartside_agent.chart.queries.evaluate import METHODS, SOURCES, usage
from chartside_agent.chart.queries.fields import FIELDS
from chartside_agent.programs.declines import MODEL_REASONS
from chartside_agent.questions import Turn


def examples() -> list[Turn]:
    return [Turn(**example) for example in yaml.safe_load(_read("examples.yaml"))]


def reference() -> str:
    return Template(_read("reference.md")).substitute(
        kinds="\n".join(f"- `{name}()`: {about}" for name, about in SOURCES.items()),
        methods="\n".join(f"- `{usage(method)}`: {method.__doc__}" for method in METHODS.values()),
        fields=" ".join(f"`.{field}`" for field in FIELDS),
        reasons=", ".join(f'`"{reason}"`' for reason in MODEL_REASONS),
        examples="\n\n".join(f"{turn.question}\n```python\n{turn.program}\n```" for turn in examples()),
    )


@cache
def untuned_system() -> str:
    """The same for every question and patient, so that the model's server can cache it as a prefix."""
    return Template(_read("untuned.txt")).substitute(reference=reference())


def page() -> str:
    return Template(_read("page.md")).substitute(reference=reference())


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8").rstrip()


if __name__ == "__main__":
    print(page())
