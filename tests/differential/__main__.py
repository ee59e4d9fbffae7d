"""`make differential`: a long run of each comparison."""

import argparse
import shutil
import sys
from functools import partial
from pathlib import Path

from . import checks, notebooks
from .grammars import GRAMMARS

PARTS = {"notebooks": notebooks.disagreements} | {
    name: partial(checks.disagreements, grammar=grammar) for name, grammar in GRAMMARS.items()
}
parser = argparse.ArgumentParser()
parser.add_argument("folder", type=Path)
parser.add_argument("--only", choices=PARTS)
parser.add_argument("--cases", type=int, default=2000)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--python", default=sys.executable, help="the one whose grader is tested")
options, total = parser.parse_args(), 0
for name, part in PARTS.items():
    if options.only in (None, name):
        shutil.rmtree(folder := options.folder.resolve() / name, ignore_errors=True)
        found = list(part(folder, options.cases, options.seed, options.python))
        print(*found, f"{name}: {len(found)} disagreements in {options.cases} cases", sep="\n")
        total += len(found)
sys.exit(total > 0)
