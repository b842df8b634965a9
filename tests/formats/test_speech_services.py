import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchside.core.errors import InputError
from benchside.formats.document_kinds import DocumentKind, detect_kind
from tests.support.talks import read, said, words_of

REAL = Path(__file__).parents[3] / "shared" / "data" / "formats"
WORDS = [("Pour", 1, 1.5, 0), ("it.", 1.5, 2, 0), ("All", 3, 3.25, 1), ("right.", 3.25, 4, 1)]
TURNS = [("Pour it.", 1, 2, 0, WORDS[:2]), ("All right.", 3, 4, 1, WORDS[2:])]
NOBODY, NUMBERED = (None, None), ("Speaker 0", "Speaker 1")


def ms(seconds):
    return round(seconds * 1000)


def cpp(text, start, end, **more):
    return {"offsets": {"from": ms(start), "to": ms(end)}, "text": text, **more}


def whisper_cpp():
    def tokens(words):
        for text, start, end, _ in words:
            yield from (cpp(f" {text[:1]}", start, start + 0.1), cpp(text[1:], start + 0.1, end))

    return {
        "transcription": [
            cpp(f" {text}", a, b, speaker=str(who), tokens=[cpp("[_BEG_]", 0, 0), *tokens(words)])
            for text, a, b, who, words in TURNS
        ]
    }


def amazon(kind):
    def items(words):
        for text, start, end, who in words:
            times = {"start_time": str(start), "end_time": str(end)}
            label = {"speaker_label": f"spk_{who}"} if kind == "items" else {}
            yield {"type": "pronunciation", "alternatives": [{"content": text.strip(".")}], **times, **label}
            if text.endswith("."):
                yield {"type": "punctuation", "alternatives": [{"content": "."}]}

    results = {"transcripts": [{"transcript": "Pour it. All right."}], "items": list(items(WORDS))}
    if kind == "segments":
        turns = [{"start_time": str(turn[1]), "speaker_label": f"spk_{turn[3]}"} for turn in TURNS]
        results["speaker_labels"] = {"segments": turns}
    if kind == "channels":
        channels = [{"channel_label": f"ch_{turn[3]}", "items": list(items(turn[4]))} for turn in TURNS]
        results["channel_labels"] = {"channels": channels}
    return {"jobName": "talk", "results": results}


def deepgram(*channels, diarize=False, utterances=False):
    def rows(words):
        return [
            {"word": text.lower().strip("."), "punctuated_word": text, "start": a, "end": b}
            | ({"speaker": who} if diarize else {})
            for text, a, b, who in words
        ]

    results = {"channels": [{"alternatives": [{"words": rows(words)}]} for words in channels]}
    if utterances:
        results["utterances"] = [
            {"transcript": text, "start": a, "end": b, "channel": 0, "words": rows(words)}
            | ({"speaker": who} if diarize else {})
            for text, a, b, who, words in TURNS
        ]
    return {"metadata": {}, "results": results}


def assembly(spoken, speakers="AB"):
    return [
        {"text": text, "start": ms(a), "end": ms(b), "confidence": 0.9, "speaker": speakers[who]}
        | ({"words": assembly(words[0], speakers)} if words else {})
        for text, a, b, who, *words in spoken
    ]


def timed(words, key="word"):
    return [{key: text, "start": start, "end": end} for text, start, end, _ in words]


