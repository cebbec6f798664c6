"""What a card remembers of its fit: estimates, verdicts on the candidates and aggregate counts."""

from functools import cached_property

import msgspec
import numpy as np

from scorecard.blocks.arrays import Floats, Matrix, read_only
from scorecard.card.feature import Counts


class _Record(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    pass


class Estimates(_Record, frozen=True):
    """The intercept, then every feature's terms in order.

    The covariance is robust under sampling weights. It does not hold for `separated` or `collinear` terms.
    `history` has the mean loss and the gradient's size at each step of the descent. Where rejects'
    outcomes were inferred, `known_coef` are the coefficients of the same terms from known outcomes alone.
    """

    coef: tuple[float, ...]
    covariance: Matrix
    converged: bool
    separated: tuple[str, ...]
    collinear: tuple[str, ...]
    history: Matrix
    known_coef: tuple[float, ...] | None = None

    @cached_property
    def covariance_matrix(self) -> Floats:
        return read_only(np.array(self.covariance))


class Candidate(_Record, frozen=True):
    """Why a column is in the card or not. `rule` names the deciding check and `reason` words it.

    `overlaps` are the variables that it repeats most.
    """

    name: str
    rule: str
    reason: str
    iv: float | None = None
    p_value: float | None = None
    vif: float | None = None
    overlaps: tuple[str, ...] = ()


class Step(_Record, frozen=True):
    """One variable added to those before it, and the Wald chi-square that it adds."""

    variable: str
    gain: float


class Unknown(_Record, frozen=True):
    """Applicants without a known outcome, held as goods.

    They are counted at each of `scores`, and per feature in each class of its `distribution`.
    """

    scores: tuple[int, ...]
    counts: Counts
    classes: tuple[Counts, ...]


class Development(_Record, frozen=True):
    """The fitting sample in aggregate, with its goods and bads at each whole score."""

    fingerprint: str
    rows_without_target: int
    scores: tuple[int, ...]
    counts: Counts
    customers: int | None = None
    unknown: Unknown | None = None


class Anchor(_Record, frozen=True):
    """The mean probability that some rows were given, and the `shift` in log-odds that this took."""

    bad_rate: float
    shift: float
