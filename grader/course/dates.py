"""Dates as people type them. One that could mean two moments is refused."""

import re
from collections.abc import Iterable
from datetime import datetime, timezone, tzinfo
from typing import Any

_ADVICE = "Write it like 2027-02-01 23:59"


def day_order(cells: Iterable[str]) -> bool | None:
    """Whether a file's dates put the day first, where those such as 2/15/2027 settle it."""
    dates = (re.search(r"(?<![\d./:-])(\d\d?)[./-](\d\d?)[./-]\d\d", cell) for cell in cells)
    orders = {int(date[1]) > 12 for date in dates if date and max(map(int, date.groups())) > 12}
    return orders.pop() if len(orders) == 1 else None


def read_date(text: str, zone: tzinfo | None, is_day_first: bool | None = None) -> datetime:
    """A day without a time means its end. Raises ValueError, with words for the user."""
    # The library reads "UTC+2" as POSIX does, which is as two hours behind.
    tidy = re.sub(r"(?:UTC|GMT)\s*(?=[+-]\d)", "", text.strip(), flags=re.IGNORECASE)
    if re.fullmatch(r"[\d.,]+", tidy) and not re.fullmatch(r"\d{8}|\d+\.\d+\.\d+", tidy):
        raise ValueError(f"{text!r} is a number, not a date. {_ADVICE}.")
    starts_with_year = bool(re.match(r"\d{4}", tidy))
    try:
        usual = _parse(tidy, datetime(2000, 1, 1), day_first=False)
        day_first = _parse(tidy, datetime(2000, 1, 1), day_first=not starts_with_year)
        other_gaps = _parse(tidy, datetime(2004, 3, 3, 5), day_first=False)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is not a date in a known time zone. {_ADVICE} +01:00."
        ) from None
    if usual != day_first and is_day_first is None:
        raise ValueError(f"{text!r} is ambiguous: {usual:%d %B} or {day_first:%d %B}? {_ADVICE}.")
    if usual.date() != other_gaps.date():
        raise ValueError(f"{text!r} lacks a day, a month or a year. {_ADVICE}.")
    usual = day_first if is_day_first else usual
    if usual.hour != other_gaps.hour:
        usual = usual.replace(hour=23, minute=59, second=59)
    return usual if usual.tzinfo else usual.replace(tzinfo=zone)


def _parse(text: str, default: datetime, *, day_first: bool) -> datetime:
    from dateutil import parser

    return parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> Any:
    if offset is None and name is not None:
        raise ValueError(name)  # CST and IST each name several zones.
    return timezone.utc if offset == 0 else offset
