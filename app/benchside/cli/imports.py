import gc
from pathlib import Path
from typing import Annotated, Literal

from sqlmodel import Session
from typer import Argument, BadParameter, Option

from benchside.cli.benchmarks import import_benchmarks
from benchside.cli.encoding import Encoding
from benchside.cli.new_projects import HAS_RECORDINGS, remove_new_projects_on_error
from benchside.cli.options import VideoDir
from benchside.cli.output import warn
from benchside.cli.predictions import import_predictions, split_predictions
from benchside.cli.progress import require_done, wait_for
from benchside.cli.tracks import JoinTrack, Offsets, TrackFiles, import_tracks, read_tracks, recording_for
from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.migrations import open_home
from benchside.formats import jsonl_export
from benchside.imports import bundle_checks, results
from benchside.imports import service as imports
from benchside.imports.bundles import Bundle
from benchside.imports.paths import read_bundles, split_results
from benchside.imports.predictions import CONDITIONS, PredictionsFile
from benchside.projects import service as projects
from benchside.recordings import fields, media
from benchside.recordings import service as recordings
from benchside.tasks import detection, exports


@remove_new_projects_on_error(unless=HAS_RECORDINGS)
def import_(
    paths: Annotated[
        list[Path] | None,
        Argument(help="Media, transcripts, labels, questions, results, recording folders or benchmarks."),
    ] = None,
    name: Annotated[str | None, Option(help="The recording to make or add to.")] = None,
    project: Annotated[
        str | None, Option(help="The project, which is made if it is new. A benchmark has its own.")
    ] = None,
    join: Annotated[
        bool, Option("--join", help="Make several videos one recording, in the order given.")
    ] = False,
    track: TrackFiles = None,
    join_track: JoinTrack = False,
    offset: Offsets = None,
    link: Annotated[bool, Option("--link", help="Use media where it is, without copying it.")] = False,
    as_suggestions: Annotated[
        bool,
        Option("--as-suggestions", help="Offer the files' spans to annotators, who accept or dismiss each."),
    ] = False,
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Give the recordings a field, such as lab=North. Repeatable."),
    ] = None,
    video_dir: VideoDir = None,
    model: Annotated[
        str | None, Option(help="Whose the results are, if not as their log or their path says.")
    ] = None,
    condition: Annotated[
        Literal["video", "blind"] | None,
        Option(help="What the model of an {id: answer} file was given, if not as the file's name says."),
    ] = None,
    release: Annotated[
        str | None, Option(help="The release that answers are to, where their ids fit several.")
    ] = None,
    partial: Annotated[
        bool, Option("--partial", help="Import answers although some ids are missing, as an incomplete run.")
    ] = False,
    encoding: Encoding = None,
) -> None:
    """Bring files into a project. Importing them again changes nothing."""
    gc.set_threshold(100_000)  # a long file is millions of objects, and none is garbage
    if not (paths or track):
        raise BadParameter("Name the files or folders to import.")
    paths, tracks = paths or [], read_tracks(track or [], offset or [], join=join_track)
    for path in filter(exports.is_export, paths):
        _refuse_export(path)
    paths, predictions = split_predictions(paths)
    found = detection.detect_files(paths)
    if model and not (found.answers or predictions):
        raise InputError(
            "--model goes with a published benchmark's results, a harness's log or an {id: answer} file "
            "with a release's ids, and none are named."
        )
    if (condition or release or partial) and not predictions:
        raise InputError(
            "--condition, --release and --partial go with a harness's log or an {id: answer} file "
            "with a release's ids, and none are named."
        )
    if video_dir and not found.questions:
        raise InputError("--video-dir goes with a published benchmark's questions, and none are named.")
    paths, result_files = split_results([*found.others, *found.recordings], name)
    bundles = read_bundles(paths, name, join=join)
    if as_suggestions:
        for bundle in bundles:
            bundle.turn_spans_into_suggestions()
        if not any(bundle.suggestions for bundle in bundles):
            raise InputError("--as-suggestions goes with a file of labelled spans, and none is named.")
    with_tracks = recording_for(bundles, name) if tracks else None
    field_values = dict(map(fields.parse, field or ()))
    if field_values and not bundles:
        raise InputError("--field goes with a recording's files, and none are named.")
    open_home()
    benchmark_project = project if bundles else project or name
    for title, added in import_benchmarks(found, benchmark_project, video_dir, model).items():
        _print_added(title, added)
    own_project = project or projects.FIRST_PROJECT
    for bundle in bundles:
        added = import_bundle(bundle, own_project, link=link)
        _print_added(bundle.name, added + _set_fields(own_project, bundle.name, field_values))
    if predictions:
        given = model or "", CONDITIONS.get(condition or ""), release or "", partial
        files = [PredictionsFile(str(path), answers, *given) for path, answers in predictions]
        for title, report in import_predictions(files, project).items():
            _print_added(title, report.added)
    if result_files:
        with transaction() as db:
            added = _store_results(db, projects.get_or_create(db, own_project).id, result_files)
        _print_added("Results", added)
    if with_tracks:
        import_tracks(tracks, own_project, with_tracks, link=link)


def import_bundle(bundle: Bundle, project_name: str, *, link: bool) -> list[str]:
    """The media goes first, since only a worker can tell whether it is damaged."""
    if len(bundle.media) > 1:
        warn(f"Joining, in this order: {', '.join(path.name for path in bundle.media)}")
    with transaction() as db:
        project = projects.get_or_create(db, project_name)
    with transaction() as db:
        warn(*bundle.warnings, *bundle_checks.warnings(db, project.id, bundle))
        bundle_checks.check_fit(db, project.id, bundle)
        job = None
        if bundle.media:
            job = media.start_import(db, project.id, bundle.name, bundle.media, link=link)
    if job:
        require_done(wait_for(job))
    with transaction() as db:
        added = imports.import_bundle(db, None, project.id, bundle, has_new_media=job is not None)
        return added + _store_results(db, project.id, bundle.results)


def _set_fields(project_name: str, name: str, values: dict[str, str]) -> list[str]:
    if not values:
        return []
    with transaction() as db:
        recording = recordings.get_or_create(db, projects.get_or_create(db, project_name).id, name)
        return [
            f"the field {key}" for key in values if fields.set_value(db, None, recording, key, values[key])
        ]


def _refuse_export(path: Path) -> None:
    """The video beside a JSON Lines export can still be imported, as in any recording's folder."""
    message = f"The questions in {path} are not imported, but run with `benchside evaluate --dataset`."
    if not ((path / jsonl_export.PATH).is_file() and (path / "videos").is_dir()):
        raise InputError(message)
    warn(message)


def _store_results(db: Session, project_id: str, files: list[results.ParsedResults]) -> list[str]:
    report = results.store(db, None, project_id, files)
    warn(*report.warnings)
    return report.added


def _print_added(name: str, added: list[str]) -> None:
    print(f"{name}: " + (f"added {', '.join(added)}." if added else "nothing new."))
