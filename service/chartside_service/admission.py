"""How many questions a process works on at once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from chartside_agent.errors import ChartsideError


class Busy(ChartsideError):
    """The service is at capacity."""

    retry_seconds = 2


class Admission:
    def __init__(self, capacity: int, queue_seconds: float) -> None:
        self.capacity = capacity
        self.running = 0
        self.waiting = 0
        self._queue_seconds = queue_seconds
        self._places = asyncio.Semaphore(capacity)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        self.waiting += 1
        try:
            async with asyncio.timeout(self._queue_seconds):
                await self._places.acquire()
        except TimeoutError:
            raise Busy("The service is answering as many questions as it can. Ask again shortly.") from None
        finally:
            self.waiting -= 1
        self.running += 1
        try:
            yield
        finally:
            self.running -= 1
            self._places.release()