DONE = {"status": "completed", "audio_url": "talk.wav"}
SEGMENTS = [{"start": a, "end": b, "text": f" {text}"} for text, a, b, *_ in TURNS]
FILES = {
    "whisper.cpp with tokens": (whisper_cpp(), NUMBERED),
    "whisper.cpp by word": ({"transcription": [cpp(f" {w}", a, b) for w, a, b, _ in WORDS]}, NOBODY),
    "Transformers by word": (
        {"chunks": [{"text": f" {w}", "timestamp": [a, b]} for w, a, b, _ in WORDS]},
        NOBODY,
    ),
    "Amazon": (amazon("plain"), NOBODY),
    "Amazon with labelled items": (amazon("items"), ("spk_0", "spk_1")),
    "Amazon with labelled segments": (amazon("segments"), ("spk_0", "spk_1")),
    "Amazon with channels": (amazon("channels"), ("ch_0", "ch_1")),
    "Deepgram": (deepgram(WORDS), NOBODY),
    "Deepgram with speakers": (deepgram(WORDS, diarize=True), NUMBERED),
    "Deepgram with utterances": (deepgram(WORDS, utterances=True), NOBODY),
    "Deepgram with both": (deepgram(WORDS, diarize=True, utterances=True), NUMBERED),
    "Deepgram with channels": (deepgram(WORDS[:2], WORDS[2:]), ("Channel 0", "Channel 1")),
    "AssemblyAI": (DONE | {"words": assembly(WORDS, NOBODY), "utterances": None}, NOBODY),
    "AssemblyAI with speakers": (DONE | {"words": assembly(WORDS), "utterances": assembly(TURNS)}, "AB"),
    "AssemblyAI's sentences": ({"sentences": assembly(TURNS), "audio_duration": 4, "confidence": 1}, "AB"),
    "AssemblyAI's utterances alone": (assembly(TURNS), "AB"),
    "AssemblyAI's words alone": ({"words": assembly(WORDS)}, "AB"),
    "OpenAI": ({"segments": SEGMENTS, "words": timed(WORDS)}, NOBODY),
    "OpenAI by word": ({"segments": None, "words": timed(WORDS)}, NOBODY),
    "whisper-timestamped": (
        {
            "segments": [
                segment | {"words": timed([("[*]", turn[1], turn[1], 0), *turn[4]], "text")}
                for segment, turn in zip(SEGMENTS, TURNS, strict=True)
            ]
        },
        NOBODY,
    ),
}


def chunks(*rows):
    return json.dumps([{"text": text, "timestamp": times} for text, *times in rows])


@pytest.mark.parametrize(("document", "speakers"), FILES.values(), ids=FILES)
def test_every_service_gives_the_same_lines_and_word_times(document, speakers):
    text = json.dumps(document)
    assert detect_kind(text.encode(), "f") == DocumentKind.TRANSCRIPT
    assert said(text) == [(1, 2, speakers[0], "Pour it."), (3, 4, speakers[1], "All right.")]
    assert [word for line in read(text).lines for word in words_of(line)] == [word[:3] for word in WORDS]


def test_whisper_cpp_needs_only_its_clock_times():
    row = {"timestamps": {"from": "00:00:01,000", "to": "00:00:03,000"}, "text": " Pour it slowly."}
    assert said(json.dumps({"transcription": [row]})) == [(1, 3, None, "Pour it slowly.")]


@pytest.mark.parametrize(
    "document",
    [
        {"transcription": [cpp(" Oh yes.", 5, 4.8)]},
        {"segments": [{"start": 5, "end": 4.8, "text": "Oh yes."}]},
    ],
)
def test_a_segment_that_ends_before_it_starts_keeps_its_words(document):
    assert said(text := json.dumps(document)) == [(5, 5, None, "Oh yes.")]
    assert "row 1 ends before it starts" in read(text).notes[0]


def test_a_missing_end_is_the_next_start_or_is_estimated():
    text = chunks((" Pour it.", 1, None), (" All right.", 3, None))
    assert said(text) == [(1, 3, None, "Pour it."), (3, 3.8, None, "All right.")]
    assert "row 1 lacks a start or an end, as do 1 more" in read(text).notes[0]


def test_chunks_with_speakers_are_preferred():
    chunk = {"timestamp": [1, 3], "text": " Pour it."}
    text = json.dumps({"speakers": [chunk | {"speaker": "SPEAKER_00"}], "chunks": [chunk], "text": ""})
    assert said(text) == [(1, 3, "SPEAKER_00", "Pour it.")]


@pytest.mark.parametrize(
    ("words", "text"),
    [(["POUR", "IT"], "POUR IT"), ([" An", " X", "-ray"], "An X-ray"), (["慢慢", "倒", "。"], "慢慢倒。")],
)
def test_words_are_spaced_as_their_script_is(words, text):
    assert [line[3] for line in said(chunks(*((word, n, n + 0.5) for n, word in enumerate(words))))] == [text]


