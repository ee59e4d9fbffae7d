"""Which of a submission's modules an import statement means."""

from collections.abc import Collection
from posixpath import commonpath


def find_module(modules: Collection[str], importer: str, name: str, level: int) -> str | None:
    """The dotted path of a module or a folder of them, or None where a library is meant.

    Any folder counts as being on the path, because students reach theirs in many ways. Of
    several that fit, the nearest to the importer wins.
    """
    if level:
        parts = importer.split(".")[:-level] + ([name] if name else [])
        wanted = ".".join(parts)
    elif name.partition(".")[0] == "numpy":
        return None
    else:
        wanted = name
    fitting: set[str] = set()
    last = wanted.rpartition(".")[2]
    for module in (module for module in modules if last in module):
        parts = module.split(".")
        fitting.update(
            path
            for path in (".".join(parts[:end]) for end in range(1, len(parts) + 1))
            if path == wanted or (not level and path.endswith(f".{wanted}"))
        )
    return min(
        fitting,
        key=lambda path: (-_shared_length(path, importer), path.count("."), path),
        default=None,
    )


def _shared_length(*paths: str) -> int:
    return len(commonpath([path.replace(".", "/") for path in paths]))


def source_of(modules: Collection[str], path: str) -> str | None:
    """The module whose code runs when `path` is imported, if there is one."""
    return next((key for key in (f"{path}.__init__", path) if key in modules), None)
