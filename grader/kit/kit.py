"""A folder that holds all that grading needs: assignment/, with built/ inside, and reference/."""

import importlib
import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ..authoring.assertions import Tolerance
from ..authoring.data import use_data
from ..files import Files, read_tree, under, write_tree
from ..sandbox.worker import libraries
from ..sandbox.worker.protocol import Reply
from ..sandbox.worker.settings import seed_generators
from .config import Config, read_config, subject_of
from .store import Store

Kind = Literal["function", "class", "method", "variable", "exception"]
Visibility = Literal["public", "hidden"]
Tier = Literal["ordinary", "stability", "real_data", "performance", "arguments"]
VISIBILITIES: tuple[Visibility, ...] = ("public", "hidden")
TIERS: tuple[Tier, ...] = ("ordinary", "stability", "real_data", "performance", "arguments")
BUILT = "built"
KIT_FORMAT = 4
HANDOUT = "handout.md"

Transcripts = list[list[Reply]]
"""For each of some examples, the replies that a function gave."""


@dataclass(frozen=True)
class Fixture:
    name: str
    needs: tuple[str, ...] = ()
    module: str = ""
    """Where the assignment defines it. Empty for one of pytest's."""
    function: str = ""


@dataclass(frozen=True)
class Check:
    module: str
    function: str
    title: str
    question: str
    visibility: Visibility
    tier: Tier
    judges_values: bool = False
    seconds: float | None = None
    seed: int = 0
    warning_filters: tuple[str, ...] = ()
    """From its `filterwarnings` marks."""
    points: float | None = None
    tolerance: Tolerance | None = None
    is_in_place: bool = False
    """The student's code is meant to change its arguments, and the check sees it do so."""
    fixtures: tuple[Fixture, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.module}.{self.function}"


@dataclass(frozen=True)
class Plan:
    """What the build learnt by running a check on the reference."""

    count: int
    """Of its examples."""
    first_call: bytes = b""
    names: Mapping[str, Kind] = field(default_factory=dict)
    """The student's top-level names that it uses."""
    attributes: frozenset[str] = frozenset()
    """Those that it reads of the student's objects, methods included."""
    lends: bool = False
    """It passes callbacks or other objects, so its calls cannot be made again without it."""
    changes_settings: bool = False
    """It seeds a global random generator, or changes what happens to warnings."""
    draws: bool = False
    """The reference takes numbers from a global random generator."""
    shares_values: bool = False
    """It changes an argument or a result, or asks whether two values are the same object."""
    gives_data: frozenset[str] = frozenset()
    """The kinds of call to which the reference always replied with plain data."""
    gives_objects: frozenset[str] = frozenset()
    """The other kinds of call that it made."""
    calls: list[bytes] = field(default_factory=list)
    """All of its calls, where none of them rests on a reply. They can then go in one batch."""
    starts: list[int] = field(default_factory=list)
    """Where each example's calls start, and where the last one's end."""
    expected: list[tuple[bytes, Any]] = field(default_factory=list)
    """Where it only hands each reply to `assert_close`: the reference's, and the value expected."""
    passed: tuple[bytes, dict[str, float]] | None = None
    """A digest of the reference's replies to `calls`, and what the check measured on them."""


@dataclass
class Recordings:
    """How the reference and each catalogued mistake behave on one question's checks of a tier."""

    right: Transcripts
    wrong: list[tuple[str, Transcripts]]
    hints: dict[str, str] = field(default_factory=dict)
    """By fingerprint. Students get these in place of replies that would be the answer itself."""


