"""A recording's folder, as cognitive-vqa lays it out."""

from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path

from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.formats.document_kinds import DocumentKind
from benchside.formats.files import read_file
from benchside.formats.goal_documents import read_goal
from benchside.formats.results_name import RESULTS_GLOB, ResultsName
from benchside.imports.bundles import ANNOTATIONS, Bundle
from benchside.imports.documents import Document
from benchside.imports.results import read_results_file
from benchside.imports.sources import MEDIA, ImportSource, documents_at, read_into, sources_of
from benchside.recordings.service import tidy_name

FOLDER_CONTENTS = ("videos/*", "transcripts/*", *(f"annotations/{name}" for name in ANNOTATIONS), "vqa.json")


def recording_folders(path: Path) -> list[Path]:
    if any(matching(path, *FOLDER_CONTENTS)):
        return [path]
    if inside := [child for child in sorted(path.iterdir()) if any(matching(child, *FOLDER_CONTENTS))]:
        return inside
    raise InputError(f"{path}: not a recording folder, as it has no videos/, transcripts/ or vqa.json.")


def read_folder(folder: Path, name: str | None, join: bool) -> list[Bundle]:
    """Read the folder's recording, and then the interview about it if the folder holds that too."""
    folder_name = folder.resolve().name
    bundle = Bundle(tidy_name(name or folder_name), is_folder=True)
    files = documents_at(list(matching(folder, *FOLDER_CONTENTS)))
    interview_sources = _interview_sources(sources_of(files, join=False), folder_name)
    interview_paths = {path for source in interview_sources for path in source.paths}
    sources = sources_of({path: each for path, each in files.items() if path not in interview_paths}, join)
    by_kind = grouped(sources, lambda source: source.kind)
    by_kind.pop(DocumentKind.GOAL, None)
    used = [_recording_source(same_kind, folder_name) for same_kind in by_kind.values()]
    if by_kind.keys().isdisjoint((DocumentKind.LABELS, DocumentKind.INTERVIEW)):
        used += _other_span_source(folder, files)
    for source in used:
        read_into(bundle, source)
    _read_goals(folder, bundle)
    results = [path for path in matching(folder, RESULTS_GLOB) if ResultsName.parse(path.name)]
    bundle.results = [
        read_results_file(read_file(path), str(path), bundle.name, optional=True) for path in results
    ]
    imported = {*results, *(path for source in (*used, *interview_sources) for path in source.paths)}
    present = matching(folder, "videos/*", "transcripts/*", "annotations/*", RESULTS_GLOB)
    bundle.warnings += [
        f"Not imported: {path}, as {_why_unused(path, files)}." for path in present if path not in imported
    ]
    if not interview_sources:
        bundle.experiment = bundle.experiment_named
        return [bundle]
    named = (source.name for source in interview_sources if source.kind != DocumentKind.INTERVIEW)
    interview_name = tidy_name(next(named, f"{bundle.name}_interview"))
    interview = Bundle(interview_name, is_folder=True, experiment=bundle.name)
    for source in interview_sources:
        read_into(interview, source)
    return [bundle, interview]


def matching(folder: Path, *patterns: str) -> Iterator[Path]:
    for pattern in patterns:
        for path in sorted(folder.glob(pattern)):
            is_hidden = path.name.startswith(".") or path.name in ("Thumbs.db", "desktop.ini")
            if path.is_file() and not is_hidden:
                yield path


def _read_goals(folder: Path, bundle: Bundle) -> None:
    """A goal/ folder often holds figures too, so a file that cannot be read does not stop the import."""
    for path in matching(folder, "goal/*"):
        try:
            goal = read_goal(read_file(path), str(path))
        except InputError as error:
            bundle.warnings.append(f"Not imported: {error}")
        else:
            bundle.goals[Path(goal.name).name] = goal.text
            bundle.warnings += [f"{path}: {note}" for note in goal.notes]
    inner_folders = (path for path in sorted(folder.glob("goal/[!.]*")) if path.is_dir())
    bundle.warnings += [f"Not imported: {path} is a folder. Move its files up." for path in inner_folders]


def _why_unused(path: Path, files: dict[Path, Document | None]) -> str:
    if path not in files:
        return "Benchside knows no file of that name"
    if (document := files[path]) and document.kind == DocumentKind.GOAL:
        return "it is not a transcript, and goal documents belong in goal/"
    return "another file of its kind is named after the folder"


def _other_span_source(folder: Path, known: Container[Path]) -> list[ImportSource]:
    """Find the one file of spans that an annotation tool left in annotations/, which may hold anything."""
    found = []
    for path in (path for path in matching(folder, "annotations/*") if path not in known):
        with suppress(InputError):
            found += sources_of(documents_at([path]), join=False)
    spans = [source for source in found if source.kind == DocumentKind.LABELS]
    return spans if len(spans) == 1 else []


def _interview_sources(sources: list[ImportSource], folder_name: str) -> list[ImportSource]:
    """Pick an interview's files out of an experiment's folder. In the interview's own, pick none."""
    annotations = next((source for source in sources if source.kind == DocumentKind.INTERVIEW), None)
    if annotations is None:
        return []
    probe = Bundle(folder_name)
    read_into(probe, annotations)
    experiment = probe.experiment_named
    of_experiment = (
        each.kind in (DocumentKind.LABELS, DocumentKind.VQA) or each.name == experiment for each in sources
    )
    if folder_name != experiment and not any(of_experiment):
        return []
    interview_sources = []
    for kind in (MEDIA, DocumentKind.TRANSCRIPT):
        same_kind = [source for source in sources if source.kind == kind]
        others = [source for source in same_kind if source.name not in (folder_name, experiment)]
        named_interview = [source for source in others if "interview" in source.name.lower()]
        if len(found := named_interview or (others if len(others) < len(same_kind) else [])) == 1:
            interview_sources += found
    return [*interview_sources, annotations]


def _recording_source(same_kind: list[ImportSource], name: str) -> ImportSource:
    """A folder may also hold an interview's video and transcript. The recording's are named after it."""
    named = same_kind if len(same_kind) == 1 else [source for source in same_kind if source.name == name]
    if not named:
        folder = same_kind[0].paths[0].parent
        raise InputError(f"{folder}: holds several files, and none is named after “{name}”.")
    return named[0]
