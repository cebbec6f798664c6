import os
import signal

import dask.dataframe as dd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import scorecard as sc
from tests.support import loans

ROWS = loans(12_000).assign(weight=lambda rows: 1 + rows["age"] % 3)


def assert_same_scores(card, expected):
    assert card.score(ROWS).equals(expected.score(ROWS))
    assert_allclose(card.probability(ROWS), expected.probability(ROWS), atol=1e-9)
    assert_allclose(card.variables()["p_value"], expected.variables()["p_value"], atol=1e-6)
    assert card.development.fingerprint == expected.development.fingerprint


@pytest.fixture(autouse=True)
def codes_stay_on_the_workers(monkeypatch, request):
    """As they do in a table too large to gather. One test takes the other way."""
    if "empty_partitions" not in request.node.name:
        monkeypatch.setattr("scorecard.fitting.rows.coding._GATHERED_BYTES", 0)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"model": "woe"}, {"model": "linear"}, {"weights": "weight"}])
@pytest.mark.parametrize(("order", "parts"), [("bad", 3), ("income", 11)])
def test_partitioning_does_not_change_the_card(options, order, parts):
    frame = dd.from_pandas(ROWS.sort_values(order, ignore_index=True), npartitions=parts)
    assert_same_scores(sc.fit(frame, "bad", **options), sc.fit(ROWS, "bad", **options))


def test_empty_partitions_and_lazy_scoring():
    frame = dd.from_pandas(ROWS.assign(row=ROWS.index), npartitions=6)
    card = sc.fit(frame[frame["row"] >= 5000], "bad")
    assert card.fingerprint == sc.fit(ROWS[5000:], "bad").fingerprint
    assert card.score(frame).compute().equals(card.score(ROWS))
    assert card.assess(frame).compute()["score"].equals(card.score(ROWS))


@pytest.mark.slow
def test_a_cluster_survives_the_loss_of_a_worker(tmp_path):
    dd.from_pandas(ROWS, npartitions=4).to_parquet(tmp_path)
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        killed = []

        def kill_a_worker(stage):
            if stage == "Selecting and fitting":
                holder = max(client.has_what().items(), key=lambda item: len(item[1]))[0]
                killed.append(client.run(os.getpid)[holder])
                os.kill(killed[0], signal.SIGKILL)

        frame = dd.read_parquet(tmp_path)
        card = sc.fit(frame, "bad", progress=kill_a_worker)
        assert killed
        assert_same_scores(card, sc.fit(ROWS, "bad"))
        assert card.score(frame).compute().equals(card.score(ROWS))
        assert sc.validate(card, frame).gini == pytest.approx(sc.validate(card, ROWS).gini)
        assert sc.monitor(card, frame).psi == pytest.approx(0, abs=1e-12)
        assert card.fingerprint in sc.report(card, frame, test=loans(2000, seed=1).assign(weight=1)).html


@pytest.mark.slow
@pytest.mark.parametrize("model", ["woe", "bins", "linear"])
def test_a_sampled_hessian_does_not_depend_on_the_order_of_rows(model):
    rows = loans(160_000, seed=2).assign(echo=lambda rows: rows["age"] - 8 * rows["late"] + 9 * rows["noise"])
    card = sc.fit(rows, "bad", model=model)
    by_outcome = dd.from_pandas(rows.sort_values(["bad", "age"], ignore_index=True), npartitions=5)
    other = sc.fit(by_outcome, "bad", model=model)
    assert_allclose(other.probability(rows), card.probability(rows), atol=1e-9)
    assert_allclose(other.variables()["p_value"], card.variables()["p_value"], atol=1e-3)
    assert sc.crosscheck(card, rows).agrees
