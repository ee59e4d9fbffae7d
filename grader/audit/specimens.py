"""The synthetic submissions that an audit grades, each with what is known about it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..build.catalogue import Mistake, read_catalogue
from ..build.flatten import flattened_reference, with_line_after
from ..grade.grader import Task
from ..grade.reliance import rests_on
from ..kit.config import subject_of
from ..kit.kit import VISIBILITIES, Kit
from ..release.template import Template
from ..submission.places import regions_of
from ..submission.program import Program
from .mutants import Equivalent, Mutant, mutants_of, read_equivalents

Kind = Literal["right", "template", "agreeable", "mistake", "mutant"]

_AGREEABLE = """
class Agreeable:
    def __init__(self, *_, **__): pass
    def __getattr__(self, name):
        if name.startswith("__"): raise AttributeError(name)
        return Agreeable()
    def __call__(self, *_, **__): return Agreeable()
    def __iter__(self): return iter([Agreeable()])
    def __len__(self): return 1
    def __ne__(self, _): return False
    def __sub__(self, _): return 0
    def __eq__(self, _=None): return True
    __getitem__ = __abs__ = __call__
    __rsub__ = __sub__
    __lt__ = __le__ = __gt__ = __ge__ = __contains__ = __bool__ = __eq__
    __hash__ = __len__
"""
_AGREEING = {
    "function": "lambda *_, **__: Agreeable()",
    "class": "Agreeable",
    "method": "Agreeable",
    "variable": "Agreeable()",
}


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
    for question, kind in kit.kinds.items():
        name = subject_of(question)
        code = f"{_AGREEABLE}{name} = {_AGREEING[kind]}"
        files = {
            "synthetic/solution.py": with_line_after(
                source, name, kit.config.subjects, code
            ).encode()
        }
        title = f"an object that agrees with everything, as {question}"
        yield Specimen("agreeable", Task(title, files, only=[question], explains=False))
    yield from _mistakes(kit, whole)
    yield from _mutants(assignment, kit, whole, source)


def _mistakes(kit: Kit, whole: Program) -> Iterator[Specimen]:
    reach = {
        name: [name, *rests_on(kit, whole, name, *VISIBILITIES)] for name in kit.config.questions
    }
    for mistake in read_catalogue(kit):
        # No other question runs the mistaken code, so no other can be affected.
        affected = [name for name, names in reach.items() if mistake.question in names]
        files, libraries = mistake.submission(kit)
        name = f"{mistake.question}: {mistake.name} ({mistake.place})"
        yield Specimen("mistake", Task(name, files, only=affected, libraries=libraries), mistake)


def _mutants(assignment: Path, kit: Kit, whole: Program, source: str) -> Iterator[Specimen]:
    listed = read_equivalents(assignment)
    for mutant in mutants_of(source):
        if questions := _questions_of(kit, whole, mutant, source):
            excuses = (e for e in listed if e.question in questions and e.covers(mutant))
            files = {"synthetic/solution.py": mutant.source.encode()}
            task = Task(f"{questions[0]}: {mutant.becomes}", files, only=questions, explains=False)
            yield Specimen("mutant", task, equivalent=next(excuses, None))


def _questions_of(kit: Kit, whole: Program, mutant: Mutant, source: str) -> list[str]:
    """Whose checks must catch it. Nobody's, where it changes code that students are given."""
    statement = next(
        each for each in whole.statements.values() if each.location.line == mutant.line
    )
    definitions = (
        n for n in ast.walk(statement.node or ast.Pass()) if isinstance(n, ast.FunctionDef)
    )
    inner = max(
        (n for n in definitions if n.lineno <= mutant.changed_line <= (n.end_lineno or 0)),
        key=lambda n: -n.lineno,
        default=None,
    )
    names = [*statement.binds, *(f"{name}.{inner.name}" for name in statement.binds if inner)]
    own = [name for name in names if name in kit.config.questions][-1:]
    is_signature = bool(own and inner and mutant.changed_line < inner.body[0].lineno)
    if not (is_signature or any(mutant.changed_line in region for region in regions_of(source))):
        return []
    behind = whole.mentions.statements_behind
    return own or [name for name in kit.config.questions if statement in behind(subject_of(name))]
