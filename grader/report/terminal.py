"""What staff see in a terminal. Students' text goes in as Text, so it is never read as markup."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..grade.record import RESULT_FILE, CheckResult, Result
from ..grade.rule import first_failure
from ..text import counted, listed, one_line, points
from .view import View

MOST_ROWS, MOST_MOVES = 60, 40


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


@contextmanager
def progress(total: int, doing: str) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each item. It starts no thread, as jobs are forked."""
    screen = console(stderr=True)
    if total < 2 or not screen.is_terminal:
        yield lambda: None
        return
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=screen, auto_refresh=False, transient=True) as bar:
        task = bar.add_task(doing, total=total)
        bar.refresh()
        yield lambda: bar.update(task, advance=1, refresh=True)


def print_indented(screen: Console, text: str, indent: int, style: str = "") -> None:
    """Long lines are left to the terminal, so that a call can be pasted whole."""
    margin = " " * indent
    screen.print(Text(margin + text.replace("\n", f"\n{margin}"), style), soft_wrap=True)


def print_failure(screen: Console, check: CheckResult, indent: int = 4) -> None:
    print_indented(screen, check.name, indent, "bold")
    print_indented(screen, check.message, indent + 2)
    print_diagnosis(screen, check, indent)


def print_diagnosis(screen: Console, check: CheckResult, indent: int) -> None:
    if check.diagnosis:
        screen.print(
            Padding(
                Text(f"Likely cause: {check.diagnosis}", "yellow"), (0, 0, 0, indent), expand=False
            )
        )


def print_details(screen: Console, result: Result) -> None:
    for question in result.questions:
        if not question.is_right or question.replaced:
            line = f"  {question.name}  {points(question.score)} / {points(question.worth)}"
            screen.print(Text.assemble((line, "bold"), f"  {question.reason}"))
            failure = first_failure(question.checks)
            if failure and failure.outcome != "missing":
                print_failure(screen, failure)
    for note in result.notes:
        screen.print(f"  Note: {note}")
    for flag in result.flags:
        screen.print(f"  For a TA: {flag.cause}. {flag.message}", style="magenta")


def print_view(screen: Console, name: str, view: View) -> None:
    screen.print(f"{one_line(name)}: {view.text}", soft_wrap=True)
    for entry in view.entries:
        if not entry.passed:
            print_indented(screen, f"{entry.name}: {entry.text}", 2)


@dataclass(frozen=True)
class Line:
    """All that the summary keeps of a result."""

    name: str
    status: str
    score: str
    remark: str

    @classmethod
    def of(cls, result: Result) -> "Line":
        lost = [q.name for q in result.questions if q.score < q.max_score and q.checks]
        remarks = [(result.message or "").strip().rpartition("\n")[2]]
        if lost:
            which = listed(lost) if len(lost) < 5 else counted(len(lost), "question")
            remarks.append(f"lost points on {which}")
        if held := [question.name for question in result.questions if question.held]:
            remarks.append(f"{counted(len(held), 'question')} held for a TA")
        elif result.flags:
            remarks.append(counted(len(result.flags), "flag"))
        score = (
            "" if result.score is None else f"{points(result.score)} / {points(result.max_score)}"
        )
        return cls(
            one_line(result.submission),
            result.status,
            score,
            one_line("; ".join(filter(None, remarks))),
        )


def print_summary(screen: Console, lines: list[Line], unchanged: int, out: Path) -> None:
    shown = (
        lines if len(lines) <= MOST_ROWS else [line for line in lines if line.status != "graded"]
    )
    table = Table(box=None, pad_edge=False)
    table.add_column("submission", overflow="fold")
    table.add_column("score", justify="right", no_wrap=True)
    table.add_column("", overflow="fold")
    for line in sorted(shown, key=lambda line: line.name)[:MOST_ROWS]:
        table.add_row(
            Text(line.name),
            Text(line.score or line.status, "" if line.score else "red"),
            Text(line.remark),
        )
    if shown:
        screen.print(table)
    graded = sum(line.status == "graded" for line in lines)
    kept = f" ({unchanged} unchanged)" if unchanged else ""
    screen.print(f"\n{graded} of {counted(len(lines), 'submission')} graded{kept}.")
    screen.print(f"Each has its record in {out / 'NAME' / RESULT_FILE}", soft_wrap=True)


def print_moves(screen: Console, moves: list[tuple[str, str | None]]) -> None:
    """Each name with why its score moved, if it did."""
    moved = [f"{name}: {move}" for name, move in moves if move]
    if moved:
        screen.print(f"\n{counted(len(moved), 'score')} moved:", style="bold")
    for line in moved[:MOST_MOVES]:
        print_indented(screen, one_line(line, 600), 2)
    if moved[MOST_MOVES:]:
        screen.print(f"  And {len(moved) - MOST_MOVES} more. A class's report.html lists them all.")
