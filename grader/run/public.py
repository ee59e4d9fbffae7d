"""The public checks: the same on a student's laptop, in a notebook and on the server."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from ..kit.kit import Kit, Tier, Visibility
from ..load.program import Program
from ..score.record import Preview
from ..text import printable
from .attempt import Attempt, absent_attempt, make_attempt
from .explain import explain
from .session import Session
from .subject import ProgramSubject, Subject, earlier

MOST_NOTES = 50


@dataclass
class PublicRun:
    attempt: Attempt
    preview: Preview


@contextmanager
def first_try(
    kit: Kit,
    subject: Subject,
    name: str,
    visibility: Visibility,
    timed_out: frozenset[Tier] = frozenset(),
    *,
    likely_right: bool = True,
) -> Iterator[tuple[Attempt, Session | None]]:
    """The function as it was handed in and, where it failed, the session to explain that in."""
    if absence := subject.absence(name):
        yield absent_attempt(kit, name, visibility, absence, []), None
        return
    if likely_right and (glance := subject.glance(name)) and not glance.load():
        attempt = make_attempt(kit, name, visibility, glance, until_failure=True)
        if attempt.passed:
            yield attempt, None
            return
        del attempt  # Its replies may be large.
    with closing(subject.session(name)) as session:
        if absence := session.load():
            yield absent_attempt(kit, name, visibility, absence, session.skipped()), None
        else:
            attempt = make_attempt(kit, name, visibility, session, timed_out=timed_out)
            yield attempt, None if attempt.passed else session


def run_public(
    kit: Kit, subject: Subject, wanted: Collection[str] | None = None, *, explains: bool = True
) -> dict[str, PublicRun]:
    """In handout order. Questions that a failing one may be waiting on are run as well."""
    runs: dict[str, PublicRun] = {}

    def run(name: str) -> PublicRun:
        if name not in runs:
            with first_try(kit, subject, name, "public") as (attempt, session):
                waiting_on = [] if attempt.passed or subject.absence(name) else failing_before(name)
                if explains and session and not waiting_on:
                    explain(kit, attempt, session)
            note_skipped(attempt)
            preview = Preview(
                name=name,
                max_score=kit.config.questions[name],
                checks=attempt.results,
                waiting_on=waiting_on,
                location=subject.location(name),
            )
            runs[name] = PublicRun(attempt, preview)
        return runs[name]

    def failing_before(name: str) -> list[str]:
        reached = [
            run(other).preview for other in earlier(kit, name) if subject.reaches(name, other)
        ]
        failing = [preview for preview in reached if not preview.passed]
        return list(dict.fromkeys(cause for p in failing for cause in p.waiting_on or [p.name]))

    return {name: run(name) for name in kit.config.questions if wanted is None or name in wanted}


def note_skipped(attempt: Attempt) -> None:
    """Tells of the statements that could not run, beside the failures that they may explain."""
    notes = "".join(f"\nIt needs a statement that was skipped: {s}" for s in attempt.skipped[:5])
    for result in attempt.results:
        result.message += "" if result.passed else notes


def _notes_for_student(program: Program, runs: Iterable[PublicRun]) -> list[str]:
    """Warnings about the files. They rest on the source and the public checks alone."""
    notes = [*program.unreadable, *program.conflicts, *program.notes]
    for attempt in (run.attempt for run in runs):
        notes += [f"Skipped {statement}" for statement in attempt.skipped]
        if attempt.absence and attempt.absence.is_rebound:
            notes.append(attempt.absence.message)
    return [printable(note) for note in dict.fromkeys(notes)][:MOST_NOTES]


def check_program(
    kit: Kit,
    subject: ProgramSubject,
    wanted: Collection[str] | None = None,
    *,
    explains: bool = True,
) -> tuple[dict[str, PublicRun], list[str]]:
    """The runs and the notes. Every worker has ended by the time it returns."""
    with closing(subject):
        runs = run_public(kit, subject, wanted, explains=explains)
    return runs, _notes_for_student(subject.workshop.program, runs.values())
