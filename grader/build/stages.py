"""The process that carries out one stage of a build."""

import sys
from pathlib import Path

from ..errors import StaffError
from ..kit.kit import Kit


def main(folder: str, stage: str, argument: str) -> None:
    kit = Kit(Path(folder))
    try:
        if stage == "prepare":
            from .prepare import prepare

            prepare(kit, version=argument)
        else:
            from .draw import draw

            draw(kit, "public" if argument == "public" else "hidden")
    except StaffError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
