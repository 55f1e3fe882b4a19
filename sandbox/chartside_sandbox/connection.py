"""One worker's connection, as the host or a pod's listener holds it."""

import abc
import asyncio
import contextlib
import socket

from chartside_sandbox import frames

CHUNK_BYTES = 2**16


class Disconnected(Exception):
    """The other end went away between messages."""


class Connection(abc.ABC):
    @abc.abstractmethod
    async def send(self, data: bytes) -> None:
        """A failure is left for reading to find, as the other end may have said why it went."""

    @abc.abstractmethod
    async def read(self, most: int) -> bytes:
        """Nothing once the connection has ended, however it did."""

    @abc.abstractmethod
    def close(self) -> None:
        """Hangs up, on which the server kills the worker."""

    async def read_up_to(self, size: int) -> bytes:
        """Exactly `size` bytes, or fewer if the connection ends."""
        data = bytearray()
        while len(data) < size and (chunk := await self.read(min(size - len(data), CHUNK_BYTES))):
            data += chunk
            if len(data) < size:
                await asyncio.sleep(0)
        return bytes(data)

    async def receive(self, max_bytes: int) -> frames.Message:
        """Raises `BadMessage` for anything out of bounds, and does not wait for an oversized message."""
        # Reads that are ready do not yield, so a flood could starve other questions and its own deadline.
        await asyncio.sleep(0)
        header = await self.read_up_to(frames.HEADER.size)
        if not header:
            raise Disconnected
        if len(header) == frames.HEADER.size:
            (size,) = frames.HEADER.unpack(header)
            frames.check_size(size, max_bytes)
            body = await self.read_up_to(size)
            if len(body) == size:
                return frames.decode_untrusted(body)
        raise frames.BadMessage("a message to the host was cut short")


class LocalConnection(Connection):
    """Not a stream, which would drop a worker's last words when a write to it fails."""

    def __init__(self, link: socket.socket, lifeline: socket.socket) -> None:
        """The lifeline carries nothing. The server watches it, and so need not watch the link."""
        link.setblocking(False)
        self._link = link
        self._lifeline = lifeline

    async def send(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            await asyncio.get_running_loop().sock_sendall(self._link, data)

    async def read(self, most: int) -> bytes:
        with contextlib.suppress(OSError):
            return await asyncio.get_running_loop().sock_recv(self._link, most)
        return b""

    def close(self) -> None:
        hang_up(self._link)
        hang_up(self._lifeline)


class NetworkConnection(Connection):
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._link = writer.get_extra_info("socket")

    async def send(self, data: bytes) -> None:
        with contextlib.suppress(OSError):
            if not self._writer.is_closing():
                self._writer.write(data)
                await self._writer.drain()

    async def read(self, most: int) -> bytes:
        with contextlib.suppress(OSError):
            return await self._reader.read(most)
        return b""

    def broken(self) -> bool:
        """Whether the other end has gone, without reading through all that it sent before."""
        with contextlib.suppress(OSError):
            return bool(self._link.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR))
        return True

    async def part(self) -> None:
        """Closes once all that was sent has left."""
        self._writer.close()
        with contextlib.suppress(OSError):
            await self._writer.wait_closed()

    def close(self) -> None:
        self._writer.transport.abort()


def hang_up(link: socket.socket) -> None:
    """Unlike closing alone, this reaches the other end even if a fork of the host has a copy."""
    with link, contextlib.suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)
