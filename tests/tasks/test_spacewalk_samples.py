"""The timed tasks, built from our own timelines."""

import json
from collections import Counter
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from benchside.analysis import spacewalk_samples
from benchside.formats.spacewalk import FPS
from benchside.formats.timeline import Entry
from tests.support.benchmarks import load_json
from tests.support.processes import benchside
from tests.support.world import load, save

ACTIONS = st.lists(
    st.tuples(st.sampled_from([0, 0, 0.5, 20]), st.floats(1, 200), st.sampled_from("abc")),
    min_size=1,
    max_size=12,
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(ACTIONS)
def test_samples_follow_the_benchmarks_rules(actions):
    timeline, reached = [], 5
    for gap, seconds, text in actions:
        timeline.append(Entry(reached + gap, reached := reached + gap + seconds, text))
    captions, segments = spacewalk_samples.steps_of(timeline, 0, reached + 9)

    def segment_at(frame):
        return next(each for each in segments if each.start <= frame < each.end)

    assert all(one.end == other.start and one.label != other.label for one, other in pairwise(segments))
    assert all(
        captions[segment_at((each.start + each.end) / 2 * FPS).label] == each.text for each in timeline
    )
    samples = spacewalk_samples.samples_of(segments)
    assert all(segment_at(frame).label == label for frame, label in samples)
    counts = Counter(label for _, label in samples)
    assert (set(counts), len(set(counts.values()))) == ({each.label for each in segments} - {-1}, 1)

    triplets = spacewalk_samples.triplets_of(segments)
    for query, candidates, label in triplets:
        assert candidates[0] - query == query - candidates[1]
        assert abs(candidates[0] - query) >= 30 * FPS
        assert [segment_at(each).label == segment_at(query).label for each in candidates] == [
            label == 0,
            label == 1,
        ]
        for frame in (query, *candidates):
            start, end, step = segment_at(frame)
            assert (min(frame - start, end - frame) >= 15 * FPS, step >= 0) == (True, True)
    assert 2 * sum(each.label for each in triplets) == len(triplets)
    assert 2 * sum(each.candidates[each.label] < each.query for each in triplets) == len(triplets)


def test_a_timeline_is_exported_as_tasks_that_run_and_score(world, owner, openai_server, tmp_path):
    assert (
        "there is none"
        in benchside("export", "aspirin", "--format", "spacewalk", "--out", "out", expect=1).stderr
    )
    texts = ["Heats the flask", "Stirs", "heats the flask."]
    actions = [
        {"type": "scientist_action", "start": 100 * n, "end": 100 * n + 100, "action": each}
        for n, each in enumerate(texts)
    ]
    load(save(tmp_path / "ground_truth_actions.json", actions), name="aspirin")
    benchside("export", "aspirin", "--format", "spacewalk", "--out", "out")
    out = tmp_path / "out"
    assert [each["caption"] for each in load_json(out / "steps.json")["aspirin"]] == [
        "Irrelevant",
        *texts[:2],
    ]
    assert owner.get(f"/recordings/{world.recording.id}/export?format=spacewalk").content.startswith(b"PK")

    truth = load_json(out / "retrieval_test.json")
    save(tmp_path / "p.json", {"aspirin": [each["label"] for each in truth["aspirin"]]})
    score = json.loads(benchside("score", "p.json", "--gt", out / "retrieval_test.json", "--json").stdout)
    assert (score["n"], score["accuracy"]) == (30, 100)

    openai_server.reply = lambda request: "2"
    done = benchside(
        "evaluate", "--dataset", out / "step_recognition_test.json", "--model", "openai:m", "--no-video"
    )
    assert "50.00%" in done.stdout
    assert any("Gloves on 🧤" in each.text for each in openai_server.requests)


def test_a_timeline_gives_the_triplets_that_the_first_release_drew():
    _, segments = spacewalk_samples.steps_of([Entry(0, 100, "a"), Entry(100, 200, "b")], 0, 200)
    drawn = spacewalk_samples.triplets_of(segments)[:3]
    assert drawn == [(1980, (3510, 450), 1), (2040, (540, 3540), 0), (2100, (660, 3540), 0)]
