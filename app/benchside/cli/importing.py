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
    join: Annotated[
        bool, Option("--join", help="Make several videos one recording, in the order given.")
    ] = False,
    link: Annotated[bool, Option("--link", help="Use media where it is, without copying it.")] = False,
) -> None:
    """Bring files into a project. Importing them again changes nothing."""
    bundles = read_bundles(paths, name, join=join)
    open_home()
    for bundle in bundles:
        news = import_bundle(bundle, project, link=link)
        print(f"{bundle.name}: " + (f"added {', '.join(news)}." if news else "nothing new."))


def import_bundle(bundle: Bundle, project_name: str, *, link: bool) -> list[str]:
    """The media goes first, since only a worker can tell whether it is sound."""
    if len(bundle.media) > 1:
        print(f"Joining, in this order: {', '.join(path.name for path in bundle.media)}", file=sys.stderr)
    for warning in (*bundle.warnings, *imports.timeline_warnings(bundle)):
        print(warning, file=sys.stderr)
    with transaction() as db:
        project = projects.named_or_new(db, project_name)
    with transaction() as db:
        imports.check_fit(db, project.id, bundle)
        job = (
            media.start_import(db, project.id, bundle.name, bundle.media, link=link) if bundle.media else None
        )
    if job:
        require_done(wait_for(job))
    with transaction() as db:
        return (["its media"] if job else []) + imports.store(db, project.id, bundle)
