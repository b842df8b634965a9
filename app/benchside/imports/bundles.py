"""Reading what the user points at. Everything is read and checked before anything is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PureWindowsPath

from benchside.errors import InputError
from benchside.formats.clip_states import StateRow
from benchside.formats.interview import FILE_NAME as INTERVIEW_FILE
from benchside.formats.interview import Interview
from benchside.formats.item_metadata import ItemMetadata, read_item_metadata
from benchside.formats.jsonfile import MAX_BYTES
from benchside.formats.kinds import Kind, is_document, is_text, kind_of
from benchside.formats.labels import LabelledSpan
from benchside.formats.results_name import PATTERN, ResultsName
from benchside.formats.rttm import Turn
from benchside.formats.scenes import SceneRow
from benchside.formats.text import decode
from benchside.formats.timeline import Entry
from benchside.formats.transcript import TranscriptLine
from benchside.formats.vqa import VqaItem
from benchside.imports.documents import Document, read_document
from benchside.imports.results import File, read_file
from benchside.recordings import chapters
from benchside.recordings.service import tidy_name

MEDIA = "media"
METADATA_FILE = "item_metadata.json"
LABELS_FILE = "label_annotations.json"
ANNOTATIONS = (
    LABELS_FILE,
    INTERVIEW_FILE,
    "*_segments.json",
    "inferred_states.json",
    "ground_truth_actions.json",
)
FOLDER_CONTENTS = ("videos/*", "transcripts/*", *(f"annotations/{name}" for name in ANNOTATIONS), "vqa.json")
NAMELESS = ("vqa.json", METADATA_FILE, *ANNOTATIONS)  # these are named after their folder


@dataclass
class Bundle:
    """All that was found for one recording."""

    name: str
    media: list[Path] = field(default_factory=list)
    transcript: list[TranscriptLine] | None = None
    spare_transcript: list[TranscriptLine] | None = None  # from a file of spans; for want of any other
    turns: list[Turn] | None = None
    spans: list[LabelledSpan] | None = None
    interview: Interview | None = None
    experiment: str | None = None  # the recording that it is an interview about
    scenes: list[SceneRow] | None = None
    states: list[StateRow] | None = None
    timeline: list[Entry] | None = None
    items: list[VqaItem] | None = None
    metadata: ItemMetadata | None = None
    goals: dict[str, str] = field(default_factory=dict)
    results: list[File] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def experiment_named(self) -> str | None:
        # This kind of path takes both slashes.
        return tidy_name(PureWindowsPath(self.interview.reference_video).stem) if self.interview else None

    def take(self, document: Document) -> None:
        for place, content in document.parts.items():
            setattr(self, place, content)


@dataclass(frozen=True)
class Source:
    """One thing to import: a document, or the files of one video."""

    kind: str
    name: str
    paths: list[Path]
    warnings: Sequence[str] = ()
    document: Document | None = None


def read_bundles(paths: Sequence[Path], name: str | None = None, *, join: bool = False) -> list[Bundle]:
    """With `join`, the videos given, or those of each folder, follow each other in one recording."""
    try:
        folders = [folder for path in paths if path.is_dir() for folder in _recording_folders(path)]
        groups = [_read_folder(folder, name, join) for folder in folders]
        loose = _read_loose(_sources(_documents([path for path in paths if not path.is_dir()]), join), name)
        groups += [part_interview(bundle) for bundle in loose]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from error
    if name and len(groups) > 1:
        raise InputError(f"These are {len(groups)} recordings, and --name can name only one.")
    return [bundle for group in groups for bundle in group]


def take_results(paths: Sequence[Path], name: str | None) -> tuple[list[Path], list[File]]:
    """The other paths, and the result files that come without their recording's folder."""
    others, found = [], []
    try:
        for path in paths:
            if not path.is_dir():
                own = [path] if path.match(PATTERN) or _are_results(path) else []
            elif any(_files(path, *FOLDER_CONTENTS, *(f"*/{each}" for each in FOLDER_CONTENTS))):
                own = []
            else:
                own = list(_files(path, PATTERN, f"*/{PATTERN}"))
            found += [read_file(_read(each), str(each), name and tidy_name(name)) for each in own]
            others += [] if own else [path]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from error
    return others, found


