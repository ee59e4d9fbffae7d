"""The messages between the trusted process and a worker. Each goes behind its 4-byte length."""

from typing import Literal

from msgspec import Struct, msgpack

LARGEST_MESSAGE = 16 * 2**20


class Location(Struct, frozen=True, omit_defaults=True):
    """A line of a submission. Cells count from 1, Markdown cells included."""

    file: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        cell = f"cell {self.cell}" if self.cell else ""
        return ", ".join(part for part in (self.file, cell, f"line {self.line}") if part)


class Statement(Struct, array_like=True):
    label: str
    code: bytes
    binds: list[str]
    swaps: dict[str, str]
    """Names that are to hold a stand-in afterwards, and the function that it stands in for."""


class Module(Struct, array_like=True):
    path: str
    is_notebook: bool
    is_supplied: bool
    statements: list[Statement]


class Load(Struct, tag=True, array_like=True):
    """Run these modules afresh, to get at some functions."""

    modules: dict[str, Module]
    homes: dict[str, str]
    """The module that each wanted function is taken from."""
    barred: list[str]
    replaced: dict[str, list[str]]
    """The functions that get a stand-in, each with the parameters that the reference has."""
    careful: bool
    """Report each step at once, so that a crash or a hang can be pinned on it."""
    classes: list[str] = []


class Calls(Struct, tag=True, array_like=True):
    """Make these calls, up to the first that raises.

    A call is an encoded [target, attribute, arguments, keywords]. The target is a name or a
    handle. With an attribute, that is looked up and nothing is called.
    """

    calls: list[bytes]


class Raised(Struct, array_like=True):
    kind: Literal["exception", "barred", "unserved", "unsendable", "crash", "timeout", "stall"]
    message: str
    builtin: str = "Exception"
    """The nearest built-in class, for checks that expect an exception."""
    location: Location | None = None


class Reply(Struct, tag=True, array_like=True):
    value: bytes = b""
    raised: Raised | None = None
    changed: int | None = None
    """The position of an argument that the call changed."""
    printed: str = ""


class Replies(Struct, tag=True, array_like=True):
    replies: list[Reply]


class Step(Struct, tag=True, array_like=True):
    """A top-level statement is about to run."""

    label: str


class Loaded(Struct, tag=True, array_like=True):
    skipped: dict[str, str]
    """What went wrong, by statement label."""
    not_callable: dict[str, str]
    """The type of what a wanted name holds, or "" where it holds nothing."""


class Ask(Struct, tag=True, array_like=True):
    """A stand-in needs an answer."""

    function: str
    arguments: dict[int, bytes]
    """Encoded, by position. An empty one is the same as the last time that this function had it."""


class Serve(Struct, tag=True, array_like=True):
    """To the worker that holds the reference: answer this stand-in."""

    ask: Ask
    parameters: list[str]
    dtypes: dict[int, str]
    """The positions at which checks pass arrays."""


Request = Load | Calls | Reply | Serve
Response = Replies | Step | Loaded | Ask

_encode_into = msgpack.Encoder().encode_into
read_request = msgpack.Decoder(Request).decode
read_response = msgpack.Decoder(Response).decode


def framed(message: Request | Response) -> bytearray:
    frame = bytearray(4)
    _encode_into(message, frame, 4)
    frame[:4] = (len(frame) - 4).to_bytes(4, "big")
    return frame
