"""What a program may use."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Limits:
    """The host chooses these, wherever the server runs."""

    seconds: float = 10
    """Wall time for one program, less the time that the host spends serving its calls."""
    cpu_seconds: int = 30
    """Processor time for all of a worker's programs. The kernel holds this one, even if the host stalls."""
    memory_mb: int = 1024
    """A worker's address space. The host's replies have no other bound."""
    output_characters: int = 8000
    """What one program prints. The rest is dropped."""
    message_bytes: int = 4 * 2**20
    """One message to the host."""
    calls: int = 200
    """Calls to the host from one program."""
    start_seconds: float = 30
    """The wait for a worker to start, which covers a local server's restart."""
    room_seconds: float = 30
    """The wait while every server is full."""

    def __post_init__(self) -> None:
        # To the kernel, an rlimit of -1 is no limit.
        for name, value in asdict(self).items():
            if not 0 < value < 2**31:
                raise ValueError(f"the sandbox's limit `{name}` must be above 0 and below 2**31")

    @property
    def patience(self) -> float:
        """How long a pod or a warm worker may be silent before another is tried."""
        return self.start_seconds / 6