def _recording_folders(path: Path) -> list[Path]:
    if any(_files(path, *FOLDER_CONTENTS)):
        return [path]
    if inside := [child for child in sorted(path.iterdir()) if any(_files(child, *FOLDER_CONTENTS))]:
        return inside
    raise InputError(f"{path}: not a recording folder, as it has no videos/, transcripts/ or vqa.json.")


def _read_folder(folder: Path, name: str | None, join: bool) -> list[Bundle]:
    """The folder's recording, and then the interview about it if the folder holds that too."""
    own_name = folder.resolve().name
    bundle = Bundle(tidy_name(name or own_name))
    files = _documents(list(_files(folder, *FOLDER_CONTENTS)))
    theirs = _interview_sources(_sources(files, join=False), own_name)
    taken = {path for source in theirs for path in source.paths}
    sources = _sources({path: each for path, each in files.items() if path not in taken}, join)
    used = [
        _own_source([each for each in sources if each.kind == kind], own_name) for kind in _kinds(sources)
    ]
    for source in used:
        _read_into(bundle, source)
    goals = [path for path in _files(folder, "goal/*") if is_text(_head(path))]
    bundle.goals = {path.name: decode(_read(path), str(path)) for path in goals}
    results = [path for path in _files(folder, PATTERN) if ResultsName.parse(path.name)]
    bundle.results = [read_file(_read(path), str(path), bundle.name, optional=True) for path in results]
    read = {*goals, *results, *(path for source in (*used, *theirs) for path in source.paths)}
    present = _files(folder, "videos/*", "transcripts/*", "annotations/*", "goal/*", PATTERN)
    bundle.warnings += [f"Not imported: {path}" for path in present if path not in read]
    if not theirs:
        bundle.experiment = bundle.experiment_named
        return [bundle]
    named = (source.name for source in theirs if source.kind != Kind.INTERVIEW)
    interview = Bundle(tidy_name(next(named, f"{bundle.name}_interview")), experiment=bundle.name)
    for source in theirs:
        _read_into(interview, source)
    return [bundle, interview]


def _interview_sources(sources: list[Source], own_name: str) -> list[Source]:
    """What an experiment's folder holds of an interview. Nothing, if the folder is the interview's own."""
    annotations = next((source for source in sources if source.kind == Kind.INTERVIEW), None)
    if annotations is None:
        return []
    _read_into(probe := Bundle(own_name), annotations)
    own_names = own_name, probe.experiment_named
    of_experiment = (each.kind in (Kind.LABELS, Kind.VQA) or each.name == own_names[1] for each in sources)
    if own_name != own_names[1] and not any(of_experiment):
        return []
    theirs = []
    for kind in (MEDIA, Kind.TRANSCRIPT):
        alike = [source for source in sources if source.kind == kind]
        others = [source for source in alike if source.name not in own_names]
        called_so = [source for source in others if "interview" in source.name.lower()]
        if len(found := called_so or (others if len(others) < len(alike) else [])) == 1:
            theirs += found
    return [*theirs, annotations]


def part_interview(bundle: Bundle) -> list[Bundle]:
    """An interview's file may come with its experiment's files, or be named after their folder."""
    experiment = bundle.experiment_named
    if experiment and (experiment == bundle.name or bundle.spans or bundle.items):
        interview = Bundle(
            tidy_name(f"{bundle.name}_interview"), interview=bundle.interview, experiment=bundle.name
        )
        bundle.interview = None
        return [bundle, interview]
    bundle.experiment = experiment
    return [bundle]


