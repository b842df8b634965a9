"""This data set as a task for Inspect. It needs `pip install inspect-ai pyarrow av pillow`.

    inspect eval inspect_task.py --model openai/gpt-4o --no-log-images

Add `-T split=dev` for that split, and `-T blind=true` to send the prompt alone. Where the answers are hidden,
nothing is scored: send the log to the data set's owners.
"""

import asyncio
import sys
from base64 import b64encode
from io import BytesIO
from pathlib import Path

import pyarrow.parquet
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import Content, ContentImage, ContentText, GenerateConfig
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver

sys.path.append(str(Path(__file__).absolute().parent))

from benchside.publishing.portable.marking import Row, accuracies, letter_in
from benchside.publishing.portable.stills import labelled_stills, video_of

NAME = "$task"
# Links are not followed, since in Hugging Face's cache every file is one.
FOLDER = Path(__file__).absolute().parent
METADATA = ("stage", "options", "contrast_set", "video", "frame_times")


@task
def benchmark(split: str = "test", blind: bool = False) -> Task:
    rows = read_rows(split)
    if not blind:
        for row in rows:
            video_of(row, FOLDER)  # so that a missing file is not counted as a failed call
    return Task(
        name=NAME + ("" if split == "test" else f"_{split}") + ("_blind" if blind else ""),
        dataset=MemoryDataset([sample_of(row) for row in rows], name=NAME),
        setup=None if blind else show_stills(),
        solver=generate(),
        scorer=option_named() if all(row["answer"] for row in rows) else None,
        config=GenerateConfig(temperature=0),
        score_on_error=True,
    )


def read_rows(split: str) -> list[Row]:
    files = {path.stem: path for path in sorted(FOLDER.glob("data/*.parquet"))}
    if split not in files:
        raise ValueError(f"{FOLDER} has no split named {split!r}. It has: {', '.join(files) or 'none'}.")
    return list(pyarrow.parquet.read_table(files[split]).to_pylist())


def sample_of(row: Row) -> Sample:
    metadata = {name: row[name] for name in METADATA}
    return Sample(row["prompt"], id=row["id"], target=row["answer"] or "", metadata=metadata)


@solver
def show_stills() -> Solver:
    """Stills are taken as each sample's turn comes, so that they are never all in memory."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        stills = await asyncio.to_thread(stills_content, state.metadata)
        state.user_prompt.content = [*stills, ContentText(text=state.user_prompt.text)]
        return state

    return solve


def stills_content(row: Row) -> list[Content]:
    content: list[Content] = []
    for label, picture in labelled_stills(row, FOLDER):
        picture.save(jpeg := BytesIO(), "JPEG", quality=90)
        url = f"data:image/jpeg;base64,{b64encode(jpeg.getvalue()).decode()}"
        content += [ContentText(text=label), ContentImage(image=url, detail="high")]
    return content


@metric
def accuracy_by_stage() -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, float]:
        return accuracies([(each.sample_metadata, each.score.as_float()) for each in scores])

    return compute


@scorer(metrics=[accuracy_by_stage()])
def option_named() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        letter = letter_in(state.output.completion, state.metadata)
        return Score(value=int(letter == target.text), answer=letter)

    return score
