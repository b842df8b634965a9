"""What never moves: the wall, the window, the shelf, the worktop and the stand."""

from bench import BURETTE_X
from pen import INK, SHADOW, STEEL, TEAL, WHITE, Pen, box, mirrored, oval, rounded

WORKTOP = "#e3cfae"


def room(pen: Pen) -> None:
    pen.shape(box(-99, -99, 1059, 440), "#e6efee")
    pen.shape(box(-99, 272, 1059, 440), "#f1f6f5")
    for y in range(272, 440, 42):
        pen.line([(-99, y), (1059, y)], "#e2ebea", 1)
    for x in range(-20, 1059, 84):
        pen.line([(x, 272), (x, 440)], "#e2ebea", 1)
    window(pen.at(96, 52))
    shelf(pen.at(716, 176))
    pen.shape(box(-99, 440, 1059, 502), WORKTOP)
    pen.shape(box(-99, 502, 1059, 513), "#c9ae85")
    pen.shape(box(-99, 513, 1059, 600), "#4f7f80")
    for x in range(0, 960, 240):
        pen.line([(x, 513), (x, 600)], "#416c6e", 2)
        pen.stroke([(x + 100, 528), (x + 140, 528)], "#b7d0cf", 3)
    for x, half_width in ((105, 86), (214, 22), (424, 18), (590, 70), (772, 32)):
        pen.shape(oval(x, 472, half_width, 4), SHADOW)
    stand(pen.at(BURETTE_X, 0))
    pen.shape(rounded([(872, 462), (934, 462), (948, 486), (864, 486)], 2), TEAL)
    pen.shape([(874, 460), (932, 460), (944, 482), (868, 482)], "#fffdf6", STEEL, 0.6)
    pen.line([(903, 460), (906, 482)], STEEL, 0.7)


def window(pen: Pen) -> None:
    pen.shape(box(-8, -8, 288, 168, 6), WHITE)
    pen.shape(box(0, 0, 280, 160), "#cde5ef")
    for x, y, width in ((52, 44, 44), (72, 34, 22), (196, 62, 38)):
        pen.stroke([(x - width / 2, y), (x + width / 2, y)], "#f3f9fb", 16)
    pen.shape([(0, 160), *rounded([(0, 160), (0, 128), (80, 98), (190, 140), (280, 160)], 60)[8:]], "#b9d8c9")
    hill = rounded([(70, 160), (220, 104), (280, 124), (280, 160)], 60)
    pen.shape([*hill[:15], (280, 160)], "#a3cbb7")
    pen.line([(140, 0), (140, 160)], WHITE, 6)
    pen.shape(box(-16, 160, 296, 170, 3), "#fbfdfd", "#d3dfde", 0.8)


def shelf(pen: Pen) -> None:
    for x, height, colour in ((22, 52, "#d9b98f"), (58, 40, "#b9d3dc"), (92, 58, "#c6d9cd")):
        outline = mirrored([(5, -height), (5, 9 - height), (14, 16 - height), (14, 0)])
        bottle = pen.at(x, 0)
        bottle.shape(rounded(outline, 4), colour)
        bottle.shape(box(-6.5, -height - 5, 6.5, 2 - height, 2), STEEL)
        bottle.shape(box(-9, -20, 9, -8, 1.5), "#f7faf9")
    for angle, length in ((-52, 20), (-24, 26), (4, 29), (30, 25), (56, 19)):
        pen.at(164, -26, angle).shape(oval(0, -length, 6, length), "#7fb69c" if length % 2 else "#68a589")
    pen.at(164, 0).shape(rounded(mirrored([(18, -30), (13, 0)]), 3), "#dc9a7f")
    pen.shape(box(-6, 0, 204, 7, 2), "#d3bb95")


def stand(pen: Pen) -> None:
    pen.shape(box(52, 96, 57, 468, 2), STEEL, INK, 0.8)
    pen.shape(box(-48, 466, 70, 474, 3), "#49616d", INK)
    for y in (132, 246):
        pen.line([(0, y), (55, y)], "#6f858f", 3.5)
        pen.shape(box(48, y - 6, 61, y + 6, 2), INK)
        pen.shape(box(-10, y - 4, -6, y + 4, 2), INK)
        pen.shape(box(6, y - 4, 11, y + 4, 2), INK)
