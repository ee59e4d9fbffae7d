"""Where in a file the work on one question ends, going by its text."""

import ast
import builtins
import re
from collections.abc import Collection
from dataclasses import dataclass

from .mentioned import mentions_of
from .statements import Source, Statement
from .syntax import DEFINITIONS, changes

BEGIN, END = (re.compile(rf"\s*#+ {word} SOLUTION\s*") for word in ("BEGIN", "END"))


@dataclass(frozen=True)
class Place:
    first: Statement
    last: Statement
    is_marked: bool
    """A call of `check`, or the end of a solution region, says which is last."""
    is_unbroken: bool
    """Every statement from its first to its last builds it, and none after them may."""
    is_single: bool
    is_changed_later: bool


def regions_of(text: str) -> list[range]:
    """The numbers of the lines in each solution region, its markers included."""
    regions, start = [], 0
    for number, line in enumerate(text.split("\n"), 1):
        if BEGIN.fullmatch(line):
            start = number
        elif END.fullmatch(line) and start:
            regions.append(range(start, number + 1))
    return regions


def place_of(source: Source, name: str, later: Collection[str]) -> Place:
    """`source` binds the name, and `later` holds the names of the questions that follow it."""
    statements, block_of = source.statements, _blocks(source)
    first = next(i for i, each in enumerate(statements) if name in each.binds)
    rest = range(first + 1, len(statements))
    stop = next((i for i in rest if {*statements[i].binds} & {*later}), len(statements))
    if stop < len(statements) and block_of[stop] not in (None, block_of[first]):
        stop = block_of.index(block_of[stop])  # The next question starts where its cell does.
    writers = [first, *(i for i in rest if _writes(statements[i], name))]
    last = max(i for i in writers if i < stop)
    is_marked = False
    if checks := [i for i in range(first + 1, stop) if _is_check(statements[i], name)]:
        last, is_marked = checks[-1] - 1, True
    elif block_of[last] is not None and not source.document.is_notebook:
        last = max(i for i in range(last, stop) if block_of[i] == block_of[last])
        is_marked = True
    own = [i for i in writers if i <= last]
    is_unbroken = own == list(range(first, last + 1)) and not any(
        _may_change(statements[i], name) for i in range(last + 1, stop)
    )
    return Place(
        statements[first],
        statements[last],
        is_marked,
        is_unbroken,
        len(own) == 1,
        writers[-1] > last,
    )


def _blocks(source: Source) -> list[int | None]:
    """For each statement: its cell, or the solution region that it is in."""
    if source.document.is_notebook:
        return [each.location.cell for each in source.statements]
    regions = regions_of(source.document.cells[0].text)
    lines = (each.location.line for each in source.statements)
    return [next((r.start for r in regions if line in r), None) for line in lines]


def _writes(statement: Statement, name: str) -> bool:
    return name in statement.binds or name in changes(statement.node)


def _may_change(statement: Statement, name: str) -> bool:
    """Such as `shuffle(rows)`, or a training loop."""
    node = statement.node
    if isinstance(node, (*DEFINITIONS, ast.Assign)) or name not in mentions_of(statement).reads:
        return False
    if isinstance(node, ast.Expr):
        calls = (part for part in ast.walk(node) if isinstance(part, ast.Call))
        given = (c.args for c in calls if ast.unparse(c.func) not in (*vars(builtins), "display"))
        return any(
            isinstance(each, ast.Name) and each.id == name for args in given for each in args
        )
    return not isinstance(node, ast.Assert)


def _is_check(statement: Statement, name: str) -> bool:
    match statement.node:
        case ast.Expr(ast.Call(ast.Name("check") | ast.Attribute(attr="check"), [ast.Constant(q)])):
            return bool(q == name)
    return False
