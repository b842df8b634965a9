"""Which files are chapters of one recording, judging by the names that GoPro cameras give them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

# Since the HERO6, chapters are GX010042, GX020042 and so on. Earlier ones are GOPR0042, GP010042, GP020042.
_CHAPTER_NAME = re.compile(r"(?:(G[XHP])(?!00)([0-9]{2})|GOPR)([0-9]{4})\.MP4", re.IGNORECASE)


@dataclass(frozen=True)
class ChapterGroup:
    """The files of one recording, in playing order."""

    name: str
    files: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class _Series:
    folder: PurePath
    prefix: str
    number: str

    def file_name(self, chapter: int) -> str:
        return f"{self.prefix}{chapter:02}{self.number}.MP4" if chapter else f"GOPR{self.number}.MP4"


def group(names: Sequence[str]) -> list[ChapterGroup]:
    """Sort names or paths into recordings, in the order first met. Chapters must share a folder."""
    groups: dict[_Series | int, dict[int, str]] = {}
    for position, name in enumerate(names):
        series, chapter = _series_and_chapter(PurePath(name))
        # Two cameras can give the same name, so a chapter met twice stands alone.
        key = series if series and chapter not in groups.get(series, {}) else position
        groups.setdefault(key, {})[chapter] = name
    return [_group(key, chapters) for key, chapters in groups.items()]


def joined(groups: Sequence[ChapterGroup]) -> ChapterGroup:
    """One after the other, under the first one's name."""
    files = [file for each in groups for file in each.files]
    return ChapterGroup(groups[0].name, files, [text for each in groups for text in each.warnings])


def _series_and_chapter(path: PurePath) -> tuple[_Series | None, int]:
    if match := _CHAPTER_NAME.fullmatch(path.name):
        prefix, chapter, number = match.groups()
        return _Series(path.parent, (prefix or "GP").upper(), number), int(chapter or 0)
    return None, 0


def _group(key: _Series | int, chapters: dict[int, str]) -> ChapterGroup:
    files = [chapters[chapter] for chapter in sorted(chapters)]
    warnings = []
    if isinstance(key, _Series):
        expected = range(0 if key.prefix == "GP" else 1, max(chapters))
        missing = (key.file_name(chapter) for chapter in expected if chapter not in chapters)
        warnings = [f"{name} is missing, so the recording will skip that chapter." for name in missing]
    return ChapterGroup(PurePath(files[0]).stem, files, warnings)
