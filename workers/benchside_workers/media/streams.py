from dataclasses import dataclass
from typing import Any, Self

ENCODING_FIELDS = ("index", "codec_name", "extradata_hash", "time_base", "sample_aspect_ratio")


@dataclass(frozen=True)
class Stream:
    """One picture or sound track. `end` is on the file's own clock, where the file states it."""

    index: int
    codec: str
    is_first: bool  # among the tracks of its kind
    end: float | None
    frames: int | None
    frame_rate: float
    pixel_format: str | None
    interlaced: bool
    size: tuple[float, float]  # as shown: upright, in square pixels
    encoding: tuple[object, ...]  # Tracks with equal encodings can be joined by copying.

    @classmethod
    def choose(cls, description: dict[str, Any], kind: str) -> Self | None:
        """The default track of a kind, or the first if none is the default. Cover art does not count."""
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
            is_first=track is tracks[0],
            end=float(track.get("start_time", 0)) + float(track["duration"]) if "duration" in track else None,
            frames=int(track["nb_frames"]) if "nb_frames" in track else None,
            frame_rate=count / seconds if seconds else 0.0,
            pixel_format=track.get("pix_fmt"),
            interlaced=track.get("field_order") in ("tt", "bb", "tb", "bt"),
            size=_display_size(track),
            encoding=(*map(track.get, ENCODING_FIELDS), _rotation(track)),
        )

    @property
    def has_plain_pixels(self) -> bool:
        """Whether it is 8-bit, 4:2:0 and progressive, which every browser shows properly."""
        return self.pixel_format in ("yuv420p", "yuvj420p") and not self.interlaced


def _display_size(track: dict[str, Any]) -> tuple[float, float]:
    aspect_x, aspect_y = map(int, track.get("sample_aspect_ratio", "1:1").split(":"))
    width = track.get("width", 0) * (aspect_x / aspect_y if aspect_x and aspect_y else 1)
    height = track.get("height", 0)
    return (height, width) if _rotation(track) % 180 == 90 else (width, height)


def _rotation(track: dict[str, Any]) -> int:
    return sum(int(data.get("rotation", 0)) for data in track.get("side_data_list", []))
