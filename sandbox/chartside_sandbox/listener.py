"""A pod's door. It checks each client's token, then relays between the client and a worker.

The workers' server is a new interpreter and no fork of this process, so no worker inherits the token, the TLS
key, or anything relayed.
"""

import asyncio
import contextlib
import logging
import socket
import ssl
from typing import NoReturn

from chartside_sandbox import frames, network
from chartside_sandbox.connection import CHUNK_BYTES, Connection, NetworkConnection
from chartside_sandbox.credentials import Credentials
from chartside_sandbox.interface import SandboxUnavailable
from chartside_sandbox.process import ServerProcess

log = logging.getLogger(__name__)

_STRANGER_SECONDS = 5
_BLOCKED_SECONDS = 0.25
_LAST_WORDS_SECONDS = 1
_TOKEN_BYTES = len(network.digest(""))


class Listener:
    def __init__(self, credentials: Credentials, server: ServerProcess) -> None:
        self._credentials = credentials
        self._server = server
        self._visits: set[asyncio.Task[None]] = set()
        self._claimed: set[asyncio.Task[None]] = set()

    @property
    def questions(self) -> int:
        return len(self._claimed)

    async def accept(self, door: socket.socket) -> NoReturn:
        door.setblocking(False)
        while True:
            try:
                link, _ = await asyncio.get_running_loop().sock_accept(door)
            except OSError as error:  # out of descriptors, until silent clients time out
                log.warning("A connection could not be accepted: %s", error)
                await asyncio.sleep(1)
            else:
                visit = asyncio.create_task(self._visit(link))
                self._visits.add(visit)
                visit.add_done_callback(self._visits.discard)
                visit.add_done_callback(self._claimed.discard)

    async def drain(self) -> None:
        """Drops the workers that no question has claimed, and waits for the rest."""
        for visit in self._visits - self._claimed:
            visit.cancel()
        if self._visits:
            await asyncio.wait(self._visits)

    async def _visit(self, link: socket.socket) -> None:
        with contextlib.ExitStack() as leaving, contextlib.suppress(OSError):
            async with asyncio.timeout(_STRANGER_SECONDS):
                client = leaving.enter_context(contextlib.closing(await self._open(link)))
                offered = await client.read_up_to(_TOKEN_BYTES)
                if not self._credentials.admits(offered):
                    if offered:  # a TCP probe sends nothing
                        log.warning("A client was refused: its token is wrong.")
                        await client.send(frames.encode({"type": "refused"}))
                        await client.part()
                    return
            try:
                worker = leaving.enter_context(contextlib.closing(await self._server.connect()))
            except SandboxUnavailable as error:
                log.error("%s", error)
                return
            visit = asyncio.current_task()
            assert visit is not None
            async with asyncio.TaskGroup() as relays:
                outward = relays.create_task(_outward(worker, client))
                await self._inward(client, worker, visit)
                outward.cancel()

    async def _open(self, link: socket.socket) -> NetworkConnection:
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
        try:
            network.tune(link)
            transport, protocol = await loop.connect_accepted_socket(
                lambda: asyncio.StreamReaderProtocol(reader), link, ssl=self._credentials.tls
            )
        except OSError as error:
            link.close()
            if isinstance(error, ssl.SSLError):
                log.warning("A client's TLS handshake failed: %s. Does it use tls://?", error.reason)
            raise
        return NetworkConnection(reader, asyncio.StreamWriter(transport, protocol, reader, loop))

    async def _inward(self, client: NetworkConnection, worker: Connection, visit: asyncio.Task[None]) -> None:
        """Until the client hangs up. Whatever follows its first message is a question's."""
        header = await client.read_up_to(frames.HEADER.size)
        if len(header) < frames.HEADER.size:
            return
        await worker.send(header + await client.read_up_to(*frames.HEADER.unpack(header)))
        while data := await client.read(CHUNK_BYTES):
            self._claimed.add(visit)
            # A program that won't read holds the relay up, and must not hide its client's leaving.
            sending = asyncio.create_task(worker.send(data))
            try:
                while not (await asyncio.wait([sending], timeout=_BLOCKED_SECONDS))[0]:
                    if client.broken():
                        return
            finally:
                sending.cancel()


async def _outward(worker: Connection, client: NetworkConnection) -> None:
    while data := await worker.read(CHUNK_BYTES):
        await client.send(data)
        await asyncio.sleep(0)  # a flood must not starve the other relays
    # TLS can't close one direction, and closing both while the client sends would lose these last words.
    await client.send(frames.encode({"type": "gone"}))
    # After half a message they read as more of it, and only the end of the connection tells.
    await asyncio.sleep(_LAST_WORDS_SECONDS)
    await client.part()
