"""The front end in Chromium and Firefox, served by `scorecard edit` and inside JupyterLab."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import scorecard as sc
from scorecard.text import fixed, percent, signed
from scorecard.workbench.editor.assets import asset
from tests.support import require

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


@pytest.fixture
def visit(browser, serve):
    """Open a session's page. A request elsewhere, a console message or an error fails the test."""
    faults, context = [], browser.new_context(viewport={"width": 1440, "height": 1000})

    def visited(session, variable):
        server, page = serve(session), context.new_page()
        page.on(
            "request", lambda request: request.url.startswith(server.address) or faults.append(request.url)
        )
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(server.address)
        expect(page.locator("h2")).to_be_visible()
        go_to(page, variable)
        return page

    yield visited
    context.close()
    assert faults == []


def go_to(page, variable):
    page.get_by_role("searchbox", name="Search the candidates").fill(variable)
    page.keyboard.press("Enter")
    expect(page.locator(".scorecard-editor h2")).to_have_text(variable)


def latest(page, words):
    expect(page.locator(".latest")).to_contain_text(words)
    expect(page.locator(".scorecard-editor")).to_have_attribute("aria-busy", "false")


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.fixture
def session(open_session, book, book_card):
    return open_session(sc.fit(book, recipe=book_card.recipe, bins={"age": [30, 50]}))


def cuts(session, name="age"):
    return session.card.feature(name).binning.cuts


def test_cuts_are_dragged_added_typed_and_removed_with_the_mouse(visit, session):
    page = visit(session, "age")
    handle = page.get_by_role("slider", name="Cut 1")
    x, y = centre(handle)
    before = page.locator(".classes .level").first.get_attribute("x2")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 100, y, steps=3)
    assert page.locator(".classes .level").first.get_attribute("x2") != before
    assert cuts(session) == [30, 50]
    dragged = float(handle.get_attribute("aria-valuetext"))
    page.mouse.up()
    latest(page, "cut moved from 30")
    assert cuts(session) == [dragged, 50]
    expect(page.locator(".figures")).to_contain_text("Last change")

    page.mouse.click(x + 60, y)
    latest(page, "split at")
    assert len(cuts(session)) == 3
    page.get_by_role("slider", name="Cut 2").dblclick()
    latest(page, "merged")
    page.get_by_label("Start of bin 3").fill("52.5")
    page.keyboard.press("Enter")
    latest(page, "to 52.5")
    assert cuts(session) == [dragged, 52.5]

    page.get_by_role("textbox", name="Cuts", exact=True).fill("25, 35 45;1,000")
    page.keyboard.press("Enter")
    latest(page, "cuts set to")
    assert cuts(session) == [25, 35, 45, 1000]

    page.reload()
    expect(page.locator("h2")).to_have_text("age")
    expect(page.locator(".history li")).to_have_count(6)


