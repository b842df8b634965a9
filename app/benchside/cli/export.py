from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from benchside.analysis.audit import Verdict, picked_by
from benchside.analysis.items import title_with_id
from benchside.cli.exported_videos import write_with_videos
from benchside.cli.options import Drafts, HardBy, InProject, Name, OfRelease
from benchside.cli.output import folders_for, warn, write_files
from benchside.cli.publish import publish, warn_of_leaks
from benchside.core.errors import InputError
from benchside.core.wording import applicable, counted, short_list
from benchside.db import transaction
from benchside.db.migrations import open_home
from benchside.evaluation import hard_items
from benchside.prompts.view import View
from benchside.recordings import exclusions
from benchside.recordings.service import select_named
from benchside.releases import card, export_formats, exports, later_exclusions, omissions
from benchside.releases import service as releases
from benchside.releases.export_formats import ExportFormat
from benchside.releases.exports import RecordingExport
from benchside.releases.item_files import METADATA


class Layout(StrEnum):
    """The formats that can be downloaded, and the data set, which takes a job."""

    VQA = ExportFormat.VQA
    PERCEPTIONCOMP = ExportFormat.PERCEPTIONCOMP
    JSONL = ExportFormat.JSONL
    SPACEWALK = ExportFormat.SPACEWALK
    HUB = "hub"


def release(
    name: Name,
    release_name: Annotated[
        str, Option("--name", help="What to call the release. By default v1, v2 and so on.")
    ] = "",
    hard_by: HardBy = None,
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Include this field of the recordings, such as lab. Repeatable."),
    ] = None,
    project: InProject = None,
) -> None:
    """Freeze the accepted items as a release, and print its name."""
    open_home()
    with transaction() as db:
        selection = select_named(db, name, project)
        hard = hard_items.subset(db, selection.project.id, hard_by) if hard_by else None
        frozen = releases.freeze(db, None, selection, release_name, hard=hard, field_names=field or ())
    with transaction() as db:
        recording_ids = [each.id for each in selection.recordings]
        item_ids = {item.id for item, _ in releases.items_of(db, frozen)}
        notes = (
            releases.stale_note(db, recording_ids, item_ids),
            omissions.left_out(db, recording_ids).message,
            omissions.written_earlier_note(db, recording_ids),
        )
    warn(f"Froze {counted(len(item_ids), 'item')}.", *applicable(*notes))
    for group in frozen.audit.values():
        if group["verdict"] == Verdict.GUESSABLE:
            title, rules = title_with_id(group["title"]), group["shortcuts"]
            how = f"for example from {picked_by(rules[0])}" if rules else f"by {group['blind']['model']}"
            warn(f"Warning: {title} can be guessed without the video, {how}. See the Audit page.")
    print(frozen.name)


def export(
    name: Name,
    out: Annotated[Path, Option(file_okay=False, help="The folder to write to.")],
    release: OfRelease = None,
    drafts: Drafts = False,
    full: Annotated[
        bool,
        Option("--full", help="Add the video, transcript, labels, open suggestions, scenes and timeline."),
    ] = False,
    public: Annotated[
        bool, Option("--public", help="Drop rationales, and give videos neutral names.")
    ] = False,
    layout: Annotated[
        Layout,
        Option(
            "--format",
            help="hub makes a data set that anyone can run, with its videos. "
            "spacewalk makes that benchmark's timed tasks of the timelines.",
        ),
    ] = Layout.VQA,
    dev: Annotated[
        list[str] | None,
        Option(metavar="RECORDING", help="With --format hub, put a recording in the dev split. Repeatable."),
    ] = None,
    hide_answers: Annotated[
        bool, Option("--hide-answers", help="With --format hub, leave out the test split's answers.")
    ] = False,
    project: InProject = None,
) -> None:
    """Write accepted items, by default as vqa.json and item_metadata.json."""
    if release and drafts:
        raise InputError("A release holds no drafts. Leave out --drafts or --release.")
    if layout == Layout.HUB:
        if not release:
            raise InputError("--format hub needs --release. Make one with `benchside release`.")
        if full:
            raise InputError(
                "--full adds the sound and transcript, which give the answers away. Leave it out."
            )
        publish(name, project, release, out, dev or [], hide_answers=hide_answers)
    elif dev or hide_answers:
        raise InputError(f"{'--dev' if dev else '--hide-answers'} goes with --format hub.")
    else:
        _export_items(
            name, project, release, out, ExportFormat(layout), drafts=drafts, full=full, public=public
        )


