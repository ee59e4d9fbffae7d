"""`check("softmax")` and `summary()`, for the answers that a notebook holds right now."""

import ast
import io
import json
import sys
from collections.abc import Collection
from functools import cache
from typing import Any

from rich.console import Console

from .build.cache import open_kit
from .build.locate import find_assignment
from .grade.public import run_public
from .grade.stamp import stamp_of
from .kit.config import subject_of
from .kit.kit import Kit
from .report.check_html import item_html, paragraph
from .report.check_screen import print_items
from .report.checklist import closing_words, item_of
from .run.in_process import LocalCaller
from .run.sessions import Labels, Setback
from .sandbox.worker import libraries
from .sandbox.worker.names import Names
from .sandbox.worker.protocol import Loaded, Location
from .saved_notebook import compare
from .submission.program import Absence, Program

_MOST_CELLS = 300


def check(question: str) -> None:
    """Runs one question's public checks."""
    if question in _kit().config.questions:
        _show(sys._getframe(1).f_globals, question)
    else:
        print(f"{question!r} is not a question. They are: {', '.join(_kit().config.questions)}")


def summary() -> None:
    """Runs every public check: on this kernel, and on the saved file as the server will."""
    _show(sys._getframe(1).f_globals, None)


@cache
def _kit() -> Kit:
    return open_kit(find_assignment(None), announce=print)


class _ThisKernel(LocalCaller):
    """The only session that a notebook has. The cells that it has run are its program."""

    def __init__(self, kit: Kit, namespace: dict[str, Any]) -> None:
        def locate(frame: Any, line: int) -> Location | None:
            return Location("", line) if frame.f_globals is namespace else None

        super().__init__(Names([namespace]), kit.classes, locate, is_timed=True)
        self.is_used, self.is_untouched = True, False
        self._namespace, self._barred = namespace, set(kit.config.barred_imports)
        history = namespace.get("_ih", [])[-_MOST_CELLS:]
        cells = [{"cell_type": "code", "source": text} for text in ["pass", *history]]
        self.program = Program({"kernel/cells.ipynb": json.dumps({"cells": cells}).encode()}, kit)
        self.obstacles: list[str] = []

    def absence(self, question: str) -> Absence | None:
        name = subject_of(question)
        if name not in self._namespace:
            return Absence("missing", f"{name} is not defined yet: run its cell first.")
        loaded, definition = Loaded(), self.program.definition(name)
        if not callable(value := self._namespace[name]):
            loaded.not_callable[name] = type(value).__name__
        elif definition:
            loaded.origins[name] = definition.label
        if absence := self.program.absence(question, loaded):
            return Absence(absence.outcome, absence.message)
        behind = self.program.mentions.statements_behind(name)
        # A block at the top level may import a barred library beside what the function needs.
        sure = (each for each in behind if not isinstance(each.node, ast.Try | ast.If | ast.With))
        imported = {module.partition(".")[0] for each in sure for module in each.imports}
        if used := imported & self._barred:
            return Absence(
                "error", f"{name} uses {min(used)}, which is barred, so it would earn 0."
            )
        return None

    def shared(self, left_out: Labels) -> "_ThisKernel":
        return self

    fresh = shared

    def experiments_beside(self, names: Collection[str]) -> Labels:
        return frozenset()

    def needless_for(self, names: Collection[str], labels: Labels) -> Labels:
        return frozenset()

    def setbacks(self, names: Collection[str]) -> list[Setback]:
        return []

    def location(self, name: str) -> None:
        """A kernel does not know where in the notebook a cell is."""


def _show(namespace: dict[str, Any], question: str | None) -> None:
    libraries.allow(_kit().libraries)
    tries = run_public(_kit(), _ThisKernel(_kit(), namespace), [question] if question else None)
    items = [item_of(each.preview) for each in tries.values()]
    said, differing = ([], []) if question else compare(_kit(), namespace, items)
    closing = [] if question else [*closing_words(items, _kit()), *said]
    stamp = [] if question else [stamp_of(_kit())]
    screen = Console(
        file=(text := io.StringIO()),
        markup=False,
        force_jupyter=False,
        color_system=None,
        width=100,
    )
    for some, words in ((items, closing), (differing, stamp)):
        if some:
            print_items(screen, some)
        text.writelines(f"{line}\n" for line in words)
    plain = text.getvalue().rstrip()
    if "IPython" not in sys.modules:
        print(plain)
        return
    html = "".join(
        [
            *(item_html(item, in_full=bool(question)) for item in items),
            *map(paragraph, closing),
            *(item_html(item, in_full=True) for item in differing),
            *map(paragraph, stamp),
        ]
    )
    sys.modules["IPython"].display.display({"text/plain": plain, "text/html": html}, raw=True)
