"""What Kubernetes asks a pod, in plain HTTP on a port of its own. It tells nothing but yes or no."""

import asyncio
import contextlib
import socket
from collections.abc import Awaitable, Callable
from http import HTTPStatus

_REQUEST_SECONDS = 30


async def serve_probes(door: socket.socket, ready: Callable[[], Awaitable[bool]]) -> asyncio.Server:
    # One look at a time, as each forks a worker and anyone may ask.
    turn = asyncio.Lock()

    async def status_of(request: bytes) -> HTTPStatus:
        match request.split()[:2]:
            case [b"GET", b"/healthz"]:
                return HTTPStatus.OK
            case [b"GET", b"/readyz"]:
                async with turn:
                    return HTTPStatus.OK if await ready() else HTTPStatus.SERVICE_UNAVAILABLE
        return HTTPStatus.NOT_FOUND

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, asyncio.LimitOverrunError):
            async with asyncio.timeout(_REQUEST_SECONDS):
                status = await status_of(await reader.readuntil(b"\r\n\r\n"))
            head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Length: 0\r\nConnection: close"
            writer.write(f"{head}\r\n\r\n".encode())

    return await asyncio.start_server(answer, sock=door)
