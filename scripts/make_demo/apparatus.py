"""The glassware and the balance. Each thing is drawn about its own mouth or tip."""

import math
import random

from bench import EMPTY_ML, Bench, Thing
from pen import INK, STEEL, TEAL, WHITE, Pen, Shape, box, mirrored, oval, rounded, settled

GLASS = "#fbfdfdd0"
LIQUID = "#bfdde9"
SURFACE = "#7fb0c5"
CORAL = "#e0745a"
TINTS = [(0, (212, 230, 237)), (0.24, (250, 217, 231)), (1, (219, 38, 134))]

FLASK = rounded(mirrored([(11, 0), (11, 30), (38, 90)]), 8)
BOTTLE = rounded(mirrored([(9, 0), (9, 13), (27, 25), (27, 94)]), 7)
BEAKER = rounded(mirrored([(25, 0), (25, 62)]), 5)
TUBE = box(-6.5, 0, 6.5, 262)
DOWN_THE_WALL = [(0, 0), (-8, 5), (-14, 12), (-16.5, 20), (-16.5, 37), (-39, 88)]
PIXELS_PER_ML = 4.4
ZERO_MARK = 20


def vessel(pen: Pen, outline: Shape, fill: float, colour: str = LIQUID, slosh: float = 0) -> None:
    pen.shape(outline, GLASS)
    if fill > 0.002:
        pen.shape(settled(outline, fill, pen.angle + slosh), colour, "#35505e30", 0.6)
    pen.shape(outline, None, INK)


def tint(pink: float) -> str:
    (low, start), (high, end) = TINTS[:2] if pink <= TINTS[1][0] else TINTS[1:]
    share = (pink - low) / (high - low)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in zip(start, end, strict=True))


def crystals(pen: Pen, y: float, spread: float, height: float, count: int) -> None:
    scatter = random.Random(3)
    for _ in range(count):
        across = scatter.triangular(-1, 1)
        grain = pen.at(across * spread, y - scatter.random() * height * (1 - abs(across)), across * 400)
        grain.shape(box(-1.1, -1.1, 1.1, 1.1), WHITE, "#7d939d", 0.35)


def flask(pen: Pen, thing: Thing, number: str) -> None:
    vessel(pen, FLASK, thing.fill, tint(thing.pink), slosh=pen.angle * 1.2)
    if thing.flash > 0.02:
        cloud = f"#e2378f{round(thing.flash * 44):02x}"
        for size in (1, 0.78, 0.56, 0.36):
            for x, y in ((-7, 79), (7, 80), (0, 77)):
                reach = size * (0.5 + thing.flash / 2)
                pen.shape(oval(x * reach, y, 16 * reach, 7.5 * reach), cloud)
    crystals(pen, 87.5, 17, 7, round(thing.solid * 40))
    pen.stroke([(13, 46), (19, 59)], WHITE, 2)
    pen.shape(box(-13.5, -1.5, 13.5, 2.5, 2), "#f4f9fa", INK)
    pen.shape(oval(-9, 55, 6), WHITE, STEEL, 0.5)
    pen.text(-9, 55, number, 8.5)


def base(pen: Pen, thing: Thing) -> None:
    vessel(pen, BOTTLE, thing.fill)
    pen.shape(box(-22, 46, 22, 82, 3), WHITE, STEEL, 0.5)
    pen.shape(box(-22, 46, 22, 51), CORAL)
    pen.text(0, 61, "NaOH", 11)
    pen.text(0, 74, "~0.1 M", 8, style="Medium")
    if thing.capped:
        pen.shape(box(-12, -4, 12, 9, 3), CORAL, INK)


def water(pen: Pen, thing: Thing) -> None:
    body = pen.at(26, 0)
    pen.stroke(rounded([(0, 0), (14, -13), (26, -13), (26, 12)], 6)[5:18], TEAL, 3)
    pen.stroke([(0, 0), (8, -7.4)], TEAL, 2.4)
    body.line([(0, -8), (0, 12)], TEAL, 3)
    vessel(body, rounded(mirrored([(8, 16), (20, 28), (20, 86)]), 7), thing.fill)
    body.shape(box(-10, 8, 10, 19, 2.5), TEAL, INK)
    body.shape(box(-15, 52, 15, 68, 2), WHITE, STEEL, 0.5)
    body.text(0, 60, "H₂O", 9)


def jar(pen: Pen, thing: Thing) -> None:
    vessel(pen, box(-17, 0, 17, 42, 5), 0.72, WHITE)
    pen.shape(box(-13, 18, 13, 34, 2), "#f6e3b4")
    pen.text(0, 26, "KHP", 9)
    if thing.capped:
        pen.shape(box(-18.5, -4, 18.5, 6, 2.5), INK)


def indicator(pen: Pen, _: Thing) -> None:
    pen.shape(rounded(mirrored([(5, 0), (5, 8), (14, 14), (14, 42)]), 4), "#b9793c", INK)
    pen.shape(box(-12, 20, 12, 36, 1.5), WHITE)
    pen.text(0, 25, "Phenol-", 4.6)
    pen.text(0, 31, "phthalein", 4.6)


