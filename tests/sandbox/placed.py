"""Starts real sandboxes for the tests, and finds their processes."""

import asyncio
import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path

import pytest

from chartside_sandbox.client import SandboxClient
from chartside_sandbox.commands import PACKAGE
from chartside_sandbox.placements import local_server, remote_sandbox
from tests.needs import needs_program

TOKEN = "a-token-made-for-the-tests"
PRELUDE = '__all__ = ["host"]'
PLACEMENTS = [pytest.param("runsc", marks=needs_program("runsc")), "no_wall", "pod"]

# Without site packages, as in the minimal image.
POD_COMMAND = [sys.executable, "-S", "-m", "chartside_sandbox"]
POD_ENVIRONMENT = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}

# Lets a program reach its own connection, as a hostile one would.
WIRE = """
import os, struct, json
wire = next(c.cell_contents for c in host.__closure__ if hasattr(c.cell_contents, "_connection"))._connection
def send(body):
    data = struct.pack(">I", len(body)) + body
    while data:
        data = data[os.write(wire, data):]
"""


async def echo(request):
    return request


async def run_once(sandbox, code, on_call=echo):
    async with sandbox.worker(PRELUDE) as worker:
        return await worker.run(code, on_call)


async def assert_serves(sandbox):
    assert (await run_once(sandbox, "print(host(6) * 7)")).output == "42\n"


@contextlib.asynccontextmanager
async def pod(capacity=32):
    """Yields the address and the process of the command that a pod runs."""
    with tempfile.NamedTemporaryFile("w") as token_file:
        print(TOKEN, file=token_file, flush=True)
        flags = [f"--token-file={token_file.name}", "--port=0", f"--capacity={capacity}"]
        process = await asyncio.create_subprocess_exec(
            *POD_COMMAND, *flags, env=POD_ENVIRONMENT, stderr=asyncio.subprocess.PIPE
        )
        try:
            line = (await process.stderr.readline()).decode()
            port = re.search(r"Listening on port (\d+)", line)
            assert port, line
            yield f"tcp://127.0.0.1:{port[1]}", process
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.terminate()
            await process.communicate()


@contextlib.asynccontextmanager
async def placed(placement, limits, capacity=32):
    """Yields a function from limits to a sandbox, all on one server."""
    async with contextlib.AsyncExitStack() as stack:
        if placement == "pod":
            url, _ = await stack.enter_async_context(pod(capacity))
            yield lambda limits=limits: stack.enter_async_context(remote_sandbox(url, TOKEN, limits))
        else:
            server = await stack.enter_async_context(local_server(placement == "runsc", capacity, limits))

            async def sandbox(limits=limits):
                return SandboxClient(server.connect, limits)

            yield sandbox


def descendants(pid):
    """Parents before their children."""
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    return found


def command_line(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return ""


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
