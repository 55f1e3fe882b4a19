"""The host's side of a sandbox, in every placement. It believes nothing that a worker says."""

import asyncio
import contextlib
import dataclasses
import signal
import time
from collections.abc import AsyncIterator, Awaitable, Callable

from chartside_sandbox import frames
from chartside_sandbox.connection import Connection, Disconnected
from chartside_sandbox.interface import Execution, Isolation, OnCall, SandboxUnavailable, Worker
from chartside_sandbox.limits import Limits

_RETRY_SECONDS = 0.05


class SandboxClient:
    """A `Sandbox` over any way of connecting to the workers' server."""

    def __init__(
        self, connect: Callable[[], Awaitable[Connection]], limits: Limits, *, apart: bool = True
    ) -> None:
        """`apart` is false for a plain child of the host: gVisor around them both is no wall between them."""
        self._connect = connect
        self._limits = limits
        self._apart = apart

    @contextlib.asynccontextmanager
    async def worker(self, prelude: str) -> AsyncIterator[Worker]:
        worker = _Worker(await self._start(prelude), lambda: self._start(prelude), self._limits)
        try:
            yield worker
        finally:
            worker.close()

    async def isolation(self) -> Isolation:
        """Starts a worker, to show that one can be confined. A server that is full is still healthy."""
        async with self._in_time("the sandbox did not answer"):
            isolation, connection = await self._try_start("")
        if connection:
            connection.close()
        return isolation if self._apart else "none"

    async def _start(self, prelude: str) -> Connection:
        async with self._in_time("the sandbox had no worker to give"):
            # Each try is a new connection, which a load balancer may send to a server with room.
            while not (connection := (await self._try_start(prelude))[1]):  # noqa: ASYNC110
                await asyncio.sleep(_RETRY_SECONDS)
            return connection

    async def _try_start(self, prelude: str) -> tuple[Isolation, Connection | None]:
        connection = await self._connect()
        with contextlib.ExitStack() as unless_ready:
            unless_ready.callback(connection.close)
            isolation, room = _read_greeting(await connection.receive(self._limits.message_bytes))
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
    async def _in_time(self, otherwise: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._limits.start_seconds):
                yield
        except TimeoutError:
            raise SandboxUnavailable(f"{otherwise} within {self._limits.start_seconds:g} seconds") from None
        except Disconnected:
            raise SandboxUnavailable("the sandbox's server hung up") from None
        except frames.BadMessage:
            raise SandboxUnavailable("what answered is not a sandbox's server: check its address") from None
        except OSError as error:
            raise SandboxUnavailable(f"the sandbox could not be reached: {error}") from error


def _read_greeting(message: frames.Message) -> tuple[Isolation, bool]:
    match message:
        case {"type": "greeting", "isolation": isolation, "room": bool(room)}:
            return "gvisor" if isolation == "gvisor" else "none", room
        case {"type": "refused"}:
            raise SandboxUnavailable("the sandbox refused the token: give both sides the same one")
    raise frames.BadMessage("not a greeting")


class _Worker:
    """After a loss, the next program gets a new process, with the prelude and no variables."""

    def __init__(
        self, connection: Connection, restart: Callable[[], Awaitable[Connection]], limits: Limits
    ) -> None:
        self._connection: Connection | None = connection
        self._restart = restart
        self._limits = limits
        self._turn = asyncio.Lock()
        self._closed = False

    async def run(self, code: str, on_call: OnCall) -> Execution:
        async with self._turn:
            if self._closed:
                raise SandboxUnavailable("the worker has been discarded")
            connection = self._connection or await self._restart()
            self._connection = None
            try:
                execution = await self._converse(connection, code, on_call)
                if not (execution.worker_lost or self._closed):
                    self._connection = connection
                return execution
            finally:
                if not self._connection:
                    connection.close()

    def close(self) -> None:
        self._closed = True
        if self._connection:
            self._connection.close()
            self._connection = None

    async def _converse(self, connection: Connection, code: str, on_call: OnCall) -> Execution:
        limits = self._limits
        seconds_left, calls_left = limits.seconds, limits.calls
        frame = frames.encode({"type": "run", "code": code})
        while True:
            started = time.monotonic()
            try:
                async with asyncio.timeout(seconds_left):
                    await connection.send(frame)
                    message = await connection.receive(limits.message_bytes)
            except TimeoutError:
                return _lost(f"TimeoutError: the program ran for over {limits.seconds:g} seconds")
            except frames.BadMessage as error:
                return _lost(f"RuntimeError: {error}")
            except Disconnected:
                # A server that was alive would have sent `died`.
                raise SandboxUnavailable("the sandbox's server went away") from None
            seconds_left -= time.monotonic() - started

            if message.get("type") != "call" or "request" not in message:
                return _read_ending(message, limits)
            if calls_left == 0:
                return _lost(f"RuntimeError: the program made over {limits.calls} calls to the host")
            calls_left -= 1
            frame = frames.encode({"type": "reply", "value": await on_call(message["request"])})


def _read_ending(message: frames.Message, limits: Limits) -> Execution:
    match message:
        case {"type": "done", "output": str(output), "error": str() | None as error, "lost": bool(lost)}:
            error = error and frames.cut(error, frames.MAX_ERROR_CHARACTERS)
            return Execution(frames.cut(output, limits.output_characters), error, lost)
        case {"type": "died", "status": int(status)} if status == -signal.SIGXCPU:
            return _lost(f"TimeoutError: the programs used over {limits.cpu_seconds} seconds of CPU")
        case {"type": "died", "status": int(status)}:
            how = f"signal {-status}" if status < 0 else f"status {status}"
            return _lost(f"RuntimeError: the program's process ended with {how}")
    return _lost("RuntimeError: a message to the host was not understood")


def _lost(error: str) -> Execution:
    return Execution("", error, worker_lost=True)