def dropper(pen: Pen, _: Thing) -> None:
    pen.shape(mirrored([(2.2, -34), (2.2, -8), (0.8, 0)]), LIQUID, INK, 0.7)
    pen.shape(box(-4, -56, 4, -38, 4), INK)
    pen.shape(box(-7, -41, 7, -33, 2), INK)


def waste(pen: Pen, thing: Thing) -> None:
    vessel(pen, BEAKER, thing.fill)
    pen.shape(box(-28, -1.5, 28, 2, 2), "#f4f9fa", INK)
    pen.shape(box(-21, 12, -4, 22, 1), "#f6e3b4")
    pen.text(-12.5, 17, "waste", 5.2)


def funnel(pen: Pen, _: Thing) -> None:
    pen.shape(mirrored([(19, 0), (2.5, 22), (2, 40)]), "#f4f9fad0", INK)


def spatula(pen: Pen, thing: Thing) -> None:
    pen.stroke([(0, 0), (78, 0)], "#6f858f", 2)
    pen.shape(oval(3, 0, 8, 2), STEEL, INK, 0.6)
    crystals(pen.at(3, 0), -2, 6, 4, round(thing.solid * 12))


def tile(pen: Pen, _: Thing) -> None:
    pen.shape(box(-42, 0, 42, 4.5, 1.5), WHITE, STEEL, 0.7)


def burette(pen: Pen, bench: Bench) -> None:
    primed = bench.reading < EMPTY_ML
    pen.shape(mirrored([(6.5, 262), (3.6, 268), (3.6, 296), (1.2, 310)]), LIQUID if primed else GLASS, INK)
    if primed and bench.bubble < 0.95:
        shrink = 1 - bench.bubble * 0.65
        pen.shape(oval(0, 288 + bench.bubble * 20, 2.5 * shrink, 5 * shrink), WHITE, INK, 0.45)
    vessel(pen, TUBE, (EMPTY_ML - bench.reading) * PIXELS_PER_ML / 262, "#a9d2e3")
    for ml in range(51):
        y = ZERO_MARK + ml * PIXELS_PER_ML
        pen.line([(-6.5, y), (-2.5 if ml % 5 else -0.5, y)], INK, 0.45)
        if ml % 10 == 0:
            pen.text(2.8, y, str(ml), 4.6)
    pen.shape(box(-9, 269, 9, 279, 2.5), WHITE, INK)
    pen.at(0, 274, -90 * bench.tap).shape(box(-13, -2.6, 13, 2.6, 2.6), CORAL, INK, 0.8)


def balance(pen: Pen, bench: Bench) -> None:
    pen.shape(box(36, 288, 174, 430, 4), "#ffffff60", STEEL)
    pen.shape(box(99, 420, 111, 430), "#6f858f")
    pen.shape(box(64, 418, 146, 422, 2), STEEL, INK, 0.8)
    pen.shape(rounded([(32, 428), (178, 428), (184, 471), (26, 471)], 6), "#f7f9f9", INK)
    pen.shape(box(46, 437, 140, 461, 3), "#223942")
    pen.text(93, 449, f"{bench.grams:.4f} g".replace("-", "−"), 15, "#a5f0d8", "Medium")
    pen.shape(box(147, 442, 171, 456, 4), TEAL)
    pen.text(159, 449, "TARE", 6, WHITE)


def balance_door(pen: Pen, bench: Bench) -> None:
    slide = pen.at(-66 * bench.door, 0)
    slide.shape(box(105, 292, 172, 427), "#cfe6ee48", STEEL, 0.9)
    slide.shape(box(163, 352, 167, 376, 2), INK)
    pen.shape(box(32, 284, 178, 293, 3), "#f7f9f9", INK)


def falling(pen: Pen, bench: Bench, x: float, y: float) -> None:
    """Whatever is on its way down from the point (x, y): crystals, a stream or a drop."""
    height = bench.lands_at - y
    if bench.pouring and bench.source == "spatula":
        for grain in range(7):
            fallen = (grain / 7 + bench.phase * 2) % 1
            crystals(pen.at(x + math.sin(grain * 5) * 2, y + fallen * height), 0, 0, 0, 1)
    elif bench.pouring and bench.source == "water":
        pen.at(x, y).stroke(DOWN_THE_WALL, SURFACE, 1.8 + 0.4 * math.sin(bench.phase * 2 * math.tau))
    elif bench.pouring:
        width = 1.9 * bench.tap if bench.source == "burette" else 2.2
        pen.line([(x, y), (x, bench.lands_at)], SURFACE, width)
        for glint in range(3):
            top = y + (glint / 3 + bench.phase * 2) % 1 * (height - 5)
            pen.line([(x, top), (x, top + 5)], "#e4f2f7", width / 2)
    elif bench.drop:
        size = 2.3 * min(1, 0.3 + bench.drop * 2)
        fallen = max(0, bench.drop - 0.35) / 0.65
        pen.shape(oval(x, y + size + fallen * height, size, size * 1.3), LIQUID, "#4f8aa3", 0.6)
