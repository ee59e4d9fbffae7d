"""The public checks: the same on a student's laptop, in a notebook and on the server."""

from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import dataclass

from ..diagnose.explain import Explanation, explain
from ..files import Files
from ..kit.kit import Kit
from ..run.loading import Loader
from ..run.sessions import Sessions
from ..run.tries import Try, make_try
from ..sandbox.deadline import OutOfTime
from ..sandbox.launcher import Launcher
from ..submission.program import Program
from ..text import listed, printable
from .questions import check_results
from .record import Preview
from .reliance import rests_on

MOST_NOTES = 50


@dataclass(frozen=True)
class PublicTry:
    made: Try
    explanation: Explanation | None
    """None where the question is waiting on another, or no explanation was asked for."""
    preview: Preview


def run_public(
    kit: Kit, sessions: Sessions, wanted: Collection[str] | None = None, *, explains: bool = True
) -> dict[str, PublicTry]:
    """In handout order, until any deadline. Those that a failing one may be waiting on run too."""
    tries: dict[str, PublicTry] = {}

    def run(name: str) -> PublicTry:
        if name not in tries:
            made = make_try(kit, sessions, name, "public")
            is_to_do = made.absence and not sessions.program.is_written(name)
            is_undefined = made.absence and kit.kinds[name] != "variable"
            waiting_on = [] if made.passed or is_to_do or is_undefined else failing_before(name)
            explanation = explain(kit, made, sessions) if explains and not waiting_on else None
            preview = Preview(
                name=name,
                max_score=kit.config.questions[name] - kit.config.bonus_of(name),
                bonus=kit.config.bonus_of(name),
                checks=check_results(kit, made, explanation or Explanation()),
                waiting_on=waiting_on,
                location=sessions.location(name),
            )
            tries[name] = PublicTry(made, explanation, preview)
        return tries[name]

    def failing_before(name: str) -> list[str]:
        earlier = kit.config.before(name)
        suspects = [each for each in earlier if each not in tries or not tries[each].made.passed]
        reach = rests_on(kit, sessions.program, name, "public") if suspects else []
        failing = [p for each in suspects if each in reach and not (p := run(each).preview).passed]
        return list(dict.fromkeys(cause for p in failing for cause in p.waiting_on or [p.name]))

    finished: dict[str, PublicTry] = {}
    with closing(sessions), suppress(OutOfTime):
        for name in kit.config.among(wanted):
            finished[name] = run(name)
    return finished


def rehearse(
    kit: Kit,
    launcher: Launcher,
    files: Files,
    wanted: Collection[str] | None = None,
    *,
    explains: bool = True,
) -> tuple[Loader, list[PublicTry]]:
    """What the server will say of these files before publication. Raises Rejected as it would."""
    loader = Loader(Program(files, kit, is_rehearsal=True), launcher, kit.config.limits)
    with kit.at_work():
        return loader, list(run_public(kit, loader, wanted, explains=explains).values())


def notes_for_student(loader: Loader, tries: Collection[PublicTry]) -> list[str]:
    """Warnings about the files. They rest on the source and the public checks alone."""
    program = loader.program
    notes = [*program.unreadable, *program.conflicts, *program.notes]
    at_risk: dict[str, list[str]] = {}
    for made in (each.made for each in tries):
        for setback in made.setbacks[:1]:
            if setback.is_graders_doing and not any(each.barred for each in made.verdicts):
                at_risk.setdefault(setback.message, []).append(made.question)
        if made.absence and made.absence.is_rebound:
            notes.append(made.absence.message)
    notes += [
        f"{listed(questions)} may fail only because of how it is graded. {why}"
        for why, questions in at_risk.items()
    ]
    notes += [
        f"Skipped {program.statements[label].quoted(why)}"
        for label, why in loader.cut.items()
        if label in program.statements
    ]
    return [printable(note) for note in dict.fromkeys(notes)][:MOST_NOTES]