class Kit:
    def __init__(self, folder: Path, config: Config | None = None) -> None:
        """`folder` is the assignment's. A student's copy has only the public parts."""
        self.folder = folder
        self.config = config or read_config(folder)
        self._stores: dict[tuple[Visibility, str], Mapping[str, Any]] = {}

    def path(self, visibility: Visibility, part: Literal["data", "checks"]) -> Path:
        return self.folder / BUILT / f"{visibility}-{part}.zip"

    def store(self, visibility: Visibility, part: Literal["data", "checks"]) -> Mapping[str, Any]:
        if (visibility, part) not in self._stores:
            self._stores[visibility, part] = Store(self.path(visibility, part))
        return self._stores[visibility, part]

    def use_unwritten_checks(self, visibility: Visibility, entries: Mapping[str, Any]) -> None:
        """Lets a build replay the checks that it has not yet written."""
        self._stores[visibility, "checks"] = entries

    @property
    def is_complete(self) -> bool:
        return self.path("hidden", "data").exists()

    @property
    def size(self) -> int:
        """In bytes, unpacked."""
        stores = (self.store(each, part) for each in VISIBILITIES for part in ("data", "checks"))
        return sum(store.size for store in stores if isinstance(store, Store))

    @property
    def is_current_format(self) -> bool:
        return self.store("public", "data").get("/format") == KIT_FORMAT

    @property
    def version(self) -> str:
        """A fingerprint of the checks and the reference, a "+", and what drew the inputs."""
        return str(self.store("public", "data")["/version"])

    @property
    def supplied(self) -> Files:
        files: Files = self.store("public", "data")["/supplied"]
        return files

    @property
    def kinds(self) -> dict[str, Kind]:
        """What each question is in the reference."""
        kinds: dict[str, Kind] = self.store("public", "data")["/kinds"]
        return kinds

    @property
    def parameters(self) -> dict[str, list[str]]:
        """By question, and by class. Those that collect any number start with a star."""
        names: dict[str, list[str]] = self.store("public", "data")["/parameters"]
        return names

    def questions_of(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    @property
    def libraries(self) -> tuple[str, ...]:
        """The top-level modules of the allowed libraries, and of those that they need."""
        return tuple(self.store("public", "data")["/libraries"])

    @property
    def stubs(self) -> tuple[str, ...]:
        """The template's statements, where they could be taken for a student's work."""
        return tuple(self.store("public", "data")["/stubs"])

    @property
    def has_hidden_checks(self) -> bool:
        return bool(self.store("public", "data")["/has hidden checks"])

    @property
    def template_modules(self) -> list[str]:
        names: list[str] = self.store("public", "data")["/modules"]
        return names

    @property
    def classes(self) -> list[str]:
        """Those that are questions, or whose methods are."""
        return list(dict.fromkeys(map(subject_of, self.questions_of("class", "method"))))

    @property
    def handout(self) -> str:
        """Its lines tell where a written answer ends, and which prose is not the student's."""
        return str(self.store("public", "data")["/handout"])

    @property
    def parameters_used(self) -> dict[str, list[str]]:
        """Those of each function that the reference cannot do without."""
        used: dict[str, list[str]] = self.store("public", "data")["/parameters used"]
        return used

    @property
    def public_version(self) -> str:
        """Changes with what a student's own check goes by."""
        return str(self.store("public", "data")["/public version"])

    @cached_property
    def reference_files(self) -> Files:
        return under("reference", read_tree(self.folder.parent / "reference"))

    def checks(self, visibility: Visibility, question: str) -> list[Check]:
        checks: list[Check] = self.store(visibility, "checks")[f"checks {question}"]
        return checks

    def plans(self, question: str, *visibilities: Visibility) -> list[Plan]:
        return [self.plan(check) for each in visibilities for check in self.checks(each, question)]

    def names_used(self, question: str, *visibilities: Visibility) -> set[str]:
        """The student's top-level names that a question's checks use."""
        return {subject_of(question)}.union(*(p.names for p in self.plans(question, *visibilities)))

    def array_parameters(self, question: str) -> dict[int, str]:
        """The positions at which checks pass arrays, each with its dtype."""
        dtypes: dict[int, str] = {}
        for each in VISIBILITIES:
            dtypes |= self.store(each, "checks").get(f"arrays {question}", {})
        return dtypes

    def plan(self, check: Check) -> Plan:
        libraries.allow(self.libraries)  # It may hold their values.
        plan: Plan = self.store(check.visibility, "checks")[f"plan {check.key}"]
        return plan

    def examples(self, check: Check) -> list[bytes]:
        """Still pickled, so that a check which changes its inputs cannot affect the next run."""
        examples: list[bytes] = self.store(check.visibility, "checks")[f"examples {check.key}"]
        return examples

    def recordings(self, visibility: Visibility, question: str, tier: Tier) -> Recordings | None:
        found: Recordings | None
        found = self.store(visibility, "checks").get(f"recordings {question} {tier}")
        return found

    def use_data(self, *visibilities: Visibility) -> None:
        use_data(*(self.store(visibility, "data") for visibility in visibilities))

    def test_function(self, check: Check) -> Callable[..., None]:
        function: Callable[..., None] = getattr(self.module(check.module), check.function)
        return function

    def module(self, name: str) -> Any:
        """Imports a module of this kit, such as assignment.public.test_features."""
        if _active[:1] == [self.folder] and name in sys.modules:
            return sys.modules[name]
        # What the staff's modules print as they are imported may be an answer.
        with self.at_work(), redirect_stdout(io.StringIO()):
            if _active[:1] != [self.folder]:
                self._activate()
            return importlib.import_module(name)

    @cached_property
    def _working_folder(self) -> "tempfile.TemporaryDirectory[str]":
        folder = tempfile.TemporaryDirectory(prefix="precept-", ignore_cleanup_errors=True)
        write_tree(Path(folder.name), self.supplied)
        return folder

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Checks and the reference run among the supplied files, as submissions do."""
        libraries.allow(self.libraries)
        before, folder = os.getcwd(), self._working_folder.name
        os.chdir(folder)
        sys.path.append(folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
            os.chdir(before)

    def forget_modules(self) -> None:
        """So that nothing which one submission did to them, or to their data, meets the next."""
        for visibility in VISIBILITIES:
            self._stores.pop((visibility, "data"), None)
        _active[:] = [Path()]

    def _activate(self) -> None:
        from importlib.util import module_from_spec, spec_from_file_location

        from ..authoring.drawing import configure_hypothesis

        configure_hypothesis()
        self.use_data(*(VISIBILITIES if self.is_complete else VISIBILITIES[:1]))
        packages = ["assignment", "reference"] if self.is_complete else ["assignment"]
        supplied = [name.removesuffix(".py") for name in self.supplied] if _active else []
        for loaded in [n for n in sys.modules if n.partition(".")[0] in (*packages, *supplied)]:
            del sys.modules[loaded]
        for name in self.config.allowed_imports if self.is_complete else ():
            importlib.import_module(name)
        if self.is_complete:
            seed_generators()  # The reference's variables then hold what they do in a worker.
        # By path and not through sys.path, since a student's own files lie beside these folders.
        for package in packages:
            spec = spec_from_file_location(package, self.folder.parent / package / "__init__.py")
            assert spec is not None and spec.loader is not None
            sys.modules[package] = module_from_spec(spec)
            spec.loader.exec_module(sys.modules[package])
        _active[:] = [self.folder]


_active: list[Path] = []
