"""The first stage of a build: looks the assignment over, and runs its hidden/prepare.py."""

import inspect
import random
import re
import sys
from importlib import import_module

from ..authoring.data import Prepared
from ..authoring.drawing import configure_hypothesis
from ..files import read_tree
from ..kit.config import config_error
from ..kit.kit import HANDOUT, KIT_FORMAT, Kit
from ..kit.store import write_store
from .inspection import inspect_sources


def prepare(kit: Kit, version: str) -> None:
    inspect_sources(kit.folder)
    configure_hypothesis()
    sys.path.insert(0, str(kit.folder.parent))
    reference, parameters = import_module("reference"), {}
    for name in kit.config.questions:
        if not callable(function := getattr(reference, name, None)):
            raise config_error(kit.folder, name, f"`import reference` gives no {name}")
        parameters[name] = list(inspect.signature(function).parameters)
    data = Prepared()
    if (kit.folder / "hidden/prepare.py").exists():
        data = import_module("assignment.hidden.prepare").prepare(random.Random(kit.config.seed))
    supplied = read_tree(kit.folder / "supplied")
    supplied.pop("__init__.py", None)
    for name in kit.config.inert_modules:
        if f"{name}.py" not in supplied:
            raise config_error(kit.folder, "inert_modules", f"supplied/ has no {name}.py")
    modules = [path.stem for path in sorted((kit.folder.parent / "reference").glob("[!_]*.py"))]
    handout = kit.folder / HANDOUT
    write_store(kit.path("hidden", "data"), {**data.hidden, "/secrets": data.secrets})
    write_store(
        kit.path("public", "data"),
        {
            **data.public,
            "/supplied": supplied | data.supplied,
            "/parameters": parameters,
            "/classes": [name for name in parameters if inspect.isclass(getattr(reference, name))],
            "/modules": modules,
            "/format": KIT_FORMAT,
            "/version": version,
            "/headings": re.findall(r"(?m)^#.*\S", handout.read_text("utf-8-sig"))
            if handout.exists()
            else [],
        },
    )
