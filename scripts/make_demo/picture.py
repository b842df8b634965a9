"""One frame: the bench seen through the camera, with hands and the mark that says it is synthetic."""

import math
from dataclasses import replace
from functools import cache, partial

import apparatus
from bench import Bench, Hand
from closeups import magnifier, notebook
from pen import WHITE, Pen, Point, box, rounded, turned
from PIL import Image
from room import room

WIDTH, HEIGHT = 960, 540
SUPERSAMPLING = 3
GLOVE, GLOVE_EDGE = "#93a4e6", "#6475bd"

# Centre and zoom.
SHOTS = {
    "wide": (480, 270, 1),
    "bottle": (776, 418, 3),
    "balance": (212, 384, 2.3),
    "flasks": (356, 398, 2.7),
    "top": (606, 78, 2.6),
    "tip": (600, 396, 2.9),
    "tap": (584, 364, 4.6),
}

# From back to front: how each thing is drawn, and where a hand holds it.
THINGS = {
    "tile": (apparatus.tile, (42, 2)),
    "dropper": (apparatus.dropper, (3, -47)),
    "indicator": (apparatus.indicator, (14, 24)),
    "jar": (apparatus.jar, (22, 14)),
    "waste": (apparatus.waste, (25, 30)),
    "flask1": (partial(apparatus.flask, number="1"), (11, 20)),
    "flask2": (partial(apparatus.flask, number="2"), (11, 20)),
    "funnel": (apparatus.funnel, (9, 12)),
    "water": (apparatus.water, (46, 52)),
    "base": (apparatus.base, (22, 84)),
    "spatula": (apparatus.spatula, (70, 0)),
}


def draw(bench: Bench) -> Image.Image:
    image = backdrop(bench.shot).copy()
    screen = Pen(image, SUPERSAMPLING)
    if bench.shot == "notebook":
        notebook(screen, bench.entries)
    else:
        bench_top(camera(image, bench.shot), swirled(bench))
    if bench.magnified:
        magnifier(screen.at(858, 138), bench.reading)
    screen.shape(box(12, 12, 98, 34, 11), "#35505ec8")
    screen.text(55, 23, "SYNTHETIC", 11, WHITE)
    return image.reduce(SUPERSAMPLING)


@cache
def backdrop(shot: str) -> Image.Image:
    image = Image.new("RGB", (WIDTH * SUPERSAMPLING, HEIGHT * SUPERSAMPLING))
    if shot in SHOTS:
        room(camera(image, shot))
    return image


def camera(image: Image.Image, shot: str) -> Pen:
    x, y, zoom = SHOTS[shot]
    return Pen(image, zoom * SUPERSAMPLING, (image.width / 2, image.height / 2)).at(-x, -y)


def swirled(bench: Bench) -> Bench:
    if not bench.swirl:
        return bench
    sway = bench.swirl * math.sin(bench.phase * math.tau)
    flask = getattr(bench, bench.right.holds)
    return replace(bench, **{bench.right.holds: replace(flask, angle=5 * sway, y=flask.y - 3 * bench.swirl)})


def bench_top(pen: Pen, bench: Bench) -> None:
    apparatus.balance(pen, bench)
    for name, (paint, _) in THINGS.items():
        thing = getattr(bench, name)
        paint(pen.at(thing.x, thing.y, thing.angle), thing)
    apparatus.burette(pen.at(bench.burette.x, bench.burette.y, bench.burette.angle), bench)
    if bench.source:
        spout = {"burette": (0, 310), "base": (-7, 0)}.get(bench.source, (0, 0))
        apparatus.falling(pen, bench, *point_on(bench, bench.source, spout))
    apparatus.balance_door(pen, bench)
    arm(pen, bench, bench.left, side=-1)
    arm(pen, bench, bench.right, side=1)


def point_on(bench: Bench, name: str, point: Point) -> Point:
    thing = getattr(bench, name)
    x, y = turned(point, thing.angle)
    return thing.x + x, thing.y + y


def grip(bench: Bench, name: str) -> Point:
    match name:
        case "door":
            return 170 - 66 * bench.door, 364
        case "tare":
            return 172, 460
        case "tap":
            return point_on(bench, "burette", (-12, 274))
        case "burette":
            return point_on(bench, "burette", (2, 180))
    return point_on(bench, name, THINGS[name][1])


def arm(pen: Pen, bench: Bench, hand: Hand, side: int) -> None:
    """A gloved hand in a white sleeve, reaching in from the camera's side of the bench."""
    if not hand.reach:
        return
    away = (1 - hand.reach) * 860 / SHOTS[bench.shot][2]
    pen = pen.at(*grip(bench, hand.holds), 24 * side).at(away * side, 0)

    def sided(*points: Point) -> list[Point]:
        return [(x * side, y) for x, y in points]

    def digit(width: float, *points: Point) -> None:
        pen.stroke(sided(*points), GLOVE_EDGE, width + 1.6)
        pen.stroke(sided(*points), GLOVE, width)

    digit(6, (26, 6), (12, 12), (7, 11))
    digit(6.4, (24, 0), (8, 5), (2, 5))
    digit(6.6, (24, -6), (6, -3), (-3, -1))
    digit(6.6, (26, -11), (7, -11), (-5, -8))
    palm = sided((15, -14.6), (32, -16), (46, -10), (66, -10), (66, 11), (45, 11), (32, 15), (16, 13))
    pen.shape(rounded(palm, 7), GLOVE, GLOVE_EDGE, 0.8)
    pen.stroke(sided((16, -9), (16, 7)), GLOVE, 8)
    pen.shape(
        rounded(sided((58, -15), (200, -25), (1200, -44), (1200, 44), (200, 27), (58, 16)), 4),
        "#fcfdfd",
        "#a9b9c0",
    )
    pen.line(sided((70, -15.5), (70, 16.5)), "#c9d4d9")
