"""What a class's record knows, apart from the decisions of staff. A run adds to it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from ..kit.config import Config
from ..tables import Table, squashed
from .roster import Person

Platform = Literal["plain", "canvas", "moodle", "gradescope"]


class WorksheetRow(Struct, kw_only=True, omit_defaults=True, frozen=True):
    """What Moodle's worksheet says of one piece of work, as it is written there."""

    modified: str = ""
    status: str = ""
    is_day_first: bool | None = None


class Upload(Struct, kw_only=True, omit_defaults=True):
    """The latest work that was handed in under one name."""

    platform: Platform
    people: list[Person]
    fingerprint: str
    files: dict[str, str] | None = None
    """The digest of each, by its path. None where the record has only the result."""
    unreadable: tuple[Literal["rejected", "error"], str] | None = None
    run: int = 0
    """The last run that brought it. A student's work is that of their latest."""
    submitted: datetime | None = None
    is_marked_late: bool | None = None
    """What Canvas says. It gives no time."""
    attachment: int = 0
    """Canvas's number for its newest file, which rises with time."""
    worksheet: WorksheetRow | None = None
    earlier_times: list[str] = []
    """Those that worksheets gave for earlier work, and so cannot be this work's."""
    earlier_fingerprints: list[str] = []
    seen_in: dict[str, str] = {}
    """For each download, by its path: what it last held under this name."""
    doubts: dict[str, str] = {}
    """Reasons to think that this is not the work that should count, by cause."""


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
    canvas_id: str | None = None
    submitted: datetime | None = None
    due: datetime | None = None
    is_marked_late: bool | None = None
    unclear_time: str | None = None

    @property
    def work(self) -> str:
        """What decisions are filed under. A group shares it."""
        return self.submission or self.key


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
    canvas_column: str | None = None
    extensions: list[Extension] = []
    dropped: list[Person] = []
    dropped_work: list[str] = []
    students: list[Student] = []
    """Worked out from the fields above, by `enrol`."""
    renamed: dict[str, str] = {}
    """For work that has been filed under another name before: the name that it has now."""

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
    """A question is known by its title. One that was only retitled keeps its place's identity."""
    known = dict(zip(_titles(earlier), keys, strict=False))
    titles = _titles(config)
    gone = [key for title, key in known.items() if title not in titles]
    new = [title for title in titles if title not in known]
    if len(gone) == len(new):
        known |= dict(zip(new, gone, strict=True))
    taken = {known[title] for title in titles if title in known}
    return [known.get(title) or (f"{title} again" if title in taken else title) for title in titles]


def _titles(config: Config) -> list[str]:
    titles = [squashed(each.title) for each in config.written]
    return [f"{title} {titles[:i].count(title) + 1}" for i, title in enumerate(titles)]
