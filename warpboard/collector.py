"""Keeps Python's cycle collector out of bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building a large run makes millions of objects and no cycles, and scanning them triples its cost.

    Only the thread that paused the collector resumes it, so overlapping work cannot keep it off.
    """
    if was_on := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
