"""One log line for each request, and none with patient data.

A URL's path and query, and an unexpected exception's message, can all hold some, so none of them is logged.
"""

import logging
import time
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chartside_service.api.problems import problem
from chartside_service.faults import unexpected

_PROBES = frozenset({"/healthz", "/readyz"})

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Discreet:
    """Logs each request, keeps replies out of caches, and keeps exceptions from the server's own log."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.monotonic(), None

        async def send_uncached(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)["Cache-Control"] = "no-store"
            await send(message)

        try:
            await self.app(scope, receive, send_uncached)
        except Exception as error:
            log.error("%s", unexpected(error))
            if status is None:
                failure = problem(500, "Chartside failed unexpectedly. Its log says where.")
                await failure(scope, receive, send_uncached)
        route = getattr(scope.get("route"), "path", "(other)")
        if route not in _PROBES:
            log.info("%s %s %s %.2f s", scope.get("method"), route, status, time.monotonic() - started)
