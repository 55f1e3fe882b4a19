"""`chartside feedback`."""


def feedback() -> None:
    """Export clinicians' feedback, for `chartside improve`."""
    raise NotImplementedError
