"""The card of a published data set, written for a stranger who knows nothing of Benchside."""

from functools import cache
from statistics import fmean

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from sqlmodel import Session

from benchside.analysis.contrast import SET_SIZE
from benchside.analysis.items import INTERVIEW, STAGE1, STAGE2, STAGE3, STAGE_TITLES, sorted_groups
from benchside.core.wording import counted
from benchside.db.tables import Release
from benchside.formats import hub, markdown
from benchside.formats.hub import TEST, HubRow
from benchside.prompts.request import MAX_FRAMES
from benchside.prompts.sampling import Focus
from benchside.publishing import card_entries, card_limits, card_record, croissant, harnesses
from benchside.publishing.card_entries import LICENCES
from benchside.publishing.rows import HubDataset

FILE_NAME = "README.md"

# What each stage asks, and what its options are.
_STAGES = {
    STAGE1: ("Why the person acts as they do, or what they expect or conclude", "Sentences"),
    STAGE2: ("At a given moment, when the person prepared for it", "Stretches of time"),
    STAGE3: ("When the person drew a given inference", "Stretches of time"),
    INTERVIEW: ("Why the person acted as they did, as they later told an interviewer", "Sentences"),
}
_OTHER_STAGE = ("Not recorded", "Not recorded")
_SHOWN = {"clips": "a short clip", "videos": "the whole recording"}
_FEATURES = {
    hub.TEXT: {"dtype": "string"},
    hub.TEXTS: {"sequence": "string"},
    hub.NUMBERS: {"sequence": "float64"},
}


def files(db: Session, release: Release, dataset: HubDataset) -> dict[str, bytes]:
    readme = f"---\n{_front_matter(release, dataset)}\n---\n\n{text(release, dataset)}"
    described = croissant.write(release, dataset, _title(release), _description(dataset))
    return {FILE_NAME: readme.encode(), croissant.FILE_NAME: described}


def text(release: Release, dataset: HubDataset) -> str:
    """The card's Markdown. It names no real recording, and no person but those whom its owners typed."""
    entries, rows = card_entries.of(release), _all_rows(dataset)
    hidden = not _has_answers(dataset.rows[TEST])
    written = _template().render(
        release=release,
        entries=entries,
        licence=LICENCES.get(entries.licence),
        title=_title(release),
        description=_description(dataset),
        chance=100 * fmean(1 / len(row.options) for row in dataset.rows[TEST]),
        stages=[_stage_row(stage, rows) for stage in sorted_groups({row.stage for row in rows})],
        sets=sum(bool(row.contrast_set) for row in rows) // SET_SIZE,
        splits=[
            (name, len(each), _count_recordings(each), "Included" if _has_answers(each) else "Hidden")
            for name, each in dataset.rows.items()
        ],
        hidden=hidden,
        scored=_has_answers(rows),
        template=dataset.template,
        frames=MAX_FRAMES,
        focus=Focus(),
        has_intro=any(video.intro for video in dataset.videos),
        columns=hub.COLUMNS,
        task=harnesses.task_name(release.name),
        record=card_record.text(release, hide_answers=hidden),
        limits=card_limits.of(release, dataset),
    )
    return f"{written.rstrip()}\n"


def _front_matter(release: Release, dataset: HubDataset) -> str:
    from huggingface_hub import DatasetCardData  # imported late, since it would slow every start

    data_files = [{"split": split, "path": hub.split_path(split)} for split in dataset.rows]
    return DatasetCardData(
        pretty_name=_title(release),
        license=card_entries.of(release).licence or None,
        task_categories=["video-text-to-text", "multiple-choice"],
        configs=[{"config_name": "default", "data_files": data_files}],
        dataset_info={"features": [{"name": each.name, **_FEATURES[each.type]} for each in hub.COLUMNS]},
    ).to_yaml()


def _title(release: Release) -> str:
    """The project's name would not do, since it may be that of a recording."""
    return card_entries.of(release).title or f"Untitled video benchmark ({release.name})"


def _description(dataset: HubDataset) -> str:
    rows = _all_rows(dataset)
    return (
        f"This benchmark has {counted(len(rows), 'multiple-choice question')} about "
        f"{counted(_count_recordings(rows), 'recording')} of people at work. A model is shown silent video, "
        "and must infer what the person planned, judged or intended. What they said is withheld."
    )


def _stage_row(stage: str, rows: list[HubRow]) -> tuple[object, ...]:
    shown = [_SHOWN[row.video.partition("/")[0]] for row in rows if row.stage == stage]
    asks, options = _STAGES.get(stage, _OTHER_STAGE)
    video = " or ".join(sorted(set(shown))).capitalize()
    return STAGE_TITLES.get(stage, stage), stage, asks, video, options, len(shown)


def _all_rows(dataset: HubDataset) -> list[HubRow]:
    return [row for rows in dataset.rows.values() for row in rows]


def _count_recordings(rows: list[HubRow]) -> int:
    return len({row.recording for row in rows})


def _has_answers(rows: list[HubRow]) -> bool:
    return any(row.answer for row in rows)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("benchside.publishing"), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters.update(plain=markdown.escape, lines=card_entries.lines_of, counted=counted)
    environment.globals.update(table=markdown.table, code_block=markdown.code_block)
    return environment.get_template("README.md.jinja")