def test_a_dragged_cut_previews_what_the_card_will_count(visit, open_session, book):
    rows = book.assign(weight=1 + book.index % 4)
    session = open_session(sc.fit(rows, "bad", weights="weight", bins={"age": [40]}), rows)
    page = visit(session, "age")
    x, y = centre(page.get_by_role("slider"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 60, y)
    previews = page.locator(".heading").all_text_contents()
    page.mouse.up()
    latest(page, "cut moved from 40")
    table = session.card.table().query("variable == 'age' and kind == 'range'")
    assert previews == [f"{rate:.1%} of {count:,}" for rate, count in zip(table["bad_rate"], table["count"])]


def test_figures_are_spelled_as_the_review_spells_them(browser):
    ties = [bads / 2**power for power in range(1, 9) for bads in range(2**power)]
    values = [*ties, *(bads / 2000 for bads in range(2000)), 1e-4, -0.125, -1e-9, 2.5]
    spell = (
        "values => values.map(value => [percent(value), decimals(value, 3), signed(value, 2), signed(value)])"
    )
    with browser.new_page() as page:
        page.add_script_tag(content=asset("formats.js").replace("export ", ""))
        spelled = page.evaluate(spell, values)
    assert spelled == [[percent(v), fixed(v, 3), signed(v, 2), signed(v)] for v in values]


def test_firefox_drags_a_cut_types_one_and_moves_a_category(firefox, serve, open_session, book):
    session = open_session(
        sc.fit(book, "bad", bins={"age": [30, 50], "home": [["own"], ["rent", "mortgage"]]})
    )

    def wait_for(selector, words=""):
        """The middle of the element, once it holds the words and the editor is idle."""
        return firefox.evaluate(
            f"""new Promise(done => setInterval(() => {{
              const nodes = document.querySelectorAll('[aria-busy=false] {selector}');
              const found = [...nodes].find(node => node.textContent.includes('{words}'));
              const box = found?.getBoundingClientRect();
              if (box) done({{x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2)}});
            }}, 50))"""
        )

    def perform(kind, actions):
        firefox.send(
            "input.performActions",
            context=firefox.tab,
            actions=[{"type": kind, "id": kind, "actions": actions}],
        )

    def drag(start, by):
        moves = [{"type": "pointerMove", "x": start["x"] + step, "y": start["y"]} for step in (0, by)]
        down, up = ({"type": name, "button": 0} for name in ("pointerDown", "pointerUp"))
        perform("pointer", [moves[0], down, moves[1], up])

    def press(keys):
        perform("key", [{"type": name, "value": key} for key in keys for name in ("keyDown", "keyUp")])

    firefox.open(serve(session).address + "#variable=age", {"width": 1440, "height": 1000})
    drag(wait_for(".cut", "30"), -100)
    wait_for(".latest", "cut moved from 30")
    press("a61\ue007")
    wait_for(".latest", "split at 61")
    wait_for(".figures", "Last change")
    first, *others = cuts(session)
    assert first < 30
    assert others == [50, 61]
    drag(wait_for(".row", "home"), 0)
    drag(wait_for(".chip", "rent"), 0)
    press("1")
    wait_for(".latest", "moved rent to own")


def test_the_keyboard_alone_edits_explains_undoes_and_saves(visit, session, tmp_path):
    page = visit(session, "age")
    for key in ("c", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    latest(page, "cut moved from 30")
    expect(page.get_by_role("slider", name="Cut 1")).to_be_focused()
    page.keyboard.press("Delete")
    latest(page, "merged")
    page.keyboard.press("Control+z")
    latest(page, "cut moved")
    page.keyboard.type("a21\n")
    latest(page, "split at 21")
    page.keyboard.press("Escape")
    page.keyboard.type("rThe youngest band")
    page.keyboard.press("Control+s")
    expect(page.get_by_role("alert")).to_contain_text("Saved the recipe")
    edits = sc.load(tmp_path / "edited" / "card.json").recipe.edits
    assert [edit.reason for edit in edits] == ["", "The youngest band"]


def test_categories_move_by_drag_and_by_key(visit, open_session, book):
    groups = [["own"], ["mortgage"], ["rent", "other"]]
    session = open_session(sc.fit(book, "bad", bins={"home": groups}))
    page = visit(session, "home")
    page.locator(".chip", has_text="mortgage").drag_to(page.locator(".group").first)
    latest(page, "moved mortgage to own")
    page.locator(".chip", has_text="rent").press("n")
    latest(page, "moved rent to a new group")
    expect(page.locator(".chip", has_text="rent")).to_be_focused()
    assert session.recipe.bins["home"] == [["own", "mortgage"], ["other"], ["rent"]]


def test_codes_points_trend_reference_and_selection(visit, session):
    page = visit(session, "bureau")
    page.get_by_label("No record").select_option(index=1)
    latest(page, "put -9 with")
    page.get_by_label("Points of bin 1").fill("-33")
    page.keyboard.press("Enter")
    latest(page, "set to -33")
    page.get_by_label("Make bin 1 the reference").click()
    latest(page, "reference")
    feature = session.card.feature("bureau")
    assert (feature.points[0], feature.reference, feature.binning.index_of(-9)) == (-33, 0, 0)
    page.get_by_label("Trend of risk").select_option("increasing")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    expect(page.get_by_label("Trend of risk")).to_have_value("from the data")
    page.get_by_role("button", name="Drop").click()
    latest(page, "dropped")
    assert "bureau" not in session.card.names


def test_the_whole_card_shows_the_points_and_can_be_held_still(visit, session):
    page = visit(session, "age")
    page.keyboard.press("w")
    shown = page.locator(".overview td b").all_inner_texts()
    table = session.card.table().query("kind != 'unseen'")
    assert [int(text.replace("−", "-")) for text in shown] == table["points"].tolist()
    page.get_by_role("button", name="Hold the card still").click()
    latest(page, "bins fixed")
    assert set(session.recipe.bins) == set(session.recipe.keep) == set(table["variable"])


def test_a_slow_click_is_not_lost_to_the_redraw_after_a_reason(visit, session):
    page = visit(session, "age")
    page.keyboard.type("a21\n")
    latest(page, "split at 21")
    page.get_by_label("Reason for change 1").fill("Policy")
    page.get_by_role("button", name="Drop").click(delay=700)
    latest(page, "dropped")
    assert [edit.reason for edit in session.recipe.edits] == ["Policy", ""]


def test_text_stays_text(visit, open_session, book):
    name, category = '<img src="x">', '</svg><script>alert("年")</script>'
    rows = book.assign(**{name: book["home"].replace("rent", category)}).drop(columns="home")
    page = visit(open_session(sc.fit(rows, "bad"), rows), name)
    page.locator(".chip", has_text=category).press("n")
    latest(page, category)
    assert page.locator(".scorecard-editor :is(img, script)").count() == 0


def test_a_thousand_candidates_are_searched_and_scrolled(visit, open_session, book):
    noise = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (600, 1000))).add_prefix("x")
    rows = pd.concat([book[:600], noise], axis=1)
    page = visit(open_session(sc.fit(rows, "bad"), rows), "x777")
    page.get_by_role("searchbox").fill("")
    assert page.locator(".row").count() < 50
    page.get_by_role("button", name="Variable", exact=True).click()
    page.locator(".list").evaluate("list => list.scrollTop = list.scrollHeight")
    page.locator(".row", has_text="x999").click()
    expect(page.locator("h2")).to_have_text("x999")


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook in a JupyterLab of its own, whose one cell shows the editor."""
    require(shutil.which("jupyter-lab"), "needs JupyterLab")
    code = "import scorecard as sc\nrows = sc.demo_data()\nsc.editor(sc.fit(rows, 'Status', 'bad'), rows)"
    cell = {
        "cell_type": "code",
        "id": "a",
        "source": code,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = {"cells": [cell], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}
    (tmp_path / "edit.ipynb").write_text(json.dumps(notebook))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token, log = secrets.token_hex(), tmp_path / "lab.log"
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--IdentityProvider.token={token}",
    ]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    homes = {f"JUPYTER_{part}_DIR": str(tmp_path / part) for part in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", *options, *offline]
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=tmp_path, env=os.environ | homes, stderr=output) as process,
    ):
        try:
            while "is running at" not in log.read_text():
                assert process.poll() is None, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/lab/tree/edit.ipynb?token={token}"
        finally:
            process.terminate()


def test_the_editor_works_in_jupyterlab(browser, lab, tmp_path):
    page = browser.new_page(viewport={"width": 1500, "height": 1100})
    page.goto(lab)
    expect(page.get_by_text(re.compile(r"\| Idle"))).to_be_visible()
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".scorecard-editor h2")).to_be_visible()
    go_to(page, "Seniority")
    page.keyboard.type("a33.5\n")  # Outside the editor, the notebook takes "a" for "add a cell".
    latest(page, "split at 33.5")
    expect(page.locator(".figures")).to_contain_text("Last change")
    assert page.locator(".jp-Cell").count() == 1
    page.keyboard.press("Control+s")
    expect(page.locator(".scorecard-editor .message")).to_contain_text("Saved the recipe")
    page.close()
    assert 33.5 in sc.load(tmp_path / "reports" / "edited" / "card.json").feature("Seniority").binning.cuts
