"""`chartside model serve`, with a `vllm` that prints how it was started."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import trustme
from pydantic import SecretStr
from typer.testing import CliRunner

from chartside_agent.errors import BadInput
from chartside_agent.models.embedded import SHIPPED_ADAPTER
from chartside_service.cli import app
from chartside_service.vllm import launcher
from chartside_service.vllm.config import GRANITE_8B, QWEN3_8B, LoraAdapter, VllmConfig
from tests.service.ward import chartside, manual

ROOT = Path(__file__).parents[3]
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def adapter(folder, rank=16, base=SMALL):
    folder.mkdir(parents=True)
    manifest = json.loads((SHIPPED_ADAPTER / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"base_model": base}))
    (folder / "adapter_config.json").write_text(json.dumps({"r": rank}))
    (folder / "adapter_model.safetensors").touch()
    return folder


def weights(folder, model_type, vocab_size):
    folder.mkdir()
    config = {"model_type": model_type, "hidden_size": 4096, "vocab_size": vocab_size}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer_config.json").touch()
    return folder


def dry_run(*flags):
    result = CliRunner().invoke(
        app, ["model", "serve", "--dry-run", *map(str, flags)], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return shlex.split(result.output)


def test_with_no_flags_the_pinned_vllm_serves_the_tuned_granite_on_loopback_and_tells_nobody():
    words = dry_run()
    assert words[words.index("--from") :][:5] == ["--from", "vllm==0.35.0", "vllm", "serve", GRANITE_8B]
    assert {"--host=127.0.0.1", "--enable-prefix-caching", f"granite-8b={ROOT}/adapters/granite-8b"} <= set(
        words
    )
    assert {"VLLM_NO_USAGE_STATS=1", "--no-enable-log-requests", "--generation-config=vllm"} <= set(words)
    assert {"--enable-auto-tool-choice", "--tool-call-parser=granite"} <= set(words)
    assert not [word for word in words if re.search("rope|yarn|hf-overrides|quantiz", word)]


def test_the_shipped_adapter_goes_only_on_granite_and_only_if_nothing_else_is_named(tmp_path):
    qwen, granite = weights(tmp_path / "q", "qwen3", 151936), weights(tmp_path / "g", "granite", 49159)
    ours = adapter(tmp_path / "ours", base=QWEN3_8B)
    for flags, name, adapters in [
        (["--weights", granite], GRANITE_8B, ["granite-8b"]),
        (["--name", GRANITE_8B], GRANITE_8B, []),
        (["--weights", qwen], QWEN3_8B, []),
        (["--adapter", ours], QWEN3_8B, ["ours"]),
        (["--adapter", ours, "--weights", qwen], QWEN3_8B, ["ours"]),
    ]:
        words = dry_run(*flags)
        assert f"--served-model-name={name}" in words
        assert re.findall(r" (\w[\w-]*)=/", " ".join(words)) == adapters


def test_an_installed_wheel_finds_the_shipped_adapter_in_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "__file__", str(tmp_path / "lib/site-packages/service/vllm/launcher.py"))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match="Run this there, or give a copy in --adapter"):
        dry_run()
    monkeypatch.chdir(ROOT)
    assert f"granite-8b={ROOT}/adapters/granite-8b" in dry_run()


@pytest.mark.parametrize(("name", "parameters", "layers"), [(QWEN3_8B, 8.19e9, 36), (GRANITE_8B, 8.17e9, 40)])
def test_a_whole_window_fits_the_smallest_24_gb_card(name, parameters, layers):
    """By vLLM 0.35's `measure_kv_cache_bytes`, which must cover one window or vLLM won't start. In GiB."""
    launch = VllmConfig(name=name)
    [window] = re.findall(r"--max-model-len=(\d+)", " ".join(launch.arguments()))
    card, free_at_start = 22.0, 21.6  # an L4 or an A10G
    # An adapter's slot has rank 16 in every layer, whichever layers the adapter has.
    two_adapters, graphs = 2 * layers * 16 * 77_312 * 2 / 2**30, 0.6
    resident = parameters * 2 / 2**30 + two_adapters + graphs
    # The larger of a batch of prompt tokens, and sampling, which vLLM's logs put at 1.4 for 256 replies.
    peak = max(0.4, 1.4 * launch.sequences / 256)
    margin = max(1, 0.75 * peak)
    cache = min(card * launch.gpu_memory, free_at_start - margin) - resident - peak
    assert cache > int(window) * (2 * layers * 8 * 128 * 2) / 2**30 + 0.4


def test_vllm_gets_the_key_in_a_variable_and_none_of_the_services_secrets(tmp_path):
    vllm = tmp_path / "vllm"
    report = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)])); sys.exit(7)"
    vllm.write_text(f"#!{sys.executable}\n{report}")
    vllm.chmod(0o700)
    (tmp_path / "key").write_text("model-key\n")
    secrets = {"CHARTSIDE_MODEL_API_KEY_FILE": str(tmp_path / "key"), "CHARTSIDE_FHIR_TOKEN": "fhir-token"}
    flags = [
        "--name",
        GRANITE_8B,
        "--host",
        "0.0.0.0",
        "--gpus",
        2,
        "--window",
        4096,
        "--",
        "--enforce-eager",
    ]
    ended = chartside("model", "serve", "--vllm", vllm, *flags, **secrets)
    arguments, variables = json.loads(ended.stdout)
    launch = VllmConfig(host="0.0.0.0", gpus=2, window=4096)
    assert (ended.returncode, arguments) == (7, ["serve", *launch.arguments(), "--enforce-eager"])
    assert variables.items() >= (launch.environment() | {"VLLM_API_KEY": "model-key"}).items()
    assert "fhir-token" not in ended.stdout and "model-key" not in ended.stderr + str(arguments)
    assert "CHARTSIDE_MODEL_URL=http://HOST:8001/v1" in ended.stderr


def test_a_printed_command_leaves_the_key_out():
    command = launcher.build_command(VllmConfig(), None, [], SecretStr("model-key"))
    assert "model-key" not in f"{command} {command!r}"


@pytest.mark.parametrize(("ranks", "limit"), [([4], 8), ([16], 16), ([16, 24], 32), ([64, 8], 64)])
def test_the_rank_limit_is_the_least_that_holds_every_adapter(tmp_path, ranks, limit):
    folders = [adapter(tmp_path / f"rank {rank}", rank) for rank in ranks]
    words = dry_run(*(word for folder in folders for word in ("--adapter", folder)))
    assert words[words.index("--enable-lora") :] == [
        "--enable-lora",
        f"--max-lora-rank={limit}",
        f"--max-loras={len(ranks)}",
        "--lora-modules",
        *(f"rank {rank}={tmp_path}/rank {rank}" for rank in ranks),
    ]
    assert f"--served-model-name={SMALL}" in words


@pytest.mark.parametrize(
    ("name", "chosen"),
    [
        ("Qwen/Qwen3-32B-FP8", ["24576", "hermes", "qwen3"]),
        ("Qwen3-30B-A3B", ["24576", "hermes", "qwen3"]),
        (GRANITE_8B, ["24576", "granite"]),
        ("Qwen/Qwen3-4B-Instruct-2507", ["-1", "hermes"]),
        (SMALL, ["-1", "hermes"]),
    ],
)
def test_the_window_and_parsers_follow_the_model(name, chosen):
    assert re.findall(r"(?:max-model-len|parser)=(\S+)", " ".join(dry_run("--name", name))) == chosen


@pytest.mark.parametrize(
    ("model_type", "vocab_size", "name"),
    [("qwen3", 151936, QWEN3_8B), ("granite", 49159, GRANITE_8B), ("granite", 49155, "ours")],
)
def test_weights_in_a_folder_are_served_under_their_own_name_and_the_hub_is_not_called(
    tmp_path, model_type, vocab_size, name
):
    folder = weights(tmp_path / "ours", model_type, vocab_size)
    wanted = {str(folder), f"--served-model-name={name}", "HF_HUB_OFFLINE=1"}
    assert wanted <= set(dry_run("--weights", folder))
    (folder / "config.json").write_text("[]")
    with pytest.raises(BadInput, match="is damaged"):
        dry_run("--weights", folder)
    (folder / "tokenizer_config.json").unlink()
    with pytest.raises(BadInput, match=r"no tokenizer_config\.json"):
        dry_run("--weights", folder)


def test_tls_takes_a_certificate_with_its_own_key(tmp_path):
    authority, cert, key = trustme.CA(), tmp_path / "tls.crt", tmp_path / "tls.key"
    issued = authority.issue_cert("localhost")
    issued.cert_chain_pems[0].write_to_path(cert)
    issued.private_key_pem.write_to_path(key)
    assert {f"--ssl-certfile={cert}", f"--ssl-keyfile={key}"} <= set(
        dry_run("--cert-file", cert, "--key-file", key)
    )
    authority.private_key_pem.write_to_path(key)
    with pytest.raises(BadInput, match="certificate and its key"):
        dry_run("--cert-file", cert, "--key-file", key)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--host 0.0.0.0", "Set CHARTSIDE_MODEL_API_KEY"),
        ("-- --host=0.0.0.0", "before the --"),
        ("-- --api-key secret", "Put the key in CHARTSIDE_MODEL_API_KEY"),
        ("--weights Qwen/Qwen3-8B", "use --name"),
        ("--weights granite --adapter large", "holds ibm-granite/granite-3.3-8b-instruct, and the server"),
        ("--weights granite --name Qwen/Qwen3-8B", "would run it as Qwen/Qwen3-8B"),
        ("--adapter .", "not an adapter"),
        ("--adapter a/small --name Qwen/Qwen3-8B", f"is for {SMALL}"),
        ("--adapter a/small --adapter large", "is for Qwen/Qwen3-8B"),
        ("--adapter a/small --adapter b/small", "two have the same"),
        ("--adapter a,b", "comma"),
        ("--adapter wide", "at most 512"),
        ("--adapter rankless", "damaged"),
        ("--cert-file tls.crt", "together"),
        ("--vllm ./nothing", "not a program"),
    ],
)
def test_what_cannot_work_is_refused_before_vllm_starts(tmp_path, monkeypatch, flags, said):
    monkeypatch.chdir(tmp_path)
    for name, rank in {"a/small": 16, "b/small": 16, "a,b": 16, "wide": 1024, "rankless": None}.items():
        adapter(tmp_path / name, rank)
    adapter(tmp_path / "large", base="Qwen/Qwen3-8B")
    weights(tmp_path / "granite", "granite", 49159)
    with pytest.raises(BadInput, match=said):
        dry_run(*flags.split())


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    with pytest.raises(BadInput, match=r'pip install "\.\[vllm\]"'):
        dry_run()


def test_the_directions_say_how_to_ask_each_adapter():
    launch = VllmConfig(
        host="::1", adapters=(LoraAdapter("v2", Path("/a b/v2")),), tls=(Path("c"), Path("k"))
    )
    said = launcher.describe_connection(launch)
    assert "URL=https://[::1]:8001/v1" in said and "CHARTSIDE_MODEL=v2 CHARTSIDE_ADAPTER='/a b/v2'" in said


def test_every_test_that_the_manual_names_exists():
    written = "".join(path.read_text() for path in Path(__file__).parents[2].rglob("test_*.py"))
    named = re.findall(r"`(test_\w+)`", manual("models"))
    assert named and [name for name in named if f"def {name}(" not in written] == []
