"""Reaches a sandbox that has no network: each connection crosses the standard streams of a `docker exec`."""

import socketserver
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_INSIDE = """
import os, select, socket
door = socket.create_connection(("127.0.0.1", 8070))
while True:
    source = select.select([0, door.fileno()], [], [])[0][0]
    if not (data := os.read(source, 65536)):
        break
    while data:
        data = data[os.write(1 if source else door.fileno(), data):]
"""


@contextmanager
def relay(host: str, container: str) -> Iterator[str]:
    """Yields the URL to give the service. The sandbox still asks for its token."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            command = ["docker", "exec", "--interactive", container, "python", "-S", "-c", _INSIDE]
            subprocess.run(command, stdin=self.request, stdout=self.request, stderr=subprocess.DEVNULL)

    with socketserver.ThreadingTCPServer((host, 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"tcp://{host}:{server.server_address[1]}"
        finally:
            server.shutdown()
