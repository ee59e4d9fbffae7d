"""The synthetic submissions that an audit grades, each with what is known about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..build.catalogue import Mistake, read_catalogue
from ..build.flatten import flattened_reference
from ..grade.grader import Task
from ..kit.kit import Kit
from ..release.template import Template
from ..submission.program import Program
from .mutants import Equivalent, mutants_of, read_equivalents

Kind = Literal["right", "template", "mistake", "mutant"]


@dataclass(frozen=True)
class Specimen:
    kind: Kind
    task: Task
    mistake: Mistake | None = None
    equivalent: Equivalent | None = None
    """The listing under which this mutant is excused, if any."""


def specimens(assignment: Path, kit: Kit) -> Iterator[Specimen]:
    yield Specimen("right", Task("the reference", kit.reference_files))
    for path in sorted((assignment / "solutions").glob("*.py")):
        name = f"solutions/{path.name}"
        yield Specimen("right", Task(name, {name: path.read_bytes()}))
    for name, files in Template(assignment).as_submissions().items():
        yield Specimen("template", Task(name, files))
    source = flattened_reference(kit.reference_files)
    whole = Program({"synthetic/solution.py": source.encode()}, kit)
    yield from _mistakes(kit, whole)
    yield from _mutants(assignment, kit, whole, source)


def _mistakes(kit: Kit, whole: Program) -> Iterator[Specimen]:
    reach = {name: whole.reach(name) for name in kit.config.questions}
    for mistake in read_catalogue(kit):
        # No other question runs the mistaken function, so no other can be affected.
        affected = [name for name, names in reach.items() if mistake.question in names]
        files, libraries = mistake.submission(kit)
        name = f"{mistake.question}: {mistake.name} ({mistake.place})"
        yield Specimen("mistake", Task(name, files, only=affected, libraries=libraries), mistake)


def _mutants(assignment: Path, kit: Kit, whole: Program, source: str) -> Iterator[Specimen]:
    listed = read_equivalents(assignment)
    users: dict[int, list[str]] = {}
    for question in kit.config.questions:
        for statement in whole.mentions.statements_behind(question):
            users.setdefault(statement.location.line, []).append(question)
    for question in kit.config.questions:  # A function's own checks must catch its mutants.
        if location := whole.location(question):
            users[location.line] = [question]
    for mutant in mutants_of(source):
        if questions := users.get(mutant.line):
            excuses = (
                each
                for each in listed
                if each.question in questions
                and (mutant.becomes in each.becomes or not each.becomes)
            )
            files = {"synthetic/solution.py": mutant.source.encode()}
            task = Task(f"{questions[0]}: {mutant.becomes}", files, only=questions, explains=False)
            yield Specimen("mutant", task, equivalent=next(excuses, None))
