"""`chartside audit`."""

from datetime import datetime
from typing import Annotated

import typer

from chartside_agent.errors import BadInput


def audit(
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="An ISO 8601 date or time; local, without an offset.")
    ] = None,
) -> None:
    """Print the audit events that the store holds, as NDJSON. They hold patient data."""
    from chartside_service.audit import Audit
    from chartside_service.cli.running import run
    from chartside_service.settings import load_settings
    from chartside_service.store.journal import START, position_before
    from chartside_service.store.opening import open_store

    settings = load_settings()
    try:
        position = position_before(datetime.fromisoformat(since)) if since else START
    except ValueError:
        raise BadInput("--since is a date or time such as 2026-03-01 or 2026-03-01T08:00Z.") from None

    async def work() -> None:
        async with open_store(settings) as store:
            trail = Audit(settings, store)
            if not settings.store_url:
                raise BadInput(f"CHARTSIDE_STORE_URL is not set. Without a store, events go to {trail.file}.")
            async for line in trail.journal.after(position):
                typer.echo(line.record.event)

    run(work())
