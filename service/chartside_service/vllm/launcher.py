"""Starts vLLM on this machine. Mistakes are reported at once, and not after minutes of loading."""

import json
import os
import re
import shlex
import shutil
import ssl
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from pydantic import SecretStr

from chartside_agent.errors import BadInput
from chartside_agent.models.manifest import CONFIG_FILE, AdapterManifest
from chartside_service.auth.authenticate import is_loopback
from chartside_service.settings import PREFIX
from chartside_service.vllm.config import (
    GRANITE_8B,
    KEY_VARIABLE,
    LORA_RANKS,
    MODEL,
    QWEN3_8B,
    SHIPPED_ADAPTER,
    VERSION,
    LoraAdapter,
    VllmConfig,
)

_SHAPE_KEYS = ("model_type", "hidden_size", "vocab_size")
_SHAPES = {QWEN3_8B: ("qwen3", 4096, 151936), GRANITE_8B: ("granite", 4096, 49159)}
"""Tells these models' weights by their config.json, whatever their folder is called."""


@dataclass(frozen=True)
class VllmCommand:
    """A command line that starts vLLM, with its environment."""

    argv: Sequence[str]
    variables: Mapping[str, str]
    key: SecretStr | None = field(repr=False)

    def __str__(self) -> str:
        """Return the command as it would be typed in a shell, without the API key."""
        return shlex.join([*(f"{name}={value}" for name, value in self.variables.items()), *self.argv])

    def exec(self) -> NoReturn:
        """Replace this process with vLLM, so that signals and the exit code are vLLM's own."""
        # Chartside's own settings hold the FHIR server's credentials, which vLLM has no use for.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
        key = {KEY_VARIABLE: self.key.get_secret_value()} if self.key else {}
        try:
            os.execve(self.argv[0], list(self.argv), {**inherited, **self.variables, **key})
        except OSError as error:
            raise BadInput(f"Can't run {self.argv[0]}: {error.strerror}.") from None


def build_config(
    weights: str | None, name: str | None, folders: Sequence[Path], cert: Path | None, key: Path | None
) -> VllmConfig:
    """Check the weights, adapter folders and TLS files, and return their config. Raises `BadInput`.

    With no name and no adapter, the default model gets the shipped adapter.
    """
    weights = weights and _check_weights(weights)
    if not name and not folders and (not weights or _name_weights(Path(weights), None) == MODEL):
        folders = [_find_shipped_adapter()]
    folders = [Path(os.path.abspath(folder.expanduser())) for folder in folders]  # noqa: PTH100 (keeps a link's name)
    bases = [AdapterManifest.read(folder, agent=None).base_model for folder in folders]
    name = name or (bases[0] if bases else None)
    if weights:
        name = _name_weights(Path(weights), name)
    name = name or MODEL
    for folder, base in zip(folders, bases, strict=True):
        if base != name:
            raise BadInput(f"The adapter in {folder} is for {base}, and the server would run {name}.")
    if len({folder.name for folder in folders}) < len(folders):
        raise BadInput("An adapter is served under its folder's name, and two have the same. Rename one.")
    return VllmConfig(
        weights=weights or name,
        name=name,
        adapters=tuple(map(_read_adapter, folders)),
        tls=_check_tls(cert, key),
    )


def build_command(
    config: VllmConfig, program: str | None, extra_flags: Sequence[str], key: SecretStr | None
) -> VllmCommand:
    """Return the command for a config. Raises `BadInput` if it would expose the server or its key."""
    if any(re.match(r"--api[-_]k", flag) for flag in extra_flags):
        raise BadInput(f"Anyone on this machine can read a flag. Put the key in {PREFIX}MODEL_API_KEY.")
    if any(flag.partition("=")[0] == "--host" for flag in extra_flags):
        raise BadInput("Give --host before the --, so that it is checked.")
    if not key and not is_loopback(config.host):
        raise BadInput(f"Other machines can reach --host {config.host}. Set {PREFIX}MODEL_API_KEY.")
    argv = [*_find_vllm(program), "serve", *config.arguments(), *extra_flags]
    return VllmCommand(argv, config.environment(), key)


