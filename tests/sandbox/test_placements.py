"""What is particular to each placement."""

import asyncio
import contextlib
import os
import shutil
import socket
import subprocess
import sys

import pytest

from chartside_sandbox.commands import ENVIRONMENT, PACKAGE, python_command
from chartside_sandbox.interface import SandboxUnavailable
from chartside_sandbox.limits import Limits
from chartside_sandbox.placements import local_sandbox, remote_sandbox
from tests.needs import needs_program
from tests.sandbox.placed import POD_COMMAND, POD_ENVIRONMENT, TOKEN, assert_serves, pod, run_once


async def test_a_local_server_inherits_none_of_the_hosts_variables(monkeypatch):
    monkeypatch.setenv("CHARTSIDE_CANARY", "tweet")
    code = """
import ctypes
# os.environ was cleared, but the first environment stays on the stack, above the program's name.
start = ctypes.c_void_p.in_dll(ctypes.CDLL(None), "program_invocation_name").value
words = []
while not words or not words[-1].startswith(b"/") or len(words) == 1:
    words.append(ctypes.string_at(start))
    start += len(words[-1]) + 1
print([word.split(b"=")[0].decode() for word in words if word[:3].isupper() and b"=" in word])
"""
    async with local_sandbox(outer_wall=False) as sandbox:
        assert (await run_once(sandbox, code)).output == "['LD_LIBRARY_PATH']\n"


@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf")])
def test_a_limit_cannot_be_switched_off(value):
    with pytest.raises(ValueError, match="cpu_seconds"):
        Limits(cpu_seconds=value)


async def test_a_closed_sandbox_starts_no_server():
    async with local_sandbox(outer_wall=False) as sandbox:
        assert await sandbox.isolation() == "none"
    with pytest.raises(SandboxUnavailable, match="closed"):
        await sandbox.isolation()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "`runsc` is not on PATH"),
        ("echo 'ptrace is not permitted' >&2; exit 1", "did not start: ptrace is not permitted"),
        ("exec {server}", "did not start gVisor"),
    ],
    ids=["missing", "failing", "not gVisor"],
)
async def test_a_bad_runsc_is_an_error_and_never_a_missing_wall(tmp_path, monkeypatch, script, cause):
    if script:
        server = subprocess.list2cmdline(python_command("chartside_sandbox.server", 1))
        (tmp_path / "runsc").write_text(f"#!/bin/sh\n{script.format(server=server)}\n")
        (tmp_path / "runsc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxUnavailable, match=cause):
        async with local_sandbox(outer_wall=True):
            pass


@needs_program("runsc")
def test_the_outer_wall_holds_without_the_inner_one(tmp_path):
    """Runs a probe in the place of the server, in a copy of the package."""
    package = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name)
    canary = tmp_path / "canary"
    canary.write_text("tweet")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        probe = f"""
def main(capacity):
    for attempt in (
        lambda: open({str(canary)!r}),
        lambda: open("/etc/passwd"),
        lambda: open("/new", "w"),
        lambda: open(os.path.dirname(__file__) + "/new", "w"),
        lambda: socket.socket().connect({listener.getsockname()}),
    ):
        try:
            attempt()
        except OSError as error:
            print(error.strerror)
"""
        (package / "server.py").write_text((package / "server.py").read_text() + probe)
        command = python_command("chartside_sandbox.gvisor", shutil.which("runsc"), 1, package=package)
        done = subprocess.run(command, env=ENVIRONMENT, input="", capture_output=True, text=True, timeout=120)
    missing, read_only = ["No such file or directory"] * 2, ["Read-only file system"] * 2
    assert done.stdout.splitlines() == [*missing, *read_only, "Connection refused"], done.stderr


