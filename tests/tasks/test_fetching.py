import threading

from tests.support.benchmarks import write_perceptioncomp
from tests.support.processes import benchside
from tests.workers.checkpoints.standin_hub import MODEL, StandInHub


def test_videos_are_copied_from_a_folder_and_checked_against_the_questions(tmp_path):
    questions, copy, videos = (
        write_perceptioncomp(tmp_path / "q.json"),
        tmp_path / "copy",
        tmp_path / "videos",
    )
    (copy / "data" / "a").mkdir(parents=True)
    (copy / "data" / "a" / "street.mp4").write_bytes(b"street")
    (copy / "data" / "spare.mp4").write_bytes(b"spare")
    done = benchside("fetch", questions, "--video-dir", videos, "--source", copy, expect=1)
    assert "has 1 of the questions' 2 videos" in done.stdout
    assert "No question is about spare." in done.stderr
    assert "lacks the videos of 1 question: mall." in done.stderr

    (copy / "mall.mp4").write_bytes(b"mall")
    assert (
        "Fetching street" not in benchside("fetch", questions, "--video-dir", videos, "--source", copy).stderr
    )
    assert {each.name: each.read_bytes() for each in videos.iterdir()} == {
        "street.mp4": b"street",
        "mall.mp4": b"mall",
    }


def test_videos_are_downloaded_through_the_hubs_own_client(tmp_path, monkeypatch):
    questions, videos = write_perceptioncomp(tmp_path / "q.json"), tmp_path / "videos"
    with StandInHub({"data/a/street.mp4": b"street", "data/mall.mp4": b"mall", "README.md": b""}) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        refused = benchside("fetch", questions, "--video-dir", videos, "--source", "lab/other", expect=1)
        benchside("fetch", questions, "--video-dir", videos, "--source", MODEL)
        hub.shutdown()
    assert "lab/other could not be fetched" in refused.stderr
    assert {each.name: each.read_bytes() for each in videos.iterdir()} == {
        "street.mp4": b"street",
        "mall.mp4": b"mall",
    }


def test_a_video_id_cannot_lead_out_of_the_folder(tmp_path):
    questions = write_perceptioncomp(tmp_path / "q.json", ["../street"])
    said = benchside(
        "fetch", questions, "--video-dir", tmp_path / "videos", "--source", tmp_path, expect=1
    ).stderr
    assert "“../street” is a path, not a name" in said
