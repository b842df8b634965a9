"""A recording's folder, as cognitive-vqa lays it out."""

from collections.abc import Iterator
from pathlib import Path

from benchside.core.errors import InputError
from benchside.core.text import decode
from benchside.formats.document_kinds import HEAD_BYTES, DocumentKind, is_text
from benchside.formats.files import read_file
from benchside.formats.results_name import RESULTS_GLOB, ResultsName
from benchside.imports.bundles import (
    ANNOTATIONS,
    Bundle,
)
from benchside.imports.results import read_results_file
from benchside.imports.sources import MEDIA, ImportSource, by_kind, documents_at, read_into, sources_of
from benchside.recordings.service import tidy_name

FOLDER_CONTENTS = ("videos/*", "transcripts/*", *(f"annotations/{name}" for name in ANNOTATIONS), "vqa.json")


def recording_folders(path: Path) -> list[Path]:
    if any(matching(path, *FOLDER_CONTENTS)):
        return [path]
    if inside := [child for child in sorted(path.iterdir()) if any(matching(child, *FOLDER_CONTENTS))]:
        return inside
    raise InputError(f"{path}: not a recording folder, as it has no videos/, transcripts/ or vqa.json.")


def read_folder(folder: Path, name: str | None, join: bool) -> list[Bundle]:
    """The folder's recording, and then the interview about it if the folder holds that too."""
    own_name = folder.resolve().name
    bundle = Bundle(tidy_name(name or own_name))
    files = documents_at(list(matching(folder, *FOLDER_CONTENTS)))
    theirs = _interview_sources(sources_of(files, join=False), own_name)
    taken = {path for source in theirs for path in source.paths}
    sources = sources_of({path: each for path, each in files.items() if path not in taken}, join)
    used = [_own_source(alike, own_name) for alike in by_kind(sources).values()]
    for source in used:
        read_into(bundle, source)
    goals = [path for path in matching(folder, "goal/*") if is_text(read_file(path, HEAD_BYTES))]
    bundle.goals = {path.name: decode(read_file(path), str(path)) for path in goals}
    results = [path for path in matching(folder, RESULTS_GLOB) if ResultsName.parse(path.name)]
    bundle.results = [
        read_results_file(read_file(path), str(path), bundle.name, optional=True) for path in results
    ]
    read = {*goals, *results, *(path for source in (*used, *theirs) for path in source.paths)}
    present = matching(folder, "videos/*", "transcripts/*", "annotations/*", "goal/*", RESULTS_GLOB)
    bundle.warnings += [f"Not imported: {path}" for path in present if path not in read]
    if not theirs:
        bundle.experiment = bundle.experiment_named
        return [bundle]
    named = (source.name for source in theirs if source.kind != DocumentKind.INTERVIEW)
    interview = Bundle(tidy_name(next(named, f"{bundle.name}_interview")), experiment=bundle.name)
    for source in theirs:
        read_into(interview, source)
    return [bundle, interview]


def matching(folder: Path, *patterns: str) -> Iterator[Path]:
    for pattern in patterns:
        for path in sorted(folder.glob(pattern)):
            is_hidden = path.name.startswith(".") or path.name in ("Thumbs.db", "desktop.ini")
            if path.is_file() and not is_hidden:
                yield path


def _interview_sources(sources: list[ImportSource], own_name: str) -> list[ImportSource]:
    """What an experiment's folder holds of an interview. Nothing, if the folder is the interview's own."""
    annotations = next((source for source in sources if source.kind == DocumentKind.INTERVIEW), None)
    if annotations is None:
        return []
    probe = Bundle(own_name)
    read_into(probe, annotations)
    experiment = probe.experiment_named
    of_experiment = (
        each.kind in (DocumentKind.LABELS, DocumentKind.VQA) or each.name == experiment for each in sources
    )
    if own_name != experiment and not any(of_experiment):
        return []
    theirs = []
    for kind in (MEDIA, DocumentKind.TRANSCRIPT):
        alike = [source for source in sources if source.kind == kind]
        others = [source for source in alike if source.name not in (own_name, experiment)]
        called_so = [source for source in others if "interview" in source.name.lower()]
        if len(found := called_so or (others if len(others) < len(alike) else [])) == 1:
            theirs += found
    return [*theirs, annotations]


def _own_source(alike: list[ImportSource], name: str) -> ImportSource:
    """A folder may also hold an interview's video and transcript. Its own are named after it."""
    own = alike if len(alike) == 1 else [source for source in alike if source.name == name]
    if not own:
        raise InputError(
            f"{alike[0].paths[0].parent}: holds several files, and none is named after “{name}”."
        )
    return own[0]
