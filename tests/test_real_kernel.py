"""A notebook scores as the functions that a real kernel ends with."""

import ast

import nbformat
import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

from .support import losses, notebook, write

NUMPY = "import numpy as np"
USES = "def sigmoid(z):\n    return {} / (1 + np.exp(-z))"
Z = [-2.0, 0.0, 1.0]

NOTEBOOKS = {
    "a constant changed later": [NUMPY, "TOP = 2", USES.format("TOP"), "TOP = 1"],
    "a constant spoilt later": [NUMPY, "TOP = 1", USES.format("TOP"), "for TOP in range(3): print(TOP)"],
    "a default bound early": [NUMPY, "TOP = 1", "def sigmoid(z, top=TOP): return top / (1 + np.exp(-z))", "TOP = 5"],
    "built by a loop": [NUMPY, "PARTS = []\nfor i in range(4):\n    PARTS.append(0.25)", USES.format("sum(PARTS)")],
    "an item set": [NUMPY, "C = {'top': 0}", USES.format("C['top']"), "C['top'] += 1"],
    "changed through an alias": [NUMPY, "C = [0]\nD = C", USES.format("C[0]"), "D[0] = 1"],
    "changed under its alias": [NUMPY, "C = [0]\nD = C", USES.format("D[0]"), "C[0] = 1"],
    "changed by a loop's variable": [NUMPY, "A, B = [], []\nfor each in (A, B):\n    each.append(0.5)", USES.format("(A[0] + B[0])")],
    "changed by a helper": [NUMPY, "C = []\ndef fill(into):\n    into.append(1)\nfill(C)", USES.format("C[0]")],
    "set by a helper's helper": [NUMPY, "def inner():\n    global TOP\n    TOP = 1\ndef outer():\n    inner()", USES.format("TOP"), "outer()"],
    "registered by a decorator": [NUMPY, "STEPS = []\ndef step(f):\n    STEPS.append(f)\n    return f", "@step\ndef one(): return ONE", "ONE = 1", USES.format("STEPS[0]()")],
    "an object configured later": [NUMPY, "class S:\n    top = 3\n    def tune(self, top):\n        self.top = top\n        return self\n    def __call__(self, z): return self.top / (1 + np.exp(-z))", "sigmoid = S()", "same = sigmoid.tune(1)"],
    "a dataclass": [NUMPY, "from dataclasses import dataclass\n@dataclass\nclass C:\n    top: float = 1.0", USES.format("C().top")],
    "a function's attribute": [NUMPY, USES.format("sigmoid.top"), "sigmoid.top = 1"],
    "a helper redefined": [NUMPY, "def top(): return 2", USES.format("top()"), "def top(): return 1"],
    "a helper called early": [NUMPY, "N = 1\ndef top(): return N\nTOP = top()\nN = 7", USES.format("TOP")],
    "a draft, then the real one": [NUMPY, USES.format(2), USES.format(1)],
    "the real one, then a draft": [NUMPY, USES.format(1), USES.format(2)],
    "wrapped": [NUMPY, USES.format(2), "double = sigmoid\nsigmoid = lambda z: double(z) / 2"],
    "conditional": [NUMPY, "TOP = 1\nif TOP > 5:\n    TOP = 2", "try:\n    import absent_library\nexcept ImportError:\n    " + USES.format("TOP").replace("\n", "\n    ")],
    "under a main guard": [NUMPY, USES.format("TOP"), "if __name__ == '__main__':\n    TOP = 1\n    print(sigmoid(np.ones(2)))"],
    "looked up by name": [NUMPY, "TOP = 1", USES.format("globals()['TOP']")],
    "made by exec": [NUMPY, "exec('TOP = 1')", USES.format("TOP")],
    "a star import": ["from numpy import *", "def sigmoid(z): return 1 / (1 + exp(-z))"],
    "timed": ["%matplotlib inline\n" + NUMPY, "%%time\n" + USES.format("TOP"), "%time TOP = (7\n  % 2)".replace("\n ", "")],
    "a remainder on its own line": [NUMPY, "!echo hello\nTOP = (7\n  % 2)\nfiles = !ls", USES.format("TOP")],
    "a cell that is not Python": [NUMPY, USES.format(1), "%%bash\nsigmoid=3", "%%timeit -n1 -r1\ndef sigmoid(z): return z"],
    "an indented cell": [NUMPY, {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": "  def sigmoid(z):\n    return 1 / (1 + np.exp(-z))"}],
    "a module that a later cell writes": [NUMPY + "\ntry:\n    from later import TOP\nexcept ImportError:\n    TOP = 1", USES.format("TOP"), "%%writefile later.py\nTOP = 2"],
    "a module written by a cell": ["%%writefile written_module.py\nTOP = 1", NUMPY + "\nimport written_module", USES.format("written_module.TOP")],
    "a sibling that is configured": [NUMPY + "\nimport sibling\nsibling.configure(1)", USES.format("sibling.top()")],
    "a sibling that is run": [NUMPY, "%run sibling.py", USES.format("ONE")],
    "a file that was handed in": [NUMPY, "with open('data/top.txt') as f:\n    TOP = int(f.read())", USES.format("TOP")],
    "filled by a lambda": [NUMPY, "C = []\nadd = lambda x: C.append(x)\nadd(1)", USES.format("C[0]")],
    "filled by a bound method": [NUMPY, "C = []\nadd = C.append\nadd(1)", USES.format("C[0]")],
    "filled by map": [NUMPY, "C = []\nlist(map(C.append, [1]))", USES.format("C[0]")],
    "settings put back": [NUMPY, "old = np.seterr(all='raise')\ntry: pass\nfinally: np.seterr(**old)", USES.format(1)],
    "through importlib": [NUMPY + "\nimport importlib\ns = importlib.reload(importlib.import_module('sibling'))", USES.format("s.ONE")],
    "Greek": [NUMPY, "σ = lambda ζ: 1 / (1 + np.exp(-ζ))\nsigmoid = σ"],  # noqa: RUF001
}  # fmt: skip
BESIDE = {
    "sibling.py": "ONE = 1\nTOP = 0\ndef top(): return TOP\ndef configure(value):\n    global TOP\n    TOP = value\n",
    "data/top.txt": "1",
}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    manager, client = start_new_kernel(cwd=write(tmp_path_factory.mktemp("kernel"), BESIDE))
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("story", NOTEBOOKS)
def test_the_score_is_that_of_the_kernels_functions(kernel, grade, story):
    text = notebook(*NOTEBOOKS[story])
    for source in ["%reset -f", *(cell.source for cell in nbformat.reads(text, 4).cells)]:
        reply = kernel.execute(source, reply=True, timeout=60)["content"]
        assert reply["status"] == "ok", reply
    asked = {"values": f"sigmoid(__import__('numpy').array({Z})).tolist()"}
    reply = kernel.execute("", user_expressions=asked, reply=True, timeout=60)["content"]
    values = ast.literal_eval(reply["user_expressions"]["values"]["data"]["text/plain"])
    is_right = np.allclose(values, 1 / (1 + np.exp(-np.array(Z))))
    assert is_right == (story not in ("a constant spoilt later", "the real one, then a draft"))
    result = grade({"hw.ipynb": text, **BESIDE}, "sigmoid")
    assert losses(result) == ({} if is_right else {"sigmoid": 0})
