"""Rewriting the timestamps of common programs in the few forms that `dates` reads."""

import re

import numpy as np
import pyarrow.compute as pc

from sugar_cli.core.arrays import Booleans
from sugar_cli.tables.cells.words import is_short, matches, rewritten, with_ascii_digits
from sugar_cli.tables.files.source import Cells

# Three numbers, or two beside a word, or a long one.
_WORTH_TIDYING = r"\D*(\d+\D+\d+\D+\d.*|\d+\D\D\D+\d+\D?|\d{8}....+)"
_GROUPED = r"[^:]*\d[.,' ]\d{3}[.,' ]\d[^:]*"  # an amount, such as $1,234.50
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_OFFSET = r"[-+]\d\d(?::?\d\d)?"
_TIDYING = (
    (r"[\s\pZ]+", " "),
    (r"\p{Cf}|^[\[\"']|[\"']$| m=[-+][\d.]+$", ""),  # Go adds its monotonic clock
    (r" ?(\([^)]*\)|\[[^]]*]|])$| [a-z]+(/[a-z_-]+)+$", ""),  # [Europe/Paris] and the like
    (r"^(\d{4})\. ?(\d\d?)\. ?(\d\d?)\.?", r"\1-\2-\3"),  # in Korean and Hungarian
    (r"(?:오전|上午|午前) ?([\d:]+)$", r" \1 am"),
    (r"(?:오후|下午|午後) ?([\d:]+)$", r" \1 pm"),
    (r" uhr$|( [a-z.]+)+ time$", ""),  # Pacific Standard Time
    (r"(\d{4},? \d\d?)[.h](\d\d)$", r"\1:\2"),
    (r"([ap])\. m\.", r"\1m"),
    (r"(\d(?:st|nd|rd|th)) of ", r"\1 "),
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)[t_ -]?(\d\d):?(\d\d):?(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)[t_ ]?(\d\d):?(\d\d)", r"\1-\2-\3 \4:\5"),
    (r"^(\d{4}):(\d\d):(\d\d) ", r"\1-\2-\3 "),  # in a photograph's Exif data
    # DB2, Oracle and the names of files have no colons in the time.
    (r"^([^:]{6,}\d)[t_ -](\d\d?)\.(\d\d)\.(\d\d)", r"\1 \2:\3:\4"),
    (r"^([^:]{6,}\d)[t_ -](\d\d)-(\d\d)-(\d\d)", r"\1 \2:\3:\4"),
    (r"(\d:\d\d:\d\d)[,:](\d{3,9})", r"\1.\2"),  # as Python's logging and SQL Server write them
    (r"(\d:\d\d:\d\d),(\d)", r"\1.\2"),
    (r"^([^:]{6,}[ t]\d\d?)( ?[ap]m|z)?$", r"\1:00\2"),  # an hour alone
    (r"(\d:\d\d\S* ?(?:[ap]m )?(?:gmt|utc)?[-+])(\d(?::\d\d)?)$", r"\10\2"),
    (r"(\d:\d\d\S* ?[-+]\d\d:\d\d):\d\d$", r"\1"),
    (rf"({_TIME} ?{_OFFSET}) (?:[a-z]{{2,5}}|{_OFFSET})$", r"\1"),  # Go names the zone twice
    (rf"({_TIME}) (\d{{4}}) ({_OFFSET}|[a-z]{{3,4}})$", r"\1 \3 \2"),  # Git puts it last
    (rf"({_TIME}) (gmt|utc) ({_OFFSET})$", r"\1\3"),
    (rf"^({_TIME}),? (.{{6,}})$", r"\2 \1"),
    (r" - | +", " "),
)
_DOT_NET = r"\\?/date\((-?\d{1,14})(?:([-+])(\d\d)(\d\d))?\)\\?/"


def tidied(text: Cells) -> tuple[Cells, Booleans]:
    """The cells that may be timestamps, rewritten, and which they are. `text` is in lower case."""
    text = with_ascii_digits(text)
    chosen = is_short(text) & matches(text, _WORTH_TIDYING) & ~matches(text, _GROUPED)
    text = text.filter(chosen)
    if len(text):
        text = rewritten(text, matches(text, _DOT_NET), _from_dot_net)
        for pattern, replacement in _TIDYING:
            text = pc.replace_substring_regex(text, pattern, replacement)
    return text, chosen


def _from_dot_net(cell: str) -> str:
    """Its JSON counts milliseconds in UTC, and then gives the offset."""
    [(count, sign, hours, minutes)] = re.findall(_DOT_NET, cell)
    east = int(f"{sign}1") * (60 * int(hours) + int(minutes)) if sign else 0
    local = str(np.datetime64(int(count) + 60_000 * east, "ms")).lower()
    return f"{local}{sign}{hours}{minutes}" if sign else f"{local}z"
