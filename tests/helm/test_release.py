"""A whole release on loopback: each pod's own command, variables and files, with only the addresses moved.

Redis, the sandbox and gVisor are real. The model is scripted, and the hospital's server serves files.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pytest

from chartside_agent.fhir.server import serve_files
from tests.helm.chart import NAMESPACE, render
from tests.helm.kubelet import TEST_KEY, Kubelet
from tests.helm.processes import free_ports, started, wait_until
from tests.needs import needs_program
from tests.service.certification.rig import good_model, write_benchmark, write_charts
from tests.service.ward import scripted_server

pytestmark = [needs_program(name) for name in ("helm", "redis-server", "runsc")]

PORTS = {"api": 8000, "benchmark": 8000, "sandbox": 8070, "store": 6379, "cache": 6379}


def under_gvisor(command, environment, bundle):
    """With a read-only root, on this machine's loopback. As root, `runsc do` would add a network device."""
    variables = [f"{name}={value}" for name, value in environment.items()]
    tmp = environment["TMPDIR"]
    config = {
        "ociVersion": "1.0.0",
        "root": {"path": "/", "readonly": True},
        "process": {"args": command, "cwd": "/", "env": variables, "user": {"uid": 0, "gid": 0}},
        "mounts": [{"destination": tmp, "source": tmp, "type": "bind", "options": ["bind", "rw"]}],
    }
    (bundle / "config.json").write_text(json.dumps(config))
    flags = [f"--root={bundle}/state", "--network=host", "--ignore-cgroups"]
    flags += ["--rootless"] if os.geteuid() else []
    return ["runsc", *flags, "run", f"--bundle={bundle}", bundle.parent.name]


@dataclass
class Node:
    kubelet: Kubelet
    ports: dict[str, int]
    http: httpx.Client

    def container(self, part):
        port = self.ports.get(part)
        listening = {
            "--host=0.0.0.0": "--host=127.0.0.1",
            f"--port={PORTS.get(part)}": f"--port={port}",
            "--probe-port=8071": f"--probe-port={self.ports['probe']}",
            "tls-port 6379": f"bind 127.0.0.1\ntls-port {port}",
        }
        container = self.kubelet.container(part, **listening)
        environment = {name: value for name, value in os.environ.items() if name.startswith("PYTHON")}
        environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        environment |= {"TMPDIR": str(container.mounts["/tmp"])} | container.environment
        if self.kubelet.release.pods[part]["spec"].get("runtimeClassName") == "gvisor":
            return under_gvisor(container.command, environment, self.kubelet.folder / part), environment
        return container.command, environment

    def start(self, part):
        command, environment = self.container(part)
        return started(command, self.kubelet.folder / f"{part}.log", environment)

    def job(self, part, *in_its_place):
        command, environment = self.container(part)
        return subprocess.run(
            in_its_place or command, env=environment, capture_output=True, text=True, timeout=300
        )

    def passes(self, part, probe):
        asked = self.kubelet.release.containers[part][1][probe]["httpGet"]
        port = self.ports[part if asked["port"] == "main" else asked["port"]]
        return self.http.get(f"http://127.0.0.1:{port}{asked['path']}").is_success

    def api(self, path):
        return f"http://127.0.0.1:{self.ports['api']}{path}"


@pytest.fixture
def model():
    with scripted_server() as server:
        server.program = good_model
        yield server


@pytest.fixture
def node(model):
    # A socket's path must be short.
    with TemporaryDirectory() as name, httpx.Client(trust_env=False, timeout=60) as http:
        folder, ports = Path(name), dict(zip([*PORTS, "probe"], free_ports(6), strict=True))
        with serve_files(write_charts(folder / "hospital", "ward", 1), folder / "index") as fhir:
            release = render(
                "cpu",
                model={"runtime": "external", "url": model.url, "name": "scripted"},
                settings={"CHARTSIDE_FHIR": fhir, "CHARTSIDE_MODEL_TUNED": True},
                tls={"allowPlainHttp": True},
            )
            addresses = {f"chartside-{p}.{NAMESPACE}.svc:{PORTS[p]}": f"127.0.0.1:{ports[p]}" for p in PORTS}
            kubelet = Kubelet(release, folder, addresses)
            kubelet.claim("chartside-benchmark").parent.mkdir()
            write_benchmark(folder).rename(kubelet.claim("chartside-benchmark"))
            yield Node(kubelet, ports, http)


def test_a_release_starts_passes_helm_test_and_is_certified_by_its_nightly_job(node, model):
    with ExitStack() as stack:
        pods = [
            stack.enter_context(node.start(part)) for part in ("store", "cache", "benchmark", "api", "worker")
        ]
        wait_until(lambda: node.passes("api", "livenessProbe"), *pods)
        assert not node.passes("api", "startupProbe")  # there is no sandbox yet

        pods.append(stack.enter_context(node.start("sandbox")))
        for part in ("sandbox", "benchmark", "api"):
            wait_until(lambda part=part: node.passes(part, "startupProbe"), *pods)
            assert node.passes(part, "livenessProbe")

        examined = node.job("api", "chartside", "doctor")
        assert {line.split()[1] for line in examined.stdout.splitlines()} == {"ok"}, examined.stdout

        tested = node.job("test")
        assert tested.returncode == 0, tested.stdout + tested.stderr
        model.program = 'answer(labs("potassium").first())'
        tested = node.job("test")
        assert tested.returncode == 1 and "0 right" in tested.stderr
        model.program = good_model

        certified = node.job("certify")
        assert certified.returncode == 0, certified.stdout + certified.stderr
        answer = node.http.post(
            node.api("/v1/answers"),
            json={"patient": "ward-0", "question": "last sodium?"},
            headers={"Authorization": f"Bearer {TEST_KEY}", "Chartside-User": "dr-adams"},
        ).json()
        assert (answer["value"], answer["certification"]["state"]) == (137, "certified")
        assert 'chartside_cache_lookups_total{result="error"} 0' in node.http.get(node.api("/metrics")).text

    # The store's volume and every /tmp hold nothing that was asked, in the clear.
    written = [
        path for part in ("store", "api", "worker") for path in (node.kubelet.folder / part).rglob("*")
    ]
    written = [path for path in written if path.is_file() and "files" not in path.parts]
    assert any(path.suffix == ".aof" and path.stat().st_size > 1000 for path in written)
    for path in [*written, *node.kubelet.folder.glob("*.log")]:
        assert not any(word in path.read_bytes() for word in (b"ward-0", b"last sodium", b"dr-adams")), path
