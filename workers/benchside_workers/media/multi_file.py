"""Makes the copies of a recording that consists of several files, called chapters.

Each chapter is decoded on its own, so memory does not grow with their number and a stopped job goes on at its
chapter. Each piece is put at its chapter's start, never at the end of the piece before, so nothing drifts.
"""

import os
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchside.core.paths import MediaFolder
from benchside_workers.engine.progress import Progress
from benchside_workers.media import encodings, ffmpeg, pieces, previews
from benchside_workers.media.atomic_files import make_once, translate_disk_errors, write_once
from benchside_workers.media.decoder import copy_duration, decode, pass_progress, require_complete
from benchside_workers.media.ffmpeg import Filters, InputStream, Mixed, OnSeconds, Output
from benchside_workers.media.mixing import decode_sound
from benchside_workers.media.pieces import Chapter, PictureFormat
from benchside_workers.media.probe import MediaInfo

RATE = encodings.BROWSER_SAMPLE_RATE
RAW_INPUT = {**pieces.RAW_SOUND, "ar": RATE, "format_whitelist": "s16le"}
CONCAT_INPUT = {"f": "concat", "format_whitelist": "concat,mov", "safe": 0, "auto_convert": 0, "copyts": None}


def prepare_chapters(
    sources: Sequence[tuple[Path, MediaInfo]], folder: MediaFolder, progress: Progress
) -> None:
    scratch = folder.path / "pieces"
    chapters = pieces.lay_out_chapters(sources, scratch)
    with translate_disk_errors():
        scratch.mkdir(parents=True, exist_ok=True)
        _Joiner(chapters, folder, scratch, progress).run()
        previews.write_previews(folder, chapters[-1].end, progress)
        shutil.rmtree(scratch)


class _Joiner:
    def __init__(
        self, chapters: list[Chapter], folder: MediaFolder, scratch: Path, progress: Progress
    ) -> None:
        self.chapters, self.folder, self.scratch, self.progress = chapters, folder, scratch, progress
        self.videos = [chapter.info.video for chapter in chapters if chapter.info.video]
        self.encode = bool(self.videos) and not pieces.can_be_copied(chapters)

    def run(self) -> None:
        sound = self._join_sound() if any(chapter.info.audio for chapter in self.chapters) else None
        if not self.encode:
            self._join_playable(sound)
        for chapter in self.chapters:
            self._decode_picture(chapter)
            require_complete(chapter.info, _piece_durations(chapter))
        if self.videos:
            self._join_small()
        if self.encode:
            self._join_playable(sound)

    def _join_sound(self) -> InputStream:
        for chapter in self.chapters:
            if chapter.info.audio and not chapter.sound.exists():
                on_seconds = self._chapter_progress(chapter, "Preparing the sound")
                decode_sound(chapter.source, chapter.info, partial(pieces.sound_outputs, chapter), on_seconds)
        track = InputStream(self.scratch / "all.pcm", 0, RAW_INPUT)
        write_once(track.path, self._concatenate_sound)
        speech = Mixed({0: encodings.gapless_audio(encodings.SPEECH_SAMPLE_RATE)})
        self._combine([track], encodings.speech_output(self.folder.audio, speech), "Joining the sound")
        return track

    def _concatenate_sound(self, path: Path) -> None:
        with path.open("wb") as joined:
            for chapter in self.chapters:
                if chapter.info.audio:
                    with chapter.sound.open("rb") as piece:
                        shutil.copyfileobj(piece, joined)
                # This cuts sound that runs over, and pads with silence sound that ends early.
                joined.truncate(joined.seek(round(chapter.end * RATE) * pieces.SAMPLE_BYTES))

    def _decode_picture(self, chapter: Chapter) -> None:
        if video := chapter.info.video:
            target = PictureFormat.of(self.videos)
            outputs = [pieces.small_output(chapter, video, target)] if chapter.seconds else []
            outputs += [pieces.picture_output(chapter, video, target)] if self.encode else []
            decode(
                chapter.source,
                chapter.info,
                outputs,
                self._chapter_progress(chapter, "Preparing the picture"),
            )

    def _join_small(self) -> None:
        files = [(each.small, len(each.seconds)) for each in self.chapters if each.seconds]
        output = Output(self.folder.small, {0: encodings.EACH_SECOND}, encodings.SMALL)
        self._combine([self._concat_list("small", files, 0)], output, "Joining the picture")

    def _join_playable(self, sound: InputStream | None) -> None:
        tracks = [track for track in (self._pictures() if self.videos else None, sound) if track]
        streams: dict[int, Filters] = {index: {} for index in range(len(tracks))}
        options = {**encodings.MP4, "c:v": "copy", **encodings.BROWSER_SOUND}
        if self.videos and not self.encode and self.videos[0].rotation:
            # The concat reader of ffmpeg 4 drops the rotation. Later versions keep it.
            options["metadata:s:v"] = f"rotate={self.videos[0].rotation}"
        self._combine(tracks, Output(self.folder.playable, streams, options), "Joining the chapters")

    def _pictures(self) -> InputStream:
        files = [(each.picture if self.encode else each.source, each.info.duration) for each in self.chapters]
        return self._concat_list("picture", files, 0 if self.encode else self.videos[0].index)

    def _concat_list(self, name: str, files: Sequence[tuple[Path, float]], index: int) -> InputStream:
        """Write a list for ffmpeg's concat reader, with the seconds that each MP4 is to last."""
        entries = (f"file {_quoted(path)}\nduration {seconds}\n" for path, seconds in files)
        (self.scratch / name).write_bytes(os.fsencode("".join(entries)))
        return InputStream(self.scratch / name, index, CONCAT_INPUT)

    def _chapter_progress(self, chapter: Chapter, message: str) -> OnSeconds:
        return pass_progress(self.progress, message, self.chapters[-1].end, chapter.start)

    def _combine(self, tracks: Sequence[InputStream], output: Output, message: str) -> None:
        on_seconds = pass_progress(self.progress, message, self.chapters[-1].end)
        make_once([output], lambda partials: ffmpeg.combine(tracks, partials, on_seconds))


def _quoted(path: Path) -> str:
    return "'file:" + str(path.absolute()).replace("'", r"'\''") + "'"


def _piece_durations(chapter: Chapter) -> list[float]:
    copies = [path for path in (chapter.small, chapter.picture) if path.exists()]
    sound = [chapter.sound.stat().st_size / (RATE * pieces.SAMPLE_BYTES)] if chapter.info.audio else []
    return sound + [copy_duration(path, chapter.info) for path in copies]
