"""Plots, progress bars and displays, which do nothing here and so cost nothing."""

import builtins
import dis
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from .obstacles import report

PLOTTING = frozenset("matplotlib mpl_toolkits plotly pylab seaborn wordcloud".split())
LIBRARIES = PLOTTING | {"IPython", "ipywidgets", "tqdm"}
CHECKS = "grader.notebook"


class Inert:
    """Anything can be done to it. Code that reads a value out of it is reported."""

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__") and attribute != "__version__":
            raise AttributeError(attribute)
        return Inert(f"{self.__name__}.{attribute}"[:100])

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self.__name__.endswith(".subplots"):
            return self._subplots(*arguments, **keywords)
        is_decorating = len(arguments) == 1 and isinstance(arguments[0], FunctionType)
        return arguments[0] if is_decorating else self._derived()

    def _subplots(self, nrows: int = 1, ncols: int = 1, **options: Any) -> Any:
        """Code loops over the axes, so there must be as many as it asked for."""
        axes = np.empty((nrows, ncols), object)
        axes.fill(self._derived())
        grid = axes.squeeze()[()] if options.get("squeeze", True) else axes
        return grid if ".result." in self.__name__ else (self._derived(), grid)

    def __iter__(self) -> Iterator[Any]:
        """As many items as an assignment such as `counts, edges, _ = plt.hist(x)` unpacks."""
        frame = sys._getframe(1)
        operation, count = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
        if not dis.opname[operation].startswith("UNPACK_"):
            count = self._read()
        return iter([self._derived()] * count)

    def __exit__(self, *_: object) -> None:
        return None

    def __mro_entries__(self, _: object) -> tuple[type, ...]:
        return ()

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, Inert)

    def __format__(self, _: str) -> str:
        return self.__name__

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return self._read() + 1  # Not 0, as code divides by the length of a list of colours.

    def __array__(self, dtype: Any = None, copy: object = None) -> np.ndarray:
        alone = np.empty((), object)
        alone.fill(self)
        return alone.astype(dtype or object)

    def __float__(self) -> float:
        return float(self._read())

    def _read(self, *_: object) -> int:
        library = self.__name__.partition(".")[0]
        report(f"it reads a value from {library}, which does nothing when it is graded")
        return 0

    def _derived(self, *_: object) -> "Inert":
        return Inert(f"{self.__name__.partition('.')[0]}.result")

    __int__ = __index__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = _read
    __enter__ = __getitem__ = __setitem__ = __neg__ = __abs__ = __round__ = _derived
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __or__ = __ror__ = _derived
    __truediv__ = __rtruediv__ = __floordiv__ = __mod__ = __pow__ = __delitem__ = _derived


class _InertMembers(type):
    def __getattr__(cls, name: str) -> Any:
        return getattr(Inert("tqdm"), name)


class SilentBar(metaclass=_InertMembers):
    """Stands for tqdm: it hands on the items, and draws nothing."""

    def __init__(self, iterable: Any = (), *_: object, **options: Any) -> None:
        self.iterable, self.n, self.total = (
            iterable,
            options.get("initial", 0),
            options.get("total"),
        )
        if self.total is None and hasattr(iterable, "__len__"):
            self.total = len(iterable)

    def __iter__(self) -> Iterator[Any]:
        for item in self.iterable:
            yield item
            self.update()

    def __len__(self) -> int:
        return self.total or 0

    def update(self, n: int = 1) -> None:
        self.n += n

    def __enter__(self) -> "SilentBar":
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def __getattr__(self, name: str) -> Any:
        return getattr(SilentBar, name)


def _without_options(function: Callable[..., Iterable[Any]]) -> Callable[..., Iterable[Any]]:
    return lambda *arguments, **_: function(*arguments)


def _numpy_names() -> dict[str, Any]:
    """Those that `from pylab import *` brings."""
    kept_as_built_in = {"abs", "bool", "bytes", "max", "min", "pow", "round"}
    parts = np, np.fft, np.random, np.linalg
    names = {
        name: vars(part)[name] for part in parts for name in part.__all__ if name in vars(part)
    }
    return {name: names[name] for name in names.keys() - kept_as_built_in} | {"np": np}


def members(module: str) -> dict[str, Any]:
    """The names in an inert module that must do more than nothing."""
    if module == CHECKS:
        return dict.fromkeys(["check", "summary"], lambda *_, **__: None)
    if module == "pylab":
        return _numpy_names()
    if module.partition(".")[0] == "IPython":
        return {"get_ipython": vars(builtins)["get_ipython"]}
    if module.partition(".")[0] != "tqdm":
        return {}
    return {
        **dict.fromkeys(["tqdm", "tqdm_notebook"], SilentBar),
        **dict.fromkeys(["trange", "tnrange"], lambda *bounds, **_: SilentBar(range(*bounds))),
        **{f"t{each.__name__}": _without_options(each) for each in (enumerate, zip, map)},
        **dict.fromkeys(["thread_map", "process_map"], lambda *both, **_: list(map(*both))),
        "product": lambda *each, repeat=1, **_: itertools.product(*each, repeat=repeat),
    }


# What `from matplotlib.pyplot import *` and `%pylab` are used for.
PYPLOT_NAMES = """
    Axes Circle Figure Line2D Normalize Polygon Rectangle annotate arrow autoscale axes axhline
    axhspan axis axline axvline axvspan bar bar_label barh box boxplot cla clabel clf clim close cm
    colorbar colormaps contour contourf delaxes draw errorbar eventplot figlegend figtext figure
    fill fill_between fill_betweenx gca gcf get_cmap get_fignums getp grid hexbin hist hist2d hlines
    imread imsave imshow ioff ion legend locator_params loglog margins matplotlib matshow
    minorticks_off minorticks_on mpl pause pcolor pcolormesh pie plot plt polar pyplot quiver rc
    rcParams rc_context rcdefaults savefig sca scatter semilogx semilogy set_cmap setp show spy
    stackplot stairs stem step streamplot style subplot subplot2grid subplot_mosaic subplots
    subplots_adjust suptitle table text tick_params ticklabel_format tight_layout title twinx twiny
    violinplot vlines xkcd xlabel xlim xscale xticks ylabel ylim yscale yticks
""".split()