async def test_a_pod_refuses_a_wrong_token_and_serves_on():
    async with pod() as (url, _):
        async with remote_sandbox(url, TOKEN + "x") as stranger:
            with pytest.raises(SandboxUnavailable, match="refused the token"):
                await stranger.isolation()
        address = ("127.0.0.1", int(url.rpartition(":")[2]))
        with socket.create_connection(address), socket.create_connection(address) as browser:
            browser.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\nAccept: */*\r\n\r\n")
            async with remote_sandbox(url, TOKEN) as sandbox:
                await assert_serves(sandbox)


async def test_a_pod_that_is_stopped_exits_cleanly_and_is_reported():
    async with pod() as (url, process), remote_sandbox(url, TOKEN) as sandbox:
        await assert_serves(sandbox)
        process.terminate()
        assert await process.wait() == 0
        with pytest.raises(SandboxUnavailable, match="could not be reached"):
            await assert_serves(sandbox)


@pytest.mark.parametrize(
    ("says", "cause"),
    [(b"", "did not answer within 1 seconds"), (b"HTTP/1.1 400 Bad Request\r\n", "not a sandbox's server")],
)
async def test_an_address_where_something_else_listens_is_reported(says, cause):
    async def answer(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            writer.write(says)
            await reader.read()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as other:
        url = f"tcp://127.0.0.1:{other.sockets[0].getsockname()[1]}"
        async with remote_sandbox(url, TOKEN, Limits(start_seconds=1)) as sandbox:
            with pytest.raises(SandboxUnavailable, match=cause):
                await sandbox.isolation()


@pytest.mark.parametrize(
    "url",
    ["", "pool:8070", "https://pool", "tcp://pool:port", "tcp://pool/path", "tcp://a..b", "tcp://u:p@pool"],
)
async def test_a_bad_address_is_told_its_form(url):
    with pytest.raises(ValueError, match="tcp://HOST:PORT"):
        async with remote_sandbox(url, TOKEN):
            pass


@pytest.mark.parametrize(
    ("token", "flag", "cause"),
    [
        (None, "--port=0", "could not be read"),
        ("short\n", "--port=0", "16 characters"),
        (TOKEN, "--capacity=0", "from 1 to 1000"),
        (TOKEN, "--port=70000", "cannot listen"),
    ],
)
def test_a_pod_with_bad_flags_does_not_start(tmp_path, token, flag, cause):
    if token:
        (tmp_path / "token").write_text(token)
    command = [*POD_COMMAND, f"--token-file={tmp_path / 'token'}", flag]
    done = subprocess.run(command, env=POD_ENVIRONMENT, capture_output=True, text=True, timeout=60)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


POD_AND_CLIENT = """
import asyncio, subprocess, sys
from chartside_sandbox.placements import Limits, remote_sandbox

async def ask():
    async with remote_sandbox("tcp://127.0.0.1", open(sys.argv[1]).read(), Limits(seconds=0.3)) as sandbox:
        print(await sandbox.isolation())
        for _ in range(2):
            async with sandbox.worker("") as worker:
                print((await worker.run("while True: pass", None)).worker_lost)

command = [sys.executable, "-S", "-m", "chartside_sandbox", "--token-file", sys.argv[1], "--capacity=1"]
subprocess.Popen(command, stderr=subprocess.PIPE).stderr.readline()
asyncio.run(ask())
"""


@needs_program("runsc")
def test_a_pod_under_gvisor_says_so_and_kills_workers_over_gvisors_own_tcp(tmp_path):
    """With no network in, the client has to run beside it."""
    (tmp_path / "token").write_text(TOKEN)
    flags = [f"--root={tmp_path / 'state'}", "--network=none", "--ignore-cgroups"]
    flags += ["--rootless"] if os.geteuid() else []
    script = [sys.executable, "-S", "-c", POD_AND_CLIENT, tmp_path / "token"]
    done = subprocess.run(
        ["runsc", *flags, "do", *script],
        env=POD_ENVIRONMENT,
        input="",
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.stdout.split() == ["gvisor", "True", "True"], done.stderr
