from dataclasses import dataclass
from typing import Any, Self

ENCODING_FIELDS = ("index", "codec_name", "extradata_hash", "time_base", "sample_aspect_ratio")
HDR_TRANSFERS = ("arib-std-b67", "smpte2084")
ALTERNATIVE_TRACKS = ("dub", "comment", "karaoke", "hearing_impaired", "visual_impaired", "descriptions")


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
    rotation: int  # in degrees, anticlockwise
    hdr_transfer: str | None  # ffmpeg's name for HLG or PQ, if the picture is either
    channels: int

    @classmethod
    def picture_of(cls, description: dict[str, Any]) -> Self | None:
        return next((cls._of(description, track) for track in _default_first(description, "video")), None)

    @classmethod
    def sounds_of(cls, description: dict[str, Any]) -> tuple[Self, ...]:
        """The default track, then those that may be other microphones."""
        tracks = _default_first(description, "audio")
        others = [track for track in tracks[1:] if _is_heard_with(track, tracks[0])]
        return tuple(cls._of(description, track) for track in tracks[:1] + others)

    @classmethod
    def _of(cls, description: dict[str, Any], track: dict[str, Any]) -> Self:
        count, seconds = map(int, track["avg_frame_rate"].split("/"))
        return cls(
            index=track["index"],
            codec=track["codec_name"],
            is_first=track is _tracks(description, track["codec_type"])[0],
            end=float(track.get("start_time", 0)) + float(track["duration"]) if "duration" in track else None,
            frames=int(track["nb_frames"]) if "nb_frames" in track else None,
            frame_rate=count / seconds if seconds else 0.0,
            pixel_format=track.get("pix_fmt"),
            interlaced=track.get("field_order") in ("tt", "bb", "tb", "bt"),
            size=_display_size(track),
            encoding=(*map(track.get, ENCODING_FIELDS), _rotation(track)),
            rotation=_rotation(track),
            hdr_transfer=track["color_transfer"] if track.get("color_transfer") in HDR_TRANSFERS else None,
            channels=track.get("channels", 0),
        )

    @property
    def has_plain_pixels(self) -> bool:
        """Whether it is 8-bit, 4:2:0, progressive and not HDR, which every browser shows properly."""
        return self.pixel_format in ("yuv420p", "yuvj420p") and not self.interlaced and not self.hdr_transfer


def _tracks(description: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    """Cover art does not count."""
    tracks = (track for track in description["streams"] if track.get("codec_type") == kind)
    return [track for track in tracks if not track["disposition"]["attached_pic"]]


def _default_first(description: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    known = (track for track in _tracks(description, kind) if "codec_name" in track)
    return sorted(known, key=lambda track: -track["disposition"]["default"])


def _is_heard_with(track: dict[str, Any], default: dict[str, Any]) -> bool:
    """A translation or a commentary is not, nor is a track that ffmpeg cannot decode."""
    languages = {each.get("tags", {}).get("language", "und") for each in (track, default)} - {"und"}
    is_alternative = len(languages) > 1 or any(map(track["disposition"].get, ALTERNATIVE_TRACKS))
    return bool(track.get("sample_fmt") and track.get("channels")) and not is_alternative


def _display_size(track: dict[str, Any]) -> tuple[float, float]:
    aspect_x, aspect_y = map(int, track.get("sample_aspect_ratio", "1:1").split(":"))
    width = track.get("width", 0) * (aspect_x / aspect_y if aspect_x and aspect_y else 1)
    height = track.get("height", 0)
    return (height, width) if _rotation(track) % 180 == 90 else (width, height)


def _rotation(track: dict[str, Any]) -> int:
    return sum(int(data.get("rotation", 0)) for data in track.get("side_data_list", []))
