"""Generated notebooks: what `grader grade` finds in their names, against what a real kernel does."""

import ast
import random
import re

from jupyter_client.manager import start_new_kernel

from ..support import notebook, run, stored, write

LISTS, TABLES, NUMBERS, FUNCTIONS = "a b c", "d e", "m n", "f g h"
START = [
    "import numpy as np, json, os, sys, functools, warnings, pickle, heapq, importlib",
    "a, b, c = [], [1], [2, 3]",
    "d, e = {}, {'k': 1}",
    "m = n = 1",
    "def f(x=0): return x",
]
# L, T, N and F stand for a list, a table, a number and a function, and K for a digit.
STATEMENTS = [
    # Aliases and containers.
    "L = L", "L = [L[:2], K]", "L = L + [K]", "L += [K]", "L.append(N)", "L[:1] = [K, K]", "T = T",
    "T['K'] = K", "T.setdefault('list', []).append(K)", "L = T.setdefault('list', [])", "N += K",
    "(L if N % 2 else L).append(K)", "(L or L).append(K)", "max([L, L], key=len).append(K)",
    "[L, L][N % 2].extend([K])", "for each in (L, L): each.append(K)", "(N := N * 2 + 1)",
    "for d_, y_ in zip([[K], [K]], [0, 1]): (L if y_ else L).extend(d_)", "L, L = L, L",
    "next(iter([T]))['K'] = N", "heapq.heappush(L, K)", "list.append(L, K)", "del L[-1]",
    "getattr(L, 'append')(K)", "import operator\noperator.setitem(T, 'K', K)", "del N", "N = K",
    "array = np.zeros(2)\nview = array[:1]\nview += K\nN = int(array.sum())",
    # Closures, classes and callbacks.
    "def F(x=K):\n    L.append(x)\n    return len(L)", "def F(x=K):\n    global N\n    N = x + 1",
    "def F(x=K, seen=[]):\n    seen.append(x)\n    return len(seen)", "def F(x=K): return T",
    "F = (lambda kept: lambda x=K: kept.append(x))(L)", "F = functools.partial(L.append, K)",
    "F = F", "F()", "N = F() or K", "F()['K'] = K", "for call in (F, F): call()",
    "list(map(F, [K, K]))", "sorted([K, K], key=lambda x: L.append(x) or x)", "{'go': F}['go']()",
    "def register(function):\n    L.append(function())\n    return function\n@register\ndef F(): return K",
    "class Box:\n    def __init__(self, into): self.into = into\n    def __iadd__(self, x):\n        self.into.append(x)\n        return self\nbox = Box(L)\nbox += K",
    "class Noted:\n    def __enter__(self): L.append(K)\n    def __exit__(self, *_): L.append(K)\nwith Noted(): pass",
    "class Plain:\n    L.append(K)", "def numbers():\n    L.append(K)\n    yield K\nsum(numbers())",
    "from dataclasses import dataclass, fields\n@dataclass\nclass Row:\n    top: np.int8 = K\nN = int(fields(Row)[0].type(K))",
    "globals()['NAME'] = K", "exec('L.append(K)')", "N = eval('N + K')", "state_of = locals()\nstate_of['NAME'] = K",
    "import builtins\nbuiltins.extra = K\nN = extra", "N = len(__name__)",
    "if __name__ == '__main__':\n    L.append(K)\n    L[9]\n    L.append(K)",
    # Settings.
    "np.seterr(all='raise')", "_ = np.seterr(all='ignore')", "old = np.seterr(over='warn')",
    "warnings.filterwarnings('error')", "warnings.simplefilter('ignore')", "np.exp(np.array([1e4])), L.append(K)",
    "np.random.seed(K)\nN = int(np.random.randint(99))", "os.environ['TOP'] = 'K'", "N = int(os.environ.get('TOP', 0))",
    # Files and modules.
    "with open('kept.json', 'w') as file: json.dump(N, file)", "with open('kept.json') as file: N = json.load(file)",
    "np.save('kept.npy', [K])", "N = int(np.load('kept.npy')[0])", "os.remove('kept.json')",
    "os.makedirs('out/deep', exist_ok=True)", "with open('out/deep/x.txt', 'a') as file: file.write('K')",
    "with open('out/deep/x.txt') as file: N = len(file.read())", "L.append(os.path.exists('kept.json'))",
    "class Kept: top = K\nN = pickle.loads(pickle.dumps(Kept())).top", "from pathlib import Path\nN = int(Path('data/top.txt').read_text())",
    "import sibling\nsibling.ITEMS.append(K)", "from sibling import ITEMS as L", "from sibling import *",
    "import sibling\nimportlib.reload(sibling)\nN = len(sibling.ITEMS)", "import package.inner\nN = package.inner.TOP + package.TOP",
    "with open('made.py', 'w') as file: file.write('TOP = K')\nimportlib.invalidate_caches()\nimport made\nN = made.TOP",
    "try:\n    import written\n    N = written.TOP\nexcept ImportError:\n    N = -1",
    # Plots, which a kernel draws and the grader does not.
    "try:\n    import matplotlib.pyplot as plt\n    L.append(K)\nexcept Exception: pass",
    "import matplotlib.pyplot as plt\nfigure, axes = plt.subplots(1, 2)\nfor axis, x in zip(axes, [K, K, K]): axis.plot([x]), L.append(x)\nplt.close('all')",
    "from tqdm import tqdm\nfor x in tqdm([K, K]): L.append(x)",
    # Statements that fail.
    "1 / 0", "L.append(K), L[99], L.append(K)", "for x in [K, 0, K]: L.append(1 // x)", "N = missing",
    "raise ValueError", "assert not L", "import absent_library", "from math import absent, floor as F",
    "try:\n    L[99]\nexcept IndexError:\n    L.append(K)\nfinally:\n    N = K",
]  # fmt: skip
MAGIC_LINES = [
    "%time L.append(K)", "N = %time N + K", "%run sibling.py", "%run sibling.py  # my helpers", "%run -i shared.py",
    "%env TOP=K", "!echo hello", "%xdel N", "%timeit -n1 -r1 L.append(K)", "%precision 3", "!mkdir -p out/deep",
    "for x in range(2):\n    %time L.append(x)", "L.append(K\n  % 2)", "N = = K",
]  # fmt: skip
MAGIC_CELLS = [
    "%%time\nL.append(K)\nN = K", "%%capture\nT['K'] = K", "%%writefile written.py\nTOP = K", "%%writefile kept.json\nK",
    "%%bash\nm=K", "%%timeit -n1 -r1\nm = K", "%%html\n<b>N = K</b>",
]  # fmt: skip
BESIDE = {
    "sibling.py": "ITEMS = [5]\nm = 40\ndef g(x=1):\n    ITEMS.append(x)\n    return len(ITEMS)\n",
    "shared.py": "b.append(8)\nn = 9\n",
    "package/__init__.py": "TOP = 3\n",
    "package/inner.py": "from . import TOP as OUTER\nTOP = OUTER + 1\n",
    "data/top.txt": "7",
}
STATE = """def state():
    def seen(look):
        try:
            return repr(look())[:60]
        except Exception as error:
            return type(error).__name__
    looks = [{}]
    return " ".join(map(seen, looks))"""
