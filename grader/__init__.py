"""Precept: an autograder. These names are what an assignment's author imports."""

from importlib import import_module

__version__ = "0.1.0"

# Not from `typing`: under `python -m`, that could be a file in a submission's folder.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .authoring.archives import fetch_archive as fetch_archive
    from .authoring.assertions import Shortfall as Shortfall
    from .authoring.assertions import as_array as as_array
    from .authoring.assertions import assert_at_most as assert_at_most
    from .authoring.assertions import assert_close as assert_close
    from .authoring.catalogue import mistake as mistake
    from .authoring.data import Case as Case
    from .authoring.data import Prepared as Prepared
    from .authoring.data import prepared as prepared
    from .authoring.drawing import draw_examples as draw_examples
    from .authoring.drawing import recorded as recorded
    from .authoring.labelled_text import read_labelled_text as read_labelled_text
    from .authoring.streaming import each_result as each_result

# Imported on first use: a worker imports this package too, and must stay free of them.
_HOMES = {
    "fetch_archive": "archives",
    **dict.fromkeys(["Shortfall", "as_array", "assert_at_most", "assert_close"], "assertions"),
    "mistake": "catalogue",
    **dict.fromkeys(["Case", "Prepared", "prepared"], "data"),
    **dict.fromkeys(["draw_examples", "recorded"], "drawing"),
    "read_labelled_text": "labelled_text",
    "each_result": "streaming",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(f".authoring.{_HOMES[name]}", __name__), name)
