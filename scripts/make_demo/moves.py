"""What hands do at the bench, as lists of steps that add together."""

from typing import Any

from bench import BURETTE_X, Bench, Step

Move = list[Step]

HOME = Bench()
FLASK_LIQUID_Y = 452
WASTE_LIQUID_Y = 460


def over(seconds: float, **changes: Any) -> Move:
    return [Step(seconds, changes)]


def now(**changes: Any) -> Move:
    return over(0, **changes)


def cut(shot: str, magnified: bool = False) -> Move:
    return now(shot=shot, magnified=magnified)


def take(thing: str, hand: str = "right") -> Move:
    return over(0.7, **{hand: {"holds": thing, "reach": 1}})


def let_go(hand: str = "right") -> Move:
    return over(0.6, **{hand: {"reach": 0}})


def carry(thing: str, x: float, y: float, angle: float = 0, seconds: float = 1.1) -> Move:
    return over(seconds, **{thing: {"x": x, "y": y, "angle": angle}})


def place(thing: str, x: float, y: float) -> Move:
    return take(thing) + carry(thing, x, y) + let_go()


def put_back(thing: str) -> Move:
    home = getattr(HOME, thing)
    return carry(thing, home.x, home.y, home.angle) + let_go()


def show(thing: str) -> Move:
    home = getattr(HOME, thing)
    return take(thing) + carry(thing, home.x, home.y - 30, -6) + over(2) + put_back(thing)


def pour(source: str, lands_at: float, seconds: float, **changes: Any) -> Move:
    return now(source=source, lands_at=lands_at, pouring=True) + over(seconds, **changes) + now(pouring=False)


def drip(source: str) -> Move:
    return now(source=source, lands_at=FLASK_LIQUID_Y - 6) + over(1.1, drop=1) + now(drop=0)


def swirl(seconds: float, **changes: Any) -> Move:
    return over(0.3, swirl=1) + over(seconds, **changes) + over(0.3, swirl=0)


def write(up_to: int, seconds: float) -> Move:
    return cut("notebook") + over(0.5) + over(seconds, entries=up_to) + over(1.2)


def door(opened: float) -> Move:
    return take("door") + over(0.7, door=opened) + let_go()


def onto_pan(flask: str, grams: float) -> Move:
    lift = take(flask) + carry(flask, 240, 326, seconds=0.8) + carry(flask, 105, 328)
    return lift + over(0.4, grams=grams) + let_go()


def off_pan(flask: str, tared: float) -> Move:
    return take(flask) + now(grams=-tared) + carry(flask, 240, 326) + put_back(flask)


def tare() -> Move:
    return take("tare") + now(grams=0) + over(0.3) + let_go()


def scoop(flask: str, grams: float) -> Move:
    load = carry("spatula", 214, 416, -25, 0.8) + carry("spatula", 211, 440, -60, 0.5)
    lift = now(spatula={"solid": 1}) + carry("spatula", 214, 400, -10, 0.5)
    reach = carry("spatula", 200, 318, 0, 0.6) + carry("spatula", 106, 318, -14, 0.7)
    tip = pour("spatula", 412, 1.1, grams=grams, spatula={"solid": 0}, **{flask: {"solid": grams * 2}})
    return load + lift + reach + tip + carry("spatula", 200, 318, 0, 0.6)


def squirt(flask: str, x: float, y: float, fill: float, seconds: float) -> Move:
    aim = take("water") + carry("water", x + 8, y - 6, -32)
    return aim + pour("water", FLASK_LIQUID_Y, seconds, **{flask: {"fill": fill}}) + put_back("water")


def fit_funnel() -> Move:
    return (
        take("funnel") + carry("funnel", BURETTE_X, 4, seconds=1.5) + carry("funnel", BURETTE_X, 35, 0, 0.5)
    )


def remove_funnel() -> Move:
    return take("funnel") + carry("funnel", BURETTE_X, 4, seconds=0.5) + put_back("funnel")


def fill_burette(reading: float, seconds: float, left_in_bottle: float) -> Move:
    lift = take("base") + now(base={"capped": False}) + carry("base", 625, 30, -25, 1.4) + cut("top")
    tilt = carry("base", BURETTE_X + 4, 19, -84, 0.9)
    flow = pour("base", 50, seconds, reading=reading, base={"fill": left_in_bottle})
    lower = carry("base", 625, 30, -25, 0.7) + cut("wide") + put_back("base")
    return cut("wide") + lift + tilt + flow + lower + now(base={"capped": True})


def roll_burette() -> Move:
    rock = carry("burette", 440, 232, -90.5, 1.3) + carry("burette", 440, 214, -84, 1.3)
    level = take("burette") + carry("burette", 440, 214, -84, 1.6)
    return level + rock + rock + put_back("burette")


def run(reading: float, seconds: float, tap: float = 1, lands_at: float = 448, **changes: Any) -> Move:
    """Open the tap, which the left hand holds, until the burette shows `reading`."""
    flow = pour("burette", lands_at, seconds, reading=reading, **changes)
    return over(0.3, tap=tap) + flow + over(0.2, tap=0)


def drain(reading: float, seconds: float, waste: float, **changes: Any) -> Move:
    flow = run(reading, seconds, lands_at=WASTE_LIQUID_Y, waste={"fill": waste}, **changes)
    return take("tap", "left") + flow + let_go("left")


def add_indicator(flask: str) -> Move:
    aim = carry("dropper", getattr(HOME, flask).x, 368)
    return aim + drip("dropper") + drip("dropper") + drip("dropper")


def add_drop(flask: str, reading: float) -> Move:
    fall = over(0.3, tap=0.25) + drip("burette") + now(tap=0, reading=reading)
    return fall + over(0.4, **{flask: {"flash": 1}})


def fade(flask: str, seconds: float, pink: float = 0) -> Move:
    return swirl(seconds, **{flask: {"flash": 0, "pink": pink}})
