"""What the host sees of a sandbox, wherever it runs."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

Isolation = Literal["gvisor", "none"]
"""The outer wall around the workers' server."""

OnCall = Callable[[object], Awaitable[object]]
"""Serves a program's `host(request)`. Both values are plain JSON, and the request is untrusted."""


class SandboxUnavailable(Exception):
    """The sandbox itself failed, whatever the program did. The message holds no program or output."""


class SandboxFull(SandboxUnavailable):
    """It is up, and every worker is in use."""


class WallMissing(SandboxUnavailable):
    """It is up, and is refused, as it reports no gVisor."""


@dataclass(frozen=True)
class Workers:
    """Those that this process holds."""

    warm: int
    """Ready, and waiting for a question."""
    busy: int


@dataclass(frozen=True)
class Execution:
    """How one program ended."""

    output: str
    """What it printed, cut to the limit."""
    error: str | None = None
    """Its exception as `Type: message (line N)`, or the limit that it broke. `SystemExit` is no error."""
    worker_lost: bool = False
    """The worker is gone, and its variables with it."""


class Worker(Protocol):
    """One question's process. Variables last from one program to the next."""

    async def run(self, code: str, on_call: OnCall) -> Execution: ...


class Sandbox(Protocol):
    def worker(self, prelude: str) -> AbstractAsyncContextManager[Worker]:
        """A new worker, discarded on exit.

        `prelude` is trusted source. It runs first, in a namespace of its own that holds `host`; the names
        in its `__all__` become the programs' globals.
        """

    async def isolation(self) -> Isolation:
        """The weakest outer wall that a running server reports. Doubles as a health check."""

    def workers(self) -> Workers: ...
