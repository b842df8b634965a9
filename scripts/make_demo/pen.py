"""Flat shapes and text, drawn in coordinates that can be moved, turned and scaled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]
Shape = Sequence[Point]

INK = "#35505e"
WHITE = "#ffffff"
TEAL = "#2f8a86"
STEEL = "#9fb0b8"
SHADOW = "#35505e1c"


@dataclass(frozen=True)
class Pen:
    image: Image.Image
    scale: float
    origin: Point = (0, 0)
    angle: float = 0

    def at(self, x: float, y: float, angle: float = 0) -> "Pen":
        return replace(self, origin=self.pixel((x, y)), angle=self.angle + angle)

    def pixel(self, point: Point) -> Point:
        x, y = turned(point, self.angle)
        return self.origin[0] + x * self.scale, self.origin[1] + y * self.scale

    def shape(self, points: Shape, fill: str | None, outline: str | None = None, width: float = 1.1) -> None:
        if fill and len(points) > 2:
            ImageDraw.Draw(self.image, "RGBA").polygon([self.pixel(point) for point in points], fill)
        if outline:
            self.line([*points, *points[:2]], outline, width)

    def line(self, points: Shape, colour: str, width: float = 1.1) -> None:
        pixels = [self.pixel(point) for point in points]
        ImageDraw.Draw(self.image, "RGBA").line(pixels, colour, max(1, round(width * self.scale)), "curve")

    def stroke(self, points: Shape, colour: str, width: float) -> None:
        """A line with round ends."""
        self.line(points, colour, width)
        for x, y in (points[0], points[-1]):
            self.shape(oval(x, y, width / 2), colour)

    def text(
        self, x: float, y: float, text: str, size: float, colour: str = INK, style: str = "SemiBold"
    ) -> None:
        """Text centred on a point."""
        mask = lettering(text, round(size * self.scale), style, round(self.angle))
        centre_x, centre_y = self.pixel((x, y))
        self.image.paste(colour, (round(centre_x - mask.width / 2), round(centre_y - mask.height / 2)), mask)

    def write(self, x: float, y: float, text: str, size: float, colour: str, style: str) -> float:
        """Upright text on a baseline, from x onwards. Returns where it ends."""
        face = font(style, round(size * self.scale))
        ImageDraw.Draw(self.image).text(self.pixel((x, y)), text, colour, face, "ls")
        return x + face.getlength(text) / self.scale


@cache
def font(style: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(f"Inter-{style}.otf", size)


@lru_cache(512)
def lettering(text: str, size: int, style: str, angle: int) -> Image.Image:
    face = font(style, size)
    mask = Image.new("L", (round(face.getlength(text)) + size, size * 2))
    ImageDraw.Draw(mask).text((mask.width / 2, size), text, 255, face, "mm")
    return mask.rotate(-angle, Image.Resampling.BICUBIC, expand=True)


def turned(point: Point, angle: float) -> Point:
    result = complex(*point) * complex(math.cos(math.radians(angle)), math.sin(math.radians(angle)))
    return result.real, result.imag


def oval(x: float, y: float, radius: float, height: float | None = None) -> Shape:
    circle = [turned((1, 0), angle) for angle in range(0, 360, 10)]
    return [(x + dx * radius, y + dy * (height or radius)) for dx, dy in circle]


def box(left: float, top: float, right: float, bottom: float, radius: float = 0) -> Shape:
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return rounded(corners, radius) if radius else corners


def rounded(corners: Shape, radius: float) -> Shape:
    points = [complex(*corner) for corner in corners]
    curve = []
    for before, corner, after in zip(points[-1:] + points, points, points[1:] + points[:1], strict=False):
        start, end = (corner + (to - corner) * min(0.5, radius / abs(to - corner)) for to in (before, after))
        for t in (0, 0.2, 0.4, 0.6, 0.8, 1):
            curve.append((1 - t) ** 2 * start + 2 * t * (1 - t) * corner + t**2 * end)
    return [(point.real, point.imag) for point in curve]


def mirrored(right_half: Shape) -> Shape:
    return [*right_half, *((-x, y) for x, y in reversed(right_half))]


def settled(vessel: Shape, share: float, angle: float) -> Shape:
    """The part of a vessel that liquid fills when the vessel is tilted by `angle`."""
    upright = [turned(point, angle) for point in vessel]
    high, low = min(y for _, y in upright), max(y for _, y in upright)
    wanted = share * area(upright)
    for _ in range(14):
        level = (high + low) / 2
        high, low = (level, low) if area(below(upright, level)) > wanted else (high, level)
    return [turned(point, -angle) for point in below(upright, low)]


def below(shape: Shape, level: float) -> Shape:
    kept = []
    for (x0, y0), (x1, y1) in pairwise([*shape, shape[0]]):
        if y0 >= level:
            kept.append((x0, y0))
        if (y0 >= level) != (y1 >= level):
            kept.append((x0 + (x1 - x0) * (level - y0) / (y1 - y0), level))
    return kept


def area(shape: Shape) -> float:
    return abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairwise([*shape, *shape[:1]]))) / 2
