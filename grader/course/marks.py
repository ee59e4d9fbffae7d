"""Every decision that staff have made: marks, overrides, prices, rubric items and lateness.

Nothing is ever changed or removed. An entry names those that it replaces, so merging two logs is
taking their union, and two entries on one subject that nothing replaces are a conflict.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import asdict, replace

TOTAL = "total score"

Kind = Literal["mark", "override", "item", "price", "lateness", "acceptance"]
Basis = dict[str, str]
"""What a decision rested on: a fingerprint of each part, under the words that name it."""


class Decision(Struct, kw_only=True, frozen=True):
    kind: Kind
    subject: str
    """The work; or a rubric item's own id; or the group that a price is for."""
    question: str
    """For lateness: "submitted", "due" or "waiver". For an acceptance: the doubt's cause."""
    points: float | None = None
    """A mark without them is full marks, less its items, plus its adjustment."""
    items: list[str] = []
    adjustment: float = 0.0
    group: str = ""
    """The group whose price this override gives or, if it is withdrawn, declines."""
    moment: datetime | None = None
    people: list[str] = []
    """The identifiers of those who keep an extension, whatever work they go on to hand in."""
    is_withdrawn: bool = False
    text: str = ""
    basis: Basis = {}
    replaces: list[str] = []

    @property
    def is_about_one_work(self) -> bool:
        return self.kind not in ("item", "price") and not self.people

    def by(self, who: str) -> "Entry":
        fields = {name: getattr(self, name) for name in Decision.__struct_fields__}
        return Entry(who=who, **fields)


class Entry(Decision, kw_only=True, frozen=True):
    who: str
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    at: datetime = field(default_factory=lambda: datetime.now(timezone.utc))

    def again(self, **changes: Any) -> Decision:
        fields = {k: v for k, v in asdict(self).items() if k in Decision.__struct_fields__}
        return Decision(**fields | changes)

    def withdrawal(self, **changes: Any) -> Decision:
        emptied = self.again(points=None, items=[], adjustment=0.0, text="", moment=None)
        return replace(emptied, is_withdrawn=True, **{"replaces": [self.id]} | changes)


class Marks:
    """The log, indexed."""

    def __init__(self, renamed: Mapping[str, str]) -> None:
        self._renamed = renamed
        self.log: list[Entry] = []
        self.by_id: dict[str, Entry] = {}
        self._entries: dict[tuple[str, str], dict[str, list[Entry]]] = defaultdict(dict)
        self._replaced: set[str] = set()
        self._items: dict[str, dict[str, None]] = defaultdict(dict)

    def extend(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.subject in self._renamed:
                entry = replace(entry, subject=self._renamed[entry.subject])
            self.log.append(entry)
            self.by_id[entry.id] = entry
            self._replaced.update(entry.replaces)
            for subject in (entry.subject, *(f"/{each}" for each in entry.people)):
                self._entries[entry.kind, subject].setdefault(entry.question, []).append(entry)
            if entry.kind == "item":
                self._items[entry.question][entry.subject] = None

    def standing(
        self, kind: Kind, subject: str, question: str, people: Iterable[str] = ()
    ) -> list[Entry]:
        """The entries that nothing replaces, oldest first."""
        keys = [(kind, each) for each in (subject, *(f"/{each}" for each in people))]
        found = (e for key in keys for e in self._entries.get(key, {}).get(question, ()))
        entries = {entry.id: entry for entry in found}.values()
        return sorted(
            (e for e in entries if e.id not in self._replaced), key=lambda e: (e.at, e.id)
        )

    def beside(self, entry: Entry) -> list[Entry]:
        """The standing entries that decide the same thing as this one."""
        return self.standing(entry.kind, entry.subject, entry.question, entry.people)

    def in_groups(self) -> list[Entry]:
        """The standing overrides that give a group's price, or decline it."""
        return [each for each in self.log if each.group and each.id not in self._replaced]

    def questions(self, kind: Kind, subject: str) -> list[str]:
        """Those that have ever had a decision of this kind."""
        return list(self._entries.get((kind, subject), ()))

    def rubric(self, question: str) -> dict[str, list[Entry]]:
        """The standing versions of each item that is not deleted, in the order of adding."""
        items = {id: self.standing("item", id, question) for id in self._items.get(question, ())}
        return {id: each for id, each in items.items() if not all(e.is_withdrawn for e in each)}
