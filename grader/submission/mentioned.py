"""The names and files that one statement mentions."""

import ast
import dis
import marshal
import re
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType

from .statements import Statement
from .syntax import root_name

_SETTINGS = {"seterr", "filterwarnings", "simplefilter", "setrecursionlimit"}
_DRAWS = {*"choice choices permutation rand randint randn random randperm sample shuffle".split()}
_USES_FILES = {*"Path exists get_ipython load open os read_text requests save urllib".split()}
_LISTS_FILES = {"glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "walk"}
_MAKES_FILES = re.compile(r"\b(cp|curl|gdown|git|gunzip|mv|python3?|tar|unzip|wget)\b|>")
_FILE_NAME = re.compile(r"[\w-]{1,80}\.[A-Za-z]\w{0,6}\b")


@dataclass
class Mentioned:
    """By one statement, the bodies of its functions included. Files count as names."""

    reads: set[str] = field(default_factory=set)
    reads_at_once: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    is_setting: bool = False
    """It changes what happens to warnings, or how deep calls may go."""
    is_strict: bool = False
    """That may be more than silencing a warning."""


@lru_cache(4096)
def mentions_of(statement: Statement) -> Mentioned:
    found, strings = Mentioned(writes=set(statement.binds)), list[str]()
    codes: list[CodeType] = [marshal.loads(statement.code)] if statement.code else []
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        strings += [each for each in code.co_consts if isinstance(each, str)]
        for step in dis.get_instructions(code) if code.co_names else ():
            if step.opname in ("STORE_GLOBAL", "DELETE_GLOBAL"):
                found.writes.add(step.argval)
            elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "IMPORT_FROM"):
                found.reads.add(step.argval)
            elif step.opcode in dis.hasname:
                found.attributes.add(step.argval)
        found.reads_at_once = found.reads_at_once if code is not codes[0] else set(found.reads)
    for node in ast.walk(statement.node) if statement.node else ():
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            found.writes |= {root_name(node)} & found.reads
    if "get_ipython" in found.reads:  # A magic's text may be code.
        found.reads.update(re.findall(r"[^\W\d]\w*", " ".join(strings)))
        found.reads |= {"%run"} if "run" in strings else set()
        found.writes |= {"file *"} if _MAKES_FILES.search(" ".join(strings)) else set()
    everything = found.reads | found.attributes
    if everything & _USES_FILES:
        found.reads.update(f"file {name}" for text in strings for name in _FILE_NAME.findall(text))
    found.reads |= {"file *"} if everything & _LISTS_FILES else set()
    found.is_setting = bool(everything & _SETTINGS)
    found.is_strict = found.is_setting and not {*strings} & {"ignore", "warn", "default"}
    found.is_strict |= "setrecursionlimit" in everything
    return found


def words_in(statement: Statement) -> set[str]:
    return mentions_of(statement).reads | mentions_of(statement).attributes


def draws(statement: Statement) -> bool:
    """Whether it may take numbers from a global generator."""
    return bool(_DRAWS & words_in(statement))
