"""Both ends of the way in to a pod: TCP, and a shared token.

The listener is a process apart from the workers' server, so no worker inherits the token. It reads the token
and not a byte more, then hands the connection over and forgets it.
"""

import asyncio
import contextlib
import hashlib
import hmac
import logging
import socket
import struct

from chartside_sandbox import frames
from chartside_sandbox.connection import Connection, read_up_to
from chartside_sandbox.interface import SandboxUnavailable
from chartside_sandbox.limits import Limits
from chartside_sandbox.process import ServerProcess

log = logging.getLogger(__name__)

PORT = 8070
_TOKEN_SECONDS = 5
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


async def dial(host: str, port: int, token: str) -> Connection:
    """Tries each of the name's addresses in turn."""
    loop = asyncio.get_running_loop()
    failure = OSError(f"{host} has no address")
    for family, kind, protocol, _, address in await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM):
        with contextlib.ExitStack() as unless_connected:
            try:
                link = unless_connected.enter_context(socket.socket(family, kind, protocol))
                _tune(link)
                # An orderly close would queue behind data that a worker refuses to read.
                link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
                await loop.sock_connect(link, address)
                await loop.sock_sendall(link, _digest(token))
            except OSError as error:
                failure = error
                continue
            unless_connected.pop_all()
            return Connection(link)
    raise failure


async def listen(listener: socket.socket, token: str, server: ServerProcess) -> None:
    loop = asyncio.get_running_loop()
    listener.setblocking(False)
    async with asyncio.TaskGroup() as admissions:
        while True:
            try:
                link, _ = await loop.sock_accept(listener)
            except OSError as error:  # out of descriptors, until silent clients time out
                log.warning("A connection could not be accepted: %s", error)
                await asyncio.sleep(1)
            else:
                admissions.create_task(_admit(link, _digest(token), server))


async def _admit(link: socket.socket, expected: bytes, server: ServerProcess) -> None:
    with link, contextlib.suppress(OSError):
        _tune(link)
        async with asyncio.timeout(_TOKEN_SECONDS):
            offered = await read_up_to(link, len(expected))
        if hmac.compare_digest(offered, expected):
            try:
                async with asyncio.timeout(Limits().start_seconds):
                    await server.hand_over(link)
            except SandboxUnavailable as error:
                log.error("%s", error)
        elif offered:  # a TCP probe sends nothing
            log.warning("A client was refused: its token is wrong.")
            link.send(frames.encode({"type": "refused"}))


def _digest(token: str) -> bytes:
    """Of one length, so the comparison's time tells nothing. A secret's file often ends in a newline."""
    return hashlib.sha256(token.strip().encode()).digest()


def _tune(link: socket.socket) -> None:
    link.setblocking(False)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # A peer that vanishes without a word is noticed in about a minute, and its worker is freed.
    link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in (("TCP_KEEPIDLE", 30), ("TCP_KEEPINTVL", 10), ("TCP_KEEPCNT", 3)):
        if hasattr(socket, name):  # the client may be on macOS
            link.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