def describe_connection(config: VllmConfig) -> str:
    """Return the settings that point Chartside at this server, as a message for the operator."""
    host = {"0.0.0.0": "HOST", "::": "HOST"}.get(config.host, config.host)
    url = f"{'https' if config.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{config.port}/v1"
    choices = [
        f"{PREFIX}MODEL={shlex.quote(adapter.name)} {PREFIX}ADAPTER={shlex.quote(str(adapter.folder))}"
        for adapter in config.adapters
    ]
    choices.append(f"{PREFIX}MODEL={shlex.quote(config.name)}")
    return "\n  ".join([f"Starting vLLM. Give the service {PREFIX}MODEL_URL={url}, and one of:", *choices])


def _find_vllm(program: str | None) -> list[str]:
    """Return the words that run vLLM: the user's program, or else the pinned version through uv."""
    if program:
        if found := shutil.which(os.path.expanduser(program)):  # noqa: PTH111 (a Path drops the ./)
            return [found]
        raise BadInput(f"--vllm: {program} is not a program.")
    # vLLM pins older releases of libraries that the service needs, so it gets an environment of its own.
    if uv := shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv"):
        return [uv, "tool", "run", "--python", sys.executable, "--from", f"vllm=={VERSION}", "vllm"]
    raise BadInput(
        'Install Chartside with its `vllm` extra: pip install ".[vllm]" in its source folder. '
        "Or name a vLLM of your own in --vllm."
    )


def _find_shipped_adapter() -> Path:
    """Look in an image, in the source folder of an editable install, and in the working directory."""
    for root in (Path(sys.prefix), Path(__file__).parents[3], Path.cwd()):
        if (root / SHIPPED_ADAPTER).is_dir():
            return root / SHIPPED_ADAPTER
    raise BadInput(
        f"The shipped adapter is {SHIPPED_ADAPTER} in Chartside's source folder. Run this there, or give a "
        f"copy in --adapter. For the stock model, give --name {MODEL}."
    )


def _check_weights(text: str) -> str:
    folder = Path(text).expanduser().absolute()
    # Without the second, vLLM starts, then refuses every request because it has no chat template.
    for name in ("config.json", "tokenizer_config.json"):
        if not (folder / name).is_file():
            raise BadInput(
                f"--weights: {folder} has no {name}. Copy the whole model, or use --name for the hub's."
            )
    return str(folder)


def _name_weights(folder: Path, wanted: str | None) -> str:
    """Return the name to serve the weights under. Raises `BadInput` if they can't be the wanted model's."""
    try:
        shape = tuple(map(json.loads((folder / "config.json").read_bytes()).get, _SHAPE_KEYS))
    except (ValueError, AttributeError):
        raise BadInput(f"{folder / 'config.json'} is damaged. Copy the model again.") from None
    found = next((name for name, known in _SHAPES.items() if known == shape), folder.name)
    if wanted in _SHAPES and found != wanted:
        raise BadInput(f"--weights: {folder} holds {found}, and the server would run it as {wanted}.")
    return wanted or found


def _read_adapter(folder: Path) -> LoraAdapter:
    if "=" in str(folder) or "," in str(folder):
        raise BadInput(f"vLLM can't take a path with = or a comma in it. Rename {folder}.")
    try:
        rank = int(json.loads((folder / CONFIG_FILE).read_bytes())["r"])
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{folder / CONFIG_FILE} is damaged. Copy the adapter again.") from None
    if rank > LORA_RANKS[-1]:
        raise BadInput(f"The adapter in {folder} has rank {rank}, and vLLM takes at most {LORA_RANKS[-1]}.")
    return LoraAdapter(folder.name, folder, rank)


def _check_tls(cert: Path | None, key: Path | None) -> tuple[Path, Path] | None:
    if not (cert and key):
        if cert or key:
            raise BadInput("Give --cert-file and --key-file together.")
        return None
    cert, key = cert.expanduser().absolute(), key.expanduser().absolute()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key, password="")
    except OSError:
        raise BadInput(f"{cert} and {key} must be a PEM certificate and its key, with no password.") from None
    return cert, key
