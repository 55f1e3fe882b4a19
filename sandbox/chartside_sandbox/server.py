"""The workers' server: the same process in every placement.

Connections arrive as descriptors on standard input, a Unix socket, and each goes to a forked worker. The
server never reads from one, so no patient's data is in its memory for a later fork to inherit. It keeps a
copy only to kill the worker when the host hangs up, and to tell the host when the worker dies.
"""

import contextlib
import ctypes
import gc
import os
import select
import signal
import socket

from chartside_sandbox import frames, programs, worker
from chartside_sandbox.interface import Isolation

_SYSLOG_READ_ALL = 3


def main(capacity: int) -> None:
    programs.preload()
    gc.freeze()  # or each worker's first collection copies every inherited page
    _Server(socket.socket(fileno=0), capacity).serve()


def _outer_wall() -> Isolation:
    """gVisor's kernel log starts with its own name, which is the check that its manual gives."""
    log = ctypes.create_string_buffer(4096)
    size = ctypes.CDLL(None).klogctl(_SYSLOG_READ_ALL, log, len(log))
    return "gvisor" if size > 0 and b"Starting gVisor" in log.value.split(b"\n")[0] else "none"


class _Server:
    def __init__(self, control: socket.socket, capacity: int) -> None:
        self._control = control
        self._capacity = capacity
        self._isolation = _outer_wall()
        self._workers: dict[int, socket.socket] = {}
        """Connections by process id, until the process is reaped, so that no reused id is ever killed."""
        self._hung_up: set[int] = set()

    def serve(self) -> None:
        """Until the owner closes the control socket, or dies. The kernel then kills the workers."""
        deaths, wakeup = os.pipe2(os.O_NONBLOCK)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        while True:
            watched = {each.fileno(): pid for pid, each in self._workers.items() if pid not in self._hung_up}
            poll = select.poll()
            poll.register(self._control, select.POLLIN)
            poll.register(deaths, select.POLLIN)
            for descriptor in watched:
                poll.register(descriptor, select.POLLRDHUP)
            ready = {descriptor for descriptor, _ in poll.poll()}

            for descriptor in ready & watched.keys():
                self._hung_up.add(watched[descriptor])
                os.kill(watched[descriptor], signal.SIGKILL)
            if deaths in ready:
                os.read(deaths, 4096)
                self._reap()
            if self._control.fileno() in ready and not self._accept():
                return

    def _accept(self) -> bool:
        try:
            data, descriptors, _, _ = socket.recv_fds(self._control, 1, 1)
            if not data:
                return False
            self._control.send(data)  # a sign of life
        except ConnectionError:
            return False
        for descriptor in descriptors:
            self._greet(socket.socket(fileno=descriptor))
        return True

    def _greet(self, connection: socket.socket) -> None:
        connection.setblocking(True)
        pid = self._fork(connection) if len(self._workers) < self._capacity else None
        _tell(connection, {"type": "greeting", "isolation": self._isolation, "room": pid is not None})
        if pid is None:
            connection.close()
        else:
            self._workers[pid] = connection

    def _fork(self, connection: socket.socket) -> int | None:
        server_pid = os.getpid()
        try:
            pid = os.fork()
        except OSError:  # out of processes or memory: full, whatever the capacity says
            return None
        if pid == 0:
            try:
                worker.work(connection.fileno(), server_pid)
            finally:
                os._exit(1)
        return pid

    def _reap(self) -> None:
        while self._workers:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == 0:
                return
            self._hung_up.discard(pid)
            with self._workers.pop(pid) as connection:
                _tell(connection, {"type": "died", "status": os.waitstatus_to_exitcode(status)})


def _tell(connection: socket.socket, message: frames.Message) -> None:
    """Never waits: a host that has gone, or does not read, must not stall the others."""
    with contextlib.suppress(OSError):
        connection.send(frames.encode(message), socket.MSG_DONTWAIT)
