"""Names for the array types used throughout."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]
Numbers = NDArray[np.floating[Any]]
"""A column's values: float64, or float32 where the caller's column is."""
Matrix = tuple[tuple[float, ...], ...]
"""A matrix as frozen data."""


def frozen(matrix: Floats) -> Matrix:
    return tuple(map(tuple, matrix.tolist()))


def read_only(cached: Floats) -> Floats:
    cached.setflags(write=False)
    return cached


def spans(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` that cover `length`."""
    return (slice(start, min(start + size, length)) for start in range(0, length, size))
