"""What an import of a barred library gives. Only using it in an answer costs anything."""

from typing import Any, NoReturn

_TYPE_GUARDS = ".issparse", ".isspmatrix", ".is_tensor"


class BarredUse(BaseException):
    """Not an Exception, so that it passes through a student's `except Exception`."""


class Tripwires:
    """What all the tripwires in a worker share."""

    def __init__(self) -> None:
        self.is_loading = False
        self.tripped: str | None = None


class Tripwire:
    """Stands for a part of a barred library, or for something that was made from one."""

    def __init__(self, name: str, shared: Tripwires) -> None:
        self.__name__, self._shared = name, shared

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "__all__":
            self._use()
        if attribute == "__version__":
            return "1.0.0"
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return Tripwire(f"{self.__name__}.{attribute}", self._shared)

    def __instancecheck__(self, _: object) -> bool:
        return False

    def __call__(self, *_: object, **__: object) -> Any:
        if self.__name__.endswith(_TYPE_GUARDS):
            return False
        if not self._shared.is_loading:
            self._use()
        self._shared.tripped = self.__name__
        return self

    def _use(self, *_: object) -> NoReturn:
        self._shared.tripped = self.__name__
        raise BarredUse(self.__name__)

    __getitem__ = __iter__ = __contains__ = __len__ = __float__ = __mro_entries__ = __neg__ = _use
    __add__ = __radd__ = __mul__ = __rmul__ = __sub__ = __rsub__ = __or__ = __ror__ = _use
    __truediv__ = __rtruediv__ = __pow__ = __rpow__ = __matmul__ = __rmatmul__ = _use
