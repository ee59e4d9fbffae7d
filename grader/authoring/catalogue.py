"""How a known mistake is declared."""

from collections.abc import Callable
from typing import Literal, TypeVar

F = TypeVar("F")
Cost = Literal["ordinary", "stability", "real_data", "arguments", "performance"]


def mistake(question: str, hint: str, *, costs: Cost = "ordinary") -> Callable[[F], F]:
    """Marks a wrong version of a function, class or method, in a module of `mistakes/`.

    For a variable, mark a function of no arguments that returns the wrong value.

    `costs` is the first kind of check that it should fail. The grader reads these from the
    source, so the arguments must be literals, or names of literals in the same module.
    """
    return lambda wrong: wrong