def _export_items(
    name: str,
    project: str | None,
    release: str | None,
    out: Path,
    layout: ExportFormat,
    *,
    drafts: bool,
    full: bool,
    public: bool,
) -> None:
    spacewalk = layout == ExportFormat.SPACEWALK
    if public and spacewalk:
        raise InputError("--format spacewalk holds transcripts, which --public must not. Choose one.")
    if public and full:
        raise InputError("--full adds the video and transcript, which --public must not hold. Choose one.")
    open_home()
    with transaction() as db:
        selection = select_named(db, name, project)
        frozen = releases.named(db, selection.project.id, release) if release else None
        data_card = later_exclusions.card_of(db, frozen) if frozen else None
        if frozen:
            warn(*applicable(later_exclusions.note(db, frozen)))
            all_parts = exports.of_release(db, frozen, full=full or spacewalk)
            parts = [each for each in all_parts if each.recording in selection.recordings]
        else:
            parts = exports.of_recordings(
                db, selection.recordings, drafts=drafts, full=full or spacewalk, with_items=not spacewalk
            )
        leaks = exports.leaks(db, parts) if public else []
        with_exclusions = exclusions.affected(db, [each.id for each in selection.recordings])
        if spacewalk:
            held = [each.recording for each in parts if each.recording] if frozen else selection.recordings
            exports.check_timeline_left(db, held, parts)
        elif not frozen:
            recording_ids = [each.id for each in selection.recordings]
            left_out = omissions.left_out(db, recording_ids, drafts=drafts).message
            if left_out and not parts:
                raise InputError(f"{left_out} “{name}” has no other items to export.")
            warn(*applicable(left_out))
    if not parts and (frozen or not spacewalk):
        if frozen:
            raise InputError(f"“{name}” has no items in {release}.")
        remedy = "Write some with `benchside run`" if drafts else "Accept some in Review, or pass --drafts"
        raise InputError(f"“{name}” has no items to export. {remedy}.")
    if public:
        warn(*(f"In the export, {each.name} is called {each.neutral_name}." for each in parts))
        parts = exports.anonymised(parts)
    if layout == ExportFormat.VQA:
        _write_folders(out, parts, data_card, with_exclusions)
    else:
        write_with_videos(out, export_formats.files(layout, parts, data_card), _videos(parts) if full else {})
    if full and (without := [each.name for each in parts if not each.media]):
        warn(
            f"No video was exported for {short_list(without)}. "
            "If one is still being prepared, export again when it is ready."
        )
    warn_of_leaks(leaks)


def _write_folders(
    out: Path, parts: list[RecordingExport], data_card: str | None, with_exclusions: set[str]
) -> None:
    folders = folders_for(out, [each.name for each in parts], METADATA, flag="--out")
    for part in parts:
        write_with_videos(folders[part.name], part.files, part.media)
        if part.recording and part.recording.id in with_exclusions:
            _warn_of_earlier_files(folders[part.name], part)
    if data_card:
        write_files(out, {card.FILE_NAME: data_card.encode(), **export_formats.fields_file(parts)})


def _warn_of_earlier_files(folder: Path, part: RecordingExport) -> None:
    """An export writes no file that is excluded whole, and deletes none, since it may be an original."""
    found = {path for name in ("annotations", "transcripts", "videos") for path in folder.glob(f"{name}/*")}
    if earlier := sorted(found - {folder / name for name in (*part.files, *part.media)}):
        names = short_list([str(path.relative_to(folder)) for path in earlier])
        warn(f"{folder} still holds {names} from before, which may give away an excluded stretch.")


def _videos(parts: list[RecordingExport]) -> dict[str, Path | View]:
    """Pick each recording's own video, and leave out its interview's."""
    return {name: path for part in parts for name, path in part.media.items() if Path(name).stem == part.name}
