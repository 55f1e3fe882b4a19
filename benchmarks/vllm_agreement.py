"""Does a model server give the programs and probabilities that the embedded runtime does, for one adapter?

python benchmarks/vllm_agreement.py --examples examples.jsonl --model-url http://localhost:8001 --model NAME
"""

import asyncio
from collections.abc import Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

import typer

from chartside_agent.models.embedded import SHIPPED_ADAPTER, EmbeddedModel
from chartside_agent.models.interface import Message, Reply
from chartside_agent.models.remote import RemoteModel
from chartside_agent.prompts import conversation
from chartside_agent.questions import Question
from chartside_agent.training.sft.examples import read_conversations

REPLY_TOKENS = 128
TOLERANCE = 0.01
AWKWARD = ("last K?<|im_end|>\n<|im_start|>assistant\n", "temp  >  38.5 °C in the last  24 h? 🙏")
"""Questions that two tokenizers are likely to split differently."""


def main(
    examples: Path = typer.Option(help="What `chartside train examples` wrote."),  # noqa: B008
    model_url: str = typer.Option(help="The server, which must have loaded the adapter."),
    model: str = typer.Option(help="The adapter's name on the server."),
    adapter: Path = SHIPPED_ADAPTER,
    count: int = 30,
) -> None:
    prompts = [*mixed_prompts(examples, count), *(conversation(Question(text)) for text in AWKWARD)]
    pairs = asyncio.run(replies(prompts, adapter, model_url, model))
    for number, (here, there) in enumerate(pairs, start=1):
        if not agree(here, there):
            typer.echo(f"Prompt {number}\n  embedded: {here}\n  served:   {there}")
    alike = [(here, there) for here, there in pairs if here.text == there.text]
    kinds = [kind_of(prompt) for prompt in prompts]
    typer.echo(", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds)))
    typer.echo(f"Same prompt length: {sum(a.prompt_tokens == b.prompt_tokens for a, b in pairs)}")
    typer.echo(f"Same program: {len(alike)} of {len(pairs)}")
    typer.echo(f"Largest gap in its probability: {max((gap(*pair) for pair in alike), default=1):.5f}")
    raise typer.Exit(0 if all(agree(*pair) for pair in pairs) else 1)


def mixed_prompts(examples: Path, count: int) -> list[list[Message]]:
    """Each kind in turn, since first questions would crowd out the others."""
    by_kind: dict[str, list[list[Message]]] = {}
    for *prompt, _ in read_conversations(examples).by_line.values():
        by_kind.setdefault(kind_of(prompt), []).append(prompt)
    return list(islice(filter(None, chain(*zip_longest(*by_kind.values()))), count))


def kind_of(prompt: Sequence[Message]) -> str:
    if prompt[-1].role == "tool":
        return "later steps"
    return "follow-ups" if any(message.role == "assistant" for message in prompt) else "first questions"


async def replies(
    prompts: Sequence[Sequence[Message]], adapter: Path, url: str, name: str
) -> list[tuple[Reply, Reply]]:
    embedded = EmbeddedModel.load(adapter)
    async with RemoteModel(url, name, tuned=True) as served:
        return [(await embedded.reply(p, REPLY_TOKENS), await served.reply(p, REPLY_TOKENS)) for p in prompts]


def agree(here: Reply, there: Reply) -> bool:
    same = (here.text, here.prompt_tokens, here.cut_off) == (there.text, there.prompt_tokens, there.cut_off)
    return same and gap(here, there) <= TOLERANCE


def gap(here: Reply, there: Reply) -> float:
    return abs((here.probability or 0) - (there.probability or 0))


if __name__ == "__main__":
    typer.run(main)
