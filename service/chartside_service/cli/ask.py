"""`chartside ask`."""

from typing import Annotated

import typer

from chartside_service.cli import options


def ask(
    question: Annotated[str, typer.Argument(help='Such as "last potassium?"')],
    patient: Annotated[str, typer.Option(metavar="ID", help="The Patient's FHIR id, or system|value.")],
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="Answer as of this ISO 8601 date or time.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print what the API would reply.")] = False,
    fhir: options.Fhir = None,
    data: options.Data = None,
    profile: options.Profile = None,
    model_url: options.ModelUrl = None,
    model: options.Model = None,
) -> None:
    """Answer one question about one patient."""
    from chartside_service.assembly import assemble
    from chartside_service.certification.standing import Standing
    from chartside_service.cli.display import json_of, show_answer
    from chartside_service.cli.running import run
    from chartside_service.requests import read_request
    from chartside_service.settings import load_settings

    request = read_request({"patient": patient, "question": question, "as_of": as_of})
    settings = load_settings(fhir=fhir, data=data, profile=profile, model_url=model_url, model=model)

    async def work() -> None:
        async with assemble(settings) as assembly:
            if settings.store_url or settings.uncertified == "refuse":
                # Imported late, as the store's client is slow to load.
                from chartside_service.deployment import deploy

                async with deploy(settings, assembly) as here:
                    answer = (await here.answer(*request.asked_by("local"))).abridged()
            else:
                answer = (
                    Standing("uncertified")
                    .stamp(await assembly.answer(*request.asked_by("local")))
                    .abridged()
                )
        if as_json:
            typer.echo(json_of(answer))
        else:
            show_answer(answer)

    run(work())
