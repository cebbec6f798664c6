import shutil
import zipfile
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from lxml import etree

import scorecard as sc
from tests.export.cases import SEEDS, assert_same, extreme_case, random_card
from tests.export.engines import run_jpmml, run_pypmml
from tests.support import loans, require

pytestmark = pytest.mark.filterwarnings("ignore::scorecard.ScorecardWarning")
each_engine = pytest.mark.parametrize("run", [run_jpmml, run_pypmml])


@cache
def coded_card():
    rows = loans()
    rows["code"] = np.array([0, 1e7, 0.0001, np.nan])[rows["late"].clip(0, 3)]
    names = ["income", "code"]
    return sc.fit(rows, "bad", variables=names, keep=names, categorical=["code"])


@cache
def schema():
    """PMML 4.4's XML schema, as JPMML ships it."""
    jars = files("jpmml_evaluator.dependencies").iterdir()
    [jar] = [jar for jar in jars if jar.name.startswith("pmml-model-") and "metro" not in jar.name]
    with zipfile.ZipFile(jar) as archive:
        return etree.XMLSchema(etree.fromstring(archive.read("pmml.xsd")))


@pytest.mark.parametrize("seed", [*SEEDS, "no variables"])
def test_the_document_follows_the_schema(seed):
    card = random_card(seed) if seed in SEEDS else extreme_case(seed)[0]
    schema().assertValid(etree.fromstring(sc.to_pmml(card).encode()))


@pytest.mark.slow
@pytest.mark.parametrize("model", ["woe", "bins", "linear"])
def test_jpmml_assesses_every_row_of_the_demo(model):
    rows = sc.demo_data()
    card = sc.fit(rows, "Status", "bad", model=model)
    result = run_jpmml(sc.to_pmml(card), rows)
    assert "errors" not in result
    assert_same(result, card.assess(rows, codes=True))


@pytest.mark.slow
@pytest.mark.parametrize("model", ["bins", "linear"])
def test_jpmml_reads_single_precision_and_formatted_numbers(model):
    rows = loans()
    rows["ratio"] = (rows["age"] / 50).round(2).astype("float32")
    rows["pay"] = rows["income"].map("${:,.2f}".format, na_action="ignore")
    bins = {"ratio": [0.7, 0.9, 1.1]} if model == "bins" else {}
    card = sc.fit(rows, "bad", model=model, variables=["ratio", "pay"], keep=["ratio", "pay"], bins=bins)
    assert_same(run_jpmml(sc.to_pmml(card), rows.head(500)), card.assess(rows.head(500)))


@pytest.mark.slow
@each_engine
@pytest.mark.parametrize(
    ("name", "scored", "refused"),
    [
        ("income", [50000, 1.5e17, 1e-5, "50000", "", None, np.inf, -np.inf, True], ["abc", "$1,200", "5d"]),
        ("code", [0, 0.0, 10_000_000, "0.0001", 8.0, None, False], [1e7, 0.0001, -0.0]),
    ],
)
def test_a_value_of_any_type_gets_the_cards_score_or_none(run, name, scored, refused):
    card = coded_card()
    if run is run_pypmml and name == "code":  # From JSON it gets the digits as they were written.
        scored, refused = scored + refused, []
    rows = pd.DataFrame({name: pd.Series([*scored, *refused], dtype=object)})
    rows = rows.assign(**{"income": 30000.0} if name == "code" else {"code": "0"})
    wanted = [card.score_one(row) for row in rows.head(len(scored)).to_dict("records")]
    scores = run(sc.to_pmml(card), rows)["score"].astype(float)
    np.testing.assert_array_equal(scores, wanted + [np.nan] * len(refused))


@pytest.mark.slow
@each_engine
@pytest.mark.parametrize("model", ["bins", "linear"])
def test_a_double_is_never_read_with_a_decimal_comma(run, model):
    rows = loans().assign(ratio=lambda rows: (rows["age"] / 20).map("{:.3f}".format).str.replace(".", ","))
    card = sc.fit(rows, "bad", variables=["ratio"], decimal=",", model=model)
    scored, refused = ["1,234", "1.234,0", "1.234.567", 2], [1.234, -12.345, 1.234e-7, 1.5]
    sent = pd.DataFrame({"ratio": scored + refused}, dtype=object)
    wanted = [card.score_one({"ratio": value}) for value in scored]
    assert wanted[0] != wanted[1]
    with pytest.warns(sc.ScorecardWarning, match="1234 in 'ratio'.*text="):
        document = sc.to_pmml(card)
    scores = run(document, sent)["score"].astype(float)
    np.testing.assert_array_equal(scores, wanted + [np.nan] * len(refused))
    declared = run(sc.to_pmml(card, text="ratio"), pd.DataFrame({"ratio": ["1.234"]}))
    assert declared["score"].tolist() == [wanted[1]]


@pytest.mark.slow
def test_a_files_thousands_are_not_read_as_a_fraction_of_a_whole_number():
    rows = loans().assign(income=lambda rows: rows["income"].round())
    card = sc.fit(rows, "bad", variables=["income"], decimal=",")
    sent = pd.DataFrame({"income": [45200.0, 1.234e7, "45.200"]}, dtype=object)
    wanted = [card.score_one({"income": income}) for income in (45200, 1.234e7)]
    np.testing.assert_array_equal(run_jpmml(sc.to_pmml(card), sent)["score"].astype(float), [*wanted, np.nan])


@pytest.mark.slow
def test_pypmml_places_a_dataframes_single_precision_on_a_cut():
    require(shutil.which("java"), "needs Java")
    from pypmml import Model

    rows = loans().assign(ratio=lambda rows: (rows["age"] / 50).round(2).astype("float32"))
    card = sc.fit(rows, "bad", variables=["ratio"], keep=["ratio"], bins={"ratio": [0.7, 0.9, 1.1]})
    rows = rows[["ratio"]].drop_duplicates()
    assert Model.fromString(sc.to_pmml(card)).predict(rows)["score"].tolist() == card.score(rows).tolist()


@pytest.mark.slow
def test_a_variable_called_score_needs_another_name():
    card = sc.fit(loans().rename(columns={"age": "score"}), "bad", variables=["score"])
    with pytest.raises(sc.OptionError, match=r"own field 'score'.*rename=\{'score': 'input_score'\}"):
        sc.to_pmml(card)
    result = run_jpmml(sc.to_pmml(card, rename={"score": "input_score"}), pd.DataFrame({"input_score": [20]}))
    assert result["score"].tolist() == [card.score_one({"score": 20})]


@pytest.mark.slow
def test_nan_as_text_is_scored_where_both_its_meanings_are_unseen():
    card = sc.fit(loans(), "bad", variables=["home"])
    rows = pd.DataFrame({"home": ["NaN", None]}, dtype=object)
    assert_same(run_jpmml(sc.to_pmml(card), rows), card.assess(rows))


def test_a_control_character_is_refused():
    card = sc.fit(loans().replace({"home": {"own": "o\x01wn"}}), "bad", variables=["home"])
    with pytest.raises(sc.OptionError, match=r"XML cannot hold the character '\\x01'"):
        sc.to_pmml(card)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "cutoff"}, "has no cut-off"),
        ({"method": "avrage"}, "Did you mean 'average'"),
        ({"rename": {"incme": "x"}}, "Did you mean 'income'"),
        ({"rename": {"income": "code"}}, "two variables the name 'code'"),
        ({"text": "code"}, "Unknown numeric variable 'code'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sc.OptionError, match=message):
        sc.to_pmml(coded_card(), **options)
