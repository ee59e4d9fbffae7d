"""What a class's record knows, apart from the decisions of staff. A run adds to it."""

from datetime import datetime
from difflib import SequenceMatcher
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from ..kit.config import Config
from ..tables import Table, squashed
from .roster import Person

Platform = Literal["plain", "canvas", "moodle", "gradescope"]


class WorksheetRow(Struct, kw_only=True, omit_defaults=True, frozen=True):
    """What Moodle's worksheet says of one piece of work."""

    modified: str = ""
    """In ISO form or, if it cannot be read, as it is written."""
    status: str = ""


class Upload(Struct, kw_only=True, omit_defaults=True):
    """The latest work that was handed in under one name."""

    platform: Platform
    people: list[Person]
    fingerprint: str
    files: dict[str, str] | None = None
    """The digest of each, by its path. None where the record has only the result."""
    unreadable: tuple[Literal["rejected", "error"], str] | None = None
    since: int = 0
    """The run that first brought these files."""
    runs: list[int] = []
    """Those that were given anything under this name."""
    submitted: datetime | None = None
    is_marked_late: bool | None = None
    """What Canvas says. It gives no time."""
    attachment: int = 0
    """Canvas's number for its newest file, which rises with time."""
    worksheet: WorksheetRow | None = None
    earlier_times: list[str] = []
    """Those that worksheets gave for earlier work, and so cannot be this work's."""
    earlier_work: dict[str, str] = {}
    """By fingerprint, each with the time that a worksheet gave for it."""
    is_named: bool = False
    """Staff gave these files, in place of those that were downloaded."""
    seen_in: dict[str, str] = {}
    """For each download, by its path: what it last held under this name."""
    last_downloaded: str = ""
    doubts: dict[str, str] = {}
    """Reasons to think that this is not the work that should count, by cause."""

    def is_later_than(self, other: "Upload") -> bool:
        """By the platform's own evidence, or else by which came to the record later."""
        if self.submitted and other.submitted and self.submitted != other.submitted:
            return self.submitted > other.submitted
        if self.attachment and other.attachment and self.attachment != other.attachment:
            return self.attachment > other.attachment
        return self.since > other.since


class Extension(Struct, kw_only=True, omit_defaults=True):
    """A student's row of an extensions file. A time that named no zone is kept without one."""

    person: Person
    until: str = ""
    hours: float = 0
    submitted: str = ""
    submitted_work: str | None = None
    """The fingerprint of the work that `submitted` was given for."""


class Student(Struct, kw_only=True, omit_defaults=True):
    name: str
    id: str = ""
    email: str = ""
    key: str
    """Unique in the class, and safe as a file's name."""
    submission: str | None = None
    problem: str | None = None
    """Why the submission could not be matched with the roster."""
    possible_work: list[str] = []
    """Unmatched submissions that may be this student's."""
    doubts: dict[str, str] = {}
    """As an upload's, but found by holding it against the others and the roster."""
    canvas_id: str | None = None
    submitted: datetime | None = None
    due: datetime | None = None
    is_marked_late: bool | None = None
    unclear_time: str | None = None

    @property
    def work(self) -> str:
        """What decisions are filed under. A group shares it."""
        return self.submission or self.key

    @property
    def identifiers(self) -> list[str]:
        return list(filter(None, [self.id, self.email])) or [f"name {self.name}"]


class Book(Struct, kw_only=True):
    config: Config
    """Without the seed."""
    checks: str = ""
    """The version of the assignment that results must have been graded with."""
    assignment_folders: list[str] = []
    """Where it was last found: from the folder of results, and in full."""
    written_keys: list[str] = []
    """The identity of each written question, which outlasts its position."""
    is_class: bool = False
    """Sheets are written for it."""
    runs: int = 0
    uploads: dict[str, Upload] = field(default_factory=dict)
    roster: list[Person] | None = None
    gradebook: Table | None = None
    """Canvas's."""
    worksheet: Table | None = None
    """Moodle's."""
    is_worksheet_day_first: bool | None = None
    rosters_seen: dict[str, str] = {}
    """For each, by its path: a fingerprint of what it last held."""
    canvas_column: str | None = None
    extensions: list[Extension] = []
    dropped: list[Person] = []
    dropped_work: list[str] = []
    students: list[Student] = []
    """Worked out from the fields above, by `enrol`."""
    renamed: dict[str, str] = {}
    """For work that has been filed under another name before: the name that it has now."""
    filed_under: dict[str, str] = {}
    """By a student's identifier: what their work was last called."""
    config_of_format_1: Config | None = None
    """What any marks that still come in that format were given under."""

    @property
    def submissions(self) -> dict[str, Upload]:
        """The work that counts for someone, by its name."""
        names = filter(None, (student.submission for student in self.students))
        return {name: self.uploads[name] for name in names}

    def under(self, config: Config) -> "Book":
        """The same class, with the assignment as it is now."""
        keys = written_keys(config, self.config, self.written_keys)
        return replace(self, config=config.shareable(), written_keys=keys)


def written_keys(config: Config, earlier: Config, keys: list[str]) -> list[str]:
    """A question is known by its title. One with a new title takes the identity of the likeliest
    that has gone. Its marks are then held back, so a wrong guess costs nothing."""
    known = dict(zip(_titles(earlier), keys, strict=False))
    titles = _titles(config)
    gone = [key for title, key in known.items() if title not in titles]
    new = [title for title in titles if title not in known]
    likeness = {(t, key): SequenceMatcher(None, t, key).ratio() for t in new for key in gone}
    for title, key in sorted(likeness, key=lambda pair: -likeness[pair]):
        if title not in known and key in gone:
            known[title] = key
            gone.remove(key)
    taken = {known[title] for title in titles if title in known}
    return [known.get(title) or (f"{title} again" if title in taken else title) for title in titles]


def _titles(config: Config) -> list[str]:
    titles = [squashed(each.title) for each in config.written]
    return [f"{title} {titles[:i].count(title) + 1}" for i, title in enumerate(titles)]
