"""The linear algebra of a fit. Hessians are scaled to a unit diagonal first, so that units do not matter."""

from contextlib import suppress
from typing import Any

import numpy as np

from scorecard.blocks.arrays import Flags, Floats

COLLINEAR_BELOW = 1e-11
"""The share of a term's sum of squares that earlier terms must leave unexplained."""


def equilibrated(matrix: Floats) -> tuple[Floats, Floats]:
    """The matrix with a unit diagonal, and what it was divided by."""
    root = np.sqrt(np.maximum(matrix.diagonal(), 0))
    root[root == 0] = 1
    scale = root[:, None] * root
    return matrix / scale, scale


def inverse(hessian: Floats, terms: Any = slice(None)) -> Floats:
    """The inverse among the given terms, and zero elsewhere."""
    chosen = np.arange(len(hessian))[terms]
    among = chosen[:, None], chosen
    unit, scale = equilibrated(hessian[among])
    np.fill_diagonal(unit, 1 + 1e-15)  # stays invertible while a separated direction flattens out
    result = np.zeros_like(hessian)
    result[among] = np.linalg.inv(unit) / scale
    return (result + result.T) / 2


def inverse_root(matrix: Floats) -> Floats:
    """The triangular R for which R'R is the inverse of a positive definite matrix."""
    from scipy.linalg.lapack import dpotrf, dtrtri  # slow to load, and scoring never needs it

    if not len(matrix):
        return matrix
    factor, _ = dpotrf(matrix.T, lower=True)
    return np.asarray(dtrtri(factor, lower=True, overwrite_c=True)[0])


def independent_terms(hessian: Floats) -> Flags:
    """Terms that are not combinations of earlier ones, by a Cholesky factorisation that skips those."""
    unit, _ = equilibrated(hessian)
    with suppress(np.linalg.LinAlgError):
        if (np.diag(np.linalg.cholesky(unit)) ** 2 > COLLINEAR_BELOW).all():
            return np.ones(len(unit), dtype=bool)
    factor = np.zeros_like(unit)
    independent = np.zeros(len(unit), dtype=bool)
    for term in range(len(unit)):
        left_over = unit[term:, term] - factor[term:, :term] @ factor[term, :term]
        if left_over[0] > COLLINEAR_BELOW:
            factor[term:, term], independent[term] = left_over / np.sqrt(left_over[0]), True
    return independent


def collinear_terms(hessian: Floats, independent: Flags) -> Flags:
    """Every term that takes part in an exact dependence."""
    if independent.all():
        return ~independent
    unit, _ = equilibrated(hessian)
    combinations = inverse(unit, independent) @ unit[:, ~independent]
    return np.asarray(~independent | (np.abs(combinations) > 1e-5).any(axis=1))


def cluster_sums(cluster: Any, values: Any) -> Any:
    """A row per distinct cluster, in ascending order: the sum of its rows of `values`, dense or sparse."""
    from scipy import sparse  # slow to load, and scoring never needs it

    distinct, position = np.unique(cluster, return_inverse=True)
    rows = len(cluster)
    membership = sparse.csc_array((np.ones(rows), position, np.arange(rows + 1)), (len(distinct), rows))
    return membership @ values
