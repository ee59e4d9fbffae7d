"""The feedback pages of final scores, zipped as Moodle's and Canvas's bulk uploads take them."""

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from ..course.book import Book
from ..course.grades import Grade
from ..course.platforms import rows_by_student
from ..course.roster import name_words
from ..files import replacing

Names = Iterator[tuple[Grade, str]]


def _letters(name: str, between: str) -> str:
    """Both platforms split a file's name at underscores, and take its first number for an id."""
    return between.join(re.findall(r"[^\W\d_]+", name))[:60]


def _for_moodle(book: Book, grades: list[Grade]) -> Names:
    """It goes by the participant's number. A group's members have theirs only in the worksheet."""
    listed = rows_by_student(book, book.worksheet) if book.worksheet else {}
    members = Counter(student.submission for student in book.students)
    for grade in grades:
        student, upload = grade.student, book.uploads.get(grade.student.submission or "")
        ids = [student.id] if student.key in listed else []
        if not book.worksheet and upload and upload.platform == "moodle":
            # Moodle numbers groups apart from people, so only one's own number will do.
            is_own = members[student.submission] == 1 and not student.problem
            ids = [
                p.id
                for p in upload.people
                if is_own and name_words(p.name) == name_words(student.name)
            ]
        for id in filter(str.isdecimal, ids):
            name = _letters(student.name, " ") or "Participant"
            yield grade, f"{name}_{id}_assignsubmission_file_/feedback.html"


def _for_canvas(book: Book, grades: list[Grade]) -> Names:
    """It adds a comment only to a submission that has the attachment which the name gives."""
    for grade in grades:
        student, upload = grade.student, book.uploads.get(grade.student.submission or "")
        if upload and upload.platform == "canvas" and upload.attachment:
            [sender] = upload.people
            if sender.name == "anon":
                yield grade, f"anon_{sender.id}_{upload.attachment}_feedback.html"
            elif student.canvas_id:
                name = _letters(student.name, "").lower().removeprefix("anon") or "student"
                yield grade, f"{name}_{student.canvas_id}_{upload.attachment}_feedback.html"


ARCHIVES: dict[str, Callable[[Book, list[Grade]], Names]] = {
    "moodle-feedback.zip": _for_moodle,
    "canvas-feedback.zip": _for_canvas,
}


def write_archive(path: Path, book: Book, grades: list[Grade]) -> None:
    """There is none for a class that did not come from its platform."""
    if not (names := list(ARCHIVES[path.name](book, grades))):
        path.unlink(missing_ok=True)
        return
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for grade, name in names:
            if grade.score is not None:
                archive.write(path.parent / "feedback" / f"{grade.student.key}.html", name)
