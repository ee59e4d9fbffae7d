"""The `student` that a check receives, and the objects that stay in the student's worker."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from types import GeneratorType
from typing import TYPE_CHECKING, Any, Literal

from ..authoring.showing import show
from ..sandbox.worker.exceptions import known_class
from ..sandbox.worker.handle import Handle
from ..sandbox.worker.lending import SUPPLIED_PACKAGE
from ..sandbox.worker.libraries import is_library
from ..sandbox.worker.operations import ARITHMETIC, COMPARISONS, bits_of, proxy_class

if TYPE_CHECKING:
    from .conversation import Conversation

Standing = Literal["object", "data", "either"]
"""What the reference has in an object's place. Where that is data, it is told nothing."""
_STAFF_PACKAGES = "assignment", "grader", "reference"


class Student:
    """Its attributes are the student's top-level names. Setting one patches it for an example."""

    _conversation: "Conversation"

    def __init__(self, conversation: "Conversation") -> None:
        vars(self)["_conversation"] = conversation

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__"):
            raise AttributeError(name)
        return self._conversation.look_up(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._conversation.patch(name, value)

    def __delattr__(self, name: str) -> None:
        self._conversation.patch(name)


class StudentObject:
    """It never decides a comparison with a check's value."""

    _conversation: "Conversation"
    _target: str | Handle
    _kind: str
    """The kind of call that gave it, such as ".fit()"."""
    _standing: Standing

    def __init__(
        self, conversation: "Conversation", target: str | Handle, kind: str, standing: Standing
    ) -> None:
        fields = {"_conversation": conversation, "_target": target, "_kind": kind}
        for name, value in (*fields.items(), ("_standing", standing)):
            object.__setattr__(self, name, value)

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        return _OwnAttributes(self)

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__") and name != "__name__":
            raise AttributeError(name)
        return self._forward(f".{name}", (), {})

    def __repr__(self) -> str:
        return self._target if isinstance(self._target, str) else show(self._target)

    def _forward(self, operation: str, arguments: Any, keywords: Any) -> Any:
        __tracebackhide__ = True
        conversation, is_data = self._conversation, self._standing == "data"
        if operation == "hash" and (is_data or conversation.is_decoding):
            return hash(self._target)
        if operation == "repr" and (is_data or not conversation.is_under_way):
            return StudentObject.__repr__(self)
        if operation in COMPARISONS:
            [other] = arguments
            is_theirs = issubclass(type(other), StudentObject) and other._standing != "data"
            if is_data or not is_theirs:
                return NotImplemented
        if is_data and (operation in ARITHMETIC or operation[1:] in ARITHMETIC):
            return NotImplemented
        if is_data and operation == "contains":
            return any(item == arguments[0] for item in self)  # type: ignore[attr-defined]
        if conversation.is_decoding:
            raise TypeError("a value cannot be built out of an object that stays in the worker")
        return conversation.request(self, operation, arguments, keywords)


class _OwnAttributes(Mapping[str, Any]):
    """What `vars` gives for an object in the worker. `monkeypatch` restores what it finds here."""

    def __init__(self, owner: StudentObject) -> None:
        self._owner = owner

    def __getitem__(self, name: str) -> Any:
        return self._owner._forward("vars", [name], {})

    def __iter__(self) -> Iterator[str]:
        yield from self._owner._forward("vars", (), {})

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Named(
    proxy_class(StudentObject, "Named", bits_of("instancecheck", "setattr", "delattr"))  # type: ignore[misc]
):
    """One of the student's functions or classes. Naming it costs no call."""

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        return self._conversation.request(self, "", arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name == "__bases__":  # This is how `issubclass` looks at what is not a class.
            return (_nearest_class(self._forward("bases", (), {})) or object,)
        return super().__getattr__(name)

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self._forward(".__doc__", (), {})


def proxy_for(conversation: "Conversation", handle: Handle, kind: str, standing: Standing) -> Any:
    """`isinstance` holds for the nearest class that this process has too."""
    claimed: type | None = GeneratorType if handle.type_name == "generator" else None
    if standing != "data":
        claimed = claimed or _nearest_class(handle.bases)
    proxy = _class_for(handle.type_name[:60], handle.operations, claimed)
    return proxy(conversation, handle, kind, standing)


def is_supplied(module: str) -> bool:
    """Checks run among the supplied files."""
    top = module.partition(".")[0]
    return module.startswith(SUPPLIED_PACKAGE) or (
        top.isidentifier()
        and top not in _STAFF_PACKAGES
        and (Path(f"{top}.py").is_file() or Path(top).is_dir())
    )


def _nearest_class(names: Any) -> type | None:
    for name in map(str, names[:50]):
        module = name.partition(":")[0]
        found = known_class(name) if is_library(module) or is_supplied(module) else None
        if module != "builtins" and (found := found or known_class(SUPPLIED_PACKAGE + name)):
            return found
    return None


@lru_cache(256)
def _class_for(type_name: str, operations: int, claimed: type | None) -> Any:
    members = {"__class__": property(lambda _: claimed)} if claimed else {}
    return proxy_class(StudentObject, type_name, operations, **members)
