import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from benchside.cli.workers import require_done, wait_for
from benchside.db import open_home, transaction
from benchside.imports import service as imports
from benchside.imports.bundles import Bundle, read_bundles
from benchside.projects import service as projects
from benchside.recordings import media


def import_(
    paths: Annotated[
        list[Path], Argument(help="Media, transcripts, label files, vqa.json or recording folders.")
    ],
    name: Annotated[str | None, Option(help="The recording to make or add to.")] = None,
    project: Annotated[str, Option(help="The project, which is made if it is new.")] = projects.FIRST_PROJECT,
) -> None:
    """Bring files into a project. Importing them again changes nothing."""
    bundles = read_bundles(paths, name)
    open_home()
    for bundle in bundles:
        news = _import(bundle, project)
        print(f"{bundle.name}: " + (f"added {', '.join(news)}." if news else "nothing new."))


def _import(bundle: Bundle, project_name: str) -> list[str]:
    """The media goes first, since only a worker can tell whether it is sound."""
    for path in bundle.skipped:
        print(f"Not imported: {path}", file=sys.stderr)
    with transaction() as db:
        project = projects.named_or_new(db, project_name)
    with transaction() as db:
        imports.check_fit(db, project.id, bundle)
        job = media.start_import(db, project.id, bundle.name, [bundle.media]) if bundle.media else None
    if job:
        require_done(wait_for(job))
    with transaction() as db:
        return (["its media"] if job else []) + imports.store(db, project.id, bundle)
