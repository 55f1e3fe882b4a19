"""Starts workers, each on a server that has room and the wall that is asked for."""

import asyncio
import contextlib
import dataclasses
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Protocol

from chartside_sandbox import frames
from chartside_sandbox.connection import Connection, Disconnected
from chartside_sandbox.interface import Isolation, SandboxFull, SandboxUnavailable, WallMissing
from chartside_sandbox.limits import Limits

_SHUN_SECONDS = 30
_SURVEY_SECONDS = 2


class Server(Protocol):
    async def connect(self) -> Connection: ...


Servers = Callable[[], Awaitable[Sequence[Server]]]
"""Those that there are now."""


class Supply:
    def __init__(self, servers: Servers, limits: Limits, *, needs_wall: bool = False) -> None:
        self._servers = servers
        self._limits = limits
        self._needs_wall = needs_wall
        self._shunned_until: dict[Server, float] = {}

    async def start(self, prelude: str) -> Connection:
        """Tries each server once, in random order, with those that lately failed at the end."""
        failures: list[SandboxUnavailable] = []
        async with self._within(self._limits.start_seconds):
            servers = list(await self._servers())
            random.shuffle(servers)
            now = time.monotonic()
            self._shunned_until = {each: end for each, end in self._shunned_until.items() if end > now}
            servers.sort(key=lambda server: server in self._shunned_until)
            for server in servers:
                try:
                    async with self._within(self._limits.patience if len(servers) > 1 else None):
                        _, connection = await self._start_on(server, prelude)
                except SandboxUnavailable as failure:
                    self._shunned_until[server] = time.monotonic() + _SHUN_SECONDS
                    failures.append(failure)
                    continue
                self._shunned_until.pop(server, None)
                if connection:
                    return connection
        if len(failures) < len(servers):
            raise SandboxFull("every worker of the sandbox is in use")
        raise _gravest(failures)

    async def isolation(self) -> Isolation:
        """The weakest wall of the servers that answer. Each confines a worker; a full one is healthy too."""
        async with self._within(self._limits.start_seconds):
            looks = [asyncio.create_task(self._look_at(server)) for server in await self._servers()]
            try:
                for look in asyncio.as_completed(looks):
                    if isinstance(await look, str):
                        break
                # One pod that has vanished must not make the pool seem down.
                await asyncio.wait(looks, timeout=_SURVEY_SECONDS)
                seen = [look.result() for look in looks if look.done()]
            finally:
                for look in looks:
                    look.cancel()
        failures = [each for each in seen if not isinstance(each, str)]
        if failures and (isinstance(_gravest(failures), WallMissing) or len(failures) == len(seen)):
            raise _gravest(failures)
        return "none" if "none" in seen else "gvisor"

    async def _look_at(self, server: Server) -> Isolation | SandboxUnavailable:
        try:
            async with self._within(None):
                isolation, connection = await self._start_on(server, "")
        except SandboxUnavailable as failure:
            return failure
        if connection:
            connection.close()
        return isolation

    async def _start_on(self, server: Server, prelude: str) -> tuple[Isolation, Connection | None]:
        connection = await server.connect()
        with contextlib.ExitStack() as unless_ready:
            unless_ready.callback(connection.close)
            isolation, room = _read_greeting(await connection.receive(self._limits.message_bytes))
            # On the connection that will carry the program: another could reach another pod.
            if self._needs_wall and isolation != "gvisor":
                raise WallMissing("the sandbox does not run under gVisor: give its pods that runtime class")
            if not room:
                return isolation, None
            limits = dataclasses.asdict(self._limits)
            await connection.send(frames.encode({"type": "start", "limits": limits, "prelude": prelude}))
            match await connection.receive(self._limits.message_bytes):
                case {"type": "ready"}:
                    unless_ready.pop_all()
                    return isolation, connection
                case {"type": "failed", "reason": str(reason)}:
                    raise SandboxUnavailable(frames.cut(reason, frames.MAX_ERROR_CHARACTERS))
            raise SandboxUnavailable("a worker failed as it started")

    @contextlib.asynccontextmanager
    async def _within(self, seconds: float | None) -> AsyncIterator[None]:
        """Words whatever goes wrong on the way to a worker."""
        deadline = asyncio.timeout(seconds)
        try:
            async with deadline:
                yield
        except Disconnected:
            raise SandboxUnavailable(
                "the sandbox hung up: it is stopping, or it has a certificate and its address needs tls://"
            ) from None
        except frames.BadMessage:
            raise SandboxUnavailable("what answered is not a sandbox's server: check its address") from None
        except OSError as error:
            if deadline.expired():
                raise SandboxUnavailable(f"the sandbox did not answer within {seconds:g} seconds") from None
            raise SandboxUnavailable(f"the sandbox could not be reached: {error}") from error


def _read_greeting(message: frames.Message) -> tuple[Isolation, bool]:
    match message:
        case {"type": "greeting", "version": frames.VERSION, "isolation": isolation, "room": bool(room)}:
            return "gvisor" if isolation == "gvisor" else "none", room
        case {"type": "greeting"}:
            raise SandboxUnavailable("the sandbox is of another release: run the same one on both sides")
        case {"type": "refused"}:
            raise SandboxUnavailable("the sandbox refused the token: give both sides the same one")
        case {"type": "gone"}:
            raise Disconnected
    raise frames.BadMessage("not a greeting")


def _gravest(failures: Sequence[SandboxUnavailable]) -> SandboxUnavailable:
    return max(failures, key=lambda failure: isinstance(failure, WallMissing))
