"""Looks on the shelf before asking the server, and lets questions that come together share the asking."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Protocol, Self, TypeVar, cast

from chartside_agent.cache.flights import Flights

Key = tuple[str, ...]


class Keepable(Protocol):
    @property
    def fetched_at(self) -> datetime:
        """When the oldest of it was asked for."""

    @property
    def worth_keeping(self) -> bool:
        """False if asking again might bring more."""

    async def packed(self) -> bytes: ...

    @classmethod
    async def unpacked(cls, packed: bytes) -> Self:
        """Raises `ValueError` for anything that `packed` did not write."""


class Shelf(Protocol):
    """Keeps bytes for one source, one profile and one version of the code. It fails with `OSError`."""

    async def get(self, key: Key) -> bytes | None: ...

    async def put(self, key: Key, packed: bytes, seconds: float, *, overwrite: bool) -> None: ...


_T = TypeVar("_T")
_K = TypeVar("_K", bound=Keepable)


@dataclass
class Tally:
    """Each look-up of a Patient or of a kind of entry is a hit, a miss or shared."""

    hit: int = 0
    miss: int = 0
    shared: int = 0
    """It waited for another question's look-up."""
    error: int = 0
    """A read or a write that failed, or that was skipped as the cache is down. Such a read is a miss too."""


@dataclass(frozen=True)
class ChartCache:
    """For one source of charts. With no shelf it keeps nothing, and only shares what is on its way."""

    shelf: Shelf | None = None
    seconds: float = 0
    """Counted from when the server was asked, so that nothing older is ever taken from the shelf."""
    tally: Tally = field(default_factory=Tally)
    _fresh: bool = False
    _flights: Flights = field(default_factory=Flights)
    _unshelved: dict[Key, Keepable] = field(default_factory=dict)
    """On its way to the shelf. No question waits for a write."""
    _writes: set[asyncio.Task[None]] = field(default_factory=set)

    def afresh(self) -> Self:
        """For one question, which takes nothing that was asked for before it, and renews what it reads."""
        return replace(self, _fresh=True, _flights=Flights())

    async def share(self, key: Key, fetch: Callable[[], Coroutine[Any, Any, _T]]) -> _T:
        return await self._flights.join(key, fetch)

    async def recall(self, key: Key, kind: type[_K], read: Callable[[], Coroutine[Any, Any, _K]]) -> _K:
        self.tally.shared += key in self._flights
        return await self._flights.join(key, lambda: self._recall(key, kind, read))

    async def settle(self) -> None:
        """Wait for the writes that are under way."""
        if self._writes:
            await asyncio.wait(self._writes)

    async def _recall(self, key: Key, kind: type[_K], read: Callable[[], Coroutine[Any, Any, _K]]) -> _K:
        kept, overwrite = None, self._fresh
        if not self._fresh:
            try:
                kept = await self._kept(key, kind)
            except (OSError, ValueError):
                self.tally.error += 1
                overwrite = True
        if kept and self._time_left(kept) > 0:
            self.tally.hit += 1
            return kept
        self.tally.miss += 1
        value = await read()
        # A slow read must not replace what a fresh question has read since.
        overwrite = overwrite or kept is not None
        if self.shelf is not None and value.worth_keeping and (overwrite or key not in self._unshelved):
            self._unshelved[key] = value
            self._writes.add(write := asyncio.create_task(self._write(self.shelf, key, value, overwrite)))
            write.add_done_callback(self._writes.discard)
        return value

    async def _kept(self, key: Key, kind: type[_K]) -> _K | None:
        if key in self._unshelved:
            return cast(_K, self._unshelved[key])
        packed = None if self.shelf is None else await self.shelf.get(key)
        return None if packed is None else await kind.unpacked(packed)

    async def _write(self, shelf: Shelf, key: Key, value: Keepable, overwrite: bool) -> None:
        try:
            packed = await value.packed()
            if self._unshelved.get(key) is value and (seconds := self._time_left(value)) > 0:
                await shelf.put(key, packed, seconds, overwrite=overwrite)
        except (OSError, ValueError, OverflowError):
            self.tally.error += 1
        finally:
            if self._unshelved.get(key) is value:
                del self._unshelved[key]

    def _time_left(self, value: Keepable) -> float:
        return self.seconds - (datetime.now(UTC) - value.fetched_at).total_seconds()
