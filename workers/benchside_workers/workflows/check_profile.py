"""Asks a profile's model for JSON, and then about as many pictures as a step would send it."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten
from typing import Literal

from dbos import DBOS

from benchside.core.errors import BenchsideError
from benchside.core.paths import MediaFolder
from benchside.core.reasoning import final_text
from benchside.core.wording import applicable, counted
from benchside.jobs.profile_tests import ProfileTestOptions
from benchside.prompts.request import MAX_FRAMES, ReplySchema, Request, Video
from benchside.prompts.view import View
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.media import ffmpeg
from benchside_workers.media.encodings import SMALL
from benchside_workers.media.ffmpeg import InputStream, Output


class ColourReply(ReplySchema):
    colour: Literal["blue", "green", "red", "yellow"]


@DBOS.step(name="profile_test")
def run(attempt: Attempt) -> str:
    options = ProfileTestOptions.of(attempt.job())
    model, caller = options.model_name, ModelCaller(attempt, options.model)
    assert model.profile

    # Each attempt has units of its own, or it would pass on an earlier one's replies.
    Reporter(attempt)("Asking a question", None)
    request = Request('What colour is grass? Reply in JSON, with the key "colour".', schema=ColourReply)
    reply = caller.ask(f"text {attempt.number}", request)
    findings = applicable(
        f"{shorten(reply.model_version, 200)} answered.",
        reply.applied and reply.applied.temperature is None and "It keeps to its own temperature.",
    )
    if model.sees_video:
        frames = min(model.profile.max_images or MAX_FRAMES, MAX_FRAMES)
        shown = "a video" if model.profile.video or model.provider == "gemini" else counted(frames, "picture")
        Reporter(attempt)(f"Showing it {shown}", None)
        with TemporaryDirectory() as folder:
            video = _red_video(MediaFolder(Path(folder)), frames)
            # Given colours to choose from, a small model repeats the first.
            request = Request("What colour do you see? Answer in one word.", video=video)
            answer = final_text(caller.ask(f"video {attempt.number}", request).text)
        if not re.search(r"\bred\b", answer, re.I):
            raise BenchsideError(
                f"{findings[0]} But shown {shown} of plain red, it said “{shorten(answer, 80)}”. "
                "Check that the model sees, and that its server passes pictures on."
            )
        findings.append(f"It saw {shown}.")
    return " ".join(findings)


def _red_video(media: MediaFolder, seconds: int) -> Video:
    pixels = media.path / "pixels.rgb"
    pixels.write_bytes(b"\xff\x00\x00" * seconds)
    raw = {"f": "rawvideo", "format_whitelist": "rawvideo", "pix_fmt": "rgb24", "s": "1x1", "r": 1}
    small = Output(media.small, {0: {"scale": {"w": 480, "h": 270}}}, SMALL)
    ffmpeg.combine([InputStream(pixels, 0, raw)], [small], lambda _: None)
    return Video(View.plain(media), 0, seconds, frames=seconds)
