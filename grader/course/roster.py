"""Who is in the class. A Canvas gradebook, a Moodle worksheet or any list of ids serves."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..tables import Row, Table, read_table, squashed

_IDS = "id identifier sid studentid studentnumber userid sisuserid idnumber".split()
_LOGINS = "sisloginid login username netid".split()
_EMAILS = "email emailaddress".split()
_NAMES = "student name fullname studentname".split()
_GIVEN, _FAMILY = ["firstname", "givenname"], ["lastname", "surname", "familyname"]
IDENTIFYING = [*_IDS, *_LOGINS, *_EMAILS, *_NAMES, *_GIVEN, *_FAMILY]


@dataclass(eq=False)
class Person:
    name: str = ""
    id: str = ""
    email: str = ""
    group: str = ""
    other_ids: tuple[str, ...] = ()
    row: Row | None = None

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
    group = table.value(row, "group", "groupname", "team")
    return Person(name.strip(), first, table.value(row, *_EMAILS), group, tuple(others), row)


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


def read_roster(path: Path) -> tuple[Table, Directory]:
    table = read_table(path, IDENTIFYING, "a column such as ID, Email or Name (in English)")
    people: dict[str, Person] = {}
    for row in table.rows:
        person = person_in(table, row)
        if not str(person) or (squashed(person.name) == "pointspossible" and not person.id):
            continue  # Canvas puts rows of its own under the header.
        key = next(iter(person.identifiers), f"row {row.number}").casefold()
        twin = people.setdefault(key, person)
        if twin.row and twin.row.cells != row.cells:
            raise table.error(row, f"{key} is also on row {twin.row.number}.")
    return table, Directory(list(people.values()))
