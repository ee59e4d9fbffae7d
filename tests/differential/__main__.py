"""`make differential`: a long run of both comparisons."""

import argparse
import shutil
import sys
from pathlib import Path

from . import checks, notebooks

parser = argparse.ArgumentParser()
parser.add_argument("folder", type=Path)
parser.add_argument("--only", choices=["notebooks", "checks"])
parser.add_argument("--cases", type=int, default=2000)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--python", default=sys.executable, help="the one whose grader is tested")
options, total = parser.parse_args(), 0
for name, part in {"notebooks": notebooks, "checks": checks}.items():
    if options.only in (None, name):
        shutil.rmtree(folder := options.folder.resolve() / name, ignore_errors=True)
        found = list(part.disagreements(folder, options.cases, options.seed, options.python))
        print(*found, f"{name}: {len(found)} disagreements in {options.cases} cases", sep="\n")
        total += len(found)
sys.exit(total > 0)
