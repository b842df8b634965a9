from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from benchside.cli.encoding import Encoding
from benchside.cli.output import warn
from benchside.core.errors import InputError
from benchside.core.wording import counted
from benchside.formats.document_kinds import DocumentKind, detect_kind, is_document
from benchside.formats.files import read_file
from benchside.formats.labels import LabelledSpan
from benchside.formats.transcript import read_transcript_document
from benchside.formats.transcript_document import TranscriptDocument
from benchside.formats.transcript_formats import TranscriptFormat, write_lines, write_spans


def convert(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A transcript, or a file of labelled spans.")],
    to: Annotated[TranscriptFormat, typer.Option(case_sensitive=False, help="The format to print.")],
    spans: Annotated[
        bool, typer.Option("--spans", help="Print the spans of a file that holds a transcript too.")
    ] = False,
    encoding: Encoding = None,
) -> None:
    """Print a transcript, or labelled spans, in another format."""
    data, name = read_file(file), str(file)
    if data and not is_document(data):
        raise InputError(f"{file} is not a document. To transcribe media, use `benchside import` and `run`.")
    if detect_kind(data, name) not in (
        DocumentKind.TRANSCRIPT,
        DocumentKind.LABELS,
        DocumentKind.SUGGESTIONS,
    ):
        raise InputError(f"{file} holds neither a transcript nor labelled spans, so it cannot be converted.")
    document = read_transcript_document(data, name)
    if spans and document.spans is None:
        raise InputError(f"{file} holds no labelled spans. Leave out --spans to print its transcript.")
    for note in document.notes:
        warn(f"{file}: {note}")
    if document.spans is not None and (spans or not document.lines):
        typer.echo(write_spans(_renumbered(document), to, *document.files), nl=False)
        return
    if document.spans:
        warn(f"{file}: Its {counted(len(document.spans), 'span')} can be printed with --spans.")
    typer.echo(write_lines(document.lines, to, document.files[0]), nl=False)


def _renumbered(document: TranscriptDocument) -> list[LabelledSpan]:
    """The file's own lines are printed with ids from 0, so its spans must name them by those."""
    new_ids = {line.source_id: str(index) for index, line in enumerate(document.lines)}
    return [
        replace(span, line_ids=tuple(new_ids.get(each, each) for each in span.line_ids))
        for span in document.spans or []
    ]
