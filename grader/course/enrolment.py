"""Matches a download with a roster. Nobody is dropped, and nobody is guessed."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from ..errors import StaffError
from ..files import Files
from ..kit.config import Config
from ..submission.files import Submission, read_entries
from ..text import listed, one_line
from .book import Book, Student
from .deadlines import apply_deadlines
from .downloads import Upload, find_uploads
from .items import folder_items, zip_items
from .roster import Directory, Person, name_words, read_roster

# These lie beside the students' folders.
_TAKEN = {"code", "feedback"}
_OUR_ENDINGS = ".csv", ".html", ".json", ".sqlite"


@contextmanager
def open_class(
    source: Path, config: Config, roster_path: Path | None, extensions: Path | None
) -> Iterator[tuple[Book, list[Submission]]]:
    """The submissions can be read for as long as this is open."""
    table, roster = read_roster(roster_path) if roster_path else (None, Directory([]))
    with ExitStack() as stack:
        if source.is_dir():
            lists = {p.resolve() for p in (roster_path, extensions) if p}
            items = [
                item for item in folder_items(source) if (source / item.name).resolve() not in lists
            ]
        else:
            try:
                archive = stack.enter_context(zipfile.ZipFile(source))
            except zipfile.BadZipFile:
                raise StaffError(f"{source} is neither a folder nor a whole zip.") from None
            items = zip_items(archive, archive.infolist())
        uploads = find_uploads(items, roster, may_be_wrapped=not source.is_dir())
        if not uploads:
            raise StaffError(f"{source} holds no submissions.")
        named = dict(zip(_names(uploads), uploads, strict=True))
        students = _enrol(named, roster if table else None)
        apply_deadlines(students, config.late, table, extensions)
        submissions = [
            Submission(name, partial(_read, name, upload)) for name, upload in named.items()
        ]
        yield Book(config=config, students=list(students.values()), roster=table), submissions


def _read(name: str, upload: Upload) -> Files:
    try:
        return read_entries(name, upload.entries())
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise OSError(f"the class's zip is damaged ({error})") from error


def safe_name(text: str) -> str:
    name = re.sub(r"""[\x00-\x1f\x7f-\x9f/\\:*?"<>|\u202a-\u202e\ud800-\udfff]""", "_", text)
    name = name.encode()[:120].decode(errors="ignore").strip(" .").lstrip("-") or "_"
    return f"{name}_" if name.lower() in _TAKEN or name.lower().endswith(_OUR_ENDINGS) else name


def _label(person: Person) -> str:
    words = re.findall(r"[^\W_]+", person.name)
    return "-".join(filter(None, ["-".join(words)[:40], person.id or person.email])).lower()


def _names(uploads: list[Upload]) -> list[str]:
    """From the people and not from the attempt, so that marks find a resubmission."""
    names = [
        safe_name(
            u.people[0].name if u.platform == "plain" else "+".join(sorted(map(_label, u.people)))
        )
        for u in uploads
    ]
    if twice := [name for name, count in Counter(map(str.casefold, names)).items() if count > 1]:
        raise StaffError(
            f"Two submissions would both be called {twice[0]}. Keep one, or rename one."
        )
    return names


def _enrol(uploads: dict[str, Upload], roster: Directory | None) -> dict[Person, Student]:
    claims: dict[Person, list[str]] = {person: [] for person in (roster.people if roster else [])}
    problems: dict[Person, str] = {}
    for name, upload in uploads.items():
        for author in upload.people:
            found, is_group = _identify(author, upload, roster) if roster else ([author], False)
            if len(found) != 1 and not is_group:
                several = f"It could be {listed(map(_label, found))}." if found else ""
                problems[author], found = several or "It is not on the roster.", [author]
            for person in found:
                claims.setdefault(person, []).append(name)
    students: dict[Person, Student] = {}
    for person, names in claims.items():
        if len(names) > 1:  # Which one counts is for a TA to say.
            for name in names:
                twin = Person(person.name, person.id, person.email)
                students[twin] = _student(
                    twin, name, uploads[name], f"One student has {listed(names)}."
                )
            names = []
        own = next(iter(names), None)
        students[person] = _student(person, own, uploads.get(own or ""), problems.get(person))
    sharers, keys = Counter(student.submission for student in students.values()), Counter[str]()
    for student in sorted(students.values(), key=lambda student: student.submission is None):
        if student.submission and sharers[student.submission] == 1:
            student.key = student.submission
        keys[student.key.casefold()] += 1
        if (count := keys[student.key.casefold()]) > 1:
            student.key += f"-{count}"
    return students


def _identify(author: Person, upload: Upload, roster: Directory) -> tuple[list[Person], bool]:
    """Who on the roster this may be, and whether they are a group that shares the work."""
    if upload.platform in ("plain", "gradescope"):
        return roster.like(author), False
    holders = roster.with_main_id(author.id) if author.id else []
    # Canvas drops punctuation, so the name may fit several groups. The uploader's is the one.
    members = roster.in_group(author.name)
    if upload.platform == "canvas" and holders:
        members = [each for each in members if each.group == holders[0].group]
    elif len({each.group for each in members}) > 1 or upload.platform == "moodle":
        members = [each for each in members if each.group.replace("_", " ") == author.name]
    if members:
        return members, True
    if upload.platform == "canvas":
        return holders, False
    # Moodle numbers groups and participants separately, so a number alone could be another's.
    words = {*name_words(author.name)}
    return [
        p
        for p in holders
        if not p.name or words == {"participant"} or words & {*name_words(p.name)}
    ], False


def _student(
    person: Person, name: str | None, upload: Upload | None, problem: str | None
) -> Student:
    is_from_canvas = upload and upload.platform == "canvas" and person.id.isdecimal()
    return Student(
        name=one_line(str(person)),
        id=one_line(person.id),
        email=one_line(person.email),
        key=safe_name(_label(person)),
        submission=name,
        problem=problem and one_line(problem),
        roster_row=person.row.number if person.row else None,
        canvas_id=person.id if is_from_canvas and not problem else None,
        submitted=upload.submitted if upload else None,
        is_marked_late=bool(upload and upload.is_marked_late),
    )
