"""Where numbers are read: the magnified burette scale and the notebook."""

import math

from pen import INK, SHADOW, STEEL, TEAL, WHITE, Pen, box, oval
from room import WORKTOP

BLUE_INK = "#27479b"
FIRST, SECOND = 470, 660

# In the order that they are written; `Bench.entries` counts them.
ENTRIES = [
    (FIRST, 182, "0.5105"),
    (SECOND, 182, "0.4901"),
    (FIRST, 222, "0.40"),
    (FIRST, 262, "26.30"),
    (FIRST, 302, "25.90"),
    (FIRST, 342, "deep pink"),
    (SECOND, 222, "0.20"),
    (SECOND, 262, "24.60"),
    (SECOND, 302, "24.40"),
    (SECOND, 342, "faint pink"),
    (190, 402, "0.4901 g ÷ 204.22 g/mol = 2.400 mmol"),
    (190, 442, "2.400 mmol ÷ 24.40 mL = 0.0984 M"),
    (190, 482, "To do: two more runs"),
]
ROWS = ["Mass of KHP (g)", "Start (mL)", "End (mL)", "Used (mL)", "Color"]


def magnifier(pen: Pen, reading: float) -> None:
    """The scale around the meniscus, whose lowest point is at the origin."""
    per_ml, half = 84, 104
    pen.shape(box(-72, -half - 6, 78, half + 14, 16), SHADOW)
    pen.shape(box(-75, -half - 10, 75, half + 10, 16), WHITE, "#c9d6d9", 1.5)
    meniscus = [(x, -11 * (x / 44) ** 2) for x in range(-44, 45, 4)]
    pen.shape(box(-44, -half, 44, half), "#f5f9fa")
    pen.shape([*meniscus, (44, half), (-44, half)], "#cbe4ee")
    pen.line(meniscus, "#3f86a5", 2.2)
    for tenth in range(max(0, math.ceil(reading * 10 - 12)), math.floor(reading * 10 + 12) + 1):
        y = (tenth / 10 - reading) * per_ml
        length = 44 if tenth % 10 == 0 else 30 if tenth % 5 == 0 else 18
        pen.line([(-44, y), (length - 44, y)], INK, 1.3)
        if tenth % 10 == 0 and abs(y) < half - 6:
            pen.text(22, y, str(tenth // 10), 20)
    for x in (-44, 44):
        pen.line([(x, -half), (x, half)], INK, 2)


def notebook(pen: Pen, entries: float) -> None:
    blank_page(pen)
    for index, (x, y, text) in enumerate(ENTRIES[: math.ceil(entries)]):
        letters = math.ceil(len(text) * min(1, entries - index))
        end = pen.write(x, y, text[:letters], 24, BLUE_INK, "MediumItalic")
        if entries < index + 1:
            ballpoint(pen.at(end + 2, y - 4 - letters % 2 * 6, 38))
    if entries == int(entries):
        ballpoint(pen.at(884, 190, 86))


def blank_page(pen: Pen) -> None:
    pen.shape(box(0, 0, 960, 540), WORKTOP)
    pen.shape(box(112, 34, 856, 560, 14), SHADOW)
    pen.shape(box(106, 26, 848, 560, 14), TEAL)
    pen.shape(box(116, 36, 838, 560, 8), "#fffdf6")
    for y in range(110, 540, 40):
        pen.line([(116, y), (838, y)], "#dce7ec", 1.2)
    pen.line([(172, 36), (172, 540)], "#efc1b6", 1.5)
    for y in range(70, 540, 40):
        pen.shape(oval(136, y, 5), "#c9ae85")
        pen.stroke([(100, y - 3), (135, y)], "#6f858f", 3.5)
    pen.write(190, 98, "Standardizing NaOH against KHP", 28, INK, "SemiBold")
    for x, heading in ((FIRST, "Flask 1"), (SECOND, "Flask 2")):
        pen.write(x, 142, heading, 21, INK, "SemiBold")
        pen.line([(x - 22, 118), (x - 22, 350)], STEEL, 1.2)
    pen.line([(186, 150), (812, 150)], INK, 1.5)
    for row, heading in enumerate(ROWS):
        pen.write(190, 182 + row * 40, heading, 21, INK, "Regular")


def ballpoint(pen: Pen) -> None:
    pen.shape([(0, 0), (24, -6), (24, 6)], STEEL, INK)
    pen.shape(box(23, -6.5, 200, 6.5, 4), BLUE_INK)
    pen.stroke([(150, 0), (190, 0)], "#c5d0ea", 3)
