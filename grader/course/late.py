"""What lateness costs."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from ..kit.config import Late


@dataclass(frozen=True)
class Lateness:
    days: int
    """Days begun since the due time, or 0 within the grace period."""
    share: float

    def penalty(self, score: float) -> float:
        return round(score * self.share, 4)


def lateness(policy: Late | None, submitted: datetime, due: datetime) -> Lateness:
    rule = policy or Late(rate_per_day=0)
    overdue = timedelta(seconds=submitted.timestamp() - due.timestamp())
    if overdue <= timedelta(minutes=rule.grace_minutes):
        return Lateness(0, 0.0)
    days = math.ceil(overdue / timedelta(days=1))
    return Lateness(days, round(min(rule.cap, days * rule.rate_per_day), 6))
