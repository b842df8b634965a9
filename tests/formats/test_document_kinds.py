import json
import subprocess

import pytest

from benchside.core.errors import InputError
from benchside.formats.document_kinds import DocumentKind, detect_kind, is_text


@pytest.mark.parametrize(
    ("document", "kind"),
    [
        ([{"start": 0, "text": "[0:00:01.000] Hello"}], DocumentKind.TRANSCRIPT),
        ({"text": "Hello", "segments": [{"start": 0, "text": "Hello"}]}, DocumentKind.TRANSCRIPT),
        ({"annotations": [{"category": "PLAN"}]}, DocumentKind.LABELS),
        ({"annotations": []}, DocumentKind.LABELS),
        ([{"question": "Why?", "correct_answer": "Heat"}], DocumentKind.VQA),
        ({"video_duration_seconds": 9}, DocumentKind.ITEM_METADATA),
        ({"reference_video": "a.mp4", "annotations": []}, DocumentKind.INTERVIEW),
        ({"results": []}, DocumentKind.RESULTS),
    ],
)
def test_it_tells_json_files_apart(document, kind):
    assert detect_kind(json.dumps(document, indent=2).encode(), "misleading.mp4") == kind


def test_it_knows_a_stamped_transcript_under_a_title():
    assert detect_kind("Day 2\n[0:00:01.000] Hello".encode("utf-16"), "talk.json") == DocumentKind.TRANSCRIPT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Some notes.", "f holds nothing that Benchside knows"),
        ("[Ana] 10:00:03\nPour it.", "f holds nothing"),
        ("1,5;3,0;Pour it.\n4,0;6,0;Stir.", "f, line 1: no row names the columns.*“start;end;text”"),
        ("0:01,0:03,Ana,Pour it.", "f, line 1: no row names the columns.*“start,end,text”"),
        ("[]", "f holds nothing"),
        ('[{"type": "state", "start": 0}, 7]', "f holds nothing"),
        ('[{"start": 0, "te', "f, line 1.*stops before"),
        ("// notes\n[]", "f, line 1.*no comments"),
    ],
)
def test_it_refuses_what_it_does_not_know(text, message):
    with pytest.raises(InputError, match=message):
        detect_kind(text.encode(), "f")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_it_knows_text_by_a_head_that_may_end_inside_a_character(encoding):
    data = ("[0:00:01.000] Zoë’s “flask”\r\n" * 200).encode(encoding)
    assert all(is_text(data[:size]) for size in range(4060, 4097))


@pytest.mark.parametrize("head", [b"", bytes(4096)], ids=["empty", "zeros"])
def test_it_takes_nothing_for_no_text(head):
    assert not is_text(head)


@pytest.mark.parametrize("suffix", ["wav", "mp3", "flac", "ogg", "aac", "mp4", "mkv", "ts", "avi", "aiff"])
@pytest.mark.parametrize("source", ["sine", "anullsrc"])
def test_it_does_not_take_media_for_text(tmp_path, source, suffix):
    path = tmp_path / f"sound.{suffix}"
    subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, "-t", "0.5", path], check=True)
    assert not is_text(path.read_bytes()[:4096])


@pytest.mark.parametrize("line_end", [b"\r", b"\n"])
def test_it_counts_lines_before_it_decodes_them(line_end):
    with pytest.raises(InputError, match="over the limit of 10,000,000 lines"):
        detect_kind(b"\xff\xfe\xff" + line_end * 10_000_001, "f")
