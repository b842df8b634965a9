"""Reading what a command points at. Everything is read and checked before anything is stored."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchside.core.errors import InputError
from benchside.formats.document_kinds import DocumentKind, detect_kind
from benchside.formats.files import read_file
from benchside.formats.results_name import RESULTS_GLOB
from benchside.imports.bundles import Bundle, split_interview
from benchside.imports.folders import FOLDER_CONTENTS, matching, read_folder, recording_folders
from benchside.imports.results import ParsedResults, read_results_file
from benchside.imports.sources import (
    MEDIA,
    ImportSource,
    documents_at,
    holds_document,
    read_into,
    sources_of,
)
from benchside.recordings.service import tidy_name

# UTF-16 and UTF-32 put zero bytes between the letters.
_RESULTS_KEY = re.compile(rb'"\0*+r\0*+e\0*+s\0*+u\0*+l\0*+t\0*+s\0*+"[\0\s]*+:')


def read_bundles(paths: Sequence[Path], name: str | None = None, *, join: bool = False) -> list[Bundle]:
    """With `join`, the videos given, or those of each folder, follow each other in one recording."""
    try:
        folders = [folder for path in paths if path.is_dir() for folder in recording_folders(path)]
        groups = [read_folder(folder, name, join) for folder in folders]
        files = documents_at([path for path in paths if not path.is_dir()])
        groups += [split_interview(bundle) for bundle in _read_files(sources_of(files, join), name)]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from error
    if name and len(groups) > 1:
        raise InputError(f"These are {len(groups)} recordings, and --name can name only one.")
    return [bundle for group in groups for bundle in group]


def split_results(paths: Sequence[Path], name: str | None) -> tuple[list[Path], list[ParsedResults]]:
    """Separate the result files that come without their recording's folder from the other paths."""
    others, results = [], []
    try:
        for path in paths:
            if not path.is_dir():
                files = [path] if path.match(RESULTS_GLOB) or _is_results_file(path) else []
            elif any(matching(path, *FOLDER_CONTENTS, *(f"*/{each}" for each in FOLDER_CONTENTS))):
                files = []
            else:
                files = list(matching(path, RESULTS_GLOB, f"*/{RESULTS_GLOB}"))
            for each in files:
                results.append(read_results_file(read_file(each), str(each), name and tidy_name(name)))
            if not files:
                others.append(path)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from error
    return others, results


def _read_files(sources: list[ImportSource], name: str | None) -> list[Bundle]:
    """Files of different kinds make one recording. Several of a kind are matched up by name."""
    goals = [source for source in sources if source.kind == DocumentKind.GOAL]
    sources = [source for source in sources if source.kind != DocumentKind.GOAL]
    together = len({source.kind for source in sources}) == len(sources)
    bundles: dict[str, Bundle] = {}
    seen: dict[tuple[str, str], ImportSource] = {}
    for source in sources:
        target = tidy_name(name or (sources[0] if together else source).name)
        if (other := seen.setdefault((target, source.kind), source)) is not source:
            remedy = (
                "Pass --join if one follows the other" if source.kind == MEDIA else "Import them separately"
            )
            raise InputError(
                f"{other.paths[0]} and {source.paths[0]} cannot both belong to “{target}”. {remedy}."
            )
        read_into(bundles.setdefault(target, Bundle(target)), source)
    for goal in goals:
        if not name and len(bundles) != 1:
            raise InputError(f"{goal.paths[0]} is read as a goal document. Name its recording with --name.")
        target = tidy_name(name) if name else next(iter(bundles))
        read_into(bundles.setdefault(target, Bundle(target)), goal)
    return list(bundles.values())


def _is_results_file(path: Path) -> bool:
    """The search comes first, so that a long transcript is not parsed only to be ruled out."""
    data = read_file(path) if holds_document(path) else b""
    return bool(_RESULTS_KEY.search(data)) and detect_kind(data, str(path)) == DocumentKind.RESULTS
