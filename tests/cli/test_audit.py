import json
import re

import pytest

from tests.support.processes import benchside
from tests.support.published import item, write_guessable, write_published_times
from tests.support.world import save


def test_the_published_stage2_items_fall_to_the_widest_option(shared, tmp_path):
    report = json.loads(benchside("audit", write_published_times(shared, tmp_path), "--json").stdout)
    stage2 = report["groups"]["stage2"]
    assert (stage2["n"], round(stage2["rules"]["widest"], 1)) == (117, 49.4)
    assert stage2["chance"] == pytest.approx(100 / 3)
    assert stage2["rules"]["latest_past"] == pytest.approx(48, abs=1)
    assert "widest" in stage2["shortcuts"]


def test_it_needs_no_home_and_uses_the_metadata_beside_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCHSIDE_HOME", str(tmp_path / "home"))
    folder = write_guessable(tmp_path / "a")
    save(
        folder / "item_metadata.json",
        {"video": "a.mp4", "video_duration_seconds": 3000, "intro_seconds": 2500},
    )
    printed = benchside("audit", folder / "vqa.json").stdout
    assert re.search(r"\nthe widest time +100.0% .* shortcut, on 40 items", printed)
    assert "Outside the video: 40 findings" in printed
    assert not (tmp_path / "home").exists()


@pytest.mark.slow
def test_an_invalid_timeline_fails_but_a_gap_does_not(tmp_path):
    def timeline(*periods):
        actions = [
            {"type": "scientist_action", "start": start, "end": end, "action": "Stirs"}
            for start, end in periods
        ]
        return save(tmp_path / "timeline.json", actions)

    assert "No action from 0:10 to 0:20" in benchside("audit", timeline((0, 10), (20, 30))).stdout
    assert "overlap by 5.0 s" in benchside("audit", timeline((0, 10), (5, 30)), expect=1).stderr


def test_a_malformed_item_is_named(tmp_path):
    path = save(tmp_path / "vqa.json", [item("a", "stage1", "Yes", "No"), item("b", "stage1", "", "No")])
    assert "2: “correct_answer”" in benchside("audit", path, expect=1).stderr
