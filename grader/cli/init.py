"""grader init"""

import re
import secrets
from argparse import Namespace

from ..build.locate import bundled_assignment, find_assignment
from ..errors import StaffError
from ..files import ENGINE, read_tree, write_tree
from ..kit.config import FILE
from ..release.template import Template


def run(options: Namespace) -> int:
    folder = options.folder
    if options.assignment:
        source = find_assignment(options.assignment)
    else:
        example = ENGINE / "examples" / options.example / "assignment"
        source = bundled_assignment() if options.example == "nb-lr" else example
    for part in ("assignment", "reference", "student_template"):
        if (folder / part).exists():
            raise StaffError(f"{folder / part} already exists. Nothing was changed.")
    stubs, files = Template(source).files(), read_tree(source)
    fresh = f'seed = "{secrets.token_hex(16)}"\nid = "{secrets.token_hex(8)}"'.encode()
    settings = re.sub(rb"(?m)^id\s*=.*\n", b"", files[FILE])
    files[FILE] = re.sub(rb"(?m)^seed\s*=.*$", fresh, settings)
    write_tree(folder / "assignment", files)
    write_tree(folder / "reference", read_tree(source.parent / "reference"))
    write_tree(folder / "student_template", stubs)
    print(f"Wrote {folder}, with its own seed and id. It holds the answers: keep it private.")
    if (source / "requirements.txt").exists():
        print("It needs further libraries: pip install -r assignment/requirements.txt")
    print("From there, run `grader audit` and then `grader release --out release`.")
    return 0
