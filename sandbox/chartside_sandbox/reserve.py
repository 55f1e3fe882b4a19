"""Warm workers: forked, confined and through their prelude before any question needs them."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import NoReturn

from chartside_sandbox.connection import Connection
from chartside_sandbox.interface import SandboxUnavailable

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 4


class Reserve:
    """A worker leaves it once, and never comes back."""

    def __init__(self, start: Callable[[], Awaitable[Connection]]) -> None:
        self._start = start
        self._watches: dict[Connection, asyncio.Task[bytes]] = {}
        """A warm worker says nothing, so a read ends only if it is lost."""

    @property
    def warm(self) -> int:
        return len(self._watches)

    @contextlib.asynccontextmanager
    async def kept_at(self, size: int) -> AsyncIterator[None]:
        keepers = [asyncio.create_task(self._keep_one()) for _ in range(size)]
        try:
            yield
        finally:
            for keeper in keepers:
                keeper.cancel()
            await asyncio.gather(*keepers, return_exceptions=True)

    async def take(self) -> Connection | None:
        if not self._watches:
            return None
        connection = next(iter(self._watches))
        watch = self._watches.pop(connection)
        watch.cancel()
        try:
            await asyncio.wait([watch])
        except BaseException:
            connection.close()
            raise
        return connection

    def renew(self) -> None:
        for watch in self._watches.values():
            watch.cancel()

    async def _keep_one(self) -> NoReturn:
        pause = _FIRST_PAUSE_SECONDS
        while True:
            # Whatever is wrong, the next question will meet it too, and report it.
            with contextlib.suppress(SandboxUnavailable):
                if await self._hold(await self._start()):
                    pause = _FIRST_PAUSE_SECONDS
                    continue
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    async def _hold(self, connection: Connection) -> bool:
        """Whether it was taken, rather than lost."""
        watch = self._watches[connection] = asyncio.create_task(connection.read(1))
        try:
            await asyncio.wait([watch])
            return connection not in self._watches
        finally:
            if self._watches.pop(connection, None):
                watch.add_done_callback(lambda _: connection.close())
                watch.cancel()
