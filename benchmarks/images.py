"""Do the images work as the compose file runs them? `make check-images` builds them and runs this.

It needs Docker with the runsc runtime, and only the standard library. The embedded model answers.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import tomllib
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).parents[1]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
QUESTION = {"patient": "http://hospital.example.org/mrn|900101", "question": "What was the last potassium?"}
POTASSIUM = 3.8
"""From that patient's story, 01-septic-shock.yaml."""

Finding = tuple[bool, str]

# With a FHIR server in place of files, the service insists on gVisor.
_EHR = """
import uvicorn
from chartside_agent.fhir.api import fhir_api
from chartside_agent.fhir.index import open_index
from chartside_service.demo.suite import demo_charts
with open_index(demo_charts()) as index:
    uvicorn.run(fhir_api(index, "http://ehr:8000"), host="0.0.0.0", access_log=False)
"""
_CONNECTS = (
    "import socket, sys; s = socket.socket(); s.settimeout(5); print(not s.connect_ex((sys.argv[1], 6379)))"
)
_CONFINED = {"read_only": True, "cap_drop": ["ALL"], "pull_policy": "never", "tmpfs": ["/tmp"]}
_FURTHER_SERVICES = {
    "service": {"depends_on": {"ehr": {"condition": "service_healthy"}}},
    "ehr": _CONFINED
    | {
        "image": f"chartside:{VERSION}",
        "entrypoint": ["python", "-c", _EHR],
        "environment": {"HOME": "/tmp"},
        "healthcheck": {
            "test": "python -c \"import socket; socket.create_connection(('127.0.0.1', 8000))\"",
            "interval": "3s",
            "start_period": "5m",
        },
    },
    "train": _CONFINED
    | {
        "image": f"chartside-train:{VERSION}",
        "profiles": ["train"],
        "network_mode": "none",
        "environment": {"CHARTSIDE_BASE_MODEL": "/home/chartside/base-model"},
        "volumes": ["home:/home/chartside"],
    },
}


@dataclass(frozen=True)
class Stack:
    folder: Path

    def compose(self, *words: str) -> str:
        # A developer's own COMPOSE_PROJECT_NAME must not point `down --volumes` at a real deployment.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("COMPOSE_")}
        command = ["docker", "compose", "--progress=quiet", *words]
        return subprocess.check_output(command, cwd=self.folder, env=variables, text=True).strip()

    def inside(self, service: str, *words: str) -> str:
        return self.compose("exec", "--no-tty", service, *words)

    def inspect(self, service: str) -> Any:
        container = self.compose("ps", "--quiet", service)
        return json.loads(subprocess.check_output(["docker", "inspect", container]))[0]

    def call(self, path: str, body: object = None, key: str | None = None) -> tuple[int, Any]:
        key = key or (self.folder / "private" / "api-key").read_text()
        request = urllib.request.Request(
            f"http://{self.compose('port', 'service', '8000')}{path}",
            json.dumps(body).encode() if body else None,
            {"Authorization": f"Bearer {key}", "Chartside-User": "check", "Content-Type": "application/json"},
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request, timeout=180
            ) as reply:
                return reply.status, json.load(reply)
        except urllib.error.HTTPError as refusal:
            return refusal.code, json.load(refusal)


def main() -> None:
    held = []
    with started() as stack:
        for check in (_bills, _confinement, _walls, _answering, _certifying, _training):
            for holds, seen in check(stack):
                print(f"{'ok    ' if holds else 'FAILED'} {seen}", flush=True)
                held.append(holds)
    raise SystemExit(0 if all(held) else 1)


@contextmanager
def started() -> Iterator[Stack]:
    """A copy of the compose files, with keys, a name and a port of its own."""
    with TemporaryDirectory() as temporary:
        stack = Stack(Path(temporary))
        for name in ("compose.yaml", "embedded.yaml", "example.env", "init"):
            shutil.copy(ROOT / "deploy" / "compose" / name, stack.folder)
        (stack.folder / "check.json").write_text(json.dumps({"services": _FURTHER_SERVICES}))
        (stack.folder / ".env").write_text(
            f"COMPOSE_PROJECT_NAME=chartside-check-{secrets.token_hex(4)}\n"
            "COMPOSE_FILE=compose.yaml:embedded.yaml:check.json\nPORT=0\nCHARTSIDE_FHIR=http://ehr:8000\n"
        )
        subprocess.check_output([stack.folder / "init"])
        try:
            stack.compose("up", "--wait")
            yield stack
        except subprocess.CalledProcessError as error:
            raise SystemExit(f"{stack.compose('logs', '--tail=20')}\n{error}") from None
        finally:
            stack.compose("down", "--volumes", "--timeout=5")


