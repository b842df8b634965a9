from dataclasses import dataclass
from typing import Any, Self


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
        )

    @property
    def plain_picture(self) -> bool:
        """Whether it is 8-bit, 4:2:0 and progressive, which every browser shows properly."""
        return self.pixels in ("yuv420p", "yuvj420p") and not self.interlaced
