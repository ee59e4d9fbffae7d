#!/usr/bin/env bash
# Run once, when Gradescope builds the image. Grading itself downloads nothing.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

is_ready='import ctypes, ensurepip, sys; ctypes.CDLL("libseccomp.so.2"); sys.exit(sys.version_info < (3, 10))'
if ! python3 -c "$is_ready" 2>/dev/null; then
  apt-get update
  apt-get install --yes python3 python3-venv libseccomp2
  python3 -c "$is_ready" || { echo "Precept needs Python 3.10: choose Ubuntu 22.04 or later." >&2; exit 1; }
fi

# An environment of its own, because Gradescope's harness needs the system's as it is.
python3 -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --quiet --requirement "$root/source/requirements.txt"
"$root/venv/bin/python" -m compileall -q "$root/source"
(cd "$root/source" && "$root/venv/bin/python" -c 'import pathlib, grader.kit.config as c
c.read_config(pathlib.Path("assignment")).refuse_older_python()')
chmod 700 "$root/source"
