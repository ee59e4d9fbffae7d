"""Matplotlib. Figures stay in the worker, and are closed when a kernel would close them."""

import io
import sys

from . import Support


def _close_figures(*_: object, **__: object) -> None:
    """Otherwise the next plot would be drawn on the last one's axes."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _warm_up() -> None:
    from matplotlib import pyplot

    pyplot.plot([0, 1], label="$x$")
    pyplot.legend()
    pyplot.savefig(io.BytesIO())
    _close_figures()
    pyplot.show = _close_figures


SUPPORT = Support(warm_up=_warm_up, end_cell=_close_figures)
