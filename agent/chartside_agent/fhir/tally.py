"""What a client has asked of its server, for metrics. It names no patient."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

Outcome = Literal["ok", "refused", "throttled", "failed", "unreachable", "timed_out"]


@dataclass
class Tally:
    requests: Counter[Outcome] = field(default_factory=Counter)
    """Every attempt that was sent, by how it ended."""
    retries: int = 0
    seconds: float = 0
    """Spent on those attempts, less the wait for a turn."""


def outcome_of(status: int) -> Outcome:
    if status == 429:
        return "throttled"
    return "ok" if status < 400 else "refused" if status < 500 else "failed"
