"""The grammar of lengths of time, for options and settings alike."""

import re

from .errors import BadInput, show

UNITS = {
    name: seconds
    for names, seconds in [
        ("ms", 0.001),
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hrs hour hours", 3600),
        ("d day days", 86400),
        ("w week weeks", 604800),
    ]
    for name in names.split()
}
PART = re.compile(r"(\d+(?:\.\d+)?|\.\d+) *([a-z]+) *")


def seconds_in_duration(written: str) -> float:
    """From `90`, `15m`, `7 days` or `1h30m`."""
    text = written.strip().lower()
    try:
        return float(text)
    except ValueError:
        parts = PART.findall(text)
    if not parts or PART.sub("", text) or any(unit not in UNITS for _, unit in parts):
        raise BadInput(f"{show(written)} is not a duration such as 90s, 15m, 12h or 7d")
    return sum(float(number) * UNITS[unit] for number, unit in parts)
