import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression as ScikitRegression

import scorecard as sc
from scorecard.blocks.passes import Blocks
from scorecard.data.outcome import Outcome
from scorecard.logistic.loss import DenseBatch, Objective, row_losses, sigmoid


def problem(rows=600, terms=4, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, terms)) + rng.normal(size=(rows, 1))
    return x, (rng.random(rows) < 1 / (1 + np.exp(1 - x @ rng.normal(0, 0.5, terms)))).astype(int)


def assert_matches(model, reference):
    table = model.coefficients()
    assert_allclose(table["coef"], reference.params, atol=1e-8, rtol=0)
    assert_allclose(table["std_error"], reference.bse, rtol=1e-6)


def test_sigmoid_and_loss_hold_in_the_tails():
    assert_allclose(sigmoid([-700, 0, 800]), [np.exp(-700), 0.5, 1], rtol=1e-14)
    loss = row_losses(np.array([800.0, -800, 40]), Outcome(np.array([False, False, True]))).loss
    assert_allclose(loss, [800, 0, np.exp(-40)], rtol=1e-14)


@pytest.mark.parametrize("firth", [False, True])
def test_gradient_is_the_derivative_of_the_loss(firth):
    x, y = problem(80)
    batch = DenseBatch(x, Outcome(y == 1, frequency=np.linspace(1, 3, 80)))
    objective, coef = Objective(Blocks([batch]), np.diag([0.0, 1, 1, 1, 1]), firth), np.linspace(-1, 1, 5)
    numeric = [
        (objective.at(coef + step, False).loss - objective.at(coef - step, False).loss) / 2e-6
        for step in np.eye(5) * 1e-6
    ]
    assert_allclose(objective.at(coef, False).gradient, numeric, rtol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_statsmodels(seed):
    x, y = problem(200 * (seed + 1), seed + 1, seed)
    model = sc.LogisticRegression().fit(x, y)
    assert_matches(model, sm.Logit(y, sm.add_constant(x)).fit(disp=0, tol=1e-12))
    assert np.diff(model.history_["loss"]).max() < 1e-12


@pytest.mark.parametrize("rare_rows", [[], [1, 2, 5, 6, 7, 9], [0, 4, 8, 9, 10, 11]])
def test_a_large_fit_is_exact_whatever_its_pilot_sample_sees(rare_rows):
    x, y = problem(200_000)
    if rare_rows:
        x[:, 0] = np.isin(np.arange(len(y)), rare_rows)
        y[rare_rows] = [1, 1, 1, 0, 0, 1]
    assert_matches(sc.LogisticRegression().fit(x, y), sm.Logit(y, sm.add_constant(x)).fit(disp=0, tol=1e-12))


def test_units_and_offsets_do_not_matter():
    x, y = problem()
    units = np.array([1e9, 1e-6, 1, 1])
    plain, scaled = (
        sc.LogisticRegression().fit(z, y).coefficients()[1:] for z in (x, x * units + [0, 0, 1e7, 0])
    )
    assert_allclose(scaled[["coef", "std_error"]].mul(units, axis=0), plain[["coef", "std_error"]], rtol=1e-6)


def test_one_wild_value_is_not_taken_for_separation():
    x, y = problem()
    sign = np.sign(sc.LogisticRegression().fit(x, y).coef_[0])
    wild = np.vstack([x, [sign * 999_999_999, 0, 0, 0]])
    assert_matches(sc.LogisticRegression().fit(wild, [*y, 1]), sm.Logit(y, sm.add_constant(x)).fit(disp=0))


def test_l2_spares_the_intercept():
    x, y = problem()
    model, reference = sc.LogisticRegression(l2=20).fit(x, y), ScikitRegression(C=0.05, tol=1e-12).fit(x, y)
    assert_allclose([model.intercept_, *model.coef_], [*reference.intercept_, *reference.coef_[0]], atol=1e-6)


def test_weights_count_rows_or_give_robust_errors():
    x, y = problem()
    weight = np.random.default_rng(1).integers(1, 5, len(y))
    repeated = sm.Logit(y.repeat(weight), sm.add_constant(x.repeat(weight, axis=0))).fit(disp=0)
    assert_matches(sc.LogisticRegression().fit(x, y, weight), repeated)
    robust = sm.GLM(y, sm.add_constant(x), sm.families.Binomial(), var_weights=weight).fit(
        cov_type="HC0", tol=1e-13
    )
    assert_matches(sc.LogisticRegression().fit(x, y, weight * 1e3, robust=True), robust)


def test_plain_solver_is_the_textbook_loop():
    x, y = problem()
    design, theta = sm.add_constant(x), np.zeros(5)
    for _ in range(25):
        theta = theta - 0.03 * (
            design.T @ (1 / (1 + np.exp(-design @ theta)) - y) + 0.1 * np.r_[0, theta[1:]]
        ) / len(y)
    with pytest.warns(sc.FitWarning, match="did not converge"):
        model = sc.LogisticRegression(l2=0.1, solver="plain", learning_rate=0.03, max_iter=25).fit(x, y)
    assert_allclose([model.intercept_, *model.coef_], theta, rtol=1e-12)
    assert model.history_["loss"].iloc[0] == pytest.approx(np.log(2))
    assert model.coefficients()["std_error"].isna().all()


def test_complete_separation_still_classifies():
    points = sc.plane_points()
    with pytest.warns(sc.FitWarning, match="Separation.*'x1'"):
        model = sc.LogisticRegression().fit(points[["x1", "x2"]], points["y"])
    assert (model.predict(points) == points["y"]).all()
    assert model.coefficients()[["std_error", "p_wald"]].isna().all(axis=None)


def test_only_the_separated_term_loses_its_error():
    x, y = problem()
    flag = (y == 0) & (np.arange(len(y)) < 30)
    with pytest.warns(sc.FitWarning, match="Separation: 'flag' predict"):
        table = sc.LogisticRegression().fit(pd.DataFrame(x).assign(flag=flag), y).coefficients()
    assert np.isnan(table.loc["flag", "std_error"])
    assert_allclose(
        table["std_error"][:-1], sm.Logit(y[~flag], sm.add_constant(x[~flag])).fit(disp=0).bse, rtol=1e-6
    )


def test_collinear_terms_are_named():
    x, y = problem()
    frame = pd.DataFrame(x, columns=list("abcd")).assign(total=x[:, 0] + 2 * x[:, 1], fixed=0.1)
    with pytest.warns(sc.FitWarning, match="Collinear terms: 'a', 'b', 'total', 'fixed'"):
        model = sc.LogisticRegression().fit(frame, y)
    assert model.coefficients()["std_error"][1:].isna().tolist() == [True, True, False, False, True, True]
    assert_allclose(model.predict_proba(frame)[:, 1], sm.Logit(y, sm.add_constant(x)).fit(disp=0).predict())


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[1], [np.nan], [2]], [0, 1, 1], "'x1' holds nan in row 1"),
        ([[1], [2], [3]], [1, 2, 1], "holds 1, 2"),
        ([[1], [2], [3]], [0, 1], "3 rows but y has 2"),
        ([["a"], ["b"]], [0, 1], "numbers only"),
    ],
)
def test_bad_input_is_explained(x, y, message):
    with pytest.raises(sc.DataError, match=message):
        sc.LogisticRegression().fit(x, y)
