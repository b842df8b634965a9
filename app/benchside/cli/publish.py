"""`export --format hub`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from benchside.cli.output import warn
from benchside.cli.progress import require_done, wait_for
from benchside.core.errors import InputError
from benchside.core.wording import applicable, short_list
from benchside.db import fetch, transaction
from benchside.db.migrations import open_home
from benchside.db.tables import Recording, Release
from benchside.publishing import card_entries, delivery, exporting, videos
from benchside.publishing.rows import dataset_of
from benchside.recordings.service import select_named, tidy_name
from benchside.releases import exports, later_exclusions
from benchside.releases import service as releases
from benchside.releases.public import Leak
from benchside.releases.splits import Splits


def publish(
    name: str, project: str | None, release_name: str, out: Path, dev: Sequence[str], *, hide_answers: bool
) -> None:
    open_home()
    with transaction() as db:
        selection = select_named(db, name, project)
        release = releases.named(db, selection.project.id, release_name)
        parts = exports.of_release(db, release)
        recordings = [part.recording for part in parts if part.recording]
        if any(each not in selection.recordings for each in recordings):
            raise InputError(
                f"A data set holds the whole of {release.name}, which has more than “{name}”. "
                f"Name the project, “{selection.project.name}”, or freeze that recording by itself."
            )
        splits = Splits(dev=[_named(release, recordings, each).id for each in dev], hide_answers=hide_answers)
        delivery.replaceable_files(out, release.project_id)  # A wrong folder is refused before the long wait.
        leaks, intros = exports.leaks(db, parts), videos.longer_intros(db, dataset_of(db, release, splits))
        warn(*applicable(later_exclusions.note(db, release)))
        revealed = exporting.revealed_answers(db, release, splits)
        job = exporting.start(db, None, release, splits)
    require_done(wait_for(job))
    with transaction() as db:
        files = exporting.files(db, fetch(db, Release, release.id), splits)
    delivery.write_folder(out, release.project_id, files)
    warn(
        *(f"In the data set, {part.name} is called {part.neutral_name}." for part in parts),
        *intros,
        *revealed,
    )
    warn_of_leaks(leaks)
    if lacks := card_entries.warning(release):
        warn(f"{lacks} Complete it on the release’s Publish page.")
    print(out)


def _named(release: Release, recordings: Sequence[Recording], name: str) -> Recording:
    by_name = {each.name: each for each in recordings}
    if tidy_name(name) not in by_name:
        choices = short_list(sorted(by_name))
        raise InputError(f"--dev: {release.name} has no recording called “{name}”. Choose from {choices}.")
    return by_name[tidy_name(name)]


def warn_of_leaks(leaks: Iterable[Leak]) -> None:
    warn(
        *(f"Check before publishing: {recording.name}, {key} {message}." for recording, key, message in leaks)
    )
