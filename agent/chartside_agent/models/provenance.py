"""What tells one model from another, beyond its name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, runtime_checkable


@dataclass(frozen=True)
class Provenance:
    weights: tuple[Path, ...] = ()
    """The base model's files, where this process loaded them."""
    adapter: Path | None = None
    served_from: str | None = None
    """What a server last said that it loaded under the model's name."""
    sampling: Mapping[str, object] = field(default_factory=dict)


@runtime_checkable
class Traceable(Protocol):
    @property
    def provenance(self) -> Provenance: ...
