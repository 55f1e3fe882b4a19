"""What can be known of the images without building them. `make check-images` does that."""

import json
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from chartside_agent.models import base_model
from chartside_agent.models.manifest import CONFIG_FILE, MANIFEST_FILE, WEIGHTS_FILE, AdapterManifest
from chartside_evals.training.recipe import load_recipe
from chartside_service.vllm.config import MODEL, SHIPPED_ADAPTER
from tests.needs import needs_program

ROOT = Path(__file__).parents[2]
IMAGES = ROOT / "deploy" / "images"


def pins(name):
    versions = {}
    for package, number in re.findall(r"(?m)^(\S+)==(\S+)", (ROOT / "requirements" / name).read_text()):
        versions.setdefault(package, set()).add(number)
    return versions


def test_the_image_holds_the_base_model_that_the_service_would_download():
    dockerfile = (IMAGES / "Dockerfile").read_text()
    assert base_model.NAME in dockerfile and f"--revision {base_model.REVISION} " in dockerfile
    # Training and vLLM also need the chat template.
    files = (IMAGES / "base-model.sha256").read_text().split()[1::2]
    assert files == [*base_model.FILES, "tokenizer_config.json"]


def test_the_images_get_a_calibrated_adapter_that_fits_the_default_model_and_its_recipe():
    folder, recipe = ROOT / SHIPPED_ADAPTER, load_recipe("granite-8b")
    manifest, rank = AdapterManifest.read(folder), json.loads((folder / CONFIG_FILE).read_text())["r"]
    assert manifest.calibration and manifest.base_model == recipe.base_model == MODEL
    assert rank == recipe.rank <= 16  # the limit that the Helm chart and the compose file give vLLM
    assert (folder / WEIGHTS_FILE).stat().st_size <= 32_000_000
    let_in = (ROOT / ".dockerignore").read_text().split()
    assert all(f"!{SHIPPED_ADAPTER / name}" in let_in for name in (CONFIG_FILE, MANIFEST_FILE, WEIGHTS_FILE))


def test_the_two_locks_of_the_training_image_agree():
    torch, train = pins("torch.txt"), pins("train.txt")
    shared = torch.keys() & train.keys()
    assert shared and {name: torch[name] for name in shared} == {name: train[name] for name in shared}


@needs_program("dpkg-query")
def test_the_sbom_lists_what_is_installed(tmp_path):
    (tmp_path / "SHA256SUMS").write_text(f"{'a' * 64}  model.safetensors\n")
    variables = {"PATH": "/usr/bin", "CHARTSIDE_BASE_MODEL": str(tmp_path)}
    bill = json.loads(subprocess.check_output([sys.executable, IMAGES / "sbom.py", "x", "1"], env=variables))
    urls = " ".join(part.get("purl", "") for part in bill["components"])
    assert f"pkg:pypi/fhir-resources@{version('fhir.resources')} " in urls
    assert re.search(r"pkg:deb/\w+/libc6@\S+upstream=glibc ", urls)
    assert bill["components"][-1]["hashes"] == [{"alg": "SHA-256", "content": "a" * 64}]
