from dataclasses import dataclass
from typing import Any, Self

ENCODING = ("index", "codec_name", "extradata_hash", "time_base", "sample_aspect_ratio")


@dataclass(frozen=True)
class Stream:
    """One picture or sound track. `end` is on the file's own clock, where the file states it."""

    index: int
    codec: str
    leads: bool
    end: float | None
    frames: int | None
    frame_rate: float
    pixels: str | None
    interlaced: bool
    size: tuple[float, float]  # as shown: upright, in square pixels
    encoding: tuple[object, ...]  # the same for tracks whose packets can follow each other

    @classmethod
    def choose(cls, description: dict[str, Any], kind: str) -> Self | None:
        """The default track of a kind, or else its first. Cover art does not count."""
        tracks = [
            track
            for track in description["streams"]
            if track.get("codec_type") == kind and not track["disposition"]["attached_pic"]
        ]
        known = [track for track in tracks if "codec_name" in track]
        if not known:
            return None
        track = max(known, key=lambda track: track["disposition"]["default"])
        count, seconds = map(int, track["avg_frame_rate"].split("/"))
        return cls(
            index=track["index"],
            codec=track["codec_name"],
            leads=track is tracks[0],
            end=float(track.get("start_time", 0)) + float(track["duration"]) if "duration" in track else None,
            frames=int(track["nb_frames"]) if "nb_frames" in track else None,
            frame_rate=count / seconds if seconds else 0.0,
            pixels=track.get("pix_fmt"),
            interlaced=track.get("field_order") in ("tt", "bb", "tb", "bt"),
            size=_shown_size(track),
            encoding=(*map(track.get, ENCODING), _rotation(track)),
        )

    @property
    def plain_picture(self) -> bool:
        """Whether it is 8-bit, 4:2:0 and progressive, which every browser shows properly."""
        return self.pixels in ("yuv420p", "yuvj420p") and not self.interlaced


def _shown_size(track: dict[str, Any]) -> tuple[float, float]:
    across, down = map(int, track.get("sample_aspect_ratio", "1:1").split(":"))
    width, height = track.get("width", 0) * (across / down if across and down else 1), track.get("height", 0)
    return (height, width) if _rotation(track) % 180 == 90 else (width, height)


def _rotation(track: dict[str, Any]) -> int:
    return sum(int(data.get("rotation", 0)) for data in track.get("side_data_list", []))
