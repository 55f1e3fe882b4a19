"""A Llama model's weights with an adapter merged in, by numpy alone."""

import json
from pathlib import Path

import numpy as np
import safetensors
from numpy.typing import NDArray

from chartside_agent.errors import BadInput
from chartside_agent.models.manifest import CONFIG_FILE, WEIGHTS_FILE, Manifest, fingerprint

Weights = dict[str, NDArray[np.float32]]


def read_weights(path: Path) -> Weights:
    try:
        tensors = safetensors.deserialize(path.read_bytes())  # type: ignore[no-untyped-call]
    except safetensors.SafetensorError as error:
        raise BadInput(f"{path} is damaged or cut short. Copy or download it again.") from error
    weights = {}
    while tensors:  # each is let go once it is widened, which keeps the peak of memory down
        name, tensor = tensors.pop()
        match tensor["dtype"]:
            case "BF16":  # numpy has no such type, but it is the upper half of a float32
                values = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
            case "F16":
                values = np.frombuffer(tensor["data"], "<f2").astype(np.float32)
            case "F32":
                values = np.frombuffer(tensor["data"], "<f4").astype(np.float32)
            case other:
                raise BadInput(f"{path} holds weights of type {other}. Give a model that is not quantised.")
        weights[name] = values.reshape(tensor["shape"])
    return weights


def merge_adapter(weights: Weights, adapter: Path) -> None:
    """Add each of the adapter's low-rank products to the weight that it belongs to."""
    Manifest.read(adapter).require_base(fingerprint(weights["model.embed_tokens.weight"]))
    factors = read_weights(adapter / WEIGHTS_FILE)
    try:
        config = json.loads((adapter / CONFIG_FILE).read_bytes())
        scale = np.float32(config["lora_alpha"] / config["r"])
        for module in {name.rpartition(".lora_")[0] for name in factors}:
            product = factors[f"{module}.lora_B.weight"] @ factors[f"{module}.lora_A.weight"]
            weights[f"{module.removeprefix('base_model.model.')}.weight"] += scale * product
    except (KeyError, ValueError, TypeError, ZeroDivisionError) as error:
        raise BadInput(f"The adapter in {adapter} is damaged. Copy it again.") from error