LOOKS = "a b c d e m n f() g() float(np.exp(np.array(1e4)))".split()
ASSIGNMENT = {
    "assignment/assignment.toml": 'name = "state"\ntitle = "State"\nseed = "1"\ntotal_points = 1\n[questions]\nstate = 1',
    "reference/__init__.py": "from .answer import state",
    "reference/answer.py": "def state():\n    # BEGIN SOLUTION\n    return ''\n    # END SOLUTION",
    **{f"assignment/{part}/__init__.py": "" for part in ("public", "hidden")},
    **{
        f"assignment/{part}/test_state.py": 'import pytest\n@pytest.mark.graded("state", values=True)\ndef test_state(student):\n    assert student.state() == ""'
        for part in ("public", "hidden")
    },
}
RESET = """
import os, sys, warnings, importlib, builtins, numpy
numpy.seterr(all="warn", under="ignore"); warnings.resetwarnings(); os.environ.pop("TOP", 0); vars(builtins).pop("extra", 0)
for name in "sibling made written package package.inner".split(): sys.modules.pop(name, 0)
os.chdir({!r}); sys.path_importer_cache.clear(); sys.dont_write_bytecode = True
[globals().pop(name) for name in list(globals()) if name[0] != "_" and name not in ("In", "Out", "get_ipython")]
"""


def generate(rng):
    """Cells, each a list of the pieces that a kernel is given one at a time."""
    pools = {"L": LISTS, "T": TABLES, "N": NUMBERS, "NAME": NUMBERS, "F": FUNCTIONS, "K": "1 2 3 4 5 6 7"}  # fmt: skip

    def filled(templates):
        pattern = r"\b(?:[LTNFK]|NAME)\b"
        return re.sub(pattern, lambda m: rng.choice(pools[m[0]].split()), rng.choice(templates))

    def statements(text):
        return [ast.unparse(node) for node in ast.parse(text).body]

    cells = []
    for _ in range(rng.randint(3, 9)):
        if rng.random() < 0.12:
            cells.append([filled(MAGIC_CELLS)])
            continue
        cells.append([])
        for _ in range(rng.randint(1, 4)):
            is_magic = rng.random() < 0.12
            cells[-1] += [filled(MAGIC_LINES)] if is_magic else statements(filled(STATEMENTS))
    looks = ", ".join(f"lambda: {look}" for look in rng.sample(LOOKS, rng.randint(2, 8)))
    cells.insert(rng.randint(0, len(cells)), [STATE.format(looks)])
    return [START, *cells]


def in_a_kernel(client, folder, cells):
    def execute(code, **options):
        return client.execute_interactive(
            code, timeout=120, stop_on_error=False, output_hook=lambda _: None, **options
        )["content"]

    assert execute(RESET.format(str(folder)))["status"] == "ok"
    for piece in (piece for cell in cells for piece in cell):
        execute(piece)
    shown = execute("", user_expressions={"state": "state()"})["user_expressions"]["state"]
    return ast.literal_eval(shown["data"]["text/plain"])


def as_graded(result):
    """The checks fail on purpose, and so show what was returned."""
    checks = [check for check in result["questions"][0]["checks"] if check["judges_values"]]
    shown = [re.search(r"(?m)^  returned (.*)", check["message"]) for check in checks]
    return {match and ast.literal_eval(match[1]) for match in shown}


def disagreements(folder, count, seed, python):
    rng = random.Random(seed)
    cases = {f"n{number}": generate(rng) for number in range(count)}
    write(folder, ASSIGNMENT)
    for name, cells in cases.items():
        text = notebook(*map("\n".join, cells))
        write(folder / "class" / name, {"hw.ipynb": text, **BESIDE})
    run(python, "-m", "grader", "grade", *(f"class/{name}" for name in cases), "--out", "out", cwd=folder, timeout=3600)  # fmt: skip
    manager, client = start_new_kernel(cwd=folder)
    try:
        for name, cells in cases.items():
            expected = in_a_kernel(client, write(folder / "kernel" / name, BESIDE), cells)
            if (got := as_graded(stored(folder / "out", name))) != {expected}:
                yield f"{folder / 'class' / name}: a kernel gives {expected!r}, and the grader {got}"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