def _bills(_: Stack) -> Iterator[Finding]:
    locks = {"chartside": ["runtime"], "chartside-sandbox": [], "chartside-train": ["torch", "train"]}
    for image, files in locks.items():
        text = "".join((ROOT / "requirements" / f"{name}.txt").read_text() for name in files)
        pinned = {*re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE), ("chartside", VERSION)}
        bill = json.loads((ROOT / "dist" / f"{image}-{VERSION}.cdx.json").read_bytes())
        urls = " ".join(part.get("purl", "") for part in bill["components"])
        found = set(re.findall(r"pkg:pypi/([^@]+)@(\S+)", urls))
        # Python's own image brings these.
        loose = {name for name, _ in found - pinned} - {"packaging", "pip", "setuptools", "wheel"}
        yield (
            not loose and "pkg:deb/" in urls and (("chartside", VERSION) in found) == bool(files),
            f"{image}'s SBOM: {urls.count('pkg:deb/')} Debian packages and {len(found)} Python ones; "
            f"not pinned: {', '.join(loose) or 'none'}",
        )


def _confinement(stack: Stack) -> Iterator[Finding]:
    for service in ("service", "sandbox", "store", "cache"):
        user, host = stack.inside(service, "id", "-u"), stack.inspect(service)["HostConfig"]
        yield (
            user != "0" and host["ReadonlyRootfs"] and (service != "sandbox" or host["Runtime"] == "runsc"),
            f"{service}: user {user}, read-only root {host['ReadonlyRootfs']}, runtime {host['Runtime']}",
        )


def _walls(stack: Stack) -> Iterator[Finding]:
    status, ready = stack.call("/readyz")
    yield (status, ready.get("isolation")) == (200, "gvisor"), f"/readyz: {status}, {ready.get('isolation')}"
    [store] = stack.inspect("store")["NetworkSettings"]["Networks"].values()
    reach = [stack.inside(s, "python", "-c", _CONNECTS, store["IPAddress"]) for s in ("service", "sandbox")]
    yield reach == ["True", "False"], f"reaches Redis: the service {reach[0]}, the sandbox {reach[1]}"
    status, _ = stack.call("/v1/answers", QUESTION, key="wrong")
    yield status == 401, f"a wrong key: {status}"


def _answering(stack: Stack) -> Iterator[Finding]:
    _, answer = stack.call("/v1/answers", QUESTION)
    yield answer.get("value") == POTASSIUM and answer["verified"], str(answer.get("text", answer))
    count = "REDISCLI_AUTH=$(cut -d' ' -f2 /run/secrets/password) redis-cli -e dbsize"
    keys = int(stack.inside("cache", "sh", "-c", count))
    yield keys > 0, f"keys in the cache: {keys}"
    stack.compose("up", "--wait", "--force-recreate", "service", "store")
    status, again = stack.call(f"/v1/answers/{answer.get('id')}")
    yield again.get("value") == POTASSIUM, f"that answer, from a new service and a new Redis: {status}"


def _certifying(stack: Stack) -> Iterator[Finding]:
    stack.compose("run", "--rm", "--no-tty", "certify", "--suite=demo", "--sample=20")
    _, run = stack.call("/v1/certifications/latest")
    yield run["state"] == "passed", f"a certification on 20 demo questions: {run['state']}"


def _training(stack: Stack) -> Iterator[Finding]:
    stack.inside("service", "cp", "-r", "/opt/chartside/base-model", ".")
    stack.inside("service", "chartside", "train", "examples", "--count=16", "--out=examples.jsonl")
    stack.compose(
        "run", "--rm", "--no-tty", "train", "train", "sft", "--examples=examples.jsonl", "--out=new"
    )
    files = stack.inside("service", "ls", "new").split()
    yield (
        "adapter_model.safetensors" in files,
        f"the training image, with no network, left {', '.join(files)}",
    )


if __name__ == "__main__":
    main()
