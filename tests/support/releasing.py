"""A release to publish: recordings with video, each with items of all four stages and a contrast set."""

from benchside.db import fetch, transaction
from benchside.db.tables import Release
from benchside.publishing.rows import dataset_of
from benchside.releases.splits import Splits
from tests.support.processes import benchside
from tests.support.published import item
from tests.support.world import rows, save, write_transcript
from tests.workers.media.samples import H264, make, sound

SECONDS, INTRO = 130, 20
NAMES = ("aspirin", "titration")
ITEMS_EACH = 7  # three in the set, and one more of each stage
REASONS = ("So that the wall is wetted.", "So that nothing is left.", "So that no solvent escapes.")
CLIPS = {"set0": (20, 40), "set1": (45.4, 65.4), "set2": (110, 130), "chill": (70, 100)}


def items_about(name):
    """No text holds `name` itself, which must not be published. Its length tells recordings' texts apart."""
    mark, secret = len(name), {"rationale": "rationale-secret"}
    reasons = [f"{each} ({mark})" for each in REASONS]
    in_a_set = [
        item(f"set{clip}", "stage1", reasons[place], *reasons[:place], *reasons[place + 1 :], question="Why?")
        | {"contrast_set": "first-set", "answer_position": place}
        for clip, place in enumerate((2, 0, 1))
    ]
    times = ("80s-90s", "25s-35s", "50s-60s")
    others = [
        item("chill", "stage1", "For crystals", "For speed", "For “safety” <b>", question=f"Why ice {mark}?")
        | {"category": ["PLAN", "ASSESSMENT"]},
        item("chill", "stage2", *times, question=f"When was {mark} prepared?", current_point="115s-120s"),
        item("chill", "stage3", *times, question=f"When was {mark} inferred?", category="ASSESSMENT"),
        item("p:0", "interview", "To be sure", "By habit", "By mistake", question=f"Why {mark} times?")
        | {"category": "INTERVIEW_INTENT"},
    ]
    return [each | secret for each in (*in_a_set, *others)]


def write_recording(folder, *, video=True, items=None):
    """The picture's brightness rises with time, so a frame tells where it was taken."""
    write_transcript(folder / "transcripts" / f"{folder.name}_transcript.json")
    save(folder / "vqa.json", items or items_about(folder.name))
    queries = {
        name: {
            "reference_start": (start + end) / 2,
            "reference_end": (start + end) / 2 + 4,
            "video_window": {"start": start, "end": end},
        }
        for name, (start, end) in CLIPS.items()
    }
    metadata = {
        "video": f"{folder.name}.mp4",
        "video_duration_seconds": SECONDS,
        "intro_seconds": INTRO,
        "queries": queries,
        "interview_queries": {"p:0": {"reference_start": 41, "reference_end": 46}},
    }
    save(folder / "item_metadata.json", metadata)
    if video:
        (folder / "videos").mkdir(exist_ok=True)
        picture = f"color=s=64x48:r=2:d={SECONDS},geq=lum=60+T:cb={120 + len(folder.name)}:cr=128"
        make(folder / "videos" / f"{folder.name}.mp4", H264, ["-f", "lavfi", "-i", picture, *sound(SECONDS)])
    return folder


def make_release(folder, names=NAMES):
    """Import the recordings into the project `default`, and freeze them as v1."""
    for name in names:
        benchside("import", write_recording(folder / name))
    return freeze()


def freeze():
    benchside("release", "default")
    return max(rows(Release), key=lambda release: release.created_at)


def dataset(release, **splits):
    with transaction() as db:
        return dataset_of(db, fetch(db, Release, release.id), Splits(**splits))
