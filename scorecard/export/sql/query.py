"""The card as one SQL query: read the inputs, look up the points, add them, and decide."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from scorecard.card.card import Card
from scorecard.card.reasons import Method
from scorecard.errors import OptionError
from scorecard.export.lookups import Lookups, checked_renames, fingerprints, lookups_of, policy_results
from scorecard.export.naming import as_names
from scorecard.export.sql import layout, literals, results
from scorecard.export.sql.cases import Case
from scorecard.export.sql.engines import Engine, engine_for
from scorecard.export.sql.reasons import ReasonStages, reason_columns
from scorecard.export.sql.stages import Field, Item, Stages

_INPUT_NOTES = {
    "tidy": "For rows that spell a category otherwise: in small letters, and trimmed of any kind of space.\n"
    "Any REPLACE is for a capital that LOWER would get wrong, such as the dotted I.",
    "number": "Numbers held as text, such as $1,200 or (5), by the card's rules. Other text gives NULL.",
}


def to_sql(
    card: Card,
    table: str | Sequence[str] = "applicants",
    dialect: str = "duckdb",
    *,
    columns: str | Iterable[str] = (),
    text: str | Iterable[str] | None = None,
    rename: Mapping[str, str] | None = None,
    reasons: bool = False,
    codes: bool = False,
    method: Method = "average",
) -> str:
    """Write the card as one SELECT that reads like its points table and gives what `Card.assess` does.

    The query can be a view: a filter on a column in `columns` reaches the table's index.

    Parameters
    ----------
    card : Card
        The card to export.
    table : str or list of str, default "applicants"
        The table, split at dots. A list gives the parts exactly as they are stored.
    dialect : str, default "duckdb"
        One of duckdb, sqlite, postgres, mysql, tsql, oracle, spark, databricks, bigquery and snowflake.
        Oracle and Snowflake store names in capitals unless they were quoted, so they get capitals.
    columns : str or list of str, default none
        Columns of the table to pass through, such as its key.
    text : str or list of str, optional
        The numeric variables that the table holds as text, such as "83.70%". Only these are parsed. By
        default they are those that were text in fitting.
    rename : dict, optional
        The table's exact name for a variable, a rule's column or one of `columns`.
    reasons : bool, default False
        Whether to add `reason_1` to `reason_4`.
    codes : bool, default False
        Whether to add `reason_code_1` to `reason_code_4`.
    method : {"average", "cutoff"}, default "average"
        The baseline of the reasons, as in `Card.reasons`.

    Returns
    -------
    str
        A query for `columns`, `score` and `probability`; `grade`, `decision` and the first `rule` that is
        met, where the card has them; any reasons; `points_<variable>`; and `problem`. For a row that the
        card refuses, the results are NULL and `problem` names the variable or rule.

    Examples
    --------
    >>> card = sc.fit(sc.demo_data(), "Status", "bad", variables=["Age"], keep=["Age"], bins={"Age": [30]})
    >>> query = sc.to_sql(card, "risk.applicants", "postgres", columns=["id"])
    >>> print(query)  # doctest: +ELLIPSIS, +NORMALIZE_WHITESPACE
    -- Scorecard ...
        CASE -- Age
          WHEN "Age" < 30 THEN ...  -- 29 or less
    ...
    """
    engine = engine_for(dialect)
    columns = list(dict.fromkeys(as_names(columns)))
    stored = {name: literals.stored_name(engine, name) for name in (*card.inputs, *columns)}
    stored |= checked_renames(rename, stored)
    lookups = lookups_of(card, text, {name: stored[name] for name in card.inputs})
    passed = [stored[name] for name in columns]

    prefixes = [prefix for prefix, is_wanted in (("reason", reasons), ("reason_code", codes)) if is_wanted]
    own = ["score", "probability", "problem", *policy_results(card), *reason_columns(prefixes)]
    for name in passed:
        if name.casefold() in own:
            raise OptionError(f"The query makes its own column {name!r}. Leave it out of columns=.")
    stages = Stages(engine, _table_parts(engine, table), taken=[*passed, *lookups.columns, *own])
    query = _Query(card, lookups, stages, passed).write(prefixes, method)
    if len(query) > engine.most_characters:
        raise OptionError(
            f"The query has {len(query):,} characters, and {engine.title} allows "
            f"{engine.most_characters:,}. Fit with fewer variables or categories."
        )
    return query


def _table_parts(engine: Engine, table: str | Sequence[str]) -> list[str]:
    if isinstance(table, str):
        table = [literals.stored_name(engine, part) for part in table.split(".")]
    if not 1 <= len(table) <= 3:
        raise OptionError(f"The table has {len(table)} parts. Give table, schema.table or db.schema.table.")
    return list(table)


class _Query:
    """The stages of one query. `passed` are the table's columns that it passes through."""

    def __init__(self, card: Card, lookups: Lookups, stages: Stages, passed: list[str]) -> None:
        self._card = card
        self._stages = stages
        self._engine = engine = stages.engine
        self._passed = [literals.quoted(engine, name) for name in passed]
        read = {name.casefold() if engine.ignores_case else name: name for name in passed + lookups.columns}
        self._read = [literals.quoted(engine, name) for name in read.values()]
        self._variables = [Case(own, stages, f"points_{own.column}") for own in lookups.variables]
        self._rules = [Case(own, stages, f"rule_{at}") for at, own in enumerate(lookups.rules, start=1)]
        self._cases = self._variables + self._rules
        self._log_odds = stages.new_name("log_odds")
        self._score = stages.own_name("score")

    def write(self, prefixes: list[str], method: Method) -> str:
        """`prefixes` say which columns of reasons are wanted, if any."""
        stages, points = self._stages, [case.name for case in self._variables]
        total = layout.total([str(self._card.base_points), *points])
        score = Field(self._score, total, "The base points, and each variable's.")
        shifts, log_odds = self._log_odds_fields()
        from_inputs: list[Item] = [self._passed, *self._add_inputs(), *self._tables(), shifts]
        reasons = ReasonStages(stages, self._card, method, self._variables, prefixes)
        stages.add("card_points", [*from_inputs, *reasons.from_inputs], once=bool(prefixes))
        stages.add("card_scores", [["*"], score, log_odds, *reasons.from_points])
        reasons.add_ranking()
        made = results.assessment(self._engine, self._card, self._score, self._log_odds, self._rules)
        made |= reasons.results(self._score)
        fields = [Field(stages.own_name(name), expression) for name, expression in made.items()]
        problem = Field(stages.own_name("problem"), results.problem(self._engine, self._cases))
        return self._heading() + stages.finish([[*self._passed, self._score], *fields, points, problem])

    def _heading(self) -> str:
        title = f"{fingerprints(self._card)}, for {self._engine.title}. The probability is that of bad."
        notes = sorted({note for case in self._cases for note in case.notes})
        return "".join(literals.comment(line) + "\n" for line in (title, *notes))

    def _add_inputs(self) -> list[Field]:
        """Add the stages that read the table. Returns the inputs that must wait for the stage of points."""
        inputs = [each for case in self._cases for each in case.inputs]
        notes = dict(_INPUT_NOTES)
        waiting = []
        by_depth: dict[int, list[Item]] = {0: [self._read or Field(self._stages.new_name("nothing"), "0")]}
        for each in sorted(inputs, key=attrgetter("depth")):
            field = Field(each.name, each.expression, notes.pop(each.role, ""))
            if each.is_rare and self._engine.works_ahead:
                waiting.append(field)
            else:
                by_depth.setdefault(each.depth, [["*"]]).append(field)
        for items in by_depth.values():
            self._stages.add("card_inputs", items, once=any(case.lookup.is_text for case in self._cases))
        return waiting

    def _tables(self) -> list[Field]:
        titles = [self._card.label(name) for name in self._card.names]
        titles += [f"Decline rule {rule.name}: {rule.words}" for rule in self._card.rules]
        return [Field(case.name, case.table(title)) for case, title in zip(self._cases, titles)]

    def _log_odds_fields(self) -> tuple[Field, Field]:
        """The part of the log-odds that needs the inputs, and the whole, whose rest follows from points."""
        part = self._stages.new_name("log_odds_so_far")
        by_tests, by_points = [literals.double(self._engine, self._card.base_log_odds)], [part]
        for case in self._variables:
            if shift := case.by_points(case.shift):
                by_points.append(shift)
            else:
                by_tests.append(case.by_tests(case.shift))
        note = "Only for the probability: the same bins in log-odds, which the points are rounded from."
        whole = Field(self._log_odds, layout.total(by_points, layout.NEW_LINE))
        return Field(part, layout.total(by_tests, layout.NEW_LINE), note), whole
