from pathlib import Path
from typing import Annotated

from typer import Option

from benchside.cli.options import Drafts, InProject, Name
from benchside.cli.output import folders_for, write_files
from benchside.db import open_home, transaction
from benchside.errors import InputError
from benchside.recordings.service import select_named
from benchside.releases.export import files
from benchside.releases.folder import sources


def export(
    name: Name,
    out: Annotated[Path, Option(file_okay=False, help="The folder to write to.")],
    drafts: Drafts = False,
    full: Annotated[
        bool, Option("--full", help="Add the video, transcript, labels, scenes and timeline.")
    ] = False,
    project: InProject = None,
) -> None:
    """Write accepted items as vqa.json and item_metadata.json."""
    open_home()
    with transaction() as db:
        found = {
            each.name: contents
            for each in select_named(db, name, project).recordings
            if (contents := {**files(db, each, drafts=drafts), **(sources(db, each) if full else {})})
        }
    if not found:
        remedy = "Write some with `benchside run`" if drafts else "Accept some in Review, or pass --drafts"
        raise InputError(f"“{name}” has no items to export. {remedy}.")
    for recording, folder in folders_for(out, found, "item_metadata.json").items():
        write_files(folder, found[recording])
