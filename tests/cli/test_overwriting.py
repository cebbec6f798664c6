from pathlib import Path

import openpyxl
import pytest

import scorecard as sc

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("score a loans.csv --out", "other.csv"),
        ("score a loans.csv --out", "other.parquet"),
        ("score a loans.csv --out", "other.xlsx"),
        ("explain a loans.csv --row 1 --out", "other.csv"),
        ("monitor a loans.csv --out", "other.sql"),
        ("report a loans.csv --out", "other.docx"),
        ("fit loans.csv --target bad --out", "other.csv"),
        ("export a --out", "other.xlsx"),
        ("export a --out", "other.sql"),
        ("export a --trial-rows", "other.csv"),
    ],
)
def test_a_file_from_elsewhere_is_kept(cli, card, command, name):
    Path(name).write_text("id,score\n1,2\n")
    cli(f"{command} {name}", code=1)
    assert Path(name).read_text() == "id,score\n1,2\n"


@pytest.mark.parametrize(
    "line",
    [
        *(f"score a loans.csv --out out.{suffix}" for suffix in ("csv", "tsv.gz", "parquet", "xlsx")),
        "export a --out a.sql --out a.pmml --out a.xlsx --trial-rows t.csv",
        "explain a loans.csv --row 1",
    ],
)
def test_an_earlier_result_is_replaced(cli, card, line):
    assert cli(line).out == cli(line).out


def test_an_exported_workbook_is_kept_once_it_was_edited(cli, card):
    cli("export a --out a.xlsx")
    openpyxl.load_workbook("a.xlsx").save("a.xlsx")
    assert "edited since" in cli("export a --out a.xlsx", code=1).err


def test_only_an_edited_recipe_is_set_aside(cli, card):
    line = "fit loans.csv --target bad --out a --no-report"
    cli(line)
    assert not Path("a/recipe.toml.1").exists()
    for number in 1, 2:
        edited = Path("a/recipe.toml").read_text() + f"# agreed in meeting {number}\n"
        Path("a/recipe.toml").write_text(edited)
        assert f"recipe.toml.{number}" in cli(line).err
        assert Path(f"a/recipe.toml.{number}").read_text() == edited


def test_a_page_is_what_its_extension_says(cli, card):
    assert ".docx" in cli("monitor a loans.csv --out page.pdf", code=1).err
    cli("fit loans.csv --target bad --out b/review.docx")
    assert Path("b/review.docx").read_bytes().startswith(b"PK")
    assert Path("b/card.json").exists()


def test_a_page_of_the_users_own_outlives_a_refit_without_a_report(cli, card):
    Path("a/review.html").write_text("<p>Minutes of the meeting</p>")
    assert "review.html.1" in cli("fit loans.csv --target bad --out a --no-report").err
    assert Path("a/review.html.1").read_text() == "<p>Minutes of the meeting</p>"


@pytest.mark.parametrize(
    "command", ["score a loans.csv --out", "export a --trial-rows"], ids=["scores", "trial rows"]
)
@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz", "t.parquet"])
def test_only_an_edited_table_is_set_aside(cli, card, command, name):
    cli(f"{command} {name}")
    cli(f"{command} {name} --method cutoff")
    assert not Path(f"{name}.1").exists()
    edited = sc.read(name)[1:]
    if name.endswith(".parquet"):
        edited.to_parquet(name, index=False)
    else:
        edited.to_csv(name, index=False, sep="\t" if ".tsv" in name else ",")
    content = Path(name).read_bytes()
    assert f"{name}.1" in cli(f"{command} {name}").err
    assert Path(f"{name}.1").read_bytes() == content != Path(name).read_bytes()


def test_a_copy_of_the_same_table_is_not_set_aside(cli, card):
    cli("score a loans.csv")
    Path("scored.csv").touch()
    cli("score a loans.csv")
    assert not Path("scored.csv.1").exists()


def test_a_refit_keeps_the_card_that_holds_a_policy(cli, book):
    line = "fit loans.csv --target bad --no-report --out a"
    cli(line)
    cli("policy a loans.csv --cutoff 540 --grades A=0.1,B=1 --rule", "Young: age<21")
    with_policy = Path("a/card.json").read_bytes()
    assert "lacks the earlier one's grades and rule 'Young'" in cli(f"{line} --cutoff 530").err
    assert Path("a/card.json.1").read_bytes() == with_policy
    assert "lacks" not in cli(f"{line} --cutoff 520").err
    assert not Path("a/card.json.2").exists()
