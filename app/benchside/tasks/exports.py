"""Finds and reads the data sets that Benchside writes: a published folder, or the JSON Lines export."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from string import ascii_uppercase

from benchside.analysis.items import CHOICE_TASK
from benchside.core.errors import InputError
from benchside.formats import hub, jsonl_export
from benchside.formats.benchmark_questions import ROW_ID, BenchmarkQuestion
from benchside.formats.files import read_file
from benchside.tasks import detection
from benchside.tasks.base import Dataset, Task, json_key_pattern
from benchside.tasks.hub import HiddenHubTask, HubTask, PublishedRequest
from benchside.tasks.registry import TASKS

_LFS_POINTER = b"version https://git-lfs"
_JSONL_KEY = json_key_pattern("answer_index")


@dataclass(frozen=True)
class Export:
    folder: Path
    split: str
    task: Task
    dataset: Dataset  # its title holds a digest of its rows

    @property
    def questions(self) -> list[BenchmarkQuestion]:
        return self.dataset.questions[self.task.name]


def find(path: Path, split: str | None = None) -> Path | None:
    """Return the file of rows, if the path is an export or its file of rows."""
    if not (files := _row_files(path)):
        return None
    wanted = split or (hub.TEST if path.is_dir() else path.stem)
    if wanted not in files:
        raise InputError(f"{path} has no split “{wanted}”. Choose with --split: {', '.join(files)}.")
    return files[wanted]


def is_export(path: Path) -> bool:
    return bool(_row_files(path))


def read(file: Path) -> Export:
    refuse_pointer(file)
    parent = file.parent.resolve()
    folder, data = parent.parent if parent.name == "data" else parent, read_file(file)
    if file.suffix == ".parquet":
        split = file.stem
        task, dataset = _published(hub.read_rows(data, str(file)), str(file))
    else:
        split = hub.TEST
        task, dataset = _json_lines(jsonl_export.read_rows(data, str(file)))
    digest = sha256(repr((dataset.questions, dataset.durations, dataset.intros)).encode()).hexdigest()[:8]
    dataset.title = f"{folder.name[:60]} {split[:20]} ({digest})"
    return Export(folder, split, task, dataset)


def refuse_pointer(file: Path) -> None:
    if read_file(file, len(_LFS_POINTER)) == _LFS_POINTER:
        raise InputError(
            f"{file} is a Git LFS pointer, not the file itself. "
            "Install Git LFS, then run `git lfs pull` in the data set's folder."
        )


def _row_files(path: Path) -> dict[str, Path]:
    """Map the names of splits to their files. JSON Lines yields to another export in the same folder."""
    if not path.is_dir():
        return {path.stem: path} if path.suffix == ".parquet" or _is_json_lines(path) else {}
    files = sorted(path.glob(hub.split_path("*")))
    if not files and (file := path / jsonl_export.PATH).is_file():
        others = detection.recordings_in(path) or detection.detect_files([path]).questions
        files = [] if others else [file]
    return {each.stem: each for each in files}


def _is_json_lines(file: Path) -> bool:
    if file.suffix != ".jsonl":
        return False
    head = read_file(file, detection.HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    # A harness's log holds the rows too, each under “doc”.
    return file.match(jsonl_export.PATH) or bool(_JSONL_KEY.search(head) and '"doc_id"' not in head)


def _json_lines(rows: Sequence[jsonl_export.ExportedRow]) -> tuple[Task, Dataset]:
    return TASKS[CHOICE_TASK], Dataset(
        "",
        {CHOICE_TASK: [row.question for row in rows]},
        durations={row.question.video: row.duration for row in rows},
        intros={row.question.video: row.intro for row in rows},
    )


def _published(rows: Sequence[hub.HubRow], name: str) -> tuple[Task, Dataset]:
    if len({row.answer is None for row in rows}) > 1:
        raise InputError(f"{name} hides only some of its answers. Hide all of them, or none.")
    task = TASKS[HiddenHubTask.name if rows[0].answer is None else HubTask.name]
    return task, Dataset("", {task.name: [_question(row, at) for at, row in enumerate(rows)]})


def _question(row: hub.HubRow, position: int) -> BenchmarkQuestion:
    choices = dict(zip(ascii_uppercase, row.options, strict=False))
    published = PublishedRequest(row.prompt, row.question, choices, row.video, row.frame_times)
    return BenchmarkQuestion(
        row.recording,
        row.id,
        row.stage,
        row.question,
        tuple(row.options),
        ascii_uppercase.index(row.answer or "A"),
        position,
        labels=tuple(row.labels),
        contrast_set=row.contrast_set,
        extra={ROW_ID: row.id} | published.as_extra,
    )
