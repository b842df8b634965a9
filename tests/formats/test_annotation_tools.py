import json

import pytest

from benchside.core.errors import InputError
from benchside.formats.labels import METHOD_LABELS
from benchside.projects.labels import STANDARD_SCHEME
from tests.support.talks import labelled, read, said, sample

ELAN = sample("elan.eaf")


def task():
    return json.loads(sample("label_studio.json"))[0]


def test_elans_tiers_are_speakers_or_labels_and_it_says_which():
    assert labelled(ELAN) == [
        (1.5, 3.2, ("GOAL",), "Today we make aspirin,"),
        (70, 72.5, ("ASSESSMENT",), "Note: it’s cloudy."),
    ]
    assert read(ELAN).notes == [
        "Tiers read as speakers: “speech@Z”, “Ben”.",
        "Tiers read as labels: “Goal”, “function”.",
        "Tiers that are not read: “German”.",
        "If one of those speakers is a tier of labels, put “codes” in its name.",
    ]


def test_numbered_tiers_stay_apart():
    numbered = ELAN.replace('"Ben"', '"Student (2)"')
    assert "Student (2)" in {line.speaker for line in read(numbered).lines}


def test_a_tier_may_be_named_after_any_standard_label():
    assert list(METHOD_LABELS) == [name for name, _, _ in STANDARD_SCHEME]


def test_control_characters_do_not_spoil_an_elan_file():
    assert said(ELAN.replace("Today", "\x1b[32mTo\0day")) == said(ELAN)


def test_elans_times_move_to_the_medias_clock():
    assert said(ELAN.replace("MIME_TYPE=", 'TIME_ORIGIN="2000" MIME_TYPE='))[0][:2] == (3.5, 6)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("?>", '?>\n<!DOCTYPE a [<!ENTITY e SYSTEM "notes.txt">]>', "f, line 2: a DOCTYPE is not read"),
        ("&lt;", "<", "f, line 30: this is not valid XML"),
        ('"1500"', '"soon"', "f, line 7: “soon” is not a time"),
        (' TIME_VALUE="1500"', "", "f, line 17: the annotation has no time"),
        ('"1500"', '"9000"', "f, line 17: the annotation ends before it starts"),
        ('ID="ts1"', 'ID="ts0"', "f, line 17: the time slot “ts1” is missing"),
        ('REF="a2"', 'REF="a5"', "f, line 43: the annotation refers to one that is missing"),
        ("milliseconds", "PAL-frames", "f, line 3: times are in frames"),
    ],
)
def test_it_says_where_an_elan_file_is_wrong(old, new, message):
    with pytest.raises(InputError, match=message):
        read(ELAN.replace(old, new))


def test_line_numbers_stay_exact_in_a_long_elan_file():
    long = ELAN.replace("<TIME_ORDER>", "\n" * 70_000 + "<TIME_ORDER>")
    with pytest.raises(InputError, match="f, line 70007: “soon” is not a time"):
        read(long.replace('"1500"', '"soon"'))


def test_label_studios_regions_keep_their_words_ids_and_lines():
    assert labelled(sample("label_studio.json")) == [
        (1.5, 3.141, ("GOAL",), "Today we make aspirin"),
        (4.757, 72.5, ("ASSESSMENT", "RISK_MANAGEMENT"), "the pH <7 yet? Note: it’s cloudy."),
    ]
    spans = read(sample("label_studio.json")).spans
    assert [(span.id, span.line_ids) for span in spans] == [("kQ3", ("0",)), ("x9B", ("1", "2"))]


@pytest.mark.parametrize("offsets", [(3, 9), (2, 8)], ids=["UTF-16", "characters"])
def test_label_studios_offsets_may_count_either_way(offsets):
    own = task()
    own["data"]["dialogue"][0]["text"] = "🧤 Gloves on"
    own["annotations"][0]["result"][0]["value"] |= {"startOffset": offsets[0], "endOffset": offsets[1]}
    own["annotations"][0]["result"][0]["value"]["text"] = "Gloves"
    assert labelled(json.dumps([own]))[0][3] == "Gloves"


