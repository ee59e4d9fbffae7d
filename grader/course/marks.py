"""Every decision that staff have made: marks, overrides, rubric items and lateness.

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

Kind = Literal["mark", "override", "item", "lateness", "acceptance"]
Basis = dict[str, str]
"""What a decision rested on: a fingerprint of each part, under the words that name it."""


class Decision(Struct, kw_only=True, frozen=True):
    kind: Kind
    subject: str
    """The work or, for a rubric item, the item's own id."""
    question: str
    """For lateness: "submitted", "due" or "waiver". For an acceptance: the doubt's cause."""
    points: float | None = None
    """A mark without them is full marks less its items."""
    items: list[str] = []
    moment: datetime | None = None
    people: list[str] = []
    """The identifiers of those who keep an extension, whatever work they go on to hand in."""
    is_withdrawn: bool = False
    text: str = ""
    basis: Basis = {}
    replaces: list[str] = []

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


class Marks:
    """The log, indexed."""

    def __init__(self, renamed: Mapping[str, str]) -> None:
        self._renamed = renamed
        self.log: list[Entry] = []
        self._entries: dict[tuple[str, str], dict[str, list[Entry]]] = defaultdict(dict)
        self._replaced: set[str] = set()
        self._items: dict[str, dict[str, None]] = defaultdict(dict)

    def extend(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.subject in self._renamed:
                entry = replace(entry, subject=self._renamed[entry.subject])
            self.log.append(entry)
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

    def questions(self, kind: Kind, subject: str) -> list[str]:
        """Those that have ever had a decision of this kind."""
        return list(self._entries.get((kind, subject), ()))

    def rubric(self, question: str) -> list[str]:
        """Its items' ids, in the order that they were added."""
        return list(self._items.get(question, ()))
