"""`chartside bench`."""

from pathlib import Path
from typing import Annotated

import typer

from chartside_agent.errors import BadInput
from chartside_service.cli import options


def bench(
    questions: Annotated[
        Path,
        typer.Option(metavar="PATH", help="A questions file (JSON Lines), or FHIR-AgentBench's CSV file."),
    ],
    split: Annotated[str, typer.Option(metavar="NAME", help="train, valid or test.")] = "valid",
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Ask this many, drawn at random.", show_default="all"),
    ] = None,
    seed: options.Seed = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each graded answer here, as JSON Lines.")
    ] = None,
    reference: Annotated[
        bool,
        typer.Option(
            "--reference",
            help="With no model: run each question's reference program, and explain its misses.",
        ),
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
    """Ask FHIR-AgentBench's questions, and grade the answers strictly."""
    from chartside_agent.evals import rendering
    from chartside_agent.evals.agentbench import load_cases
    from chartside_agent.evals.bench import run_bench
    from chartside_agent.evals.case_files import read_cases
    from chartside_agent.evals.ceiling import render, run_references
    from chartside_agent.evals.suite import drawn
    from chartside_agent.loop import Agent
    from chartside_agent.questions import Caller
    from chartside_service.assembly import assemble, open_source
    from chartside_service.cli.running import run
    from chartside_service.client import connect
    from chartside_service.sandboxes import open_sandbox
    from chartside_service.settings import load_settings
    from chartside_service.suites import open_judge

    settings = load_settings(url=url, fhir=fhir, data=data, profile=profile, model_url=model_url, model=model)
    if reference and any([url, profile, model_url, model]):
        raise BadInput(
            "--reference runs here, with no model, under both mimic and agentbench. "
            "Leave out --url, --profile, --model-url and --model."
        )
    if settings.url and any([fhir, data, profile, model_url, model]):
        raise BadInput("The service at --url has its own source, profile and model. Leave out those flags.")
    lines = questions.suffix in (".jsonl", ".ndjson", ".json")
    cases = drawn(read_cases(questions) if lines else load_cases(questions, split), sample, seed)

    async def work() -> None:
        async with open_judge(settings) as judge:
            if settings.url:
                async with connect(settings.url, settings.api_key) as service:
                    await service.check()
                    summary = await run_bench(
                        cases,
                        lambda c: service.answer(Caller("bench", c.patient), c.question),
                        judge=judge,
                        out=out,
                    )
            else:
                async with assemble(settings) as parts:
                    await parts.check()
                    agent = Agent(parts.model, parts.sandbox, parts.source, parts.profile)
                    summary = await run_bench(cases, agent, judge=judge, out=out)
        typer.echo(rendering.render(summary))
        if summary.overall.error == summary.overall.questions:
            raise typer.Exit(1)

    async def measure_ceiling() -> None:
        async with open_source(settings) as source, open_sandbox(settings) as sandbox:
            typer.echo(render(await run_references(cases, source, sandbox, out=out)))

    run(measure_ceiling() if reference else work())
