"""A class's state, in a terminal."""

from rich.console import Console

from ..course.book import Book
from ..course.gradebook import Gradebook
from ..course.grades import Grade
from ..course.late import lateness
from ..text import counted, one_line, points
from .archives import ARCHIVES
from .exports import REPORT_FILE, SHEETS
from .pages import needing_a_human
from .sheets import notices
from .terminal import MOST_MOVES, print_indented

MOST_NAMES = 8


def print_penalty_moves(screen: Console, before: Book, after: Book) -> None:
    def shares(book: Book) -> dict[str, float]:
        return {
            student.key: 100 * lateness(book.config.late, student.submitted, student.due).share
            for student in book.students
            if student.submitted and student.due
        }

    old, new = shares(before), shares(after)
    if moved := [
        s for s in after.students if s.key in old and s.key in new and old[s.key] != new[s.key]
    ]:
        screen.print(
            f"\nLateness now costs {counted(len(moved), 'student')} another share:", style="bold"
        )
    for student in moved[:MOST_MOVES]:
        print_indented(
            screen, f"{student.name}: {points(old[student.key])}% to {points(new[student.key])}%", 2
        )


def print_class(screen: Console, gradebook: Gradebook, grades: list[Grade]) -> None:
    out = gradebook.out
    if unclaimed := gradebook.unclaimed():
        works = one_line("; ".join(unclaimed), 1000)
        screen.print(
            f"\nMarks are kept for work that is not in this class: {works}", style="yellow"
        )
    if concerns := needing_a_human(grades):
        screen.print("\nNeeds a human:", style="bold")
    for cause, concern in concerns.items():
        names = [grade.student.name for grade in concern.grades]
        shown = "; ".join(names[:MOST_NAMES]) + ("; ..." if names[MOST_NAMES:] else "")
        print_indented(screen, f"{cause} ({len(names)}): {shown}", 2)
        if len(messages := {message for _, message in concern.cases}) == 1 and concern.remedy:
            print_indented(screen, one_line(messages.pop()), 4, "dim")
        if concern.remedy:
            print_indented(screen, f"Held back. {concern.remedy}", 4, "dim")
    for notice in notices(gradebook.book):
        screen.print(f"\n{one_line(notice, 1000)}", style="yellow", soft_wrap=True)
    final = sum(grade.score is not None for grade in grades)
    tally = f"{final} of {counted(len(grades), 'student')} have a final score."
    screen.print(f"\n{tally if final else 'No score is final yet. So far there are:'}")
    for name in (*SHEETS, REPORT_FILE, "feedback", *ARCHIVES):
        if (out / name).exists():
            print_indented(screen, str(out / name), 2)
    if any(grade.holds for grade in grades):
        screen.print(
            f"To mark written answers and settle the rest: grader review {out}", soft_wrap=True
        )
