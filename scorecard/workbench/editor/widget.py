"""The notebook's host."""

import inspect
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scorecard.card.card import Card
from scorecard.data.frames import Rows
from scorecard.errors import OptionError, ScorecardError, require_choice
from scorecard.files.atomic import PathLike
from scorecard.workbench.draft import Draft, edit
from scorecard.workbench.editor.assets import asset, script
from scorecard.workbench.editor.session import Delivery, Session

try:
    import anywidget
except ImportError as error:
    raise ScorecardError(
        "The editor needs anywidget in a notebook: pip install 'scorecard-review[editor]'."
    ) from error


class Editor(anywidget.AnyWidget):
    """The visual bin editor, as `editor` returns it. As the last value of a notebook's cell, it shows itself.

    Examples
    --------
    >>> widget = sc.editor(sc.draft(sc.demo_data(), "Status", "bad", max_variables=3))
    >>> len(widget.card.names)
    3
    """

    _esm = script("widget.js")
    _css = asset("editor.css")

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.on_msg(self._answer)

    @property
    def card(self) -> Card:
        """The card with every change so far."""
        return self._session.card

    @property
    def draft(self) -> Draft:
        """The draft with every change so far, to go on with in Python."""
        return self._session.draft

    def save(self) -> Path:
        """Write the recipe, the card and its report, as the Save button does, and return their folder."""
        return self._session.save()

    def _answer(self, widget: object, content: dict[str, Any], buffers: object) -> None:
        try:
            answer = {"reply": self._session.answer(content["message"]).decode()}
        except Exception as error:  # A kernel shows such errors nowhere, and the page would wait for ever.
            answer = {"failure": "".join(traceback.format_exception_only(error))}
        self.send({"id": content["id"], **answer})


def editor(
    card: Card | Draft,
    rows: Rows | None = None,
    test: Rows | Mapping[str, Rows] | None = None,
    *,
    period: str | None = None,
    out: PathLike = "reports/edited",
    **report_options: Any,
) -> Editor:
    """Edit bins by eye in JupyterLab, VS Code or Colab. It needs the extra `editor`.

    After each change the card is refitted on all the rows. Its held-out figures come from an inner split
    of them. Changing a variable's bins does not force it into the card.

    Parameters
    ----------
    card : Card or Draft
        What to start from.
    rows : table, optional
        The loans that the card was fitted on. A draft has its own.
    test : table or dict of tables, optional
        The held-out loans. Only the saved report looks at them.
    period : str, optional
        The column by whose periods the bins are shown. By default, the first of dates other than births.
    out : path, default "reports/edited"
        The folder for recipe.toml, card.json and review.html. If other files of those names are there, a
        save goes to a numbered folder inside it. Each change is written there at once, so that the same
        call resumes the work after a restart.
    **report_options
        Options of `report` for the saved report, such as `name` and `owner`.

    Returns
    -------
    Editor
        The widget. Its `card` and `draft` follow the changes.

    Examples
    --------
    >>> train, test = sc.hold_out(sc.demo_data(), 0.2)
    >>> card = sc.fit(train, "Status", "bad")
    >>> widget = sc.editor(card, train, test)
    >>> widget.card.fingerprint == card.fingerprint
    True
    """
    from scorecard.documents.pages import report

    for name in report_options:
        require_choice("option", name, inspect.signature(report).parameters)
    delivery = Delivery(Path(out), test, report_options)
    if isinstance(card, Card) and rows is not None:
        return Editor(Session(edit(card, rows), delivery, period))
    if isinstance(card, Draft) and (rows is None or rows is card.rows):
        return Editor(Session(card, delivery, period))
    raise OptionError(
        "Give a card and its rows, as in editor(card, rows), or a draft, as in editor(draft(rows, target))."
    )
