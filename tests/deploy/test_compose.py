"""The compose file, as Compose itself reads it. `make check-images` runs it."""

import hashlib
import json
import os
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from chartside_service.auth.authenticate import build_authenticator
from chartside_service.settings import load_settings
from chartside_service.vllm.config import GRANITE_8B, IMAGE, QWEN3_8B, LoraAdapter, VllmConfig
from tests.needs import needs_program

ROOT = Path(__file__).parents[2]
EMBEDDED = "COMPOSE_FILE=compose.yaml:embedded.yaml"

pytestmark = needs_program("docker-compose")


@pytest.fixture
def folder(tmp_path):
    for name in ("compose.yaml", "embedded.yaml", "example.env", "init"):
        shutil.copy(ROOT / "deploy" / "compose" / name, tmp_path)
    subprocess.check_output([tmp_path / "init"])
    return tmp_path


def read(folder, *lines):
    with (folder / ".env").open("a") as settings:
        print("CHARTSIDE_FHIR=https://fhir.example.org/r4", *lines, sep="\n", file=settings)
    command = ["docker-compose", "config", "--format=json"]
    ended = subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")
    return json.loads(ended.stdout)


def vllm_arguments(folder, service):
    """Run the container's command around a `vllm` that prints what follows `serve`."""
    (folder / "vllm").write_text('#!/bin/sh\nshift\nprintf "%s\\n" "$@"')
    (folder / "vllm").chmod(0o700)
    command = [word.replace("$$", "$") for word in service["entrypoint"] + service["command"]]
    command = [word.replace("/run/secrets", str(folder / "private")) for word in command]
    variables = {"PATH": f"{folder}:{os.environ['PATH']}"}
    return subprocess.check_output(command, env=variables, text=True).splitlines()


GRANITE = {"name": GRANITE_8B, "weights": "/models/granite-3.3-8b-instruct"}
QWEN3 = {"name": QWEN3_8B, "weights": "/models/Qwen3-8B"}
SHIPPED, OWN = (
    LoraAdapter("granite-8b", Path("/shipped/granite-8b")),
    LoraAdapter("v2", Path("/models/adapters/v2")),
)


@pytest.mark.parametrize(
    ("new", "lines", "differs"),
    [
        (True, [], GRANITE | {"adapters": (SHIPPED,)}),
        (True, ["SHIPPED_ADAPTER="], GRANITE),
        (True, ["ADAPTER=v2", "GPUS=2"], GRANITE | {"adapters": (OWN,), "gpus": 2}),
        (False, [], QWEN3),
        (False, ["ADAPTER=v2"], QWEN3 | {"adapters": (OWN,)}),
        *(
            (False, [f"MODEL={name}", "WEIGHTS=other"], {"name": name, "weights": "/models/other"})
            for name in ("Qwen/Qwen3-32B", "Qwen/Qwen3-4B-Instruct-2507")
        ),
    ],
)
def test_vllm_starts_as_model_serve_starts_it_and_the_service_asks_for_what_it_serves(
    folder, new, lines, differs
):
    if not new:  # 0.1.0's .env set nothing but the FHIR server
        (folder / ".env").write_text("")
        subprocess.check_output([folder / "init"])
    services = read(folder, *lines)["services"]
    launch = VllmConfig(host="0.0.0.0", port=8000, **differs)
    arguments = vllm_arguments(folder, services["vllm"])
    assert arguments[0] == launch.weights and sorted(arguments) == sorted(launch.arguments())
    assert services["vllm"]["environment"].items() >= launch.environment().items()
    asked = [services["service"]["environment"][f"CHARTSIDE_{name}"] for name in ("MODEL", "ADAPTER")]
    assert (
        asked
        == {
            (): [launch.name, ""],
            (SHIPPED,): ["granite-8b", "/opt/chartside/adapters/granite-8b"],
            (OWN,): ["v2", "/models/adapters/v2"],
        }[launch.adapters]
    )


def test_a_sites_own_flags_come_last_and_so_win(folder):
    vllm = read(folder, "VLLM_FLAGS=--max-model-len=8192")["services"]["vllm"]
    assert vllm_arguments(folder, vllm)[-1] == "--max-model-len=8192"


@pytest.mark.parametrize("lines", [[], [EMBEDDED]])
def test_the_services_variables_load_with_the_secrets_that_it_is_given(folder, monkeypatch, lines):
    project = read(folder, *lines)
    service = project["services"]["service"]
    files = {
        f"/run/secrets/{s['source']}": project["secrets"][s["source"]]["file"] for s in service["secrets"]
    }
    files[GRANITE["weights"]] = files["/opt/chartside/adapters/granite-8b"] = str(folder)
    for name, value in service["environment"].items():
        monkeypatch.setenv(name, files.get(value, value))
    settings = load_settings(host="0.0.0.0")
    build_authenticator(settings)
    assert (
        bool(settings.model_url) == bool(settings.adapter) == ("vllm" in project["services"]) == (not lines)
    )
    assert settings.sandbox_token.get_secret_value() == (folder / "private" / "sandbox-token").read_text()


def test_every_container_is_confined_and_the_sandbox_shares_a_network_only_with_the_service(folder):
    project = read(folder, "COMPOSE_PROFILES=hapi,certify")
    services, sandbox = project["services"], project["services"]["sandbox"]
    for service in services.values():
        assert service["read_only"] and service["cap_drop"] == ["ALL"] and int(service["user"].split(":")[0])
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))
    assert (sandbox["runtime"], list(sandbox["networks"])) == ("runsc", ["sandbox"])
    assert [secret["source"] for secret in sandbox["secrets"]] == ["sandbox-token"]
    assert {name for name in services if "sandbox" in services[name].get("networks", ())} == {
        "sandbox",
        "service",
    }
    leading_out = {name for name, network in project["networks"].items() if not network.get("internal")}
    outward = {name for name in services if leading_out & set(services[name].get("networks", ()))}
    assert outward == {"service", "certify", "hapi"}


def test_the_images_are_the_charts(folder):
    images = {service["image"] for service in read(folder, "COMPOSE_PROFILES=certify")["services"].values()}
    redis = yaml.safe_load((ROOT / "helm" / "values.yaml").read_text())["images"]["redis"]["tag"]
    ours = {f"{name}:{version('chartside')}" for name in ("chartside", "chartside-sandbox")}
    assert images == {*ours, IMAGE, f"redis:{redis}"}


def test_init_keeps_its_keys_from_other_users_and_never_replaces_them(folder):
    def files():
        return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    (folder / ".env").write_text("CHARTSIDE_FHIR=https://fhir.example.org/r4")
    before = files()
    (folder / "private" / "store-url").unlink()
    subprocess.check_output([folder / "init"])
    assert files() == before
    assert [(folder / name).stat().st_mode & 0o077 for name in ("private", ".env")] == [0, 0]
    assert before["api-key.sha256"].decode() == hashlib.sha256(before["api-key"]).hexdigest()
    keys = {before[name] for name in ("api-key", "certifier-key", "model-key", "sandbox-token", "store-keys")}
    assert [len(key) for key in keys] == [64] * 5
