"""One kit per version of an assignment, built on first use and kept in the user's cache."""

import math
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import msgspec

from ..errors import StaffError
from ..files import (
    ENGINE,
    Files,
    cache_folder,
    fingerprint,
    read_tree,
    under,
    write_atomically,
    write_tree,
    zipped,
)
from ..kit.config import FILE, Config, config_error, read_config
from ..kit.kit import BUILT, HANDOUT, VISIBILITIES, Kit
from ..kit.supplied import refresh_supplied
from ..sandbox.distributions import find_libraries
from ..tuning import FIXED_HASHES, NO_PLUGINS, ONE_THREAD, core_count

_MOST_PROCESSES = 6
# Each process, and its workers' server too, takes seconds to import a library such as PyTorch.
_QUESTIONS_WORTH_AN_IMPORT = 8
_CHECKSUMS = ".checksums.json"
# The parts of the engine that decide what a kit holds.
_BUILDERS = "authoring", "build", "diagnose", "kit", "run", "sandbox", "submission"
# These change no verdict, so editing them costs neither a new draw nor a regrade.
_NOT_IN_A_KIT = re.compile(r"built/.*|solutions/.*|equivalent_mutants\.toml")


def open_kit(
    assignment: Path,
    *,
    seed: str | None = None,
    with_inputs: bool = True,
    announce: Callable[[str], None] = lambda _: None,
) -> Kit:
    """Without inputs, only the data is prepared: enough for live Hypothesis."""
    config = read_config(assignment)
    try:
        libraries = find_libraries(*config.allowed_imports)
    except StaffError as problem:
        raise config_error(assignment, "allowed_imports", str(problem)) from None
    if (assignment / BUILT).is_dir():  # A release carries its kit.
        if (kit := Kit(assignment, config)).is_current_format:
            for message in () if kit.is_complete else refresh_supplied(kit):
                announce(message)
            return kit
        if not kit.is_complete:
            raise StaffError(
                "This folder was released with another version of Precept, and holds a copy of "
                "that version. To use it, run `python -m grader` from the folder."
            )
    files = _snapshot(assignment, config, seed)
    engine = {
        path.relative_to(ENGINE).as_posix(): path.read_bytes()
        for folder in _BUILDERS
        for path in (ENGINE / folder).rglob("*.py")
    }
    from importlib import metadata

    drawn_by = f"hypothesis-{metadata.version('hypothesis')}"
    engine["libraries"] = msgspec.json.encode([libraries.versions, drawn_by])
    decisive = _decisive(files, config, seed)
    root = cache_folder() / "kits" / f"{config.name}-{fingerprint(decisive | engine)}"
    kit = Kit(root / "assignment", config)
    if not _has(kit, "checks" if with_inputs else "data"):
        from filelock import FileLock

        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / ".lock"):
            if not _has(kit, "data"):
                announce("Preparing the data, once for this version of the assignment.")
                for part in ("assignment", "reference"):
                    shutil.rmtree(root / part, ignore_errors=True)
                write_tree(root, files)
                _run_stages(kit, assignment, [["prepare", f"{_version(decisive)}+{drawn_by}"]])
                _seal(root)
            if with_inputs and not _has(kit, "checks"):
                announce("Drawing the checks' inputs, once for this version of the assignment.")
                _draw(kit, assignment)
                _seal(root)
    return kit


def version_of(assignment: Path) -> str:
    """Its kit's version, at least up to the "+". Nothing is built."""
    config = read_config(assignment)
    if (assignment / BUILT).is_dir():
        return Kit(assignment, config).version
    return _version(_decisive(_snapshot(assignment, config, None), config, None))


def _decisive(files: Files, config: Config, seed: str | None) -> dict[str, bytes]:
    # The late policy and the title can change without a new draw or a regrade.
    grading = msgspec.structs.replace(
        config, late=None, title="", id="", seed=f"{config.seed}{seed or ''}"
    )
    return {**files, f"assignment/{FILE}": msgspec.json.encode(grading)}


def _version(decisive: Files) -> str:
    return fingerprint({k: v for k, v in decisive.items() if k != f"assignment/{HANDOUT}"})


