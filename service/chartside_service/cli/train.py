"""The `chartside train` commands. Each imports what it needs when it runs, so that start-up stays fast."""

from pathlib import Path
from typing import Annotated

import typer

from chartside_service.cli import options

app = typer.Typer(no_args_is_help=True, help="Specialise a model to your own charts.")

_Out = Annotated[Path, typer.Option(metavar="FOLDER", help="Where the adapter goes.")]
_Recipe = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="smollm2-135m, granite-8b, qwen3-8b, qwen3-8b-two-tool, or a YAML file."
    ),
]


@app.command()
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
    patients: options.Patients = None,
    patient_group: options.PatientGroup = None,
    seed: options.Seed = 0,
    fhir: options.Fhir = None,
    data: options.Data = None,
    profile: options.Profile = None,
) -> None:
    """Write questions with their programs and answers, drawn from your own charts."""
    from chartside_evals.training.data.generate import write_examples
    from chartside_service.cli.running import run
    from chartside_service.settings import load_settings
    from chartside_service.wiring import load_patient_list, load_site_profile, open_source

    settings = load_settings(
        fhir=fhir, data=data, profile=profile, patients=patients, patient_group=patient_group
    )

    async def work() -> None:
        site, named = load_site_profile(settings), load_patient_list(settings)
        async with open_source(settings) as source:
            written, held_out_count = await write_examples(
                source, out, count, seed, questions, site, held_out, named
            )
        typer.echo(f"Wrote {written:,} examples to {out}.")
        if held_out:
            typer.echo(f"Wrote {held_out_count:,} held-out questions to {held_out}.")

    run(work())


@app.command()
def sft(
    examples: Annotated[Path, typer.Option(metavar="FILE", help="What `train examples` wrote.")],
    out: _Out,
    recipe: _Recipe = "smollm2-135m",
    start_from: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="An adapter to go on training.")
    ] = None,
    choose: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="Train on N examples that cover the most, or with --start-from the next N.",
        ),
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="M", help="A time budget, in place of the recipe's.")
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Fine-tune an adapter. The same command resumes a run that was interrupted."""
    from chartside_evals.training.launch import train_sft
    from chartside_evals.training.recipe import load_recipe
    from chartside_service.settings import load_settings

    base = load_settings().base_model
    chosen = load_recipe(recipe, choose=choose, minutes=minutes)
    manifest = train_sft(examples, out, chosen, seed=seed, base=base, start_from=start_from)
    typer.echo(f"Trained on {manifest.examples_seen:,} examples. The adapter is in {out}.")


@app.command()
def rl(
    questions: Annotated[
        Path,
        typer.Option(
            metavar="PATH",
            help="A questions file (JSON Lines), or FHIR-AgentBench's CSV file for its train split.",
        ),
    ],
    out: _Out,
    start_from: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="What `train sft` wrote. The two-tool agent needs none."),
    ] = None,
    recipe: _Recipe = "smollm2-135m",
    seed: options.Seed = 0,
    fhir: options.Fhir = None,
    data: options.Data = None,
    profile: options.Profile = None,
) -> None:
    """Improve an adapter by rewarding its right answers. The same command resumes an interrupted run."""
    from chartside_evals.training.launch import train_rl
    from chartside_evals.training.recipe import load_recipe
    from chartside_service.cli.rl_setup import open_rollout_environment, training_cases
    from chartside_service.cli.running import run
    from chartside_service.settings import load_settings

    settings = load_settings(fhir=fhir, data=data, profile=profile)
    chosen = load_recipe(recipe)
    environment = open_rollout_environment(settings, chosen.require_rl())
    cases = run(training_cases(questions, settings))
    manifest = train_rl(
        cases, out, chosen, environment, start_from=start_from, seed=seed, base=settings.base_model
    )
    if left_out := len(cases) - manifest.examples:
        typer.echo(
            f"{left_out:,} of {len(cases):,} questions had an empty or disputed gold, and were left out."
        )
    typer.echo(f"The adapter, and a plot of the run, are in {out}.")


@app.command()
def average(
    earlier: Annotated[Path, typer.Argument(help="An adapter.")],
    later: Annotated[Path, typer.Argument(help="One that was trained from it, in one run or several.")],
    out: _Out,
) -> None:
    """Average two adapters, to keep what the later one learned and what it forgot."""
    from chartside_evals.training.average import average_adapters

    average_adapters(earlier, later, out)
    typer.echo(f"The adapter is in {out}. Calibrate it before use.")


@app.command()
def calibrate(
    adapter: Annotated[Path, typer.Option(metavar="FOLDER", help="The adapter, whose manifest is updated.")],
    questions: Annotated[Path, typer.Option(metavar="FILE", help="What `train examples --held-out` wrote.")],
    concurrency: Annotated[int, typer.Option(metavar="N", min=1, help="Ask this many at once.")] = 1,
    fhir: options.Fhir = None,
    data: options.Data = None,
    profile: options.Profile = None,
    model_url: options.ModelUrl = None,
    model: options.Model = None,
) -> None:
    """Fit an adapter's confidence to how often it is right, and set the level at which it declines."""
    from chartside_agent.models.manifest import AdapterManifest
    from chartside_evals.dataset import read_cases
    from chartside_evals.training.calibrate import (
        collect_samples,
        fit_calibration,
        format_report,
        select_cases,
    )
    from chartside_service.answering import AnswerService
    from chartside_service.cli.running import run
    from chartside_service.settings import load_settings
    from chartside_service.wiring import open_backends

    manifest, cases = AdapterManifest.read(adapter), read_cases(questions)
    settings = load_settings(
        adapter=adapter, fhir=fhir, data=data, profile=profile, model_url=model_url, model=model
    )

    async def work() -> None:
        async with open_backends(settings) as backends:
            await backends.check()
            agent = AnswerService(backends).agent
            trusted = await select_cases(agent, cases)
            if left_out := len(cases) - len(trusted):
                typer.echo(
                    f"Left out {left_out} of {len(cases)} questions: the gold is disputed or out of date."
                )
            samples = await collect_samples(agent, trusted, concurrency)
        calibration = fit_calibration(samples, len(trusted) - len(samples))
        manifest.model_copy(update={"calibration": calibration}).write(adapter)
        typer.echo(format_report(samples, calibration))

    run(work())
