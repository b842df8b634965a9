"""All that an import found for one recording, whether in the browser or on disk."""

from dataclasses import dataclass, field
from pathlib import Path, PurePath, PureWindowsPath

from benchside.formats.clip_states import StateRow
from benchside.formats.interview import INTERVIEW_FILE_NAME, Interview
from benchside.formats.item_metadata import ItemMetadata
from benchside.formats.labels import LabelledSpan
from benchside.formats.rttm import Turn
from benchside.formats.scenes import SceneRow
from benchside.formats.suggestions import FILE_NAME as SUGGESTIONS_FILE
from benchside.formats.suggestions import Source, SuggestionSets
from benchside.formats.timeline import Entry
from benchside.formats.transcript import TranscriptLine
from benchside.formats.vqa import VqaItem
from benchside.imports.documents import Document
from benchside.imports.results import ParsedResults
from benchside.recordings.service import tidy_name

METADATA_FILE = "item_metadata.json"

ANNOTATIONS = (
    "label_annotations.json",
    SUGGESTIONS_FILE,
    INTERVIEW_FILE_NAME,
    "*_segments.json",
    "inferred_states.json",
    "ground_truth_actions.json",
)
STANDARD_NAMES = ("vqa.json", METADATA_FILE, *ANNOTATIONS)  # a recording is named after their folder


@dataclass
class Bundle:
    name: str
    is_folder: bool = False  # folders are imported again wholesale, so their old files undo nothing
    media: list[Path] = field(default_factory=list)
    transcript: list[TranscriptLine] | None = None
    spare_transcript: list[TranscriptLine] | None = None  # from a file of spans; used if there is no other
    turns: list[Turn] | None = None
    spans: list[LabelledSpan] | None = None
    spans_file: str = ""
    suggestions: SuggestionSets = field(default_factory=dict)
    interview: Interview | None = None
    experiment: str | None = None  # the recording that it is an interview about
    scenes: list[SceneRow] | None = None
    states: list[StateRow] | None = None
    timeline: list[Entry] | None = None
    items: list[VqaItem] | None = None
    metadata: ItemMetadata | None = None
    goals: dict[str, str] = field(default_factory=dict)
    results: list[ParsedResults] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def experiment_named(self) -> str | None:
        # A Windows path accepts both kinds of slash.
        return tidy_name(PureWindowsPath(self.interview.reference_video).stem) if self.interview else None

    @property
    def labelled(self) -> list[LabelledSpan]:
        """Its spans and its suggestions."""
        return [*(self.spans or []), *(row for rows in self.suggestions.values() for row in rows)]

    @property
    def labels(self) -> set[str]:
        return {name for span in self.labelled for name in span.labels}

    @property
    def suggested_labels(self) -> set[str]:
        return {name for rows in self.suggestions.values() for row in rows for name in row.labels}

    def add_document(self, document: Document) -> None:
        for attribute, content in document.parts.items():
            setattr(self, attribute, self.goals | content if attribute == "goals" else content)
        if "spans" in document.parts:
            self.spans_file = document.name

    def turn_spans_into_suggestions(self) -> None:
        if self.spans is not None:
            self.suggestions = self.suggestions | {Source.of_file(self.spans_file): self.spans}
            self.spans = None


def split_interview(bundle: Bundle) -> list[Bundle]:
    """An interview's file may come with its experiment's files, or be named after their folder."""
    experiment = bundle.experiment_named
    if experiment and (experiment == bundle.name or bundle.labelled or bundle.items):
        name = tidy_name(f"{bundle.name}_interview")
        interview = Bundle(name, interview=bundle.interview, experiment=bundle.name)
        bundle.interview = None
        return [bundle, interview]
    bundle.experiment = experiment
    return [bundle]


def recording_name_from(path: PurePath) -> str:
    return path.stem.removesuffix("_transcript").removesuffix("_segments").removesuffix("_spans")
