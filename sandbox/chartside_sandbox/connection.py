"""The host's end of one worker's connection."""

import asyncio
import contextlib
import socket

from chartside_sandbox import frames


class Disconnected(Exception):
    """The other end went away between messages."""


class Connection:
    def __init__(self, link: socket.socket, lifeline: socket.socket | None = None) -> None:
        """A lifeline carries nothing. It is for a server that can't see the link itself hang up."""
        link.setblocking(False)
        self._socket = link
        self._lifeline = lifeline

    async def send(self, frame: bytes) -> None:
        """A failure is left for `receive` to find, as the other end may have said why it went."""
        with contextlib.suppress(OSError):
            await asyncio.get_running_loop().sock_sendall(self._socket, frame)

    async def receive(self, max_bytes: int) -> frames.Message:
        """Raises `BadMessage` for anything out of bounds, and reads nothing of an oversized message."""
        # Reads that are ready do not yield, so a flood could starve other questions and its own deadline.
        await asyncio.sleep(0)
        header = await read_up_to(self._socket, frames.HEADER.size)
        if not header:
            raise Disconnected
        if len(header) == frames.HEADER.size:
            (size,) = frames.HEADER.unpack(header)
            frames.check_size(size, max_bytes)
            body = await read_up_to(self._socket, size)
            if len(body) == size:
                return frames.decode_untrusted(body)
        raise frames.BadMessage("a message to the host was cut short")

    def close(self) -> None:
        """Hangs up, on which the server kills the worker."""
        hang_up(self._socket)
        if self._lifeline:
            hang_up(self._lifeline)


def hang_up(link: socket.socket) -> None:
    """Unlike closing alone, this reaches the other end even if a fork of the host has a copy."""
    with link, contextlib.suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)


async def read_up_to(link: socket.socket, size: int) -> bytes:
    """Exactly `size` bytes, or fewer if the connection ends. Never more: the rest may be a worker's."""
    loop = asyncio.get_running_loop()
    data = bytearray()
    with contextlib.suppress(OSError):
        while len(data) < size and (chunk := await loop.sock_recv(link, min(size - len(data), 2**16))):
            data += chunk
            if len(data) < size:
                await asyncio.sleep(0)
    return bytes(data)
