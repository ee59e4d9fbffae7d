"""LaTeX as SVG, by MathJax, as in Jupyter. It runs here, so that pages need no script."""

import re
import threading
import time
from functools import cache
from html import escape, unescape
from importlib.resources import files
from typing import Any

import nh3
import quickjs

from .formulas import Formula

LONGEST_FORMULA = 10_000
_SECONDS_A_FORMULA, _SECONDS_A_NOTEBOOK = 5, 20
_COMPONENTS = "loader core adaptors/liteDOM input/tex-full output/svg output/svg/fonts/tex".split()
_SHAPES = "svg defs g use path rect line ellipse polygon text".split()
_ATTRIBUTES = """
    id d x y x1 y1 x2 y2 cx cy rx ry points width height viewBox preserveAspectRatio transform fill
    stroke stroke-width stroke-dasharray stroke-linecap font-size font-family font-style font-weight
    style href xlink:href data-line data-frame data-table data-labels data-mjx-error
""".split()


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


class _Engine(threading.local):
    """A JavaScript engine belongs to the thread that made it."""

    def __init__(self) -> None:
        folder, context = files("mathjax") / "static/mathjax/es5", quickjs.Context()
        context.eval("var global = globalThis, MathJax = {};")
        for name in _COMPONENTS:
            context.eval((folder / f"{name}.js").read_text("utf-8"))
        context.eval((files(__package__) / "typeset.js").read_text("utf-8"))
        context.set_time_limit(_SECONDS_A_FORMULA)
        context.set_memory_limit(256 * 2**20)
        context.set_max_stack_size(400_000)  # Within the smallest stack that a thread gets.
        self.context = context


_engine = cache(_Engine)


def _mathjax(action: str, *arguments: Any) -> str:
    return str(_engine().context.get(action)(*arguments))


class Typesetter:
    """For one student's work, in which a macro holds from its definition on."""

    def __init__(self) -> None:
        self._deadline: float | None = None

    def html(self, formula: Formula) -> str:
        if self._deadline is None:
            _mathjax("startNotebook")
            self._deadline = time.process_time() + _SECONDS_A_NOTEBOOK
        if len(formula.tex) > LONGEST_FORMULA or time.process_time() > self._deadline:
            return _as_typed(formula, "there is too much to typeset")
        try:
            svg = _mathjax("typeset", formula.tex, formula.is_display)
        except (quickjs.JSException, quickjs.StackOverflow):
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
        return _CLEANER.clean(f'<svg width="0" height="0">{_mathjax("takeGlyphs")}</svg>')


def _as_typed(formula: Formula, why: str) -> str:
    note = f'<em class="unshown">[Shown as typed: {escape(why)}]</em>'
    return f"<code>{escape(formula.source)}</code> {note}"
