"""Records each act before its result is released."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path
from typing import Literal

from fastapi import HTTPException, Request
from platformdirs import user_state_path
from pydantic import BaseModel

from chartside_agent.errors import BadInput, ChartsideError
from chartside_service.access.principals import Principal, Refused
from chartside_service.audit.acts import Act, Action
from chartside_service.audit.events import Outcome, event_of
from chartside_service.settings import PREFIX, Settings
from chartside_service.store.errors import StoreFailed
from chartside_service.store.journal import Journal
from chartside_service.store.records import Shelf, Store

log = logging.getLogger(__name__)


class AuditFailed(ChartsideError):
    """An event could not be recorded, so nothing is released."""


class Recorded(BaseModel):
    format: Literal[1] = 1
    event: str


EVENTS = Shelf("audit event", Recorded)


class Audit:
    def __init__(self, settings: Settings, store: Store, demo: bool = False) -> None:
        self.failures = 0
        self.journal = Journal(store, EVENTS, timedelta(days=settings.audit_days))
        self._in_store = bool(settings.store_url) or demo
        self._held = settings.audit_fhir is not None
        default = None if self._in_store else user_state_path("chartside") / "audit.ndjson"
        self.file = settings.audit_file or default
        """A store in the process ends with it, so then there is always a file."""

    @asynccontextmanager
    async def of(
        self,
        request: Request,
        action: Action,
        principal: Principal,
        patient: str | None = None,
        question: str | None = None,
    ) -> AsyncIterator[Act]:
        """Records the act on leaving, however it ended. Send nothing from a chart before then."""
        act = _act(request, action, principal)
        act.patient, act.question = patient, question
        try:
            async with self.recording(act):
                yield act
        except Refused:
            request.state.audited = True
            raise

    @asynccontextmanager
    async def recording(self, act: Act) -> AsyncIterator[None]:
        try:
            yield
        except BaseException as error:
            act.references = []
            await self._try(act, _outcome_of(error))
            raise
        await self.record(act)

    async def refusal(self, request: Request, error: Refused) -> None:
        if not getattr(request.state, "audited", False):
            await self._try(_act(request, "call", error.principal), _outcome_of(error))

    async def record(self, act: Act, outcome: Outcome = Outcome("0")) -> None:  # noqa: B008
        """A caller who hangs up meanwhile does not stop it."""
        await asyncio.shield(self._write(event_of(act, outcome)))

    async def _try(self, act: Act, outcome: Outcome) -> None:
        """Nothing is being released, and the caller is better told why than that the audit failed too."""
        try:
            await self.record(act, outcome)
        except AuditFailed:
            log.error("A refused or failed request to %s went unrecorded.", act.route)

    async def _write(self, event: str) -> None:
        try:
            if self._in_store:
                await self.journal.append(Recorded(event=event), held=self._held)
            if self.file:
                await asyncio.to_thread(append_to, self.file, f"{event}\n")
        except (StoreFailed, OSError) as error:
            self.failures += 1
            cause = str(error) if isinstance(error, StoreFailed) else unwritable(error)
            log.error("An audit event can't be recorded. %s", cause)
            raise AuditFailed(f"The request can't be audited, so nothing is released. {cause}") from None


def append_to(file: Path, text: str) -> None:
    """Opened each time, so that the file can be rotated. One write, so that processes can share it."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    data = text.encode()
    descriptor = os.open(file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        if os.write(descriptor, data) < len(data):
            raise OSError(0, "the disk is full")
        if file.is_file():  # a pipe or a terminal can't be synced
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def unwritable(error: OSError) -> str:
    return f"The audit file can't be written: {error.strerror}. Check {PREFIX}AUDIT_FILE."


def _act(request: Request, action: Action, principal: Principal | None) -> Act:
    route = f"{request.method} {getattr(request.scope.get('route'), 'path', '(other)')}"
    address = request.client.host if request.client else None
    return Act(action, principal, route, address, getattr(request.state, "id", None))


def _outcome_of(error: BaseException) -> Outcome:
    match error:
        case HTTPException():
            return Outcome("4", f"{error.status_code}: {error.detail}")
        case BadInput():
            return Outcome("4", str(error))
        case ChartsideError():
            return Outcome("8", str(error))
        case asyncio.CancelledError() | GeneratorExit():
            return Outcome("4", "The caller hung up, or the service was stopped.")
    return Outcome("8", "Chartside failed unexpectedly.")
