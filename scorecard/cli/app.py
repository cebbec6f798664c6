"""The list of commands, and how the process starts and ends."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Collection
from functools import partial
from inspect import signature
from typing import NoReturn

import typer

from scorecard.blocks.allocator import reuse_memory
from scorecard.cli import building, editing, exporting, histories, reviewing, scoring
from scorecard.cli.grouped import with_groups
from scorecard.cli.terminal import plain_warnings, tell, tolerate_any_text
from scorecard.errors import ScorecardError

COMMANDS = (
    building.demo,
    histories.vintages,
    building.fit,
    building.bins,
    editing.edit,
    reviewing.sizes,
    reviewing.rejects,
    building.policy,
    reviewing.report,
    reviewing.compare,
    scoring.score,
    scoring.explain,
    exporting.export,
    reviewing.monitor,
)
# There a column may be given as -old_pd, which must not be read as short options.
_COMPARE_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def _application(chosen: str) -> tuple[typer.Typer, list[str]]:
    """The program, and the options of the chosen command. The others are only listed, so need no imports."""
    app = typer.Typer(
        help="Build a credit scorecard, check it and explain it. Start with: scorecard demo",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    options: list[str] = []
    for command in COMMANDS:
        if command.__name__ == chosen:
            register = app.command(context_settings=_COMPARE_SETTINGS if chosen == "compare" else None)
            options = list(signature(register(with_groups(command))).parameters)
        else:
            app.command(command.__name__, help=command.__doc__)(lambda: None)
    return app, options


def with_flags(message: str, options: Collection[str]) -> str:
    """The library's messages name Python's arguments, so say what to type for them."""
    named = [name for name in options if f" {name}=" in message]
    hints = [f"{name}= is --{name.replace('_', '-')}" for name in named]
    return f"{message} (Here {', '.join(hints)}.)" if hints else message


def _unwind(number: int, frame: object) -> NoReturn:
    """Leave by an exception, as Ctrl-C does, so that scratch files are removed."""
    raise SystemExit(128 + number)


def run(arguments: list[str]) -> None:
    """Run one command. It always ends with SystemExit."""
    app, options = _application(arguments[0] if arguments else "")
    hinted = partial(with_flags, options=options)
    try:
        with plain_warnings(hinted):
            app(arguments, prog_name="scorecard")
    except (ScorecardError, OSError) as error:
        tell(f"Error: {hinted(str(error))}")
        sys.exit(1)
    except MemoryError:
        tell("Error: The data does not fit in memory. Give it as a folder of Parquet files.")
        sys.exit(1)


def main() -> None:
    signal.signal(signal.SIGTERM, _unwind)
    # Imports make many objects that last. Searching them for cycles takes a fifth of a short command.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # The work has its own threads, beside which those of BLAS only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reuse_memory()
    tolerate_any_text()
    run(sys.argv[1:])
