"""`chartside demo`."""

from typing import Annotated

import typer

from chartside_service.cli import options


def demo(
    port: options.Port = None,
    serve: Annotated[bool, typer.Option(help="Keep serving after the first answers.")] = True,
) -> None:
    """Answer a few questions about a synthetic hospital, then serve the page and the API on it."""
    from chartside_service.cli.running import run
    from chartside_service.cli.tour import tour

    run(tour(port, serve))
