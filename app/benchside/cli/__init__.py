"""The `benchside` command. It calls the same services, and starts the same jobs, as the pages."""

import sys
from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Annotated

import typer

from benchside.cli.parsing import Command
from benchside.core.failures import exit_on_known_errors
from benchside.core.startup import gc_paused

# Only the command that is run is loaded, so those that need no database start a second sooner.
COMMANDS = {
    "serve": "serve:serve",
    "worker": "serve:worker",
    "import": "imports:import_",
    "convert": "convert:convert",
    "fetch": "fetch:fetch",
    "run": "run:run",
    "audit": "audit:audit",
    "release": "export:release",
    "export": "export:export",
    "evaluate": "evaluate:evaluate",
    "judge": "judge:judge",
    "score": "score:score",
    "backup": "maintenance:backup",
    "restore": "maintenance:restore",
    "doctor": "maintenance:doctor",
    "user": "users:users",
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"Benchside {version('benchside')}")
        raise typer.Exit


def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def application(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        help="Turn recordings of laboratory work into a video question-answering benchmark.",
        callback=_common,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in names:
        command = resolve_name(f"{__name__}.{COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=Command)(command)
    return app


def main() -> None:
    with exit_on_known_errors():
        with gc_paused():
            app = application(COMMANDS.keys() & sys.argv[1:2] or COMMANDS)
        app()