def _snapshot(assignment: Path, config: Config, seed: str | None) -> dict[str, bytes]:
    if not config.seed:
        raise config_error(assignment, "seed", "a secret seed is needed, such as 32 random digits")
    reference = assignment.parent / "reference"
    if not (reference / "__init__.py").is_file():
        raise StaffError(
            f"{reference} is missing: the solution is a package beside the assignment."
        )
    own = {k: v for k, v in read_tree(assignment).items() if not _NOT_IN_A_KIT.fullmatch(k)}
    if b"fixture" not in own.get("conftest.py", b""):  # Then it only loads our plugin.
        own.pop("conftest.py", None)
    if seed is not None:
        own[FILE] = re.sub(
            rb"(?m)^(seed\s*=\s*[\"'])", rb"\g<1>" + seed.encode().hex().encode(), own[FILE]
        )
    checks = (Path("assignment", name) for name in own if re.search(r"(^|/)test_\w+\.py$", name))
    packages = {"assignment", *(p.as_posix() for path in checks for p in path.parents[:-1])}
    return (
        {f"{package}/__init__.py": b"" for package in packages}
        | under("assignment", own)
        | under("reference", read_tree(reference))
    )


def _seal(root: Path) -> None:
    sums = {name: zlib.crc32(content) for name, content in read_tree(root).items()}
    write_atomically(root / _CHECKSUMS, msgspec.json.encode(sums))


def _has(kit: Kit, part: Literal["data", "checks"]) -> bool:
    """Whether the kit was built that far, and every file of it is still as it was built."""
    root = kit.folder.parent
    needed = {kit.path(each, part).relative_to(root).as_posix() for each in VISIBILITIES}
    try:
        sums = msgspec.json.decode((root / _CHECKSUMS).read_bytes(), type=dict[str, int])
        is_whole = (zlib.crc32((root / name).read_bytes()) == sums[name] for name in sums)
        return needed <= sums.keys() and all(is_whole)
    except (OSError, msgspec.DecodeError):
        return False


def _draw(kit: Kit, assignment: Path) -> None:
    """Each process takes a question whenever it is free. The inputs do not depend on the split."""
    each = _QUESTIONS_WORTH_AN_IMPORT if kit.libraries else 1
    count = min(core_count(), _MOST_PROCESSES, math.ceil(len(kit.config.questions) / each))
    with tempfile.TemporaryDirectory() as claims:
        outputs = _run_stages(kit, assignment, [["draw", claims]] * count)
    parts = list(map(pickle.loads, outputs))
    for visibility in VISIBILITIES:
        entries = sorted(entry for part in parts for entry in part[visibility].items())
        write_atomically(kit.path(visibility, "checks"), zipped(dict(entries)))


def _run_stages(kit: Kit, assignment: Path, stages: list[list[str]]) -> list[bytes]:
    """Side by side, each in a process of its own that has seen no submission."""
    unwanted = "PYTEST_", "HYPOTHESIS_", "PYTHONDONTWRITEBYTECODE", "PYTHONOPTIMIZE"
    environment = {k: v for k, v in os.environ.items() if not k.startswith(unwanted)}
    environment |= NO_PLUGINS | FIXED_HASHES | ONE_THREAD
    environment |= {"PRECEPT_CACHE": str(cache_folder()), "MPLBACKEND": "Agg"}

    def run(stage: list[str]) -> bytes | str:
        """What it made, or why it could not."""
        # A stage ends without tidying up, so its temporary files go where they will be removed.
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as temporary:
            output = Path(scratch, ".output")
            command = [sys.executable, "-m", "grader.build.stages", kit.folder, output, *stage]
            done = subprocess.run(
                list(map(str, command)),
                cwd=scratch,
                env=environment | {"TMPDIR": temporary},
                capture_output=True,
                check=False,
            )
            if done.returncode == 0:
                return output.read_bytes()
        return done.stderr.decode(errors="replace").strip() or "The build was killed."

    with ThreadPoolExecutor(len(stages)) as threads:
        outcomes = list(threads.map(run, stages))
    if said := "\n".join(sorted({each for each in outcomes if isinstance(each, str)})):
        # The author wants to hear of their own files, not of the copies.
        said = said.replace(str(kit.folder), str(assignment))
        raise StaffError(said.replace(str(kit.folder.parent), str(assignment.parent)))
    return [each for each in outcomes if isinstance(each, bytes)]
