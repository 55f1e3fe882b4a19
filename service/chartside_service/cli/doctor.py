"""`chartside doctor`."""

import logging
import shutil
import textwrap
from typing import Annotated

import typer

from chartside_service.cli import options

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_INDENT = " " * 18


def doctor(
    patient: Annotated[
        str | None,
        typer.Option(metavar="ID", help="A patient to try searches on, where the server lists none."),
    ] = None,
    fhir: options.Fhir = None,
    data: options.Data = None,
    profile: options.Profile = None,
    model_url: options.ModelUrl = None,
    model: options.Model = None,
    no_auth: Annotated[bool, typer.Option("--no-auth", help="As for `serve`.")] = False,
) -> None:
    """Check each part that `serve` would use, and say how to fix what fails."""
    from chartside_service.cli.running import run
    from chartside_service.doctor import checks, signs_of
    from chartside_service.settings import load_settings

    settings = load_settings(
        fhir=fhir, data=data, profile=profile, model_url=model_url, model=model, no_auth=no_auth or None
    )

    async def work() -> bool:
        logging.disable(logging.WARNING)  # the parts would say the same again
        failed = False
        for part, check in checks(settings, patient).items():
            for sign in await signs_of(check):
                state = typer.style(f"{sign.state:<9}", fg=_COLOURS[sign.state])
                typer.echo(f"{part:<9}{state}{_wrapped(sign.text)}")
                failed |= sign.state == "failed"
        return failed

    raise typer.Exit(int(run(work())))


def _wrapped(text: str) -> str:
    """An indented line is a command, and stays whole."""
    width = max(40, shutil.get_terminal_size((10_000, 0)).columns - len(_INDENT))
    lines = (
        part
        for line in text.splitlines()
        for part in ([line] if line.startswith(" ") else textwrap.wrap(line, width, break_on_hyphens=False))
    )
    return f"\n{_INDENT}".join(lines)
