"""Opens Python's debugger on a failing call."""

import contextlib
import linecache
import os
import pdb
import sys
from collections.abc import Callable, Collection
from typing import Any

from ..run.in_process import loaded_here
from ..run.runner import Failure
from ..sandbox.worker import codec
from ..sandbox.worker.protocol import Calls, code_name
from ..submission.program import Program
from .narration import narrate


def debug(program: Program, cut: Collection[str], failure: Failure, *, lends: bool) -> None:
    """Earlier calls of the same example are made first, as the last may rest on them."""
    screen = sys.stdout

    def stepping(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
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

    calls = [i for i, call in enumerate(failure.calls) if not codec.decode(call)[1]]
    if not calls or lends:
        print("There is no plain call to step through here. `pytest --pdb` stops in the check.")
        return
    last = calls[-1]
    shown = failure.last_exchanges[: last + 1 - len(failure.calls) or None]
    print("\n".join(["", *narrate(shown)[-2:]]))
    print(
        "Type n for the next line, s to step into a call, p NAME to print, c to go on, q to quit."
    )
    with loaded_here(program, cut) as (kernel, _):
        _show_sources(program)
        for position, call in enumerate(failure.calls[: last + 1]):
            if position == last:
                kernel.executor.call = stepping
            list(kernel.executor.perform(Calls([call])))


def _show_sources(program: Program) -> None:
    """The debugger can then list a notebook's cells, which are not files."""
    for source in program.sources:
        for cell in source.document.cells:
            if cell.is_code:
                name, lines = code_name(source.name, cell.number), cell.text.splitlines(True)
                for spelling in (name, os.path.normcase(os.path.abspath(name))):
                    linecache.cache[spelling] = len(cell.text), None, lines, spelling
