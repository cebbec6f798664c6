"""Letting a process reuse the memory that it frees.

glibc returns freed memory early, and in Dask's workers at once, so temporary arrays are mapped and zeroed
anew, which can triple the cost of a pass. The mallopt(3) manual describes both settings.
"""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
_DEFAULT_MMAP_BYTES = 128 << 10
_REUSED_BYTES = 32 << 20


def reuse_memory(kept_bytes: int = 4 * _REUSED_BYTES, largest_bytes: int = _REUSED_BYTES) -> None:
    """For the whole process, so only for one that is ours."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_TRIM_THRESHOLD, kept_bytes)
        mallopt(_MMAP_THRESHOLD, largest_bytes)


@contextmanager
def reusing_memory() -> Iterator[None]:
    """For one task on a Dask worker, whose own settings hold again after it."""
    from multiprocessing import parent_process  # The commands start without it.

    trim_bytes = os.environ.get("MALLOC_TRIM_THRESHOLD_", "")
    # A client puts its workers' setting in its own environment too, where it never took effect.
    if not trim_bytes.isdecimal() or parent_process() is None:
        yield
        return
    reuse_memory()
    try:
        yield
    finally:
        reuse_memory(int(trim_bytes), int(os.environ.get("MALLOC_MMAP_THRESHOLD_", _DEFAULT_MMAP_BYTES)))
