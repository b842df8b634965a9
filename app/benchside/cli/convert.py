from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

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
) -> None:
    """Print a transcript, or labelled spans, in another format."""
    talk = _read(file)
    if spans and talk.spans is None:
        raise InputError(f"{file} holds no labelled spans. Leave out --spans to print its transcript.")
    for note in talk.notes:
        warn(f"{file}: {note}")
    if talk.spans is not None and (spans or not talk.lines):
        typer.echo(write_spans(_renumbered(talk), to, *talk.files), nl=False)
        return
    if talk.spans:
        warn(f"{file}: Its {counted(len(talk.spans), 'span')} can be printed with --spans.")
    typer.echo(write_lines(talk.lines, to), nl=False)


def _read(file: Path) -> TranscriptDocument:
    data, name = read_file(file), str(file)
    if data and not is_document(data):
        raise InputError(f"{file} is not a document. To transcribe media, use `benchside import` and `run`.")
    if detect_kind(data, name) not in (DocumentKind.TRANSCRIPT, DocumentKind.LABELS):
        raise InputError(f"{file} holds neither a transcript nor labelled spans, so it cannot be converted.")
    return read_transcript_document(data, name)


def _renumbered(talk: TranscriptDocument) -> list[LabelledSpan]:
    """The file's own lines are printed with ids from 0, so its spans must name them by those."""
    places = {line.source_id: str(place) for place, line in enumerate(talk.lines)}
    return [
        replace(span, line_ids=tuple(places.get(each, each) for each in span.line_ids))
        for span in talk.spans or []
    ]
