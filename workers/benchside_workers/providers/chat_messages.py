"""A request as the messages of OpenAI's chat protocol."""

from base64 import b64encode
from math import ceil
from typing import Any

from benchside.core.profiles import VideoPart
from benchside.prompts.request import Request, Video
from benchside_workers.media import cuts, originals, whole_videos

Message = dict[str, Any]
Part = dict[str, Any]

MAX_VIDEO_BYTES = 20_000_000


def messages(request: Request, media: list[Part]) -> list[Message]:
    turns: list[Message] = [{"role": "system", "content": request.system}] if request.system else []
    for example in request.examples:
        turns.append({"role": "user", "content": example.text})
        turns.append({"role": "assistant", "content": example.reply})
    return [*turns, {"role": "user", "content": [*media, text_part(request.text)] if media else request.text}]


def frame_parts(video: Video) -> list[Part]:
    if original := originals.file_of(video):
        return [_picture_part(jpeg, "auto") for jpeg in originals.frames(video, original)]
    parts = []
    for frame in cuts.frames(video, video.frames):
        parts += [text_part(frame.label), _picture_part(frame.jpeg, "high" if video.is_sharp else "low")]
    return parts


def video_parts(video: Video, kind: VideoPart) -> list[Part]:
    if original := originals.file_of(video):
        path = originals.as_mp4(video, original, MAX_VIDEO_BYTES)
    else:
        path = whole_videos.whole_video(video) if video.whole else cuts.clip(video)
    data = b64encode(whole_videos.fitted(video, path, MAX_VIDEO_BYTES).read_bytes()).decode()
    source = {"url": f"data:video/mp4;base64,{data}"} if kind == "video_url" else {"data": data}
    parts = [{"type": kind, kind: source}]
    if video.start > 0 and not (video.whole or video.skips):
        parts.append(text_part(f"This clip begins {ceil(video.start)}s into the recording."))
    return parts


def text_part(text: str) -> Part:
    return {"type": "text", "text": text}


def parts_of(message: Message) -> list[Part]:
    content = message["content"]
    return [text_part(content)] if isinstance(content, str) else content


def _picture_part(jpeg: bytes, detail: str) -> Part:
    url = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
    return {"type": "image_url", "image_url": {"url": url, "detail": detail}}
