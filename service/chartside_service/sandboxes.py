"""Chooses where programs run, and whether that is safe enough for the data at hand."""

import logging
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from chartside_agent.errors import BadInput, PartUnreachable
from chartside_sandbox.interface import Isolation, Sandbox, SandboxUnavailable, Worker
from chartside_sandbox.placements import local_sandbox, remote_sandbox
from chartside_service.settings import Settings

NO_OUTER_WALL = (
    "The sandbox has no outer wall: programs are confined by seccomp and rlimits, but not by gVisor."
)
_ACCEPT_THE_RISK = "set CHARTSIDE_ALLOW_NO_OUTER_WALL=true to accept the risk"

log = logging.getLogger(__name__)


class WallMissing(SandboxUnavailable):
    """The pool is up, and is refused."""


@asynccontextmanager
async def open_sandbox(settings: Settings) -> AsyncIterator[Sandbox]:
    """A pod if one is set; else local gVisor; else, for local files or where allowed, no outer wall."""
    needs_wall = settings.fhir is not None and not settings.allow_no_outer_wall
    async with AsyncExitStack() as stack:
        if settings.sandbox_url and settings.sandbox_token:
            pool = remote_sandbox(settings.sandbox_url, settings.sandbox_token.get_secret_value())
            try:
                sandbox = await stack.enter_async_context(pool)
            except ValueError as error:
                raise BadInput(f"CHARTSIDE_SANDBOX_URL: {error}.") from None
            yield _WalledOnly(sandbox) if needs_wall else sandbox
            return
        try:
            sandbox = await _local(stack, needs_wall)
        except SandboxUnavailable as error:
            raise PartUnreachable("sandbox", f"The sandbox could not start: {error}.") from None
        yield sandbox


async def _local(stack: AsyncExitStack, needs_wall: bool) -> Sandbox:
    reason = "gVisor's runsc is not on PATH"
    if shutil.which("runsc"):
        try:
            return await stack.enter_async_context(local_sandbox(outer_wall=True))
        except SandboxUnavailable as error:
            reason = f"gVisor did not start ({error})"
    if needs_wall:
        raise BadInput(
            f"{reason}, and --fhir is refused with no outer wall around the sandbox. "
            f"Install runsc, set CHARTSIDE_SANDBOX_URL, or {_ACCEPT_THE_RISK}."
        )
    sandbox = await stack.enter_async_context(local_sandbox(outer_wall=False))
    log.warning("%s %s.", NO_OUTER_WALL, reason)
    return sandbox


@dataclass(frozen=True)
class _WalledOnly:
    """Refuses a pool that reports no gVisor. It asks each time, as pods come and go."""

    pool: Sandbox

    async def isolation(self) -> Isolation:
        if await self.pool.isolation() != "gvisor":
            raise WallMissing(f"the sandbox does not run under gVisor: fix that, or {_ACCEPT_THE_RISK}")
        return "gvisor"

    @asynccontextmanager
    async def worker(self, prelude: str) -> AsyncIterator[Worker]:
        await self.isolation()
        async with self.pool.worker(prelude) as worker:
            yield worker