def _own_source(alike: list[Source], name: str) -> Source:
    """A folder may also hold an interview's video and transcript. Its own are named after it."""
    own = alike if len(alike) == 1 else [source for source in alike if source.name == name]
    if not own:
        raise InputError(
            f"{alike[0].paths[0].parent}: holds several files, and none is named after “{name}”."
        )
    return own[0]


def _read_loose(sources: list[Source], name: str | None) -> list[Bundle]:
    """Files of different kinds make one recording. Several of a kind are matched up by name."""
    together = len(_kinds(sources)) == len(sources)
    bundles: dict[str, Bundle] = {}
    seen: dict[tuple[str, str], Source] = {}
    for source in sources:
        target = tidy_name(name or (sources[0] if together else source).name)
        if (other := seen.setdefault((target, source.kind), source)) is not source:
            remedy = (
                "Pass --join if one follows the other" if source.kind == MEDIA else "Import them separately"
            )
            raise InputError(
                f"{other.paths[0]} and {source.paths[0]} cannot both belong to “{target}”. {remedy}."
            )
        _read_into(bundles.setdefault(target, Bundle(target)), source)
    return list(bundles.values())


def _documents(paths: list[Path]) -> dict[Path, Document | None]:
    """None stands for media."""
    return {path: read_document(_read(path), str(path)) if _is_document(path) else None for path in paths}


def _sources(files: dict[Path, Document | None], join: bool) -> list[Source]:
    """Videos first and transcripts next, since those have the names that are worth keeping."""
    groups = chapters.group([str(path) for path, document in files.items() if not document])
    videos = [Source(MEDIA, each.name, [*map(Path, each.files)], each.warnings) for each in groups]
    if join and videos:
        paths = [path for video in videos for path in video.paths]
        videos = [Source(MEDIA, videos[0].name, paths, [text for video in videos for text in video.warnings])]
    documents = [
        Source(each.kind, _default_name(path), [path], [f"{path}: {note}" for note in each.notes], each)
        for path, each in files.items()
        if each
    ]
    return videos + sorted(documents, key=lambda source: source.kind != Kind.TRANSCRIPT)


def _kinds(sources: list[Source]) -> list[str]:
    return list(dict.fromkeys(source.kind for source in sources))


def _read_into(bundle: Bundle, source: Source) -> None:
    path = source.paths[0]
    bundle.warnings += source.warnings
    if source.document is None:
        bundle.media = source.paths
        return
    if not source.document.parts:
        raise InputError(f"{path}: these are evaluation results. Move them up, beside vqa.json.")
    bundle.take(source.document)
    if (
        source.kind == Kind.VQA
        and not bundle.metadata
        and (beside := path.with_name(METADATA_FILE)).is_file()
    ):
        bundle.metadata = read_item_metadata(_read(beside), str(beside))


def _default_name(path: Path) -> str:
    if path.name in NAMELESS:
        folder = path.resolve().parent
        return (folder.parent if folder.name == "annotations" else folder).name
    return named_after(path)


def named_after(path: PurePath) -> str:
    return path.stem.removesuffix("_transcript").removesuffix("_segments").removesuffix("_spans")


def _are_results(path: Path) -> bool:
    """A long transcript is not parsed just to learn that it is none."""
    data = _read(path) if _is_document(path) else b""
    return b'"results"' in data.replace(b"\0", b"") and kind_of(data, str(path)) == Kind.RESULTS


def _is_document(path: Path) -> bool:
    if path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty. Copy it again from where it was made.")
    return is_document(_head(path))


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4096)


def _read(path: Path) -> bytes:
    """Just enough for a reader to refuse a file that is over the limit."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _files(folder: Path, *patterns: str) -> Iterator[Path]:
    for pattern in patterns:
        for path in sorted(folder.glob(pattern)):
            if (
                path.is_file()
                and not path.name.startswith(".")
                and path.name not in ("Thumbs.db", "desktop.ini")
            ):
                yield path
