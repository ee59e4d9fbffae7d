"""What an import of a library gives, whatever happens to be installed."""

import builtins
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

_TYPE_GUARDS = ".issparse", ".isspmatrix", ".is_tensor"


class BarredUse(BaseException):
    """Not an Exception, so that it passes through a student's `except Exception`."""


class Tripwire:
    """Stands for a barred library, or what is made from it. Only use in an answer trips it."""

    def __init__(
        self, name: str, trip: Callable[[str], NoReturn], is_loading: Callable[[], bool]
    ) -> None:
        self.__name__, self._trip, self._is_loading = name, trip, is_loading

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "__all__":
            self._use()
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return Tripwire(f"{self.__name__}.{attribute}", self._trip, self._is_loading)

    def __instancecheck__(self, _: object) -> bool:
        return False

    def __call__(self, *_: object, **__: object) -> Any:
        if self.__name__.endswith(_TYPE_GUARDS):
            return False
        return self if self._is_loading() else self._use()

    def _use(self, *_: object) -> NoReturn:
        self._trip(self.__name__)

    __getitem__ = __iter__ = __contains__ = __len__ = __float__ = __mro_entries__ = __neg__ = _use
    __add__ = __radd__ = __mul__ = __rmul__ = __sub__ = __rsub__ = __or__ = __ror__ = _use
    __truediv__ = __rtruediv__ = __pow__ = __rpow__ = __matmul__ = __rmatmul__ = _use


class _SilentBar:
    """Stands for tqdm. A progress bar is only a print, and prints cost nothing."""

    def __init__(self, iterable: Iterable[Any] = (), *_: object, **options: object) -> None:
        self._iterable, self.n, self.total = iterable, 0, options.get("total")

    def __iter__(self) -> Iterator[Any]:
        for item in self._iterable:
            yield item
            self.update()

    def update(self, n: int = 1) -> None:
        self.n += n

    def __enter__(self) -> "_SilentBar":
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def __getattr__(self, _: str) -> Callable[..., None]:
        return self.write

    @staticmethod
    def write(*_: object, **__: object) -> None:
        return None


class _SilentBars:
    tqdm = tqdm_notebook = _SilentBar
    std = auto = notebook = autonotebook = property(lambda self: self)

    @staticmethod
    def trange(*bounds: int, **_: object) -> _SilentBar:
        return _SilentBar(range(*bounds))


def import_library(
    name: str, members: Iterable[str], barred: Iterable[str], tripwire: Callable[[str], Tripwire]
) -> Any:
    """As `__import__`, for NumPy and the standard library."""
    top = name.partition(".")[0]
    if top in barred:
        return tripwire(name if members else top)
    if top == "tqdm":
        return _SilentBars()
    OnlyAllowedLibraries.find_spec(name)
    return builtins.__import__(name, fromlist=tuple(members))


class OnlyAllowedLibraries:
    """First on sys.meta_path in a worker, it covers imports that go through importlib."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        top = name.partition(".")[0]
        is_standard = top in sys.stdlib_module_names or top.startswith(("__main__", "_sysconfig"))
        if top != "numpy" and not is_standard:
            raise ModuleNotFoundError(
                f"{top} cannot be imported here: graded functions may use NumPy, "
                "the standard library and the files that were handed in",
                name=top,
            )
