"""What an import of a library gives, whatever happens to be installed."""

import builtins
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn


class BarredUse(BaseException):
    """Not an Exception, so that it passes through a student's `except Exception`."""


class Tripwire:
    """Stands for a barred library, or anything in it. Importing is free; using it is not."""

    def __init__(self, name: str, trip: Callable[[str], NoReturn]) -> None:
        self.__name__, self._trip = name, trip

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "__all__":
            self._trip(self.__name__)
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return Tripwire(f"{self.__name__}.{attribute}", self._trip)

    def __instancecheck__(self, _: object) -> bool:
        return False

    def __call__(self, *_: object, **__: object) -> NoReturn:
        self._trip(self.__name__)

    __getitem__ = __iter__ = __contains__ = __len__ = __float__ = __mro_entries__ = __call__
    __add__ = __radd__ = __mul__ = __rmul__ = __sub__ = __rsub__ = __or__ = __ror__ = __call__


class _SilentBar:
    """Stands for tqdm. A progress bar is only a print, and prints cost nothing."""

    def __init__(self, iterable: Iterable[Any] = (), *_: object, **__: object) -> None:
        self._iterable = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self._iterable)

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
    auto = notebook = autonotebook = property(lambda self: self)

    @staticmethod
    def trange(*bounds: int, **_: object) -> _SilentBar:
        return _SilentBar(range(*bounds))


def import_library(
    name: str, members: Iterable[str], barred: Iterable[str], trip: Callable[[str], NoReturn]
) -> Any:
    """As `__import__`, for NumPy and the standard library."""
    top = name.partition(".")[0]
    if top in barred:
        return Tripwire(name if members else top, trip)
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
