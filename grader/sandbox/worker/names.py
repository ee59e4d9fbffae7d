"""The student's top-level names, as a check reads and replaces them."""

from collections.abc import Iterable
from typing import Any

Namespace = dict[str, Any]
ABSENT: Any = object()


class Names:
    def __init__(self, namespaces: Iterable[Namespace] = ()) -> None:
        self.namespaces = list(namespaces)
        self.homes: dict[str, Namespace] = {}
        """Where a question's name is taken from. Any other comes from the first that has it."""
        self._originals: dict[str, list[tuple[Namespace, Any]]] = {}

    def get(self, name: str) -> Any:
        """As it is now, patched or not."""
        spaces = [self.homes[name]] if name in self.homes else self.namespaces
        return next((each[name] for each in spaces if name in each), ABSENT)

    def unpatched(self, name: str) -> Any:
        """So that a spy can call the function that it has replaced."""
        if name in self._originals:
            home = self.homes.get(name)
            value = next(v for each, v in self._originals[name] if home is None or each is home)
        elif (home := self.homes.get(name)) is not None:
            value = home.get(name, ABSENT)
        else:
            value = self.get(name)
        if value is ABSENT:
            raise AttributeError(f"the submission has no {name}")
        return value

    def patch(self, name: str, value: Any = ABSENT) -> None:
        """In every module that has the name, as it may have been imported from another."""
        if name not in self._originals:
            spaces = [each for each in self.namespaces if name in each] or self.namespaces
            self._originals[name] = [(each, each.get(name, ABSENT)) for each in spaces]
        for each, _ in self._originals[name]:
            _assign(each, name, value)

    def restore(self, *names: str) -> None:
        """All of them, unless some are named."""
        for name in names or list(self._originals):
            for each, original in self._originals.pop(name, []):
                _assign(each, name, original)


def _assign(namespace: Namespace, name: str, value: Any) -> None:
    if value is ABSENT:
        namespace.pop(name, None)
    else:
        namespace[name] = value
