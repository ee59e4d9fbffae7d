"""Opens a folder of results for the commands that work on one."""

from argparse import Namespace

from ..build.locate import find_assignment
from ..course.book import BOOK_FILE, Book, Student, read_book
from ..errors import StaffError
from ..grade.record import RESULT_FILE
from ..kit.config import read_config


def book_of(options: Namespace) -> Book:
    """Results that were graded one by one make a class too."""
    if (options.folder / BOOK_FILE).exists():
        return read_book(options.folder)
    names = sorted(path.parent.name for path in options.folder.glob(f"*/{RESULT_FILE}"))
    if not names:
        raise StaffError(
            f"{options.folder} holds no results. Give the --out folder of `grader grade`."
        )
    students = [Student(name=name, key=name, submission=name) for name in names]
    return Book(config=read_config(find_assignment(options.assignment)), students=students)
