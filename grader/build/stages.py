"""The process that carries out one stage of a build."""

import gc
import os
import sys
import traceback
from pathlib import Path

from ..errors import StaffError
from ..kit.kit import Kit
from ..kit.store import pickled
from ..sandbox.worker.output import describe


def main(folder: str, output: str, stage: str, *arguments: str) -> None:
    gc.set_threshold(50_000)  # A draw makes millions of small objects and few cycles.
    kit, made = Kit(Path(folder)), {}
    try:
        if stage == "prepare":
            from .prepare import prepare

            prepare(kit, *arguments)
        else:
            from .draw import draw

            made = draw(kit, Path(*arguments))
    except StaffError as error:
        sys.exit(str(error))
    except (Exception, SystemExit) as error:
        if place := _authors_place(error, str(kit.folder.parent)):
            sys.exit(f"{place}: {describe(error)}")
        raise
    Path(output).write_bytes(pickled(made))
    os._exit(0)  # Taking those objects apart would add a third of a second.


def _authors_place(error: BaseException, root: str) -> str | None:
    """The last line of the assignment's own code that it came through."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    places += [(error.filename or "", error.lineno)] if isinstance(error, SyntaxError) else []
    for file, line in reversed(places):
        if file.startswith(os.getcwd()):
            return f"{root}/assignment/supplied{file.removeprefix(os.getcwd())}:{line}"
        if file.startswith(root):
            return f"{file}:{line}"
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
