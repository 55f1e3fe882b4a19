"""Reads the most used parts of a chart into the cache when it is opened, ahead of the first question."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from chartside_agent.access import Caller
from chartside_agent.chart.cache import ChartCache
from chartside_agent.chart.chart import Chart
from chartside_agent.chart.records import ChartTooLarge
from chartside_agent.events import ChartOpened, LinkedChartOpened, Listener
from chartside_agent.query.windows import STAY_KINDS
from chartside_agent.suggestions import find_starters
from chartside_service.concurrency_limit import ConcurrencyLimiter
from chartside_service.wiring import Backends

MAX_SECONDS = 20
MAX_AT_ONCE = 2
"""The most prefetches that one process runs at a time."""
_HANDOVER_SECONDS = 0.1
"""How long a question has to join the searches under way, which then go on, before the rest are stopped."""
_KINDS = ("labs", "vitals", "orders", "home_meds", *STAY_KINDS, "allergies", "conditions", "given", "held")
"""What is read, the most asked for first. One is read at a time, to leave the server's slots to questions."""


@dataclass(frozen=True)
class Prefetched:
    """What came of reading a chart ahead."""

    seconds: float
    """How long the cache will hold all that was read."""
    starters: list[str]
    """The starter questions that the chart answers."""


@dataclass(frozen=True)
class ChartPrefetcher:
    """Runs at most one prefetch for each caller, in a slot that no question needs.

    Authorizing the caller and auditing the read are left to the route.
    """

    backends: Backends
    limiter: ConcurrencyLimiter
    max_seconds: float = MAX_SECONDS
    _tasks: dict[str, asyncio.Task[Prefetched]] = field(default_factory=dict, init=False)

    @property
    def is_useful(self) -> bool:
        """False if the cache is off, so that nothing would be kept."""
        cache = self.backends.cache.charts
        return cache.backend is not None and cache.seconds > 0

    async def prefetch(self, caller: Caller, listener: Listener, *, fresh: bool = False) -> Prefetched | None:
        """Read the chart into the cache.

        Returns None if there was no idle slot, time ran out, or it gave way to a question.
        """
        cache = self.backends.cache.charts
        while earlier := self._tasks.get(caller.who):
            earlier.cancel()
            await asyncio.sleep(0.01)  # its slot is free only once its own request has noticed
        if len(self._tasks) >= MAX_AT_ONCE:
            return None
        task = asyncio.create_task(self._read(caller, listener, cache.bypassing() if fresh else cache))
        self._tasks[caller.who] = task
        try:
            with self.limiter.borrow(task.cancel) as is_lent:
                if is_lent:
                    await asyncio.wait([task], timeout=self.max_seconds)
            return task.result() if task.done() and not task.cancelled() else None
        finally:
            task.cancel()
            if self._tasks.get(caller.who) is task:
                del self._tasks[caller.who]

    def give_way(self, who: str) -> None:
        """Stop a caller's prefetch, because their question has begun to read the chart."""
        if task := self._tasks.get(who):
            asyncio.get_running_loop().call_later(_HANDOVER_SECONDS, task.cancel)

    async def _read(self, caller: Caller, listener: Listener, cache: ChartCache) -> Prefetched:
        backends = self.backends
        # A question may join these searches, so they have its limit on size, and no lower one.
        chart = await Chart.open(
            backends.source_for(caller),
            caller,
            backends.profile,
            cache=cache,
            max_resources=backends.max_resources,
        )
        listener(ChartOpened(chart.records.patient["id"]))
        for linked in chart.records.linked_ids:
            listener(LinkedChartOpened(linked))
        chart = replace(chart, listener=listener)
        for kind in _KINDS:
            with suppress(ChartTooLarge):
                await chart.prefetch([kind])
        starters = await find_starters(chart)
        age = (datetime.now(UTC) - chart.records.fetched_at).total_seconds()
        return Prefetched(max(0, cache.seconds - age), starters)
