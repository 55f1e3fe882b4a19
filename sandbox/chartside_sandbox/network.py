"""The way to a pool of pods: one name for all their addresses, TCP or TLS, and a shared token."""

import asyncio
import contextlib
import hashlib
import socket
import ssl
import struct
from dataclasses import dataclass, field
from typing import Any

from chartside_sandbox.connection import Connection, NetworkConnection
from chartside_sandbox.interface import SandboxUnavailable

PORT = 8070
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


@dataclass(frozen=True)
class Pool:
    host: str
    port: int
    token: str = field(repr=False)
    tls: ssl.SSLContext | None

    async def pods(self) -> list["Pod"]:
        """Looked up each time, as pods come and go."""
        found = await asyncio.get_running_loop().getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        return list(dict.fromkeys(Pod(self, family, address) for family, _, _, _, address in found))


@dataclass(frozen=True)
class Pod:
    pool: Pool
    family: socket.AddressFamily
    address: tuple[Any, ...]

    async def connect(self) -> Connection:
        pool = self.pool
        with contextlib.ExitStack() as unless_connected:
            link = unless_connected.enter_context(socket.socket(self.family))
            tune(link)
            # An orderly close would queue behind data that a worker refuses to read.
            link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
            await asyncio.get_running_loop().sock_connect(link, self.address)
            unless_connected.pop_all()
        try:
            name = pool.host if pool.tls else None
            streams = await asyncio.open_connection(sock=link, ssl=pool.tls, server_hostname=name)
        except ssl.SSLCertVerificationError as error:
            raise SandboxUnavailable(
                f"the sandbox's certificate is not trusted ({error.verify_message}): it must be in date, "
                f"name {pool.host}, and come from a trusted authority"
            ) from None
        except ssl.SSLError as error:
            raise SandboxUnavailable(
                f"the sandbox did not answer in TLS ({error.reason}): give it --cert-file and --key-file"
            ) from None
        connection = NetworkConnection(*streams)
        await connection.send(digest(pool.token))
        return connection


def digest(token: str) -> bytes:
    """Of one length, so the comparison's time tells nothing. A secret's file often ends in a newline."""
    return hashlib.sha256(token.strip().encode()).digest()


def tune(link: socket.socket) -> None:
    link.setblocking(False)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # A peer that vanishes without a word is noticed in about a minute, and its worker is freed.
    link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in (("TCP_KEEPIDLE", 30), ("TCP_KEEPINTVL", 10), ("TCP_KEEPCNT", 3)):
        if hasattr(socket, name):  # the client may be on macOS
            link.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
