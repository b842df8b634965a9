"""A recording's whole folder with an item of each stage. Every text says what kind it is, and when."""

from tests.support.published import item
from tests.support.world import save
from tests.workers.media.samples import H264, make, sound

SECONDS, INTRO = 130, 20
LINES = [
    (5, "goal-said"),
    (40, "action-early"),
    (58, "remark-said"),
    (90, "action-late"),
    (110, "chatter-late"),
]
LABELS = {0: "GOAL", 1: "ACTION", 2: "PLAN", 3: "ACTION"}
TIMES = ("30s-40s", "60s-70s", "90s-100s")


def write_benchmark(folder, *, video=True):
    lines = [
        {"id": n, "start": start, "end": start + 4, "text": text} for n, (start, text) in enumerate(LINES)
    ]
    save(folder / "transcripts" / f"{folder.name}_transcript.json", lines)
    spans = [
        lines[n]
        | {"id": f"s{n}", "category": label, "transcript_text": lines[n]["text"], "transcript_line_ids": [n]}
        for n, label in LABELS.items()
    ]
    save(folder / "annotations" / "label_annotations.json", {"annotations": spans})
    timeline = [
        {"type": "scientist_action", "start": 25, "end": 70, "action": "entry-early"},
        {"type": "scientist_action", "start": 70, "end": 125, "action": "entry-late"},
    ]
    save(folder / "annotations" / "ground_truth_actions.json", timeline)
    (folder / "goal").mkdir(exist_ok=True)
    (folder / "goal" / "aim.txt").write_text("goal-document")
    secret = {"rationale": "rationale-secret"}
    items = [
        item("s2", "stage1", "Right", "Wrong", "Worse", question="Ask stage1 {choices_block}?", **secret),
        item("s2", "stage2", *TIMES, question="Ask stage2?", current_point="115s-120s", **secret),
        item("s2", "stage3", *TIMES, question="Ask stage3?", **secret),
        item("p:0", "interview", "Right", "Wrong", "Worse", question="Ask interview?", **secret),
    ]
    save(folder / "vqa.json", items)
    metadata = {
        "video": f"{folder.name}.mp4",
        "video_duration_seconds": SECONDS,
        "intro_seconds": INTRO,
        "queries": {
            "s2": {"reference_start": 58, "reference_end": 62, "video_window": {"start": 10, "end": 73}}
        },
        "interview_queries": {"p:0": {"reference_start": 81, "reference_end": 86}},
    }
    save(folder / "item_metadata.json", metadata)
    if video:
        (folder / "videos").mkdir(exist_ok=True)
        white = ["-f", "lavfi", "-i", f"color=white:s=64x48:r=1:d={SECONDS}"]
        make(folder / "videos" / f"{folder.name}.mp4", H264, white + sound(SECONDS))
    return folder
