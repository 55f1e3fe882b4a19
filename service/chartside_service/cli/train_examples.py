"""`chartside train examples`."""

from pathlib import Path
from typing import Annotated

import typer

from chartside_service.cli import options


def examples(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the examples go, as JSON Lines.")],
    count: Annotated[int, typer.Option(metavar="N", min=1, help="How many to write.")] = 10_000,
    held_out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write questions that training never draws, for `bench`."),
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(metavar="PATH", help="FHIR-AgentBench's CSV file, to add its train split.")
    ] = None,
    seed: options.Seed = 0,
    fhir: options.Fhir = None,
    data: options.Data = None,
    profile: options.Profile = None,
) -> None:
    """Write questions with their programs and answers, drawn from your own charts."""
    from chartside_agent.training.examples import write_examples
    from chartside_service.cli.running import run
    from chartside_service.settings import load_settings
    from chartside_service.sources import open_source, profile_of

    settings = load_settings(fhir=fhir, data=data, profile=profile)

    async def work() -> None:
        site = profile_of(settings)
        async with open_source(settings) as source:
            written, spared = await write_examples(source, out, count, seed, questions, site, held_out)
        typer.echo(f"Wrote {written:,} examples to {out}.")
        if held_out:
            typer.echo(f"Wrote {spared:,} held-out questions to {held_out}.")

    run(work())
