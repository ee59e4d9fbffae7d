"""Signs in the text that code has state, or takes from elsewhere, in ways that no name shows."""

import ast
import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from ..sandbox.worker import inert

# With these, a result rests on the arguments alone, but for the names below.
_COMPUTING = inert.LIBRARIES | {
    *"__future__ abc array bisect cmath collections contextlib copy dataclasses enum".split(),
    *"fractions functools heapq itertools math numbers numpy operator re scipy statistics".split(),
    *"string types typing unicodedata warnings".split(),
}
_LOOKS_AROUND = re.compile(
    r"open|load|read|file|path|from(txt|regex)|memmap|datasource|rand|rvs"
    r"|(get|has)attr|attrgetter|__subclasses__|get_?(err|print|ipython)",
    re.IGNORECASE,
)
_SETS = {
    *"setattr delattr __setattr__ __dict__ seterr seterrcall set_printoptions".split(),
    *"setrecursionlimit filterwarnings simplefilter resetwarnings".split(),
}
_CONTAINERS = {"list", "dict", "set", "Counter", "defaultdict", "deque", "OrderedDict"}


def only_computes(imports: Collection[str], names: Iterable[str], own: Collection[str]) -> bool:
    """Whether code with these imports and names uses no file, generator or unknown module."""
    homes = {module.partition(".")[0] for module in imports}
    is_known = all(home in _COMPUTING or home in own for home in homes)
    return is_known and not any(map(_LOOKS_AROUND.search, (*imports, *names)))


def leaves_a_trace(statement: ast.AST, names: Collection[str]) -> bool:
    """Whether it can change a setting, or an attribute of what looks constant, such as a class."""
    stored = (getattr(n, "ctx", None) for n in ast.walk(statement) if isinstance(n, ast.Attribute))
    return not _SETS.isdisjoint(names) or any(not isinstance(each, ast.Load) for each in stored)


@lru_cache(256)
def keeps_state(module: bytes) -> bool:
    """Whether a supplied module may remember one call in the next."""
    try:
        tree = ast.parse(module)
    except (SyntaxError, ValueError):
        return False
    nodes = list(ast.walk(tree))
    bodies = (node.body for node in nodes if isinstance(node, ast.Module | ast.ClassDef))
    assigned = (getattr(line, "value", None) for body in bodies for line in body)
    rebinds = any(isinstance(node, ast.Global | ast.Nonlocal) for node in nodes)
    return rebinds or any(map(_is_there_to_be_filled, assigned))


def _is_there_to_be_filled(value: ast.expr | None) -> bool:
    match value:
        case ast.List([]) | ast.Dict([]):
            return True
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), arguments):
            return name in _CONTAINERS and (not arguments or name == "defaultdict")
    return False
