"""Who runs a command, for the audit trail."""

import getpass
import os


def account() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return f"uid {os.getuid()}"
