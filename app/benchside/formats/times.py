import re

MAX_HOURS = 1000

# “1,234” could be either of two numbers, so a comma before exactly three digits is not read.
_NUMBER = re.compile(r"(\d*\.\d+|\d+\.?|\d+,(?!\d{3}\b)\d+)(e[-+]?\d+)?(?= ?s?$)", re.IGNORECASE)
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)")


def parse_seconds(value: object) -> float | None:
    """Read `83.5`, `"83.5"`, `"1:23.5"` or `"0:01:23,500"`. None if it is no time within `MAX_HOURS`."""
    seconds = _parse_text(value.strip()) if isinstance(value, str) else value
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        return None
    return float(seconds) if 0 <= seconds <= MAX_HOURS * 3600 else None


def _parse_text(text: str) -> float | None:
    if number := _NUMBER.match(text):
        return float(number[0].replace(",", "."))
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(hours * 3600 + minutes * 60 + seconds, 6)
    return None
