"""Puts the API on a port."""

import errno
import socket

import uvicorn
from fastapi import FastAPI

from chartside_agent.errors import BadInput

DRAIN_SECONDS = 25
"""How long open questions get to finish at shutdown. Kubernetes kills a pod after 30."""


def listen(host: str, port: int) -> socket.socket:
    """Takes the port before the slow parts start, so that a clash is known at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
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


async def serve_until_stopped(app: FastAPI, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    await uvicorn.Server(config).serve([listener])
