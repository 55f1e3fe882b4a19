"""vLLM's version, flags and variables. Tests check the Helm chart and the compose file against them.

The command imports this module at start-up, so it must stay free of heavy imports.
"""

from dataclasses import dataclass
from pathlib import Path

from chartside_agent.models.families import find_family

VERSION = "0.35.0"
IMAGE = f"vllm/vllm-openai:v{VERSION}"
QWEN3_8B = "Qwen/Qwen3-8B"
GRANITE_8B = "ibm-granite/granite-3.3-8b-instruct"
MODEL = GRANITE_8B
SHIPPED_ADAPTER = Path("adapters/granite-8b")
"""The adapter for `MODEL`, in the source folder and under an image's prefix. It is not in the wheel."""
LORA_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)
"""The values that `--max-lora-rank` takes."""
KEY_VARIABLE = "VLLM_API_KEY"
"""The API key goes in this variable. It is never a flag, since `ps` shows flags."""
_LONGEST_THAT_FITS = -1


@dataclass(frozen=True)
class LoraAdapter:
    """A LoRA adapter that the server loads."""

    name: str
    """The name by which a request selects it, as its `model`."""
    folder: Path
    rank: int = 16


@dataclass(frozen=True)
class VllmConfig:
    """How one vLLM server is run."""

    weights: str = MODEL
    """A folder's absolute path, or a name on the Hugging Face hub."""
    name: str = MODEL
    """The base model's name, which chooses the parsers, and which each adapter's manifest must match."""
    host: str = "127.0.0.1"
    port: int = 8001
    gpus: int = 1
    gpu_memory: float = 0.95
    window: int | None = None
    """The context window, in place of that of the model's family."""
    sequences: int = 64
    """Concurrent replies. vLLM reserves memory for each, and its default of 256 crowds out the window."""
    prefix_caching: bool = True
    adapters: tuple[LoraAdapter, ...] = ()
    """There can be several, so that a new one can be certified while the old one serves."""
    tls: tuple[Path, Path] | None = None
    """The certificate and its key."""

    def arguments(self) -> list[str]:
        """Return the arguments that follow `vllm serve`."""
        family = find_family(self.name)
        arguments = [
            self.weights,
            f"--served-model-name={self.name}",
            f"--host={self.host}",
            f"--port={self.port}",
            f"--tensor-parallel-size={self.gpus}",
            f"--gpu-memory-utilization={self.gpu_memory}",
            f"--max-model-len={self.window or family.window or _LONGEST_THAT_FITS}",
            f"--max-num-seqs={self.sequences}",
            "--enable-prefix-caching" if self.prefix_caching else "--no-enable-prefix-caching",
            # Each request states its sampling, which the certificate records. The checkpoint must add none.
            "--generation-config=vllm",
            "--no-enable-log-requests",
            "--disable-uvicorn-access-log",
            "--disable-fastapi-docs",
            # For the baseline agents of `bench`. Chartside's own requests name no tool, and are not parsed.
            "--enable-auto-tool-choice",
            f"--tool-call-parser={family.tool_parser}",
        ]
        if family.reasoning_parser:
            arguments.append(f"--reasoning-parser={family.reasoning_parser}")
        if self.adapters:
            highest = max(adapter.rank for adapter in self.adapters)
            arguments += [
                "--enable-lora",
                f"--max-lora-rank={next(rank for rank in LORA_RANKS if rank >= highest)}",
                f"--max-loras={len(self.adapters)}",
                "--lora-modules",
                *(f"{adapter.name}={adapter.folder}" for adapter in self.adapters),
            ]
        if self.tls:
            arguments += [
                f"--ssl-certfile={self.tls[0]}",
                f"--ssl-keyfile={self.tls[1]}",
                "--enable-ssl-refresh",
            ]
        return arguments

    def environment(self) -> dict[str, str]:
        """Return every environment variable but the API key."""
        return {
            "VLLM_NO_USAGE_STATS": "1",
            "DO_NOT_TRACK": "1",
            # vLLM's processes talk to each other with no authentication, so they stay on loopback.
            "VLLM_HOST_IP": "127.0.0.1",
            "GLOO_SOCKET_IFNAME": "lo",
            **({"HF_HUB_OFFLINE": "1"} if self.weights.startswith("/") else {}),
        }
