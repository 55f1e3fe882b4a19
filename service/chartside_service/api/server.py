"""Puts the API on a port."""

import asyncio
import errno
import socket

import uvicorn
from starlette.applications import Starlette

from chartside_agent.errors import BadInput
from chartside_agent.loop import Budget
from chartside_service.store.patience import PATIENCE_SECONDS

DRAIN_SECONDS = int(Budget().seconds) + 10
"""How long open questions get to finish at shutdown: all that they would have had anyway."""
_IDLE_SECONDS = 75
"""Longer than a proxy keeps an idle connection, or it would send a question down one that is closing."""


def listen(host: str, port: int) -> socket.socket:
    """Takes the port before the slow parts start, so that a clash is known at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except ValueError:
        raise BadInput("This machine has no IPv6. Listen on every address with --host 0.0.0.0.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BadInput(
                f"Port {port} is in use. Stop what holds it, or choose another with --port."
            ) from None
        raise BadInput(
            f"Can't listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None
    # asyncio leaves Nagle's algorithm, a 40 ms delay, on for connections to a socket made this way.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def serve_until_stopped(app: Starlette, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)
    try:
        await server.serve([listener])
    finally:
        # uvicorn leaves those that outlast the drain, whose audit events must still reach the store.
        if cut_short := server.server_state.tasks:
            for request in cut_short:
                if not request.cancelling():
                    request.cancel()
            await asyncio.wait(cut_short, timeout=PATIENCE_SECONDS)
