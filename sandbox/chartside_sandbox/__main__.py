"""The pod's command: `python -m chartside_sandbox`. It needs only the standard library."""

import argparse
import asyncio
import contextlib
import logging
import signal
import socket
import sys
from pathlib import Path

from chartside_sandbox import network
from chartside_sandbox.client import SandboxClient
from chartside_sandbox.interface import SandboxUnavailable
from chartside_sandbox.limits import Limits
from chartside_sandbox.placements import local_server

log = logging.getLogger("chartside_sandbox")

MIN_TOKEN_CHARACTERS = 16
MAX_CAPACITY = 1000  # the server holds a descriptor for each worker, and is often allowed 1,024


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m chartside_sandbox", description="Serves sandbox workers."
    )
    parser.add_argument("--token-file", type=Path, required=True, help="the secret that clients must present")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=network.PORT, help="default: %(default)s")
    parser.add_argument("--capacity", type=int, default=32, help="workers at once; default: %(default)s")
    options = parser.parse_args()
    try:
        token = options.token_file.read_text(encoding="utf-8").strip()
    except (OSError, UnicodeError) as error:
        parser.error(f"--token-file could not be read as text: {error}")
    if len(token) < MIN_TOKEN_CHARACTERS:
        parser.error(f"the token needs {MIN_TOKEN_CHARACTERS} characters or more: try `openssl rand -hex 32`")
    if not 1 <= options.capacity <= MAX_CAPACITY:
        parser.error(f"--capacity must be from 1 to {MAX_CAPACITY}")
    try:
        family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
        listener = socket.create_server((options.host, options.port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on {options.host} port {options.port}: {error}")

    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    try:
        with listener, contextlib.suppress(KeyboardInterrupt):
            asyncio.run(_serve(listener, token, options.capacity))
    except SandboxUnavailable as error:
        sys.exit(f"error: {error}")


async def _serve(listener: socket.socket, token: str, capacity: int) -> None:
    # The pod's runtime is the outer wall, so the server starts none of its own.
    async with local_server(outer_wall=False, capacity=capacity, limits=Limits()) as server:
        isolation = await SandboxClient(server.connect, Limits()).isolation()
        listening = asyncio.create_task(network.listen(listener, token, server))
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, listening.cancel)
        log.info("Listening on port %d. Outer wall: %s.", listener.getsockname()[1], isolation)
        with contextlib.suppress(asyncio.CancelledError):
            await listening


if __name__ == "__main__":
    main()