def test_a_long_turn_is_divided_into_sentences():
    words = [(word, n, n + 1, 0) for n, word in enumerate(["Pour", "it", "slowly."] * 20)]
    turn = (" ".join(word[0] for word in words), 0, 60, 0, words)
    expected = [(start, start + 3, "A", "Pour it slowly.") for start in range(0, 60, 3)]
    assert said(json.dumps(DONE | {"utterances": assembly([turn])})) == expected


def test_an_utterance_is_divided_where_its_words_change_speaker():
    document = deepgram(WORDS, diarize=True)
    words = document["results"]["channels"][0]["alternatives"][0]["words"]
    utterance = {"transcript": "Pour it. All right.", "start": 1, "end": 4, "speaker": 1, "words": words}
    document["results"]["utterances"] = [utterance]
    assert said(json.dumps(document)) == [(1, 2, "Speaker 0", "Pour it."), (3, 4, "Speaker 1", "All right.")]


def test_whole_seconds_beside_a_confidence_stay_seconds():
    assert said('[{"start": 1, "end": 9, "text": "Pour", "confidence": 1}]') == [(1, 9, None, "Pour")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            chunks(("Pour it", 25, 29), ("All right", 0, 4)),
            "f, row 2: the time goes back from 29.0 s to 0.0 s",
        ),
        (chunks(("Pour it", None, None)), "f, row 1: the speech has no times"),
        (chunks(("Pour it", 1)), "f, row 1: “timestamp” should be a start and an end"),
        (json.dumps(DONE | {"status": "error", "error": "No audio"}), r"did not finish .* \(No audio\)"),
        (
            json.dumps(DONE | {"words": [{"text": "a", "start": -5}]}),
            "words, row 1: “start” should be a whole",
        ),
        (json.dumps(deepgram([])), "neither words nor labels"),
    ],
)
def test_it_says_what_is_wrong_with_a_services_file(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", FILES)
@settings(derandomize=True, database=None, deadline=None, max_examples=15)
@given(
    st.randoms(), st.sampled_from([None, "", " ", "x", -1, 0, 10**400, 1e9, True, [], {}, [None], [{}], ...])
)
def test_a_changed_value_is_read_or_refused_by_name(name, random, value):
    document = json.loads(json.dumps(FILES[name][0]))
    parent, key = random.choice(list(places(document)))
    if value is ...:
        del parent[key]
    else:
        parent[key] = value
    try:
        outcome = read(json.dumps(document))
    except InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert outcome.startswith(("f,", "f ", "f:"))
    else:
        assert all(each.start <= each.end for line in outcome.lines for each in (line, *line.words))


@pytest.mark.skipif(not REAL.is_dir(), reason="The services' own files are not in ../shared/data.")
@pytest.mark.parametrize(
    ("name", "first", "speakers"),
    [
        ("aws_transcribe", ("She", 0.49, 0.7), 3),
        ("deepgram", ("And,", 3.04, 3.54), 3),
        ("assemblyai", ("Yeah.", 0.17, 0.718), 1),
    ],
)
def test_the_services_own_files_keep_every_word(name, first, speakers):
    data = (REAL / f"{name}.json").read_bytes()
    match json.loads(data):
        case {"results": {"transcripts": [{"transcript": whole}]}} | {"text": whole}:
            pass
        case other:
            whole = other["results"]["channels"][0]["alternatives"][0]["transcript"]
    lines = read(data).lines
    assert " ".join(word[0] for line in lines for word in words_of(line)) == whole
    assert (words_of(lines[0])[0], len({line.speaker for line in lines})) == (first, speakers)


def test_chunks_that_begin_again_after_one_long_chunk_are_refused():
    with pytest.raises(InputError, match=r"goes back from 29\.0 s to 0\.0 s"):
        read(chunks(("Pour it.", 0, 29), ("All right.", 0, 4)))


def test_it_says_when_plain_lines_look_like_milliseconds():
    assert "look like milliseconds" in read('[{"start": 1000, "end": 3000, "text": "Pour it."}]').notes[0]
    assert not read('[{"start": 1000, "end": 1003, "text": "Pour it."}]').notes
