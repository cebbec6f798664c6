import json
import threading

import numpy as np
import pytest

import scorecard as sc
from scorecard.workbench.editor.server import EditorServer
from scorecard.workbench.editor.session import Delivery, Session
from tests.documents.conftest import browser, firefox  # noqa: F401
from tests.support import loans


@pytest.fixture(scope="session")
def book():
    """The usual loans, with an ordered `grade`, a coded `bureau`, a `month` and an `email` column."""
    rows, rng = loans(), np.random.default_rng(5)
    risk = rng.normal(size=len(rows)) + 0.7 * rows["bad"]
    bureau = np.round(600 - 40 * (rng.normal(size=len(rows)) + 0.6 * rows["bad"]))
    return rows.assign(
        grade=np.array(list("ABCDEF"))[np.digitize(risk, [-1, -0.4, 0.1, 0.6, 1.3])],
        bureau=np.where(rng.random(len(rows)) < 0.08, -9, bureau),
        month=[f"2024-{1 + row % 6:02}-15" for row in range(len(rows))],
        email=[f"person{row}@mail.test" for row in range(len(rows))],
    )


@pytest.fixture(scope="session")
def book_card(book):
    return sc.fit(book, "bad", ordered={"grade": list("ABCDEF")}, special={"bureau": {-9: "No record"}})


@pytest.fixture
def open_session(book, book_card, tmp_path):
    def opened(card=book_card, rows=book, **delivery):
        return Session(sc.edit(card, rows), Delivery(tmp_path / "edited", **delivery))

    return opened


class Client:
    """Speaks to a session as the front end does."""

    def __init__(self, session):
        self.session = session
        self.view = {"revision": None}
        self.first = self.ask("show")

    def ask(self, action, shown=None, **fields):
        message = {"request": {"action": action, **fields}, "shown": shown, "revision": self.view["revision"]}
        reply = json.loads(self.session.answer(json.dumps(message)))
        self.view = reply.get("view", self.view)
        return reply

    def show(self, name):
        return self.ask("show", name)["view"]["variable"]

    def attempt(self, name, method, *values):
        return self.ask("edit", name, variable=name, method=method, values=values)

    def edit(self, name, method, *values):
        reply = self.attempt(name, method, *values)
        assert "refusal" not in reply, reply["refusal"]
        return self.view["variable"]


@pytest.fixture
def open_client(open_session):
    return lambda *arguments, **options: Client(open_session(*arguments, **options))


@pytest.fixture
def serve():
    """Serve a session until the test ends."""
    running = []

    def served(session):
        server = EditorServer(session)
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return server

    yield served
    for server, thread in running:
        server.stop()
        thread.join()
