"""Records in the order in which they were written."""

import time
import uuid
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Generic

from chartside_service.store.records import Shelf, Store, T

_BATCH = 200


@dataclass(frozen=True)
class Line(Generic[T]):
    position: str
    """Redis's id in the stream: milliseconds, a dash and a count."""
    name: str
    record: T


@dataclass(frozen=True)
class Journal(Generic[T]):
    """A stream holds only names. The records are sealed apart, so they move to a new key with the rest."""

    store: Store
    shelf: Shelf[T]
    keep: timedelta

    async def append(self, record: T, *, held: bool = False) -> None:
        """A held record does not start to age until it is released."""
        name = uuid.uuid4().hex
        await self.store.put(self.shelf, name, record, None if held else self.keep)
        async with self.store.connection() as redis:
            await redis.xadd(self._stream, {"name": name})
        if not held:
            await self._trim(time.time())

    async def release(self, line: Line[T]) -> None:
        """Release them in order."""
        key = await self.store.place(self.shelf, line.name)
        async with self.store.connection() as redis:
            await redis.expire(key, max(1, int(self.keep.total_seconds())))
        await self._trim(seconds_of(line.position))

    async def after(self, position: str = "0-0") -> AsyncIterator[Line[T]]:
        """The oldest first, less those that have expired."""
        while entries := await self._next(position):
            for position, name in entries:
                if record := await self.store.get(self.shelf, name):
                    yield Line(position, name, record)

    async def _next(self, position: str) -> list[tuple[str, str]]:
        milliseconds, _, count = position.partition("-")
        async with self.store.connection() as redis:
            entries = await redis.xrange(self._stream, f"{milliseconds}-{int(count) + 1}", "+", _BATCH)
        return [(id.decode(), fields[b"name"].decode()) for id, fields in entries]

    async def _trim(self, now: float) -> None:
        oldest = max(0, int((now - self.keep.total_seconds()) * 1000))
        async with self.store.connection() as redis:
            await redis.xtrim(self._stream, minid=f"{oldest}-0", approximate=False)

    @property
    def _stream(self) -> str:
        return self.store.queue.key(f"journal:{self.shelf.label}")


def position_before(moment: datetime) -> str:
    return f"{max(0, int(moment.timestamp() * 1000) - 1)}-{2**32}"


def seconds_of(position: str) -> float:
    return int(position.partition("-")[0]) / 1000
