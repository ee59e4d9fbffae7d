"""An exception as plain data, and back again."""

import contextlib
import sys
from collections.abc import Mapping
from typing import Any

from . import codec
from .libraries import is_library
from .operations import class_names
from .output import describe, text_of
from .protocol import Raised
from .wire import Unsendable


def recorded(error: BaseException) -> Raised:
    raised = Raised("exception", describe(error), class_names(type(error)), text=text_of(error))
    with contextlib.suppress(Exception):
        raised.arguments = data if len(data := codec.encode(error.args)) < 10_000 else b""
    return raised


def rebuilt(raised: Raised, own_classes: Mapping[str, type] = {}) -> BaseException:
    """As nearly as the classes that this process has allow. `own_classes` are matched by name."""

    def class_of(name: str) -> Any:
        found = known_class(name) if is_library(name.partition(":")[0]) else None
        found = found or own_classes.get(name.partition(":")[2])
        return found if found and issubclass(found, BaseException) else None

    known: list[Any] = list(filter(None, map(class_of, raised.classes[:50]))) or [Exception]
    bases = tuple(k for k in dict.fromkeys(known) if not any(k in b.__mro__[1:] for b in known))
    arguments: Any = (raised.text,)
    with contextlib.suppress(Unsendable, TypeError):
        arguments = tuple(codec.decode(raised.arguments))
    if raised.classes and class_of(raised.classes[0]):
        with contextlib.suppress(Exception):
            is_built_in = (kind := known[0]).__module__ == "builtins"
            error: BaseException = (
                kind(*arguments) if is_built_in else kind.__new__(kind, *arguments)
            )
            if error.__class__ == kind and str(error) == raised.text:
                return error
    name, members = raised.message.partition(":")[0][:60], {"__str__": lambda _: raised.text}
    try:
        made: type[BaseException] = type(name, bases, members)
        return made.__new__(made, *arguments)
    except Exception:
        return Exception(raised.text)


def known_class(name: str) -> type | None:
    """From "module:name", if that module has been imported already."""
    module, _, attribute = name.partition(":")
    found = getattr(sys.modules.get(module), "__dict__", {}).get(attribute)
    return found if isinstance(found, type) else None
