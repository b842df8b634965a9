from hashlib import sha256
from pathlib import Path

from benchside.cli.importing import import_bundle
from benchside.db import transaction
from benchside.errors import InputError, NotFoundError
from benchside.imports.bundles import read_bundles
from benchside.projects import service as projects
from benchside.recordings import service as recordings
from benchside.recordings.service import Selection


def select_dataset(name: str, project: str | None, *, with_media: bool) -> Selection:
    """A recording or a project, else a folder. A name with a slash in it is always a folder."""
    path = Path(name)
    if path.name == name:
        try:
            with transaction() as db:
                return recordings.select_named(db, name, project)
        except NotFoundError:
            if not path.is_dir():
                raise
    if not path.is_dir():
        raise InputError(f"{name} is not a folder. Name the folder that holds vqa.json.")
    return _import_folder(path, with_media=with_media)


def _import_folder(path: Path, *, with_media: bool) -> Selection:
    """Into a project named after its contents: the same files resume, and changed ones are never mixed in."""
    bundles = read_bundles([path])
    contents = [
        (each.name, each.items, each.metadata, each.transcript, each.spans, each.timeline, each.goals)
        for each in bundles
    ]
    name = f"{path.resolve().name[:80]} ({sha256(repr(contents).encode()).hexdigest()[:8]})"
    for bundle in bundles:
        bundle.media = bundle.media if with_media and not bundle.experiment else []
        import_bundle(bundle, name, link=True)
    with transaction() as db:
        made = projects.named_or_new(db, name)
        return Selection(made, recordings.of_project(db, made.id))