def test_of_several_annotations_the_ground_truth_is_read():
    own = task()
    own["annotations"] = [own["annotations"][0] | {"ground_truth": True}, {"result": []}]
    document = read(json.dumps([own]))
    assert len(document.spans) == 2
    assert "only the ground truth" in document.notes[0]


def test_tasks_of_several_recordings_are_refused():
    with pytest.raises(InputError, match="f, row 2: this task's times overlap"):
        read(json.dumps([task(), task()]))


def test_a_region_outside_its_task_is_refused():
    with pytest.raises(InputError, match="result, row 2, value: the task has no paragraphs 1 to 9"):
        read(sample("label_studio.json").replace('"end": "2"', '"end": "9"'))


def region(region_id, start, end, kind="labels", **value):
    return {"id": region_id, "type": kind, "from_name": kind, "value": {"start": start, "end": end, **value}}


def audio_task(*results, data=None):
    return {"data": data or {"audio": "day1.wav"}, "annotations": [{"result": list(results)}]}


def test_audio_regions_are_spans_and_their_transcriptions_are_lines():
    text = json.dumps(
        audio_task(
            region("a", 1, 3.5, labels=["Plan"]),
            region("a", 1, 3.5, labels=["Speaker 2"]),
            region("a", 1, 3.5, "textarea", text=["Add the acid."]),
            region("b", 4, 6, labels=["Action", "Goal"]),
            {"type": "choices", "value": {"choices": ["Noisy"]}},
        )
    )
    assert said(text) == [(1, 3.5, "Speaker 2", "Add the acid.")]
    assert labelled(text) == [(1, 3.5, ("PLAN",), "Add the acid."), (4, 6, ("ACTION", "GOAL"), "")]
    assert "are not read" in read(text).notes[0]


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([audio_task(region("a", 0, 5, labels=["Name"], text="Marie"))], "a stretch of text"),
        ([audio_task(region("a", 0, 5, labels=["Name"]), data={"text": "Marie"})], "a stretch of text"),
        ([audio_task(region("a", 1, 2, labels=["Plan"]))] * 2, "f, row 2: a second labelled task"),
        ([audio_task()], "no audio regions"),
    ],
)
def test_what_is_not_one_recordings_regions_is_refused(tasks, message):
    with pytest.raises(InputError, match=message):
        read(json.dumps(tasks))


def test_json_min_gives_the_same_paragraphs_and_spans():
    own = task()
    regions = [each["value"] for each in own["annotations"][0]["result"] if each["type"] == "paragraphlabels"]
    text = json.dumps([own["data"] | {"id": 7, "label": regions, "annotator": 1, "annotation_id": 3}])
    assert said(text) == said(sample("label_studio.json"))
    assert {label for span in read(text).spans for label in span.labels} == {
        "GOAL",
        "ASSESSMENT",
        "RISK_MANAGEMENT",
    }


def test_json_mins_transcriptions_are_read_only_if_every_region_has_one():
    regions = [{"start": 1, "end": 2.5, "labels": ["Plan"]}, {"start": 3, "end": 4, "labels": ["Goal"]}]
    row = {"id": 1, "audio": "day1.wav", "label": regions}
    whole, partial = (json.dumps([row | {"transcription": words}]) for words in (["Stir", "Wait"], "Wait"))
    assert labelled(whole) == [(1, 2.5, ("PLAN",), "Stir"), (3, 4, ("GOAL",), "Wait")]
    assert (said(partial), len(labelled(partial))) == ([], 2)
    assert "“transcription” is not read" in read(partial).notes[0]


def test_a_real_audio_export(shared):
    spans = read((shared / "formats/label_studio_audio.json").read_bytes()).spans
    assert [(round(span.start, 1), span.labels) for span in spans] == [(12.8, ("BEAT",)), (55.7, ("OTHER",))]
