"""The first stage of a build: looks the assignment over, and runs its hidden/prepare.py."""

import random
import re
import sys
from importlib import import_module
from pathlib import Path

from ..authoring.data import Prepared
from ..authoring.drawing import configure_hypothesis
from ..errors import StaffError
from ..files import Files, fingerprint, read_tree, write_tree
from ..kit.config import config_error, subject_of
from ..kit.kit import HANDOUT, KIT_FORMAT, Kit
from ..kit.store import write_store
from ..sandbox.distributions import find_libraries
from ..sandbox.worker import libraries
from .inspection import inspect_sources
from .reference import parameters_of, parameters_used, question_kinds
from .stubs import subtle_stubs


def prepare(kit: Kit, version: str) -> None:
    config, handout = kit.config, kit.folder / HANDOUT
    inspect_sources(kit.folder)
    configure_hypothesis()
    libraries.allow(modules := find_libraries(*config.allowed_imports).modules)
    for name in {*modules} & {*config.barred_imports}:
        problem = f"{name} cannot be barred, as one of allowed_imports needs it"
        raise config_error(kit.folder, "barred_imports", problem)
    supplied = read_tree(kit.folder / "supplied")
    supplied.pop("__init__.py", None)
    for name in config.inert_modules:
        if f"{name}.py" not in supplied:
            raise config_error(kit.folder, "inert_modules", f"supplied/ has no {name}.py")
    sys.path[:] = [str(kit.folder.parent), *sys.path, str(Path.cwd())]
    write_tree(Path.cwd(), supplied)
    data = _prepared_data(kit)
    write_tree(Path.cwd(), data.supplied)
    reference = import_module("reference")
    kinds = question_kinds(kit, reference)
    callables = {subject_of(name) for name, kind in kinds.items() if kind != "variable"}
    files = {str(kit.folder.parent / path): text for path, text in kit.reference_files.items()}
    write_store(kit.path("hidden", "data"), {**data.hidden, "/secrets": data.secrets})
    write_store(
        kit.path("public", "data"),
        {
            **data.public,
            "/supplied": supplied | data.supplied,
            "/kinds": kinds,
            "/parameters": {
                name: parameters_of(getattr(reference, name)) for name in sorted(callables)
            },
            "/parameters used": {
                name: parameters_used(getattr(reference, name)) for name in sorted(callables)
            },
            "/modules": [
                p.stem for p in sorted((kit.folder.parent / "reference").glob("[!_]*.py"))
            ],
            "/libraries": modules,
            "/stubs": subtle_stubs(files, list(kinds), has_variables="variable" in kinds.values()),
            "/has hidden checks": any((kit.folder / "hidden").rglob("test_*.py")),
            "/format": KIT_FORMAT,
            "/version": version,
            "/public version": _public_version(kit, supplied | data.supplied, data.public),
            "/handout": handout.read_text("utf-8-sig") if handout.exists() else "",
        },
    )


def _prepared_data(kit: Kit) -> Prepared:
    if not (path := kit.folder / "hidden/prepare.py").exists():
        return Prepared()
    module = import_module("assignment.hidden.prepare")
    data = hasattr(module, "prepare") and module.prepare(random.Random(kit.config.seed))
    if not (isinstance(data, Prepared) and all(type(v) is bytes for v in data.supplied.values())):
        raise StaffError(f"{path}:1: prepare(rng) must return Prepared, with files as bytes.")
    return data


def _public_version(kit: Kit, supplied: Files, public: object) -> str:
    """The last digits of recorded answers, and addresses, differ from one machine to the next."""
    config, inert = kit.config, [f"{name}.py" for name in kit.config.inert_modules]
    rules = list(config.questions), config.limits, config.allowed_imports, config.barred_imports
    data = re.sub(r"(?<=\.\d{4})\d+|0x\w+", "", repr([rules, config.oldest_python, public]))
    files = read_tree(kit.folder / "public") | {k: v for k, v in supplied.items() if k not in inert}
    files = {name: content.replace(b"\r\n", b"\n") for name, content in files.items()}
    return fingerprint(files | {"": data.encode(errors="replace")})[:8]
