"""Base model and adapter, made into one CTranslate2 model and cached. CTranslate2's converter needs torch."""

import hashlib
import json
import tempfile
from pathlib import Path
from typing import Any, Literal, Self

import ctranslate2
import numpy as np
from pydantic import AliasChoices, AliasPath, BaseModel, Field
from rich.console import Console

from chartside_agent.errors import BadInput
from chartside_agent.models import base_model
from chartside_agent.models.chat_template import END, START, ChatTemplate
from chartside_agent.models.manifest import CONFIG_FILE, MANIFEST_FILE, WEIGHTS_FILE, sha256_of
from chartside_agent.models.weights import Weights, merge_adapter, read_weights

COMPUTE_TYPE = "float32"
"""int8 is a third quicker, but changes programs for the worse: see docs/models.md."""
_LAYOUT = 1
"""Raise it when the same files would convert to another model, so that caches are passed over."""


class Architecture(BaseModel):
    """What is needed of a model's config.json."""

    model_type: Literal["llama"]
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int
    max_position_embeddings: int
    rms_norm_eps: float
    rope_theta: float = Field(
        validation_alias=AliasChoices("rope_theta", AliasPath("rope_parameters", "rope_theta"))
    )
    rope_scaling: None = None

    @classmethod
    def read(cls, base: Path) -> Self:
        try:
            return cls.model_validate(json.loads((base / "config.json").read_bytes()))
        except ValueError as error:
            raise BadInput(
                f"{base / 'config.json'} is damaged, or not that of {base_model.NAME}. "
                "Serve any other model with vLLM."
            ) from error


def converted(base: Path, adapter: Path | None, cache: Path) -> Path:
    """The folder of the converted model, named by the digest of all that went into it."""
    files = [base / name for name in base_model.FILES]
    files += [adapter / name for name in (MANIFEST_FILE, CONFIG_FILE, WEIGHTS_FILE)] if adapter else []
    inputs = [_LAYOUT, COMPUTE_TYPE, ctranslate2.__version__, *map(sha256_of, files)]
    folder = cache / hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:24]
    if folder.is_dir():
        return folder

    Console(stderr=True).print("Preparing the model for this machine, once")
    spec = _specification(base, adapter)
    spec.validate()
    spec.optimize(quantization=COMPUTE_TYPE)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache, prefix="draft-") as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            spec.save(str(draft))
            draft.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # otherwise another process has made the same model meanwhile
            raise BadInput(
                f"Can't write the model to {cache}: {error.strerror}. Make room, or choose another cache."
            ) from error
    return folder


def _specification(base: Path, adapter: Path | None) -> Any:
    architecture = Architecture.read(base)
    spec = ctranslate2.specs.TransformerDecoderModelSpec.from_config(
        architecture.num_hidden_layers,
        architecture.num_attention_heads,
        num_heads_kv=architecture.num_key_value_heads,
        activation=ctranslate2.specs.Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=architecture.rope_theta,
    )
    spec.register_vocabulary(ChatTemplate(base / "tokenizer.json").vocabulary())
    spec.config.bos_token, spec.config.eos_token, spec.config.unk_token = START, END, "<|endoftext|>"
    spec.config.layer_norm_epsilon = architecture.rms_norm_eps
    weights = read_weights(base / "model.safetensors")
    try:
        if adapter:
            merge_adapter(weights, adapter)
        _fill(spec.decoder, weights)
    except KeyError as error:
        raise BadInput(f"The model in {base} has no weight {error}. Copy {base_model.NAME} again.") from error
    return spec


def _fill(decoder: Any, weights: Weights) -> None:
    decoder.scale_embeddings = False
    decoder.embeddings.weight = weights["model.embed_tokens.weight"]
    decoder.projection.weight = weights.get("lm_head.weight", weights["model.embed_tokens.weight"])
    decoder.layer_norm.gamma = weights["model.norm.weight"]
    for number, layer in enumerate(decoder.layer):
        at = f"model.layers.{number}"
        attention, ffn = layer.self_attention, layer.ffn
        attention.layer_norm.gamma = weights[f"{at}.input_layernorm.weight"]
        attention.linear[0].weight = np.concatenate(
            [weights.pop(f"{at}.self_attn.{part}_proj.weight") for part in "qkv"]
        )
        attention.linear[1].weight = weights[f"{at}.self_attn.o_proj.weight"]
        ffn.layer_norm.gamma = weights[f"{at}.post_attention_layernorm.weight"]
        ffn.linear_0.weight = weights[f"{at}.mlp.gate_proj.weight"]
        ffn.linear_0_noact.weight = weights[f"{at}.mlp.up_proj.weight"]
        ffn.linear_1.weight = weights[f"{at}.mlp.down_proj.weight"]
