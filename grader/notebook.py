"""`check("softmax")` and `summary()`, for the functions that a notebook holds right now."""

import io
import sys
from functools import cache
from typing import Any

from rich.console import Console

from .build.cache import open_kit
from .build.locate import find_assignment
from .kit.kit import Kit
from .report.check_html import item_html, paragraph
from .report.check_screen import print_items
from .report.checklist import closing_words, item_of
from .run.live import LiveSubject
from .run.public import run_public


def check(question: str) -> None:
    """Runs one question's public checks."""
    if question in _kit().config.questions:
        _show(sys._getframe(1).f_globals, question)
    else:
        print(f"{question!r} is not a question. They are: {', '.join(_kit().config.questions)}")


def summary() -> None:
    """Runs every public check."""
    _show(sys._getframe(1).f_globals, None)


@cache
def _kit() -> Kit:
    return open_kit(find_assignment(None), announce=print)


def _show(namespace: dict[str, Any], question: str | None) -> None:
    config = _kit().config
    subject = LiveSubject(namespace, config.barred_imports)
    runs = run_public(_kit(), subject, [question] if question else None)
    items = [item_of(run.preview) for run in runs.values()]
    closing = [] if question else closing_words(items, config)
    screen = Console(file=(text := io.StringIO()), markup=False, force_jupyter=False, width=100)
    print_items(screen, items)
    plain = "\n".join([text.getvalue().rstrip(), *closing])
    if "IPython" not in sys.modules:
        print(plain)
        return
    html = "".join(
        [*(item_html(item, in_full=bool(question)) for item in items), *map(paragraph, closing)]
    )
    sys.modules["IPython"].display.display({"text/plain": plain, "text/html": html}, raw=True)
