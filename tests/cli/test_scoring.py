from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

import scorecard as sc

pytestmark = pytest.mark.slow


def cells(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_cells_and_order_are_kept(cli, book, card):
    cli("score a/card.json loans.csv --out scored.csv")
    scored = cells("scored.csv")
    pd.testing.assert_frame_equal(scored[book.columns], cells("loans.csv"))
    assert scored["score"].astype(int).tolist() == card.score(book).tolist()
    assert list(scored.columns[book.shape[1] :]) == list(card.assess(book).columns)


def test_an_earlier_score_is_kept(cli, book, card):
    book.assign(score="old", input_score="older").to_csv("new.csv", index=False)
    assert "written as 'input_input_score'" in cli("score a new.csv").err
    scored = cells("scored.csv")
    assert scored.loc[0, ["input_input_score", "input_score"]].tolist() == ["old", "older"]
    assert scored["score"].astype(int).tolist() == card.score(book).tolist()


def test_a_variable_called_score_keeps_its_name(cli, book):
    (rows := book.rename(columns={"age": "score"})).to_csv("loans.csv", index=False)
    cli("fit loans.csv --target bad --no-report")
    cli("score reports loans.csv")
    scored = pd.read_csv("scored.csv")
    assert scored["score"].tolist() == rows["score"].tolist()
    assert scored["card_score"].tolist() == sc.load("reports/card.json").score(rows).tolist()


@pytest.mark.parametrize("out", ["loans.csv", "a/../loans.csv", "a/card.json"])
def test_an_input_is_never_overwritten(cli, card, out):
    before = Path(out).read_bytes()
    assert "would overwrite an input" in cli(f"score a loans.csv --out {out}", code=1).err
    assert Path(out).read_bytes() == before


def test_a_doubtful_number_is_refused_unless_the_card_knows_the_mark(cli, book, card):
    Path("one.csv").write_text("age;income;late;home;noise\n30;31.200;0;own;1\n")
    assert "'income'" in cli("score a one.csv", code=1).err
    book.to_csv("commas.csv", sep=";", decimal=",", index=False)
    cli("fit commas.csv --target bad --no-report --out b")
    cli("score b one.csv")
    applicant = {"age": 30, "income": 31200, "late": 0, "home": "own", "noise": 1}
    assert pd.read_csv("scored.csv")["score"].tolist() == [sc.load("b/card.json").score_one(applicant)]
    assert "on 1 rows" in cli("monitor b one.csv").out


def test_no_rows(cli, book, card):
    book[:0].to_csv("none.csv", index=False)
    cli("score a none.csv")
    assert cells("scored.csv").shape == (0, book.shape[1] + 7)


def test_a_card_fitted_on_percent_text_scores_percent_cells(cli, book):
    book.assign(age=book["age"].astype(str) + ".00%").to_csv("loans.csv", index=False)
    cli("fit loans.csv --target bad --no-report")
    book[:200].assign(age=book["age"] / 100).to_excel("new.xlsx", index=False)
    workbook = openpyxl.load_workbook("new.xlsx")
    for cell in workbook.active["B"]:
        cell.number_format = "0.00%"
    workbook.save("new.xlsx")
    cli("score reports new.xlsx")
    assert pd.read_csv("scored.csv")["score"].tolist() == sc.fit(book, "bad").score(book[:200]).tolist()


@pytest.mark.parametrize("choice", ["--row 8", "--where id=00007"])
def test_explain(cli, book, card, choice):
    assert cli(f"explain a loans.csv {choice}").out.startswith(
        f"Row 8\nApplicant: id 00007\nScore {card.score(book)[7]};"
    )
    assert card.fingerprint in Path("a/applicant.html").read_text(encoding="utf-8")


def test_explain_the_first_decline_among_the_held_out(cli, book, card):
    first = book.index[(card.score(book) < 540) & (book.index % 12 >= 9)][0]
    assert cli("explain a loans.csv --declined --holdout opened --last 3").out.startswith(
        f"Row {first + 1}\n"
    )


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("", "any of the rows 1, 2"),
        ("--where id=7", "No row"),
        ("--row 3001", "No row"),
        ("--where 7", "id="),
    ],
)
def test_explain_needs_exactly_one_row(cli, card, choice, message):
    assert message in cli(f"explain a loans.csv {choice}", code=1).err


def test_special_missing_values_of_stata_are_scored_apart(cli, book):
    codes = book["age"].astype(object).mask(book["late"] == 1, "a").mask(book["late"] > 1, "b")
    rows = book[["bad"]].assign(age=codes)
    pyreadstat.write_dta(rows, "loans.dta", missing_user_values={"age": ["a", "b"]})
    cli("fit loans.dta --target bad --no-report")
    cli("score reports loans.dta")
    scores = pd.read_csv("scored.csv").groupby("age")["score"].unique()
    [first], [second] = scores[".A"], scores[".B"]
    assert first > second
    assert sc.load("reports/card.json").feature("age").binning.is_numeric


def test_an_applicants_page_takes_house_templates(cli, card):
    Path("house").mkdir()
    Path("house/explanation.html").write_text("For {{ owner }}")
    cli("explain a loans.csv --row 1 --templates house --owner Risk")
    assert Path("a/applicant.html").read_text().splitlines()[0] == "For Risk"
