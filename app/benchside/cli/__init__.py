"""The `benchside` command. It calls the same services, and starts the same jobs, as the pages."""

import sys

import typer

from benchside.cli.audit import audit
from benchside.cli.convert import convert
from benchside.cli.evaluate import evaluate
from benchside.cli.export import export, release
from benchside.cli.importing import import_
from benchside.cli.maintenance import backup, doctor, restore
from benchside.cli.run import run
from benchside.cli.score import score
from benchside.cli.serve import serve, worker
from benchside.cli.users import users
from benchside.errors import BenchsideError

app = typer.Typer(
    help="Turn recordings of laboratory work into a video question-answering benchmark.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    serve,
    worker,
    import_,
    convert,
    run,
    audit,
    release,
    export,
    evaluate,
    score,
    backup,
    restore,
    doctor,
):
    app.command(command.__name__.rstrip("_"))(command)
app.add_typer(users, name="user")


def main() -> None:
    try:
        app()
    except BenchsideError as error:
        sys.exit(f"Error: {error}")
