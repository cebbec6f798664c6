"""What a reviewer should look at first."""

from collections.abc import Mapping

from scorecard.card.card import Card
from scorecard.data.frames import Rows
from scorecard.review.dossier import Dossier
from scorecard.review.findings.records import DEFAULT_THRESHOLDS, Findings, Thresholds


def findings(
    card: Card,
    rows: Rows,
    test: Rows | Mapping[str, Rows] | None = None,
    thresholds: Thresholds = DEFAULT_THRESHOLDS,
    *,
    oversampled: bool | None = None,
) -> Findings:
    """List a card's faults, the most severe first. These are the findings of `report`.

    `check` is one of the following.

    - On the card: crosscheck, convergence, no_variables, leak, dominance, separation, wrong_sign,
      collinearity, noise, one_bin, smoothed_bin, thin_bin, offset_gap, protected, age, proxy, disparity.
    - On the evidence: not_validated, repeated_rows, shared_customers, without_target, oversampled, rejects.
    - On held-out loans: weak_card, overfitting, miscalibration, grade, segment, reversal, drift, unseen,
      gaps, out_of_range.

    Parameters
    ----------
    card : Card
        The card to review.
    rows : table
        Its fitting sample.
    test : table, or dict of str to table, optional
        Held-out loans. They are compared with `rows`, and without any the recipe is cross-validated.
    thresholds : Thresholds, optional
        What it takes to raise a finding.
    oversampled : bool, optional
        As in `validate`.

    Returns
    -------
    Findings

    Examples
    --------
    >>> loans = sc.demo_data()
    >>> card = sc.fit(loans, "Status", "bad")
    >>> "not_validated" in set(sc.findings(card, loans, test=loans.head(500)).table["check"])
    True
    """
    return Dossier.of(card, rows, test, thresholds=thresholds, oversampled=oversampled).findings
