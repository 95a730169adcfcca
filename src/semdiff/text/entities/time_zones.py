"""Parses the time zone after a time of day."""

import re
from typing import NamedTuple

# UTC offsets in hours. The standard library has no table of abbreviations, and some are ambiguous.
_OFFSETS: dict[str, tuple[float, ...]] = {
    "UTC": (0,),
    "GMT": (0,),
    "WET": (0,),
    "BST": (1,),
    "CET": (1,),
    "CEST": (2,),
    "EET": (2,),
    "EEST": (3,),
    "MSK": (3,),
    "IST": (5.5, 1, 2),
    "SGT": (8,),
    "HKT": (8,),
    "JST": (9,),
    "KST": (9,),
    "AEST": (10,),
    "AEDT": (11,),
    "NZST": (12,),
    "NZDT": (13,),
    "EST": (-5,),
    "EDT": (-4,),
    "ET": (-5, -4),
    "CST": (-6, 8),
    "CDT": (-5,),
    "CT": (-6, -5),
    "MST": (-7,),
    "MDT": (-6,),
    "MT": (-7, -6),
    "PST": (-8,),
    "PDT": (-7,),
    "PT": (-8, -7),
}
_ZONE = re.compile(
    rf" ?(?P<open>\()?(?P<name>{'|'.join(_OFFSETS)})(?![A-Za-z])"
    r"(?:(?P<sign>[-+−])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?!\d))?(?(open)\))"
)


class TimeZone(NamedTuple):
    end: int
    utc_offsets: tuple[int, ...]
    """The possible offsets, in minutes."""


def match_time_zone(text: str, start: int) -> TimeZone | None:
    """Return the zone, such as "PST" or "UTC+02:00", at the index `start` of `text`."""
    if re.match(r"Z\b", text[start : start + 2]):
        return TimeZone(start + 1, (0,))
    if not (match := _ZONE.match(text, start)):
        return None
    if not match["sign"]:
        return TimeZone(match.end(), tuple(int(60 * hours) for hours in _OFFSETS[match["name"]]))
    if match["name"] not in ("UTC", "GMT"):
        return None  # the start of a range, as in "9:00 EST-10:00 EST"
    minutes = 60 * int(match["hours"]) + int(match["minutes"] or 0)
    return TimeZone(match.end(), (minutes if match["sign"] == "+" else -minutes,))
