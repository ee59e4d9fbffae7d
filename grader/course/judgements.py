"""What the log says of one mark, override or time, and whether that still holds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..text import add_up
from . import basis
from .marks import Basis, Decision, Entry, Marks


@dataclass(frozen=True)
class Judgement:
    basis: Basis
    """What a decision made now would rest on."""
    standing: list[Entry] = field(default_factory=list)
    entry: Entry | None = None
    """The latest decision, unless there is none or it was withdrawn."""
    decided: float | None = None
    """Its points, as they were given."""
    changed: list[str] = field(default_factory=list)
    """The parts of its basis that have changed since."""
    is_in_conflict: bool = False
    comments: list[str] = field(default_factory=list)
    items: list[Entry] = field(default_factory=list)
    """Of every standing mark that agrees with it, as they read now."""

    @property
    def holds(self) -> bool:
        return self.entry is not None and not (self.changed or self.is_in_conflict)

    @property
    def points(self) -> float | None:
        return self.decided if self.holds else None

    @property
    def replaces(self) -> list[str]:
        return [entry.id for entry in self.standing]


def judge(
    marks: Marks, standing: list[Entry], basis_of: Callable[[Entry | None], Basis]
) -> Judgement:
    """`basis_of` gives the present state of what an entry, or a new one, rests on."""
    now = basis_of(None)
    if not standing:
        return Judgement(now)
    changes = {entry.id: _changes(entry, basis_of(entry)) for entry in standing}
    # A decision on the present work outranks one on earlier work, whoever saw which.
    current = [entry for entry in standing if not changes[entry.id] and not entry.is_withdrawn]
    entries = [each for each in standing if each in current or each.is_withdrawn or not current]
    values = {(v, e.moment, e.is_withdrawn) for e in entries for v in worth(marks, e)}
    if len(values) > 1:
        return Judgement(now, standing, entries[-1], is_in_conflict=True)
    if (latest := entries[-1]).is_withdrawn:
        return Judgement(now, standing)
    comments = list(dict.fromkeys(entry.text for entry in entries if entry.text))
    ticked = dict.fromkeys(item for entry in entries for item in entry.items)
    versions = (marks.standing("item", item, latest.question)[-1:] for item in ticked)
    items = [item for each in versions for item in each if not item.is_withdrawn]
    value = values.pop()[0]
    return Judgement(now, standing, latest, value, changes[latest.id], False, comments, items)


def _changes(entry: Entry, now: Basis) -> list[str]:
    is_too_high = basis.POINTS in now and (entry.points or 0) > float(now[basis.POINTS])
    return basis.changed(entry.basis, now) or [basis.POINTS] * is_too_high


def worth(marks: Marks, entry: Decision) -> set[float | None]:
    """One value, unless TAs have changed one of its rubric items in different ways."""
    if entry.is_withdrawn:
        return {None}
    if entry.kind != "mark" or entry.points is not None:
        return {entry.points}
    versions = [marks.standing("item", item, entry.question) for item in entry.items]
    costs = [[version.points or 0 for version in each] or [0] for each in versions]
    full = float(entry.basis.get(basis.POINTS, 0))
    totals = (add_up([full, entry.adjustment, *(-pick(e) for e in costs)]) for pick in (min, max))
    return {min(full, max(0.0, total)) for total in totals}
