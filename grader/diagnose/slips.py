"""Hints that need no catalogue and no reference: from the student's own text and its exception."""

import ast
import builtins
import difflib
import re
from collections.abc import Collection, Iterator

from ..kit.kit import Kit
from ..sandbox.worker.protocol import Raised
from ..submission.program import Absence, Program
from ..submission.statements import Statement
from ..submission.syntax import DEFINITIONS, is_gap
from ..text import listed, one_line
from .errors import plain_words

_IN_PLACE = "append", "extend", "reverse", "sort", "update", "fill"
_GIVE_A_NEW_VALUE = "sorted", "reversed", "reshape", "astype", "flatten", "ravel", "lower", "strip"
_USUAL_IMPORTS = "np", "numpy", "math", "pd", "Counter", "defaultdict", "collections", "itertools"


def about_absence(kit: Kit, program: Program, question: str, absence: Absence) -> str | None:
    if absence.outcome != "missing" or absence.is_rebound:
        return None
    function = program.function(question)
    body = function.body if function else []
    if gap := next((line for line in body[:-1] if is_gap(line)), None):
        return f"The `raise NotImplementedError` on line {gap.lineno} stops it before your code runs. Delete that line."
    written = {
        each.node.name: each
        for each in program.statements.values()
        if isinstance(each.node, DEFINITIONS) and not each.is_stub
    }
    spellings = {name.lower(): name for name in written if name not in kit.config.subjects}
    for near in difflib.get_close_matches(question.lower(), spellings, 1, 0.85):
        found = spellings[near]
        return f"There is a `{found}` ({written[found].location}). It must be spelt `{question}`."
    return None


def about_exception(kit: Kit, program: Program, question: str, raised: Raised) -> str | None:
    if raised.kind != "exception":
        return None
    function, message = program.function(question), raised.message
    if not raised.location:  # It never got as far as the student's code.
        is_about_the_call = re.match(r"TypeError: .*\(\) .*argument", message)
        if not (function and is_about_the_call):
            return None
        lacking = re.search(r"missing \d+ required positional arguments?: (.*)", message)
        return _signature(kit, question, function) or (
            lacking
            and f"This call leaves out {lacking[1]}. Put back the default that the stub has."
        )
    if function and (signature := _signature(kit, question, function)):
        return signature
    line = program.line_at(raised.location)
    if unknown := re.match(r"NameError: name '(\w+)'", message):
        hint: str | None = _unknown_name(program, function, unknown[1])
    elif function and (ignored := _global_for_parameter(kit, program, question, function, line)):
        hint = ignored
    else:
        is_none = function and "NoneType" in message
        hint = _rebinding(program, line, message) or (
            next(_kept_none(function), None) if function and is_none else None
        )
    hint = hint or plain_words(message)
    if not (hint and line):
        return hint
    place = raised.location
    inside = (
        name
        for name in kit.config.questions
        for extent in program.code_of(name)[:1]
        if place.is_within(*extent)
    )
    if (callee := next(inside, question)) != question:
        # The usual advice would be about a line that is not to blame.
        hint = f"This is inside `{callee}`. Check that yours calls the function that you mean, and the order and the shapes of what it passes."
    return f"Line {place.line}, `{one_line(line, 100)}`: {hint}"


def about_text(kit: Kit, program: Program, question: str, given: Collection[str]) -> str | None:
    """What is amiss in a function's text. `given` are the parameters that the example sets."""
    if not (function := program.function(question)):
        return None
    found = (
        *_ignored(kit, program, question, function, given),
        *_oddities(function),
    )
    return " ".join(filter(None, [_signature(kit, question, function), *found][:3])) or None


def _parameters(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in (*function.args.posonlyargs, *function.args.args)]


def _signature(kit: Kit, question: str, function: ast.FunctionDef) -> str | None:
    ours, theirs = kit.parameters.get(question, ["*"]), _parameters(function)
    if function.args.vararg or function.decorator_list or any("*" in each for each in ours):
        return None
    handout = f"The handout's parameters are ({', '.join(ours)})"
    if len(theirs) < len(ours) or len(theirs) - len(function.args.defaults) > len(ours):
        return f"{handout}, and yours are ({', '.join(theirs)})."
    if theirs != ours and sorted(theirs) == sorted(ours):
        return f"{handout}, and yours are in another order."
    return None


def _names_read(function: ast.FunctionDef) -> set[str]:
    nodes = (node for line in function.body for node in ast.walk(line))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    updated = (n.target for n in ast.walk(function) if isinstance(n, ast.AugAssign))
    return read | {each.id for each in updated if isinstance(each, ast.Name)}


