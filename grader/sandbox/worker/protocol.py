"""The messages between the trusted process and a worker. Each goes behind its 4-byte length."""

from typing import Literal

from msgspec import Struct, msgpack

LARGEST_MESSAGE = 16 * 2**20
LARGEST_FILE = 8 * 2**20
# Where CPU time cannot be read, this much wall-clock time counts as one second of it.
WALL_PER_CPU_SECOND = 3


class Location(Struct, frozen=True, omit_defaults=True):
    """A line of a submission. Cells count from 1, Markdown cells included."""

    file: str
    line: int
    cell: int | None = None

    def is_within(self, start: "Location", last_line: int) -> bool:
        is_same_cell = (self.file, self.cell) == (start.file, start.cell)
        return is_same_cell and start.line <= self.line <= last_line

    def __str__(self) -> str:
        cell = f"cell {self.cell}" if self.cell else ""
        return ", ".join(part for part in (self.file, cell, f"line {self.line}") if part)


def code_name(path: str, cell: int | None) -> str:
    """The file name that code is compiled under. `location_of` reads it back."""
    return f"{path}//{cell}" if cell else path


def location_of(name: str, line: int) -> Location:
    path, _, cell = name.partition("//")
    return Location(path, line, int(cell) if cell.isdecimal() else None)


class Statement(Struct, array_like=True):
    label: str
    code: bytes
    binds: list[str]
    part_of: str = ""
    """The statement that this was split from. An error in one part skips the parts after it."""
    ends_cell: bool = False


class Script(Struct, array_like=True):
    """A file of code, as statements."""

    path: str
    digest: bytes
    """Of the file's content, so that a file which has been written over is not taken for it."""
    is_notebook: bool
    is_supplied: bool
    has_relative_imports: bool
    statements: list[Statement]


class Replacement(Struct, array_like=True):
    """How a wrong function or class is stood in for."""

    parameters: list[str]
    """The reference's."""
    is_class: bool = False
    is_in_place: bool = False


class Load(Struct, tag=True, array_like=True):
    """Run a submission from top to bottom. Paths are from the top of the scratch folder."""

    scripts: list[Script]
    run: list[str]
    """The scripts to run, in order. They may import the others."""
    homes: dict[str, str | None]
    """The script that each question's name is taken from. With None, any that has it."""
    working_folder: str = ""
    template_modules: list[str] = []
    """An import of one of these gives an empty module, if it was not handed in."""
    allowed: list[str] = []
    barred: list[str] = []
    classes: list[str] = []
    """Their instances stay in the worker, even if they look like plain data."""
    replaced: dict[str, Replacement] = {}
    known_attributes: frozenset[str] = frozenset()
    """Those that the checks of the replaced classes read."""
    variables_put: dict[str, list[str]] = {}
    """By a statement's label: the variables that get the reference's value once it is past."""
    variables_kept: dict[str, list[str]] = {}
    """The same places in the reference, where it puts those values aside."""
    imported_first: list[str] = []
    """Modules of the audit's, which must leave no trace on the generators or the figures."""
    left_out: frozenset[str] = frozenset()
    spare_bytes: int = 0
    """Memory that is kept from the load, so that calls have room however much it takes."""
    is_guarded: bool = False
    """Refuse what a confined worker could not do. For workers that the kernel does not confine."""


class Step(Struct, tag=True, array_like=True):
    """From now on, this top-level statement is running. The last step has no label."""

    label: str
    cpu_seconds: float
    memory_bytes: int


class Loaded(Struct, tag=True, array_like=True):
    """What came of a load. Statements are named by their labels."""

    errors: dict[str, str] = {}
    obstacles: dict[str, str] = {}
    """What a statement wanted that a kernel would have given it, even if it carried on without."""
    cut: dict[str, Literal["time", "memory"]] = {}
    origins: dict[str, str] = {}
    """The statement that made what each question's name holds."""
    not_callable: dict[str, str] = {}
    """The type of what each name holds, unless it can be called; "" where it holds nothing."""
    not_put: list[str] = []
    """The variables whose right values could not be had."""
    changed_once_put: list[str] = []
    """Those whose right values a later statement changed."""
    is_stateless: dict[str, bool] = {}
    """For each statement that bound one name: whether that then held something with no state."""


class Calls(Struct, tag=True, array_like=True):
    """Make these calls, up to the first that raises.

    A call is an encoded [target, operation, arguments, keywords], with a fifth item where the
    check has changed its settings or shares values. The target is a question's name or a handle.
    """

    calls: list[bytes]
    is_new_example: bool = False
    """The objects behind earlier handles can be let go."""


class Raised(Struct, array_like=True):
    kind: Literal["exception", "barred", "unserved", "unsendable", "crash", "timeout", "stall"]
    message: str
    classes: list[str] = []
    """The exception's class and its bases, each as "module:name"."""
    location: Location | None = None
    text: str = ""
    arguments: bytes = b""
    origin: int | None = None
    """Where a check's callback raised it: which of that example's exceptions it is."""

    @property
    def builtin(self) -> str:
        """The nearest built-in class."""
        names = (each for each in self.classes if each.startswith("builtins:"))
        return next(names, ":Exception").partition(":")[2]

    @property
    def ends_worker(self) -> bool:
        return self.kind in ("crash", "timeout", "stall")


class Reply(Struct, tag=True, array_like=True, omit_defaults=True, gc=False):
    value: bytes = b""
    raised: Raised | None = None
    changed: int | None = None
    """The position of an argument that the call changed."""
    is_reused: bool = False
    """What it returned is one of its arguments, or what a recent call returned, and not a copy."""
    edits: bytes = b""
    """Earlier results that the call changed, where values are shared."""
    printed: str = ""
    same_as: int | None = None
    """Where values are shared: which argument or earlier result is this very object."""
    warnings: list[tuple[str, str]] | None = None
    """The class and text of each, where the check is listening for them."""
    streams: tuple[str, str] | None = None
    """All of its standard output and error, where the check is reading them."""


REFUSAL = Reply(raised=Raised("unserved", ""))


class Replies(Struct, tag=True, array_like=True):
    replies: list[Reply]
    obstacle: str = ""
    is_untouched: bool = False
    """No call so far has run the student's code or changed anything."""


class Ask(Struct, tag=True, array_like=True):
    """Student code has used a stand-in, or something that was lent to it."""

    owner: int
    target: str | int
    """One of the reference's names, or a loan's number."""
    operation: str
    arguments: dict[str, bytes]
    """Encoded, by position or keyword. An empty one is the same as that name last had."""
    is_shared: bool = False
    """The call may change its arguments."""


class Serve(Struct, tag=True, array_like=True):
    """To the worker that holds the reference: answer this."""

    ask: Ask
    asker: int
    dtypes: dict[int, str] = {}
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
