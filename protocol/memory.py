"""How Holdfast's processes take memory and give it back."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8
_LARGE_BYTES = 128 << 10


@contextmanager
def loading() -> Iterator[None]:
    """For a process's first imports. What they make stays, so the collector need never look at it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def allocate_sparingly() -> None:
    """glibc would give each thread a heap, and let large blocks join it once one has been freed."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, _LARGE_BYTES)


def give_back_memory() -> None:
    """For after something large has been let go."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        if call := getattr(ctypes.pythonapi, function, None):  # musl has neither
            call(*arguments)