def _globals_read(program: Program, function: ast.FunctionDef) -> dict[str, Statement]:
    outside = _names_read(function) - _variables_of(function)
    return {
        name: each
        for each in program.statements.values()
        if isinstance(each.node, ast.Assign | ast.For) and not each.is_from_template
        for name in sorted({*each.binds} & outside)
    }


def _global_for_parameter(
    kit: Kit, program: Program, question: str, function: ast.FunctionDef, line: str
) -> str | None:
    """Where the line that raised reads one, the exception's usual causes are beside the point."""
    if not _globals_read(program, function).keys() & {*re.findall(r"\w+", line)}:
        return None
    return next(_ignored(kit, program, question, function, kit.parameters.get(question, ())), None)


def _ignored(
    kit: Kit, program: Program, question: str, function: ast.FunctionDef, given: Collection[str]
) -> Iterator[str]:
    read = _names_read(function)
    pairs = zip(_parameters(function), kit.parameters.get(question, ()), strict=False)
    unused = [
        name
        for name, ours in pairs
        if name not in read and ours in given and ours in kit.parameters_used.get(question, ())
    ]
    if not unused or "locals" in read:
        return
    variables = _globals_read(program, function)
    instead = "".join(
        f" It reads `{name}`, which is set outside it ({each.location})."
        for name, each in list(variables.items())[:2]
    )
    yield f"Whatever else may be wrong, it never uses its parameter {listed(f'`{name}`' for name in unused)}.{instead}"


def _oddities(function: ast.FunctionDef) -> Iterator[str]:
    for node in ast.walk(function):
        match node:
            case ast.BinOp(ast.BinOp(ast.Constant(1), ast.Div(), ast.Constant(1)), ast.Add()):
                yield f"On line {node.lineno}, `1 / 1 + ...` divides before it adds. The denominator needs brackets."
            case ast.For(body=[*above, ast.Return() as last]) if not any(
                isinstance(part, ast.Continue) for line in above for part in ast.walk(line)
            ):
                yield f"The `return` on line {last.lineno} is inside the loop, which so ends in its first round."
            case ast.Expr(ast.BinOp() | ast.Compare()):
                yield f"Line {node.lineno} works out a value, and neither keeps nor returns it."
            case ast.Expr(
                ast.Call(ast.Name(name) | ast.Attribute(attr=name), keywords=keywords)
            ) if name in _GIVE_A_NEW_VALUE and not any(each.arg == "out" for each in keywords):
                yield f"`{name}` gives a new value and changes nothing, and line {node.lineno} does not keep that value."


def _variables_of(function: ast.FunctionDef) -> set[str]:
    nodes = list(ast.walk(function))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {n.arg for n in nodes if isinstance(n, ast.arg)}


def _kept_none(function: ast.FunctionDef) -> Iterator[str]:
    for node in ast.walk(function):
        match node:
            case ast.Assign(value=ast.Call(ast.Attribute(owner, method))) if (
                method in _IN_PLACE
                and (not isinstance(owner, ast.Name) or owner.id in _variables_of(function))
            ):
                yield f"`{method}` works in place and gives None, which line {node.lineno} keeps as if it were the result."


def _unknown_name(program: Program, function: ast.FunctionDef | None, name: str) -> str:
    if name in _USUAL_IMPORTS:
        return f"`{name}` is not imported in this file."
    local = _variables_of(function) if function else set()
    known = {each for statement in program.statements.values() for each in statement.binds}
    if name in known:
        return f"`{name}` has no value, as the statement that sets it failed or did not run."
    spellings = {each.lower(): each for each in (*sorted(known), *sorted(local))}
    near = difflib.get_close_matches(name.lower(), spellings, 1, 0.75)
    advice = (
        f"Did you mean `{spellings[near[0]]}`?"
        if near
        else "It is not a parameter, and nothing in the file sets it."
    )
    return f"There is no `{name}`. {advice}"


def _rebinding(program: Program, line: str, message: str) -> str | None:
    """A top-level variable that has taken the name of a function or a module on this line."""
    if not re.search(r"is not callable|object has no attribute", message):
        return None
    used = re.findall(r"(?<![\w.])(\w+)\(" if "callable" in message else r"(?<![\w.])(\w+)\.", line)
    for name in used:
        binders = [each for each in program.statements.values() if name in each.binds]
        had_a_meaning = name in vars(builtins) or any(map(_is_code, binders[:-1]))
        if binders and had_a_meaning and not _is_code(binders[-1]):
            where = f"{binders[-1].location}, `{one_line(binders[-1].text, 60)}`"
            return f"`{name}` no longer means what it did, as it is given a value at {where}. Rename that variable."
    return None


def _is_code(statement: Statement) -> bool:
    return isinstance(statement.node, (*DEFINITIONS, ast.Import, ast.ImportFrom))
