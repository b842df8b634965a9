"""Two rows of a published data set, which need no project."""

from benchside.formats.hub import HubRow

ROWS = [
    HubRow(
        id="q_1",
        stage="stage1",
        question="Why 🧪?",
        options=["Heat", "Cold", "=1+1"],
        answer="B",
        prompt="Why 🧪?\nA) Heat\nB) Cold\nC) =1+1\nOne letter.",
        video="clips/clip_1.mp4",
        frame_times=[0.5, 2.0],
        recording="video_1",
        contrast_set="set_1",
        labels=["PLAN"],
    ),
    HubRow(
        "q_2", "stage3", "When?", ["0s-9s", "20s-29s"], None, "When?", "videos/v.mp4", [4.5], "v", None, []
    ),
]
