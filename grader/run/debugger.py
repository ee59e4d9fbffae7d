"""Opens Python's debugger on a failing call."""

import contextlib
import linecache
import os
import pdb
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..files import write_tree
from ..load.program import Program
from ..worker import codec
from ..worker.executor import code_name
from .local import LocalSession
from .proxy import Exchange, narrate
from .remote import UNLIMITED


def debug(program: Program, name: str, exchanges: list[Exchange]) -> None:
    """Earlier calls of the same example are made first, as the last may rest on them."""
    screen, folder, session = sys.stdout, Path.cwd(), LocalSession(program, name)

    def stepping(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        debugger = pdb.Pdb()
        with contextlib.redirect_stdout(screen):
            debugger.stdout = screen
            try:
                return debugger.runcall(function, *arguments, **keywords)
            except Exception as error:
                print(f"It raised {error!r}. You are now where that happened.")
                debugger.reset()
                debugger.interaction(None, error.__traceback__)
                raise

    *before, last = exchanges[
        : 1 + max(i for i, e in enumerate(exchanges) if not codec.decode(e.call)[1])
    ]
    print("\n".join(["", *narrate([*before, last])[-2:]]))
    print(
        "Type n for the next line, s to step into a call, p NAME to print, c to go on, q to quit."
    )
    with tempfile.TemporaryDirectory() as scratch:
        write_tree(Path(scratch), program.data)
        os.chdir(scratch)
        try:
            _show_sources(program)
            session.load()
            twins: dict[object, object] = {}  # The objects of this run, by those of the check's.
            for exchange in (*before, last):
                session.executor.around_call = stepping if exchange is last else None
                target, *rest = codec.decode(exchange.call)
                [reply] = session.call(
                    [codec.encode([twins.get(target, target), *rest])], UNLIMITED
                )
                if not (reply.raised or exchange.reply.raised):
                    then, now = (codec.decode(each.value) for each in (exchange.reply, reply))
                    twins |= {then: now} if isinstance(then, codec.Handle) else {}
        finally:
            os.chdir(folder)


def _show_sources(program: Program) -> None:
    """The debugger can then list a notebook's cells, which are not files."""
    for source in program.own_sources:
        for cell in source.document.cells:
            if cell.is_code:
                name, lines = code_name(source.path, cell.number), cell.text.splitlines(True)
                for spelling in (name, os.path.normcase(os.path.abspath(name))):
                    linecache.cache[spelling] = len(cell.text), None, lines, spelling
