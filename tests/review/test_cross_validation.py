import dask.dataframe as dd
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import scorecard as sc
from scorecard.population.sample import Sample
from scorecard.review.folds import out_of_fold


def test_equals_a_loop_by_hand(card, past):
    fold, ginis = np.random.default_rng(7).permutation(len(past)) % 3, []
    for held in (fold == number for number in range(3)):
        probability = sc.fit(past[~held], recipe=card.recipe).probability(past[held])
        ginis.append(2 * roc_auc_score(past["bad"][held], probability) - 1)
    result = sc.cross_validate(card, past, folds=3, seed=7)
    assert list(result.folds["gini"]) == pytest.approx(ginis)
    assert result.gini_low < result.gini == pytest.approx(np.mean(ginis)) == result.validation.gini
    assert result.variables.loc["age", "folds_kept"] == 3
    assert result.validation.rows == len(past) and not result.validation.in_sample


def test_frequencies_split_as_repeated_rows(past):
    rows = past[:1000].assign(n=np.random.default_rng(0).integers(0, 4, 1000))
    repeated = rows.loc[rows.index.repeat(rows["n"])].drop(columns="n")
    counted = sc.cross_validate(sc.fit(rows, "bad", frequency="n"), rows, folds=3)
    held = np.random.default_rng(0).permutation(len(repeated)) % 3 == 0
    expected = sc.validate(sc.fit(repeated[~held], "bad"), repeated[held])
    assert counted.folds["gini"][0] == pytest.approx(expected.gini)


def test_dask(card, past):
    rows = dd.from_pandas(past, npartitions=2)
    result = sc.cross_validate(card, rows, folds=2)
    assert result.folds["rows"].sum() == len(past)
    assert result.gini == pytest.approx(sc.cross_validate(card, past, folds=2).gini, abs=0.05)
    assert sc.crosscheck(card, rows).agrees


@pytest.mark.filterwarnings("error::scorecard.ScorecardWarning")
def test_folds_are_quiet_and_need_no_excluded_column(past):
    rows = past.assign(home=past["home"].mask(past.index == 0, "boat"), note="x")
    card = sc.fit(rows, "bad", unseen="error", exclude=["note"], labels={"note": "Note"})
    gapped = rows.drop(columns="note").assign(bad=rows["bad"].mask(rows.index > 3989))
    assert sc.cross_validate(card, gapped, folds=2).validation.rows_without_target == 10


def test_the_population_is_respected_and_inference_redone_in_each_fold(past):
    status = past["bad"].map({0: "paid", 1: "lost"}).mask(past["late"] > 1, "declined")
    rows = past.assign(status=status.mask(past.index % 20 == 0, "open")).drop(columns="bad")
    options = {"good": "paid", "rejected": "declined", "exclusions": [sc.Rule("Old", "age", at_least=70)]}
    card = sc.fit(rows, "status", "lost", reject_odds=4, **options)
    fold = np.random.default_rng(0).permutation(len(rows)) % 2
    is_known = rows["status"].isin(["paid", "lost"]) & (rows["age"] < 70)
    ginis = []
    for held in fold == 0, fold == 1:
        tested = rows[held & is_known]
        probability = sc.fit(rows[~held], recipe=card.recipe).probability(tested)
        ginis.append(2 * roc_auc_score(tested["status"] == "lost", probability) - 1)
    result = sc.cross_validate(card, rows, folds=2)
    assert list(result.folds["gini"]) == pytest.approx(ginis)
    assert result.validation.rows == is_known.sum()


def test_folds_keep_the_level_of_a_recalibrated_card(card, past):
    result = sc.cross_validate(card.recalibrate(0.05, past), past, folds=2).validation
    assert result.probability == pytest.approx(0.05, rel=0.1)
    assert result.bad_rate == pytest.approx(past["bad"].mean())


def test_points_set_by_label_survive_other_bins(cards, past):
    first, second = cards["bins"].feature("age").binning.labels[:3:2]
    card = sc.fit(past, "bad", points={"age": {first: -20, second: 0}})
    inside = past[:2].assign(age=[18, card.feature("age").binning.cuts[1]])
    for refitted in out_of_fold(Sample.of(card, past), 2).cards:
        assert list(refitted.points(inside)["age"]) == [-20, 0]
