"""Files that hold patient data."""

import os
from pathlib import Path
from typing import BinaryIO

_OWNER_ALONE = 0o600


def create_private(path: Path) -> BinaryIO:
    """An empty file that only its owner can read, even where one stood that was open to all."""
    if path.is_file():
        path.chmod(_OWNER_ALONE)
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, _OWNER_ALONE))
