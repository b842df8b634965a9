"""The option of every command that reads text files."""

from typing import Annotated

from typer import Context, Option

from benchside.cli.output import warn
from benchside.core.decoding import Decoding


def _apply(context: Context, encoding: str | None) -> str | None:
    context.with_resource(Decoding(encoding, "name its encoding with --encoding", warn).applied())
    return encoding


Encoding = Annotated[
    str | None,
    Option(callback=_apply, help="The encoding of files that are not Unicode, such as cp1251 or shift-jis."),
]
