"""Where the workers' server runs: under local gVisor, with no outer wall, or in a pod."""

import contextlib
import shutil
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

from chartside_sandbox import network
from chartside_sandbox.client import SandboxClient
from chartside_sandbox.commands import python_command
from chartside_sandbox.interface import Sandbox, SandboxUnavailable
from chartside_sandbox.limits import Limits
from chartside_sandbox.process import ServerProcess, server_process

__all__ = ["Limits", "local_sandbox", "local_server", "remote_sandbox"]

LOCAL_CAPACITY = 256
_DEFAULT_LIMITS = Limits()


@contextlib.asynccontextmanager
async def local_sandbox(outer_wall: bool, limits: Limits = _DEFAULT_LIMITS) -> AsyncIterator[Sandbox]:
    """A server on this machine. Entering raises `SandboxUnavailable` if a wall can't be put up."""
    async with local_server(outer_wall, LOCAL_CAPACITY, limits) as server:
        sandbox = SandboxClient(server.connect, limits, apart=outer_wall)
        if await sandbox.isolation() != "gvisor" and outer_wall:
            raise SandboxUnavailable("the `runsc` on PATH did not start gVisor: reinstall it")
        yield sandbox


@contextlib.asynccontextmanager
async def remote_sandbox(url: str, token: str, limits: Limits = _DEFAULT_LIMITS) -> AsyncIterator[Sandbox]:
    """A pod at `tcp://HOST:PORT`. Entering makes no connection, so a service can start before its pool."""
    host, port = _address(url)
    yield SandboxClient(lambda: network.dial(host, port, token), limits)


def local_server(
    outer_wall: bool, capacity: int, limits: Limits
) -> contextlib.AbstractAsyncContextManager[ServerProcess]:
    if sys.platform != "linux":
        raise SandboxUnavailable(
            "the sandbox needs Linux, whose seccomp confines the model's programs. On macOS, run Chartside "
            "in a Linux container or virtual machine (Docker Desktop, Lima); on Windows, in WSL 2"
        )
    if not outer_wall:
        command = python_command("chartside_sandbox.server", capacity)
    elif runsc := shutil.which("runsc"):
        command = python_command("chartside_sandbox.gvisor", str(Path(runsc).absolute()), capacity)
    else:
        raise SandboxUnavailable("gVisor's `runsc` is not on PATH: install it (`apt install runsc`)")
    # A third of the wait goes on finding that a server has stalled, and the rest on replacing it.
    return server_process(command, patience=limits.start_seconds / 3)


def _address(url: str) -> tuple[str, int]:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme == "tcp" and parts.hostname and parts.path in ("", "/") and "@" not in parts.netloc:
            return parts.hostname.encode("idna").decode(), parts.port or network.PORT
    raise ValueError(
        f"the sandbox's address must have the form tcp://HOST:PORT (usually port {network.PORT})"
    )
