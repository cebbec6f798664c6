import json
import shutil
import subprocess
from itertools import count

import numpy as np
import pytest

import scorecard as sc
from tests.documents.reading import CHINESE, LONG, SCRIPT
from tests.support import loans, require


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "needs Chromium on PATH")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()


class Firefox:
    """Debian's build, which Playwright cannot drive, through WebDriver BiDi."""

    def __init__(self, address):
        from websocket import create_connection

        self.socket = create_connection(f"{address}/session", timeout=60, suppress_origin=True)
        self.numbers = count()
        self.send("session.new", capabilities={})
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **parameters):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": parameters}))
        answer = json.loads(self.socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, address, viewport):
        self.send("browsingContext.setViewport", context=self.tab, viewport=viewport)
        self.send("browsingContext.navigate", context=self.tab, url=address, wait="complete")

    def evaluate(self, expression):
        source = f"Promise.resolve({expression}).then(value => JSON.stringify(value ?? null))"
        answer = self.send(
            "script.evaluate", expression=source, target={"context": self.tab}, awaitPromise=True
        )
        return json.loads(answer["result"]["value"])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    require(program, "needs Firefox on PATH")
    profile = tmp_path_factory.mktemp("firefox")
    command = [program, "--headless", "--offline", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        try:
            listening = next(line for line in process.stderr if "ws://" in line)
            driver = Firefox(listening[listening.index("ws://") :].strip())
            yield driver
            driver.socket.close()
        finally:
            process.terminate()


@pytest.fixture
def show(browser, tmp_path):
    """Open a report from a file. Any other request, console message, error or dialog fails the test."""
    faults, contexts, numbers = [], [], count()

    def opened(report, **options):
        address = report.save(tmp_path / f"page{next(numbers)}.html").as_uri()
        contexts.append(
            browser.new_context(offline=True, **{"viewport": {"width": 1366, "height": 768}} | options)
        )
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def review(cards, past, later):
    return sc.report(cards["bins"], past, later)


@pytest.fixture(scope="session")
def awkward_pages():
    """Every kind of page, with names that are long, Chinese, or made to look like markup."""
    frame, rng = loans(8000), np.random.default_rng(0)
    frame["home"] = frame["home"].replace({"rent": SCRIPT, "own": "$x$", "other": CHINESE})
    frame["area"] = [f"district {number}" for number in rng.integers(0, 210, len(frame))]
    frame["month"] = [f"2020-{month:02} {CHINESE}" for month in rng.integers(1, 13, len(frame))]
    frame = frame.rename(columns={"age": SCRIPT, "income": LONG, "late": CHINESE, "home": "$x$"})
    train, test = frame[:5000], frame[5000:]
    groups = [[f"district {number}" for number in part] for part in (range(200), range(200, 210))]
    options = {"exclude": "month", "keep": "area", "bins": {"area": groups}, "units": {LONG: SCRIPT}}
    card, other = (sc.fit(train, "bad", model=m, changeable=LONG, **options) for m in ("woe", "linear"))
    card = card.with_cutoff(560, train, refer=540, rules=[sc.Rule(SCRIPT, CHINESE, at_least=3)])
    record = {"name": SCRIPT, "owner": SCRIPT, "commentary": {"summary": SCRIPT}}
    tests = {SCRIPT: test, LONG: test[:900]}
    stuck = test.assign(**{LONG: 30_000})
    return {
        "review": sc.report(card, train, tests, by="month", groups="$x$", incumbent=other, **record),
        "linear": sc.report(other, train, test),
        "monitoring": sc.report(sc.monitor(card, stuck, period="month"), **record),
        "comparison": sc.report(sc.compare(card, other, test), **record),
        "explanation": sc.explanation(card, test.loc[card.score(test).idxmin()]),
    }
