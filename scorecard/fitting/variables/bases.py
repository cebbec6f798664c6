"""The normal prior on a variable's effects. The data sets its variances; only their form is fixed here.

Along ordered classes an effect is a straight line plus a random walk in the normal scores of the ranks.
Categories have independent effects. So does each code and gap, with a variance of its own.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from scorecard.blocks.arrays import Floats, Integers
from scorecard.blocks.tally import Tally

WALK = 0.5
"""The variance that the walk gains per normal score, as a share of the slope's."""
THIN_ROWS = 30
"""Fewer gaps or codes than this are more likely accidents than a segment, so their prior is narrower."""
LEVEL = 2.0
"""A category's variance as a multiple of the slope's, which gives both kinds of variable a like spread."""


class Basis(NamedTuple):
    """Effects are `loading` times independent terms. The first `shared` terms have one variance."""

    loading: Floats
    shared: int


def normal_scores(count: Floats) -> Floats:
    """For classes in order: the mean of a standard normal variable over each one's share of the ranks."""
    share = np.maximum(count / count.sum(), 1e-12)
    edges = ndtri(np.cumsum(share)[:-1] / share.sum())
    density = np.concatenate([[0], np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi), [0]])
    return np.asarray((density[:-1] - density[1:]) / share)


def _ordered_loading(count: Floats) -> Floats:
    """The prior's principal components under the classes' shares, so that they are nearly uncorrelated."""
    score = normal_scores(count)
    covariance = score[:, None] * score - WALK * np.abs(score - score[:, None]) / 2
    share = np.maximum(count / count.sum(), 1e-12)
    centring = np.eye(len(share)) - share
    root = np.sqrt(share)[:, None]
    scaled = root * centring
    variances, directions = np.linalg.eigh(scaled @ covariance @ scaled.T)
    return np.asarray(directions[:, 1:] / root * np.sqrt(np.maximum(variances[1:], 1e-300)))


def _nominal_loading(count: Floats) -> Floats:
    """Measured from their mean over the rows, which is where a gap without evidence then stays."""
    return np.asarray((np.eye(len(count)) - count / count.sum()) * LEVEL**0.5)


def basis_of(tally: Tally, ordinary: int, apart: Integers, has_order: bool) -> Basis:
    count = tally.count
    if ordinary < 2:
        shared = np.zeros((ordinary, 0))
    else:
        shared = (_ordered_loading if has_order else _nominal_loading)(count[:ordinary])
    terms = shared.shape[1]
    loading = np.zeros((len(count), terms + len(apart)))
    loading[:ordinary, :terms] = shared
    loading[apart, terms + np.arange(len(apart))] = np.minimum(tally.rows[apart] / THIN_ROWS, 1) ** 0.5
    return Basis(loading, terms)
