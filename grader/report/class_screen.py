"""A class's state, in a terminal."""

from rich.console import Console

from ..course.book import Book
from ..course.grades import Grade, Gradebook
from ..text import counted, one_line, points
from .pages import needing_a_human
from .terminal import MOST_MOVES, print_indented

MOST_NAMES = 8


def print_penalty_moves(screen: Console, before: Book, after: Book) -> None:
    def shares(book: Book) -> dict[str, float]:
        lates = {student.key: book.lateness_of(student) for student in book.students}
        return {key: 100 * late.share if late else 0 for key, late in lates.items()}

    old, new = shares(before), shares(after)
    if moved := [s for s in after.students if old.get(s.key, new[s.key]) != new[s.key]]:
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
    if causes := needing_a_human(grades):
        screen.print("\nNeeds a human:", style="bold")
    for cause, cases in causes.items():
        names = list({grade.student.key: grade.student.name for grade, _ in cases}.values())
        shown = "; ".join(names[:MOST_NAMES]) + ("; ..." if names[MOST_NAMES:] else "")
        print_indented(screen, f"{cause} ({len(names)}): {shown}", 2)
    final = sum(grade.score is not None for grade in grades)
    screen.print(f"\n{final} of {counted(len(grades), 'student')} have a final score.")
    for name in ("grades.csv", "report.html", "canvas.csv", "moodle.csv", "feedback"):
        if (out / name).exists():
            print_indented(screen, str(out / name), 2)
    if final < len(grades):
        screen.print(
            f"To mark written answers and settle the rest: grader review {out}", soft_wrap=True
        )
