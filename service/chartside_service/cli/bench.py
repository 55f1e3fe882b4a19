"""`chartside bench`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from chartside_service.cli import compare, options, workbench

app = typer.Typer()
app.command()(workbench.workbench)
app.command()(compare.compare)


@app.callback(invoke_without_command=True)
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
    from chartside_service.bench import Order, carry_out
    from chartside_service.cli.running import run

    flags = {
        "url": url,
        "fhir": fhir,
        "data": data,
        "profile": profile,
        "model_url": model_url,
        "model": model,
    }
    order = Order(suite, questions, split, sample, seed, out, baseline, reference, flags, agent, concurrency)
    report = run(carry_out(order))
    typer.echo(report.text)
    raise typer.Exit(0 if (report.all_right if strict else report.answered) else 1)


@app.command()
def fetch() -> None:
    """Download FHIR-AgentBench's official files, and verify them. Run it again to resume."""
    from chartside_agent.evals.download import fetch_copy
    from chartside_agent.evals.release import official_release
    from chartside_service.settings import load_settings
    from chartside_service.suites import benchmark_folder

    typer.echo(fetch_copy(benchmark_folder(load_settings()), official_release()).describe())


@app.command("import")
def import_(path: Annotated[Path, typer.Argument(help="A folder with the files, at any depth.")]) -> None:
    """Take FHIR-AgentBench's files from a folder, and record which differ from the release."""
    from chartside_agent.evals.local_copy import import_copy
    from chartside_agent.evals.release import official_release
    from chartside_service.settings import load_settings
    from chartside_service.suites import benchmark_folder

    typer.echo(import_copy(path, benchmark_folder(load_settings()), official_release()).describe())


@app.command()
def serve(host: options.Host = None, port: options.Port = None) -> None:
    """Serve FHIR-AgentBench's public patients, read-only and with no key, for a worker elsewhere."""
    from chartside_agent.evals.local_copy import LocalCopy
    from chartside_agent.fhir.api import fhir_api
    from chartside_agent.fhir.index import open_index
    from chartside_service.api.server import address_of, listen, serve_until_stopped
    from chartside_service.cli.running import run
    from chartside_service.settings import load_settings
    from chartside_service.suites import benchmark_folder

    settings = load_settings(host=host, port=port)
    charts = LocalCopy.open(benchmark_folder(settings)).charts

    async def work() -> None:
        with listen(settings.host, settings.port) as listener, open_index(charts) as index:
            # Its links to further pages must hold the address that the worker knows it by.
            address = settings.benchmark_fhir or address_of(listener)
            typer.echo(f"Serving at {address}")
            await serve_until_stopped(fhir_api(index, address), listener)

    run(work(), settings.log_format)
