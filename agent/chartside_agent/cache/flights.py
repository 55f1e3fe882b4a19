"""Work that several questions want at once is done once."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

_T = TypeVar("_T")


@dataclass
class _Flight:
    task: asyncio.Task[Any]
    waiting: int = 0


class Flights:
    """The work goes on while anyone waits for it, whoever began it, and is cancelled when the last leaves."""

    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._flights and not self._flights[key].task.done()

    async def join(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, _T]]) -> _T:
        if key not in self:
            self._flights[key] = _Flight(asyncio.create_task(work()))
        flight = self._flights[key]
        flight.waiting += 1
        try:
            return cast(_T, await asyncio.shield(flight.task))
        finally:
            flight.waiting -= 1
            if not flight.waiting:
                if self._flights.get(key) is flight:
                    del self._flights[key]
                flight.task.cancel()
                flight.task.add_done_callback(_overlook)


def _overlook(task: asyncio.Task[Any]) -> None:
    """Nobody is left to hear of a failure, and asyncio would log it."""
    if not task.cancelled():
        task.exception()
