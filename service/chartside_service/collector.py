"""Tunes Python's garbage collector to a process that parses charts."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_OBJECTS = 100_000
"""A page of resources is some 20,000 objects, none of them in a cycle. At Python's own threshold of 700, each
page is scanned many times over, and every few pages so is the whole process."""


@contextmanager
def sparing_collector() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS, *before[1:])
    gc.freeze()  # what has been loaded so far stays, and need not be scanned again
    try:
        yield
    finally:
        gc.unfreeze()
        gc.set_threshold(*before)
