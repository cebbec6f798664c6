import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.discrete.discrete_model import Logit

import scorecard as sc
from scorecard.data.outcome import Outcome
from scorecard.metrics import customers
from scorecard.metrics.ranking import gini_difference
from tests.support import loans


def copied(rows, copies, first=0):
    rows = rows.assign(customer=rows.index + first)
    return rows.loc[rows.index.repeat(copies)].sample(frac=1, random_state=0, ignore_index=True)


def noisy(rows, seed=0):
    noise = np.random.default_rng(seed + 500).normal(size=(rows, 8))
    return loans(rows, seed).join(pd.DataFrame(noise).add_prefix("noise"))


@pytest.fixture(scope="module")
def by_customer(past):
    return sc.fit(past.assign(customer=past.index), "bad", customer="customer")


def test_copies_add_no_certainty(by_customer, later):
    once, often = (sc.validate(by_customer, copied(later, copies), by="home") for copies in (1, 6))
    assert often.design_effect == pytest.approx(6)
    for name in "gini_low", "bad_rate_low", "calibration_slope_low", "p_hosmer_lemeshow", "p_jeffreys":
        assert getattr(often, name) == pytest.approx(getattr(once, name), rel=2e-2)
    assert list(often.segments["gini_low"]) == pytest.approx(list(once.segments["gini_low"]), abs=2e-3)
    drifts = [sc.monitor(by_customer, copied(later, copies)).variables["p_value"] for copies in (1, 6)]
    assert list(drifts[1]) == pytest.approx(list(drifts[0]))


def test_unrelated_rows_of_one_customer_cost_nothing(by_customer, later):
    alone, grouped = (sc.validate(by_customer, later.assign(customer=later.index // size)) for size in (1, 5))
    assert grouped.auc_std_error == pytest.approx(alone.auc_std_error, rel=0.08)


def test_errors_match_statsmodels_and_a_bootstrap(by_customer):
    rng = np.random.default_rng(0)
    rows = copied(loans(600, 2), rng.integers(1, 9, 600))
    rows["bad"] = rows["bad"].mask(rng.random(len(rows)) < 0.4, rng.random(len(rows)) < 0.2).astype(int)
    result, p = sc.validate(by_customer, rows), by_customer.probability(rows).to_numpy()
    model = Logit(rows["bad"].to_numpy(), np.column_stack([np.ones(len(p)), np.log(p / (1 - p))]))
    line = model.fit(disp=0, cov_type="cluster", cov_kwds={"groups": rows["customer"]})
    assert (result.calibration_slope_high - result.calibration_slope) / 1.96 == pytest.approx(
        line.bse[1], rel=0.05
    )
    draws = rng.poisson(1, (200, 600))[:, rows["customer"]]
    areas = [roc_auc_score(rows["bad"], p, sample_weight=weights) for weights in draws]
    assert result.auc_std_error == pytest.approx(np.std(areas), rel=0.12)


def test_a_share_of_the_customers_serves_however_the_rows_are_split(by_customer, later, monkeypatch):
    monkeypatch.setattr(customers, "_MOST_ROWS", 2000)
    rows = copied(later, 1 + later.index % 5)
    whole, split = (sc.validate(by_customer, each) for each in (rows, dd.from_pandas(rows, npartitions=4)))
    assert whole.design_effect == pytest.approx(split.design_effect) == pytest.approx(55 / 15, rel=0.1)


def test_the_paired_difference_agrees_with_compare_and_allows_for_customers(cards, later):
    def difference(rows, customer=None):
        log_odds = (cards[model].place(rows).log_odds() for model in ("woe", "linear"))
        return gini_difference(*log_odds, Outcome(rows["bad"].to_numpy() == 1, customer=customer))

    once, expected = difference(later), sc.compare(cards["woe"], cards["linear"], later)
    assert (once.low, once.p_value) == pytest.approx((expected.gini_difference_low, expected.p_value))
    rows = copied(later, 4)
    assert difference(rows, pd.util.hash_array(rows["customer"].to_numpy())).low == pytest.approx(
        once.low, abs=1e-4
    )


@pytest.mark.slow
@pytest.mark.parametrize("is_named", [True, False])
def test_folds_keep_a_customer_on_one_side(is_named):
    rows = copied(noisy(300), 12)
    card = sc.fit(rows, "bad", **({"customer": "customer"} if is_named else {"exclude": ["customer"]}))
    dossier = sc.Dossier.of(card, rows)
    fresh = sc.validate(card, noisy(20_000, 1))
    assert dossier.headline.gini_low < fresh.gini < dossier.headline.gini_high
    assert (dossier.cross_validation.folds["rows"] % 12 == 0).all()
    serious = {each.check for each in dossier.findings if each.severity == "high"}
    assert ("repeated_rows" in serious) != is_named


@pytest.mark.slow
def test_copies_stay_together_on_dask():
    rows = copied(noisy(300), 12).drop(columns="customer")
    card = sc.fit(rows, "bad")
    with pytest.warns(sc.ScorecardWarning, match="copies of only 300"):
        here, there = (
            sc.cross_validate(card, each, 2) for each in (rows, dd.from_pandas(rows, npartitions=3))
        )
    assert there.gini == pytest.approx(here.gini)


@pytest.mark.parametrize(("first", "expected"), [(1000, ["high"]), (3900, ["medium"]), (4000, [])])
def test_a_test_sample_that_shares_customers_is_a_finding(by_customer, past, later, first, expected):
    dossier = sc.Dossier.of(by_customer, copied(past, 1), copied(later, 1, first))
    assert [each.severity for each in dossier.findings if each.check == "shared_customers"] == expected
    assert (dossier.headline_name == "cross-validation") == (expected == ["high"])


@pytest.mark.filterwarnings("ignore::scorecard.UnseenWarning")
def test_one_customer_s_value_is_named_nowhere(by_customer, later):
    rows = copied(later, np.where(later.index == 0, 6, 1))
    rows["home"] = rows["home"].mask(rows["customer"] == 0, "houseboat")
    segments = sc.validate(by_customer, rows, by="home").segments
    drift = sc.monitor(by_customer, rows, "home")
    for table in segments, sc.fairness(by_customer, rows, "home").table, drift.unlisted, drift.periods:
        assert "houseboat" not in table.to_csv()
    for table in segments, drift.periods:
        assert table.loc[table["rows"] == 6, "bad_rate"].isna().tolist() == [True]


@pytest.mark.filterwarnings("ignore::scorecard.UnseenWarning")
@pytest.mark.parametrize(("rare", "usual"), [("houseboat", "flat"), (7319, 1)])
@pytest.mark.parametrize("owners", [1, 5])
def test_a_customer_in_many_partitions_counts_once(by_customer, later, rare, usual, owners):
    rows = copied(later, 1).assign(dwelling=usual)
    spread = rows.index[:: len(rows) // 6][:6]
    rows.loc[spread, "dwelling"] = rare
    rows.loc[spread, "customer"] = np.arange(6) % owners
    segments = sc.validate(by_customer, dd.from_pandas(rows, npartitions=6), by="dwelling").segments
    assert (str(rare) in set(segments.reset_index().astype(str).to_numpy().ravel())) == (owners == 5)


def test_a_test_sample_without_its_customers_is_said_to_be_unchecked(by_customer, past, later):
    found = sc.findings(by_customer, copied(past, 1), later)
    assert any(each.check == "shared_customers" and "unchecked" in each.message for each in found)
