"""Who is in the class. A Canvas gradebook, a Moodle worksheet or any list of ids serves."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ..tables import Row, Table, read_table, squashed

_IDS = "id identifier canvasuserid sid studentid studentnumber userid sisuserid idnumber".split()
_LOGINS = "sisloginid loginid login username netid".split()
_EMAILS = "email emailaddress".split()
_NAMES = "student name fullname studentname".split()
_GIVEN, _FAMILY = ["firstname", "givenname"], ["lastname", "surname", "familyname"]
GROUPS = "group groupname team".split()
IDENTIFYING = [*_IDS, *_LOGINS, *_EMAILS, *_NAMES, *_GIVEN, *_FAMILY]


@dataclass(eq=False)
class Person:
    name: str = ""
    id: str = ""
    email: str = ""
    group: str = ""
    other_ids: tuple[str, ...] = ()

    @property
    def identifiers(self) -> list[str]:
        return [each for each in (self.id, self.email, *self.other_ids) if each]

    def __str__(self) -> str:
        return self.name or next(iter(self.identifiers), "")


def person_in(table: Table, row: Row) -> Person:
    ids = [
        re.sub(r"(?i)^participant\s*|^'|(?<=\d)[.,]0+$", "", each)
        for each in table.values(row, _IDS)
    ]
    for each in ids[:1]:
        if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", each):
            raise table.error(
                row, f"a spreadsheet has rounded the id to {each}. Format the column as text."
            )
    name = table.value(row, *_NAMES) or f"{table.value(row, *_GIVEN)} {table.value(row, *_FAMILY)}"
    first, *others = ids + table.values(row, _LOGINS) or [""]
    group = unicodedata.normalize("NFKC", table.value(row, *GROUPS)).casefold()
    return Person(name.strip(), first, table.value(row, *_EMAILS), group, tuple(others))


def _loose(identifier: str) -> str:
    """Spreadsheets drop leading zeros, and put separators into long numbers."""
    digits = re.sub(r"(?<=\d)[,.'\s](?=\d{3}\b)", "", identifier)
    return digits.lstrip("0") or "0" if digits.isdecimal() else identifier.casefold()


def name_words(name: str) -> list[str]:
    return sorted(filter(None, map(squashed, re.split(r"[\s,_.-]+", name))))


class Directory:
    """Finds people. More than one answer means that the question was ambiguous."""

    def __init__(self, people: list[Person]) -> None:
        self.people = people
        self._index: dict[tuple[str, str], dict[Person, None]] = defaultdict(dict)
        for person in people:
            keys = [("main id", _loose(person.id)), ("group", squashed(person.group))]
            keys += [("exact", each) for each in person.identifiers]
            keys += [("loose", _loose(each)) for each in person.identifiers]
            keys += [("mailbox", person.email.partition("@")[0].casefold())]
            keys += [("name", " ".join(name_words(person.name)))]
            for key in keys:
                self._index[key][person] = None

    def _first(self, *keys: tuple[str, str]) -> list[Person]:
        return next((list(self._index[key]) for key in keys if key[1] and key in self._index), [])

    def with_main_id(self, identifier: str) -> list[Person]:
        return self._first(("main id", _loose(identifier)))

    def with_id(self, identifier: str) -> list[Person]:
        return self._first(("exact", identifier), ("loose", _loose(identifier)))

    def in_group(self, name: str) -> list[Person]:
        return self._first(("group", squashed(name)))

    def called(self, text: str) -> list[Person]:
        """By anything that a person might type for a student."""
        name = " ".join(name_words(text))
        return self.with_id(text) or self._first(("mailbox", text.casefold()), ("name", name))

    def like(self, person: Person) -> list[Person]:
        """By name only where there is nothing better to go by."""
        if not person.identifiers:
            return self.called(person.name)
        found = [people for each in person.identifiers if (people := self.with_id(each))]
        agreed = (
            [each for each in found[0] if all(each in people for people in found)] if found else []
        )
        return agreed or list(dict.fromkeys(each for people in found for each in people))


def read_roster(path: Path) -> Table:
    return read_table(path, IDENTIFYING, "a column such as ID, Email or Name (in English)")


def is_gradebook(table: Table) -> bool:
    return len(table.columns(["id", "section", "sisloginid"])) == 3


def is_worksheet(table: Table) -> bool:
    is_to_fill_in = len(table.columns(["identifier", "grade"])) == 2
    return is_to_fill_in or bool(table.columns(["lastmodifiedsubmission"]))


def people_in(table: Table) -> dict[Person, Row]:
    people: dict[str, tuple[Person, Row]] = {}
    for row in table.rows:
        person = person_in(table, row)
        if not str(person) or (squashed(person.name) == "pointspossible" and not person.id):
            continue  # Canvas puts rows of its own under the header.
        key = next(iter(person.identifiers), f"row {row.number}").casefold()
        _, twin = people.setdefault(key, (person, row))
        if [*map(str.strip, twin.cells)] != [*map(str.strip, row.cells)]:
            raise table.error(row, f"{key} is also on row {twin.number}.")
    return dict(people.values())


def merged_people(known: list[Person], table: Table) -> list[Person]:
    """A later roster updates those whom it has, adds the new, and drops nobody."""
    people, updates = list(people_in(table)), dict[Person, Person]()
    earlier = Directory(known)
    for person in people:  # An id outranks an email, which two students may share.
        if len(found := earlier.with_main_id(person.id)) == 1:
            updates.setdefault(found[0], person)
    others, placed = Directory([p for p in known if p not in updates]), set(updates.values())
    for person in (each for each in people if each not in placed):
        nameless = [each for each in others.called(person.name) if not each.identifiers]
        if len(found := others.like(person) or nameless) == 1:
            updates.setdefault(found[0], person)
    placed = set(updates.values())
    kept = [_updated(old, updates[old], table) if old in updates else old for old in known]
    return kept + [person for person in people if person not in placed]


def _updated(old: Person, new: Person, table: Table) -> Person:
    # A platform's own number is the one that its downloads and its import go by.
    main = (new.id if is_gradebook(table) or is_worksheet(table) else old.id) or new.id or old.id
    others = dict.fromkeys([*new.other_ids, new.id, *old.other_ids, old.id])
    return replace(
        old,
        name=new.name or old.name,
        id=main,
        email=new.email or old.email,
        group=new.group if table.columns(GROUPS) else old.group,
        other_ids=tuple(each for each in others if each and each != main),
    )


def merged_table(known: Table | None, table: Table) -> Table:
    """An export of one section leaves the other sections' rows as they were."""
    if known is None:
        return table
    present, rows = Directory(list(people_in(table))), list(table.rows)
    for person, row in people_in(known).items():
        if not present.like(person):
            cells = dict(zip(known.keys, row.cells, strict=True))
            rows.append(Row(row.number, [cells.get(key, "") for key in table.keys]))
    return Table(table.name, table.header, rows)
