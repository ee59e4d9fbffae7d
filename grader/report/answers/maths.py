"""LaTeX as SVG, by MathJax, as in Jupyter. It runs here, so that pages need no script."""

import re
import threading
import time
from html import escape, unescape
from importlib.resources import files
from typing import Any

import nh3
import quickjs

from .formulas import Formula

LONGEST_FORMULA = 10_000
_SECONDS_A_FORMULA, _SECONDS_A_NOTEBOOK = 10, 20
_MOST_BYTES, _NOTEBOOKS_AN_ENGINE = 256 * 2**20, 100
_COMPONENTS = "loader core adaptors/liteDOM input/tex-full output/svg output/svg/fonts/tex".split()
_SHAPES = "svg defs g use path rect line ellipse polygon text".split()
_ATTRIBUTES = """
    id d x y x1 y1 x2 y2 cx cy rx ry points width height viewBox preserveAspectRatio transform fill
    stroke stroke-width stroke-dasharray stroke-linecap font-size font-family font-style font-weight
    style href xlink:href data-line data-frame data-table data-labels data-mjx-error
""".split()
_thread = threading.local()  # A JavaScript engine belongs to the thread that made it.


def _safe_attribute(_: str, name: str, value: str) -> str | None:
    """Commands such as \\mmlToken and \\style let a formula choose attributes."""
    if name in ("id", "href", "xlink:href"):
        return value if re.fullmatch(r"#?MJX-[\w-]+", value) else None
    return None if re.search(r"url|\\", value, re.I) and name != "data-mjx-error" else value


_CLEANER = nh3.Cleaner(
    tags=set(_SHAPES),
    attributes={"*": set(_ATTRIBUTES)},
    attribute_filter=_safe_attribute,
    filter_style_properties={"vertical-align", "min-width"},
)


def _new_engine() -> Any:
    folder, engine = files("mathjax") / "static/mathjax/es5", quickjs.Context()
    engine.eval("var global = globalThis, MathJax = {};")
    for name in _COMPONENTS:
        engine.eval((folder / f"{name}.js").read_text("utf-8"))
    engine.eval((files(__package__) / "typeset.js").read_text("utf-8"))
    engine.set_time_limit(_SECONDS_A_FORMULA)
    engine.set_memory_limit(_MOST_BYTES)
    engine.set_max_stack_size(400_000)  # Within the smallest stack that a thread gets.
    return engine


def _start_notebook() -> None:
    """MathJax keeps a little of every notebook, so a worn engine is replaced."""
    _thread.notebooks = getattr(_thread, "notebooks", -1) + 1
    if _thread.notebooks % _NOTEBOOKS_AN_ENGINE == 0:
        _thread.engine = _new_engine()
    _mathjax("startNotebook")


def _mathjax(action: str, *arguments: Any) -> str:
    try:
        return str(_thread.engine.get(action)(*arguments))
    except (quickjs.JSException, quickjs.StackOverflow, UnicodeError) as error:
        _thread.notebooks = -1
        raise _Overwhelmed from error


class _Overwhelmed(Exception):
    """The engine ran out of time, memory or stack, or drew half of a character."""


class Typesetter:
    """For one student's work, in which a macro holds from its definition on."""

    def __init__(self) -> None:
        self._deadline: float | None = None

    def html(self, formula: Formula) -> str:
        if self._deadline is None:
            _start_notebook()
            self._deadline = time.thread_time() + _SECONDS_A_NOTEBOOK
        if len(formula.tex) > LONGEST_FORMULA or time.thread_time() > self._deadline:
            return _as_typed(formula, "there is too much to typeset")
        try:
            svg = _mathjax("typeset", formula.tex, formula.is_display)
        except _Overwhelmed:
            return _as_typed(formula, "it is too intricate to typeset")
        if error := re.search(r'data-mjx-error="([^"]*)"', svg := _CLEANER.clean(svg)):
            return _as_typed(formula, unescape(error[1]))
        kind = "formula display" if formula.is_display else "formula"
        label = escape(formula.source)
        return f'<span class="{kind}" role="math" aria-label="{label}" title="{label}">{svg}</span>'

    def glyphs(self) -> str:
        """The shapes that the formulas since the last call refer to."""
        if self._deadline is None:
            return ""
        try:
            return _CLEANER.clean(f'<svg width="0" height="0">{_mathjax("takeGlyphs")}</svg>')
        except _Overwhelmed:
            return '<em class="unshown">[There was too much maths to draw.]</em>'


def _as_typed(formula: Formula, why: str) -> str:
    note = f'<em class="unshown">[Shown as typed: {escape(why)}]</em>'
    return f"<code>{escape(formula.source)}</code> {note}"
