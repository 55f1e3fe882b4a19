"""`chartside bench`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from chartside_service.cli import options


def bench(
    context: typer.Context,
    suite: Annotated[
        Literal["agentbench", "site", "sentinels", "demo"] | None,
        typer.Option(metavar="NAME", help="agentbench, site, sentinels or demo.", show_default="agentbench"),
    ] = None,
    questions: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="In place of a suite: a questions file, or FHIR-AgentBench's CSV. Or the sentinels' file.",
        ),
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="train, valid or test.", show_default="test; valid for a CSV"),
    ] = None,
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Ask this many, drawn at random.", show_default="all"),
    ] = None,
    seed: options.Seed = 0,
    agent: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="Or one of the paper's: query, retriever, retriever-code, multi-retriever, "
            "multi-retriever-code.",
        ),
    ] = "chartside",
    concurrency: Annotated[int, typer.Option(metavar="N", min=1, help="Ask this many at once.")] = 1,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each graded answer here, as JSON Lines.")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An earlier run's --out, to test for a fall from it.")
    ] = None,
    reference: Annotated[
        bool,
        typer.Option(
            "--reference",
            help="With no model: run each question's reference program, and explain its misses.",
        ),
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 unless every answer is right.")
    ] = False,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="Ask this running service, in place of the flags below."),
    ] = None,
    fhir: options.Fhir = None,
    data: options.Data = None,
    profile: options.Profile = None,
    model_url: options.ModelUrl = None,
    model: options.Model = None,
) -> None:
    """Ask questions with known answers, and grade the answers strictly."""
    if context.invoked_subcommand:
        sources = map(context.get_parameter_source, context.params)
        if any(source and source.name == "COMMANDLINE" for source in sources):
            context.fail(f"`bench {context.invoked_subcommand}` takes none of the options before it.")
        return
    if strict and reference:
        context.fail("--strict judges a model's answers, and --reference asks no model. Give one of them.")
    from chartside_service.cli.running import run
    from chartside_service.evals.bench import carry_out
    from chartside_service.evals.order import Order

    flags = {
        "url": url,
        "fhir": fhir,
        "data": data,
        "profile": profile,
        "model_url": model_url,
        "model": model,
    }
    order = Order(suite, questions, split, sample, seed, agent, concurrency, out, baseline, reference, flags)
    report = run(carry_out(order))
    typer.echo(report.text)
    raise typer.Exit(0 if (report.all_right if strict else report.answered) else 1)
