"""Records in the order in which they were written."""

import time
import uuid
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Generic

from chartside_service.store.records import Shelf, Store, T

START = "0-0"
"""The position before every line."""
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
        key = await self.store.place(self.shelf, name)
        async with self.store.connection() as redis, redis.pipeline() as steps:
            steps.set(key, self.store.sealed(record, key), ex=None if held else self._seconds)
            steps.xadd(self._stream, {"name": name})
            if not held:
                steps.xtrim(self._stream, minid=self._expired_by(time.time()), approximate=False)
            await steps.execute()

    async def release(self, line: Line[T]) -> None:
        """Release them in order."""
        key = await self.store.place(self.shelf, line.name)
        left = seconds_of(line.position) + self._seconds - time.time()
        async with self.store.connection() as redis:
            await redis.expire(key, max(1, int(left)))
            await redis.xtrim(
                self._stream, minid=self._expired_by(seconds_of(line.position)), approximate=False
            )

    async def after(self, position: str = START) -> AsyncIterator[Line[T]]:
        """The oldest first, less those that have expired."""
        while entries := await self._next(position):
            for position, name in entries:
                if record := await self.store.get(self.shelf, name):
                    yield Line(position, name, record)

    def since(self, moment: datetime | None) -> AsyncIterator[Line[T]]:
        return self.after(f"{max(0, int(moment.timestamp() * 1000) - 1)}-{2**32}" if moment else START)

    async def _next(self, position: str) -> list[tuple[str, str]]:
        milliseconds, _, count = position.partition("-")
        async with self.store.connection() as redis:
            entries = await redis.xrange(self._stream, f"{milliseconds}-{int(count) + 1}", "+", _BATCH)
        return [(id.decode(), fields[b"name"].decode()) for id, fields in entries]

    def _expired_by(self, now: float) -> str:
        return f"{max(0, int((now - self._seconds) * 1000))}-0"

    @property
    def _seconds(self) -> int:
        return max(1, int(self.keep.total_seconds()))

    @property
    def _stream(self) -> str:
        return self.store.queue.key(f"journal:{self.shelf.label}")


def seconds_of(position: str) -> float:
    return int(position.partition("-")[0]) / 1000
