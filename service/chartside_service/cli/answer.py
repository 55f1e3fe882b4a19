"""The commands that answer questions: `chartside demo`, `serve` and `ask`."""

from dataclasses import replace
from typing import Annotated

import typer

from chartside_service.cli import options


def demo(
    port: options.Port = None,
    serve: Annotated[bool, typer.Option(help="Keep serving after the first answers.")] = True,
) -> None:
    """Answer a few questions about a synthetic hospital, then serve the page and the API on it."""
    from chartside_service.cli.running import run
    from chartside_service.cli.tour import run_tour

    run(run_tour(port, serve))


def serve(
    fhir: options.Fhir = None,
    data: options.Data = None,
    profile: options.Profile = None,
    model_url: options.ModelUrl = None,
    model: options.Model = None,
    host: options.Host = None,
    port: options.Port = None,
    no_auth: Annotated[
        bool, typer.Option("--no-auth", help="Require no key or token. Loopback only.")
    ] = False,
    no_worker: Annotated[
        bool, typer.Option("--no-worker", help="Leave certification runs to `chartside worker`.")
    ] = False,
) -> None:
    """Serve the API and the page."""
    from chartside_service.api.app import serve_deployment
    from chartside_service.api.server import listen, listener_url
    from chartside_service.auth.authenticate import build_authenticator
    from chartside_service.cli.running import run
    from chartside_service.deployment import open_deployment
    from chartside_service.settings import load_settings
    from chartside_service.wiring import open_backends

    settings = load_settings(
        fhir=fhir,
        data=data,
        profile=profile,
        model_url=model_url,
        model=model,
        host=host,
        port=port,
        no_auth=no_auth or None,
        worker=False if no_worker else None,
    )
    authenticator = build_authenticator(settings)

    async def work() -> None:
        with listen(settings.host, settings.port) as listener:
            async with open_backends(settings) as backends, open_deployment(settings, backends) as deployment:
                typer.echo(f"Serving at {listener_url(listener)}")
                await serve_deployment(deployment, authenticator, listener)

    run(work(), settings.log_format)


def ask(
    question: Annotated[str, typer.Argument(help='The question, such as "last potassium?"')],
    patient: Annotated[str, typer.Option(metavar="ID", help="The Patient's FHIR id, or system|value.")],
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="Answer as of this ISO 8601 date or time.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as the API's JSON.")] = False,
    choose: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Answer by the choice or suggestion that was listed as N."),
    ] = None,
    fhir: options.Fhir = None,
    data: options.Data = None,
    profile: options.Profile = None,
    model_url: options.ModelUrl = None,
    model: options.Model = None,
) -> None:
    """Answer one question about one patient."""
    from chartside_agent.access import Caller
    from chartside_agent.errors import BadInput
    from chartside_service.audit import AuditRecord
    from chartside_service.auth.principals import Principal, os_username
    from chartside_service.cli.display import format_json, list_options, show_answer
    from chartside_service.cli.running import run
    from chartside_service.deployment import open_deployment
    from chartside_service.schemas import AnswerRequest, parse_request
    from chartside_service.settings import load_settings
    from chartside_service.wiring import open_backends

    request = parse_request(AnswerRequest, {"patient": patient, "question": question, "as_of": as_of})
    settings = load_settings(fhir=fhir, data=data, profile=profile, model_url=model_url, model=model)

    caller, asked = Caller("local", patient), request.to_question()
    operator = Principal("local", "chartside ask", os_username(), frozenset({"ask"}))
    record = AuditRecord("ask", operator, "chartside ask", patient=patient, question=asked.text)

    async def work() -> None:
        async with (
            open_backends(settings) as backends,
            open_deployment(settings, backends) as deployment,
            deployment.audit.recording(record),
        ):
            service = replace(deployment.answer_service, store=None)  # a command's answer is never read again
            answer = await service.answer(caller, asked, record.on_event)
            if choose:
                offered = list_options(answer)
                if choose > len(offered):
                    raise BadInput(
                        f"--choose names no choice or suggestion: this question has {len(offered)}."
                    )
                label, program = offered[choose - 1]
                picked = replace(asked, text=asked.text if answer.choices else label, program=program)
                record.question = picked.text
                answer = await service.answer(caller, picked, record.on_event)
            answer = answer.abridged()
            record.record_answer(answer)
        if as_json:
            typer.echo(format_json(answer))
        else:
            show_answer(answer)

    run(work())
