"""The pages in Chromium and Firefox: on a desk, on a phone, on paper and in a notebook."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import scorecard as sc
from tests.documents.reading import CHINESE, LONG, SCRIPT
from tests.support import require

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::scorecard.errors.ScorecardWarning")]

KINDS = ["review", "linear", "monitoring", "comparison", "explanation"]
PHONE = {"width": 390, "height": 800}
LAYOUT_FAULTS = """(() => {
  const faults = document.documentElement.scrollWidth > innerWidth ? ['the page is too wide'] : [];
  const lines = [], walker = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, range = document.createRange(), text = node.textContent.trim();
    range.selectNodeContents(node);
    if (!text || !node.parentElement.checkVisibility() || node.parentElement.closest('#what-if')) continue;
    for (const box of range.getClientRects()) {
      if (!box.width) continue;
      if (box.left < -1 || box.right > innerWidth + 1) faults.push('off the screen: ' + text);
      if (parseFloat(getComputedStyle(node.parentElement).fontSize) < 10) faults.push('tiny: ' + text);
      lines.push({ text, box });
    }
  }
  lines.sort((a, b) => a.box.top - b.box.top).forEach(({ text, box }, index) => {
    for (const near of lines.slice(index + 1, index + 30)) {
      const shared = Math.min(box.right, near.box.right) - Math.max(box.left, near.box.left);
      if (shared > 2 && near.box.top - box.top < 6) faults.push(text + ' over ' + near.text);
    }
  });
  return faults;
})()"""


@pytest.mark.parametrize("kind", KINDS)
def test_awkward_names_stay_text_and_links_lead_somewhere(awkward_pages, show, kind):
    page = show(awkward_pages[kind])
    assert all(name in page.inner_text("main") for name in (SCRIPT, LONG, CHINESE, "$x$"))
    assert not re.search(r"\b(nan|NaN|None(?! is)|undefined)\b", page.inner_text("main"))
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(element => element.id)")
    links = page.evaluate("[...document.querySelectorAll('a')].map(link => link.getAttribute('href'))")
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in links} <= set(ids)
    assert page.locator("svg:not([aria-label], [aria-hidden]), svg[aria-label='']").count() == 0


@pytest.mark.parametrize("width", [390, 800, 1100, 1366])
@pytest.mark.parametrize("kind", KINDS)
def test_all_text_is_legible_on_the_screen_and_clear_of_other_text(awkward_pages, show, kind, width):
    page = show(awkward_pages[kind], viewport={"width": width, "height": 800})
    assert page.evaluate(LAYOUT_FAULTS) == []


def test_a_phone_opens_on_the_verdict(review, show):
    page = show(review, viewport=PHONE)
    assert page.locator(".verdict").first.bounding_box()["y"] < PHONE["height"]


def test_marks_sit_at_their_values_on_the_printed_axis(cards, review, show):
    card, ladder = cards["bins"], show(review).locator("#variable-1 ~ figure").first

    def middles(selector):
        return [
            (box := each.bounding_box())["x"] + box["width"] / 2 for each in ladder.locator(selector).all()
        ]

    first, *_, last = (
        float(text.replace("−", "-")) for text in ladder.locator(".ticks span").all_inner_texts()
    )
    left, *_, right = middles(".ticks span")
    read = [
        first + (x - left) * (last - first) / (right - left) for x in middles("td:nth-last-child(2) .dot")
    ]
    assert read == pytest.approx(card.features[0].log_odds[:-1], abs=0.02)


def test_charts_follow_a_house_styles_colours(cards, past, later, show, tmp_path):
    (tmp_path / "custom.css").write_text(":root { --safe: #008000; --risk: #800080 }")
    (tmp_path / "glossary.html").write_text("{{ svg(charts.lift(validations)) }}")
    page = show(sc.report(cards["bins"], past, later, templates=tmp_path))
    colours = page.evaluate(
        "[...document.querySelectorAll('main *')].map(getComputedStyle)"
        ".flatMap(style => [style.stroke, style.fill, style.backgroundColor, style.color])"
    )
    assert not {"rgb(29, 101, 160)", "rgb(196, 82, 26)"} & set(colours)
    for selector in "#validation .series path", "#glossary path[style*='--safe']":
        assert (
            page.locator(selector).first.evaluate("path => getComputedStyle(path).stroke") == "rgb(0, 128, 0)"
        )


def test_an_explanation_prints_on_one_a4_page(awkward_pages, show):
    printed = show(awkward_pages["explanation"]).pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", printed)) == 1
    assert re.search(rb"/MediaBox \[0 0 59[45]\S* 84[12]", printed)


def test_the_sign_off_prints_on_one_sheet_wherever_it_falls(review, show):
    require(shutil.which("pdftotext"), "needs pdftotext on PATH")
    page, sheets_used = show(review), set()
    for filled in range(180, 260, 8):
        page.add_style_tag(
            content="section:not(#sign-off), header { display: none }"
            f"main::before {{ content: ''; display: block; height: {filled}mm }}"
        )
        printed = subprocess.check_output(["pdftotext", "-", "-"], input=page.pdf(prefer_css_page_size=True))
        sheets = printed.decode().split("\f")
        [signed] = [sheet for sheet in sheets if "Signature" in sheet]
        assert all(part in signed for part in ("Sign-off", "Decision on card", "Not approved", "Conditions"))
        sheets_used.add(sheets.index(signed))
    assert sheets_used == {0, 1}


def test_without_javascript_only_the_live_parts_are_missing(review, show):
    still, live = show(review, java_script_enabled=False), show(review)
    assert not still.locator("#what-if").is_visible()
    for part in "summary", "validation", "drivers", "variables", "points", "cutoff-table", "profit-plot":
        assert still.inner_text(f"#{part}").split() == live.inner_text(f"#{part}").split() != []


def test_contents_lead_to_their_sections_inside_a_notebook(card, later, show):
    report = sc.report(sc.monitor(card, later))
    host = f'<link rel="icon" href="data:,"><div style="width:800px">{report._repr_html_()}</div>'
    frame = show(replace(report, html=host)).frames[1]
    frame.locator("nav > ol > li > a").last.click()
    frame.wait_for_function("location.hash == '#glossary' && scrollY > 0", timeout=5000)


def most_profitable(card, rows, gain, loss):
    scores, profits = card.score(rows), rows["bad"].map({0: gain, 1: -loss})
    return max(range(scores.min(), scores.max() + 2), key=lambda cutoff: profits[scores >= cutoff].sum())


def test_typed_amounts_move_the_best_cutoff_in_the_chart_the_table_and_print(cards, later, review, show):
    page, best = show(review), most_profitable(cards["bins"], later, 10, 2)
    before = page.locator("#profit-plot path").first.get_attribute("d")
    page.fill("#cutoff-gain", "10")
    page.fill("#cutoff-loss", "2")
    page.locator("#cutoff-slider").fill("555")
    assert best != most_profitable(cards["bins"], later, 1, 5)
    assert page.locator("#profit-plot path").first.get_attribute("d") != before
    approved = later["bad"][cards["bins"].score(later) >= 555]
    assert page.inner_text("#cutoff-profit") == f"{approved.map({0: 10, 1: -2}).sum() / len(later):.2f}"
    page.emulate_media(media="print")
    assert page.locator("#cutoff-gain").is_visible()
    for told in f"highest at {best}", f"{best} (highest profit)", "555 (on the slider)":
        assert told in page.inner_text("#cutoff")
    assert "placeholders" not in page.inner_text("#cutoff")


def test_a_negative_loss_is_refused(review, show):
    page = show(review)
    page.fill("#cutoff-loss", "-3")
    assert "zero or more" in page.inner_text("#cutoff-message")
    assert page.inner_text("#cutoff-profit") == "–"
    assert "highest" not in page.inner_text("#cutoff")


@pytest.mark.parametrize(("cutoff", "approved"), [(100, "100.0%"), (900, "0.0%")])
def test_a_cutoff_outside_the_scores_stays_where_it_is(card, past, later, show, cutoff, approved):
    page = show(sc.report(card, past, later, cutoff=cutoff))
    assert (page.inner_text("#cutoff-score"), page.inner_text("#cutoff-approved")) == (str(cutoff), approved)
    assert f"The cut-off of {cutoff} lies outside" in page.inner_text("#cutoff")


def test_after_going_back_the_slider_and_its_figures_agree(review, show):
    page = show(review)
    page.locator("#cutoff-slider").fill("555")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_timeout(200)
    assert page.inner_text("#cutoff-score") == page.input_value("#cutoff-slider")


@pytest.mark.parametrize("kind", KINDS)
def test_firefox_fits_every_page_on_a_phone(awkward_pages, firefox, tmp_path, kind):
    firefox.open(awkward_pages[kind].save(tmp_path / "page.html").as_uri(), PHONE)
    assert firefox.evaluate(LAYOUT_FAULTS) == []


def test_firefox_keeps_controls_and_results_in_step_after_a_reload(cards, later, review, firefox, tmp_path):
    firefox.open(review.save(tmp_path / "page.html").as_uri(), PHONE)
    for name, value in {"gain": 10, "loss": 2, "slider": 555}.items():
        firefox.evaluate(
            f"Object.assign(document.getElementById('cutoff-{name}'), {{value: {value}}})"
            ".dispatchEvent(new Event('input', {bubbles: true}))"
        )
    best = most_profitable(cards["bins"], later, 10, 2)
    assert f"highest at {best}" in firefox.evaluate("document.getElementById('profit-plot').textContent")
    firefox.send("browsingContext.reload", context=firefox.tab, wait="complete")
    shown, chosen = firefox.evaluate(
        "new Promise(done => setTimeout(done, 200)).then(() => "
        "[document.getElementById('cutoff-score').textContent, "
        "document.getElementById('cutoff-slider').value])"
    )
    assert shown == chosen
