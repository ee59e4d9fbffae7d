"""The process that carries out one stage of a build."""

import gc
import os
import sys
from pathlib import Path

from ..errors import StaffError
from ..kit.kit import Kit
from ..kit.store import pickled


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
    Path(output).write_bytes(pickled(made))
    os._exit(0)  # Taking those objects apart would add a third of a second.


if __name__ == "__main__":
    main(*sys.argv[1:])
