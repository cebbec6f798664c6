"""How often monitoring reports a change in a clean book, and how often it catches a fault in the last period.

python -m benchmarks.alarms [BOOKS]
"""

import sys
import warnings
from collections import Counter

import numpy as np

import scorecard as sc
from benchmarks.portfolio import portfolio

CASES = [(1_500, 24, 60), (1_500, 6, 5_000), (20_000, 24, 150), (20_000, 12, 2_000)]
"""Fitted loans, periods, and loans in each period."""


def alarms(card, book):
    found = sc.monitor(card, book, "month").findings
    return [finding for finding in found if finding.severity != "low"]


def faults(card, book, rng):
    """Each fault's name, the book with it, and the check that should find it."""
    is_last = book["month"] == book["month"].max()
    number = next(feature.name for feature in card.features if feature.binning.is_numeric)
    values = book[number].astype(float)
    some = is_last & (rng.random(len(book)) < 0.3)
    yield "stuck", book.assign(**{number: values.mask(is_last, values.median())}), "drift"
    yield "gaps", book.assign(**{number: values.mask(some)}), "gaps"
    yield "units", book.assign(**{number: values.mask(is_last, values * 1000)}), "out_of_range"
    yield "ranking", book.assign(bad=book["bad"].mask(is_last, rng.permutation(book["bad"]))), "ranking"


def main(books):
    warnings.simplefilter("ignore", sc.ScorecardWarning)
    for fitted, periods, size in CASES:
        false_alarms, checks, weak_ginis, caught = 0, Counter(), [], Counter()
        for seed in range(books):
            loans = portfolio(fitted + periods * size, 24, seed)
            card = sc.fit(loans[:fitted], "bad", keep=[loans.columns[0]])
            book = loans[fitted:].assign(month=np.arange(periods * size) // size + 1)
            found = {finding.check for finding in alarms(card, book)}
            changes = found - {"weak_card"}
            false_alarms += bool(changes)
            checks.update(changes)
            if "weak_card" in found:
                weak_ginis.append(sc.validate(card, book).gini)
            if seed < books // 10:
                for name, faulty, check in faults(card, book, np.random.default_rng(seed)):
                    dated = {(finding.check, finding.period) for finding in alarms(card, faulty)}
                    caught[name] += (check, str(periods)) in dated
        print(
            f"{fitted:,} fitted, {periods} periods of {size:,}: {false_alarms} of {books} clean books show "
            f"a change {dict(checks)}; {len(weak_ginis)} cards barely rank, with Ginis up to "
            f"{max(weak_ginis, default=np.nan):.3f}; faults caught of {books // 10}: {dict(caught)}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
