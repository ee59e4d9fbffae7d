"""What generated checks and near misses are made of."""

from dataclasses import dataclass, field

IMPORTS = """
import math, random, types, warnings
from collections import Counter, OrderedDict, UserList, defaultdict, deque, namedtuple
from collections.abc import Iterable, Sized
from decimal import Decimal
from fractions import Fraction
import numpy as np
"""
MODEL = """
def reused(memo, r):
    kept = memo.setdefault(len(r), r)
    kept[:] = r
    return kept

class Tally:
    def __init__(self, n): self.n, self.items = n, list(range(n))
    def add(self, k): self.items.append(k)
    def total(self): return sum(self.items)
    def __len__(self): return len(self.items)
    def __getitem__(self, i): return self.items[i]
    def __contains__(self, k): return k in self.items
    def __add__(self, k): return Tally(self.n + k)
"""
# The body of a right function of x, and the inputs that checks give it.
SMALL = ["1", "2", "3", "5"]
FUNCTIONS = [
    ("x + 1", SMALL), ("x / 4", SMALL), ("math.exp(-10.0 * x)", SMALL), ("x > 2", SMALL),
    ("np.float64(x) / 2", SMALL), ("np.arange(x + 1)", SMALL), ("np.arange(x + 1) / 8", SMALL),
    ("np.eye(x + 1, 2, dtype=np.float32)", SMALL), ("[x, x + 1]", SMALL), ("(x, x / 2)", SMALL),
    ("[np.int64(x), np.float64(2)]", SMALL), ("{'a': x, 'b': 2}", SMALL), ("{x, 9}", SMALL),
    ("'ab' * x", SMALL), ("Counter('aab' * x)", SMALL), ("Fraction(x, 3)", SMALL), ("2**70 + x", SMALL),
    ("(k * x for k in range(3))", SMALL), ("Tally(x)", SMALL), ("complex(x, 1)", SMALL),
    ("namedtuple('Pair', 'low high')(x, 9)", SMALL), ("defaultdict(int, a=x)", SMALL),
    ("[[x, 0], [x, 0]]", SMALL), ("[list(row) for row in x]", ["[[1], [2]]", "[[3, 4]]"]), ("x.copy()", ["np.array([1, 2])", "np.eye(2)"]),
    ("list(x)", ["[2, 1]", "[3]", "[4, 4, 1]"]), ("x * 2", ["np.array([1, 2])", "np.array([0.5, 3.0])"]),
    ("np.char.upper(x)", ["np.array(['ab', 'cd'])", "np.array(['e'])"]),
    ("[type(x).__name__, len(x)]", ["(1, 2)", "deque([1])", "range(3)", "Counter('ab')", "np.array(['a'])", "frozenset([1])"]),
    ("np.exp(-np.logaddexp(0.0, -x * 100.0))", SMALL), ("x + np.random.randint(10**6)", SMALL),
]  # fmt: skip
# How the right function treats None.
EDGES = [
    "pass", "if x is None: raise ValueError('x is None')", "if x is None: raise KeyError('x')",
    "if x is None: raise np.linalg.LinAlgError('singular')", "if x is None: return warnings.warn('no x', UserWarning)",
]  # fmt: skip
# A check's body. R is the right result, T its type, and X another input.
BODIES = [
    "assert_close(student.Q(x), R)", "assert student.Q(x) == R", "assert not student.Q(x) != R",
    "assert type(student.Q(x)) is T", "assert type(student.Q(x)).__name__ == T.__name__", "assert isinstance(student.Q(x), T)",
    "r = student.Q(x)\nassert type(r) is not list\nassert_close(r, R)", "assert student.Q(x) > 0", "assert student.Q(x)",
    "assert student.Q(x).dtype == R.dtype", "assert student.Q(x).dtype.kind == 'i'", "assert np.array_equal(student.Q(x), R)",
    "np.testing.assert_allclose(student.Q(x), R, rtol=1e-13)", "assert student.Q(x) == pytest.approx(R)",
    "assert repr(student.Q(x)) == repr(R)", "assert list(student.Q(x)) == list(R)", "assert len(student.Q(x)) == len(R)",
    "assert [type(v) for v in student.Q(x)] == [type(v) for v in R]", "assert all(isinstance(v, int) for v in student.Q(x))",
    "assert student.Q(x)[0] == R[0]", "assert student.Q(x)['absent'] == 0", "assert 9 in student.Q(x)", "assert student.Q(x).high == 9",
    "assert student.Q(x) is not x", "assert student.Q(x) is R", "assert isinstance(student.Q(x), Sized)", "assert student.Q(x).flags.writeable",
    "assert isinstance(student.Q(x), types.GeneratorType)", "assert not hasattr(student.Q(x), 'shape')", "assert abs(student.Q(x) - R) < 1e-13",
    "assert student.Q(x).most_common(1)[0][0] == 'a'", "first, second = student.Q(x)\nassert first == R[0]",
    "t = student.Q(x)\nt.add(7)\nassert (t.total(), len(t), t[-1], 7 in t, len(t + 1)) == (R.total() + 7, len(R) + 1, 7, True, len(R) + 1)",
    # Branches on a reply.
    "first = student.Q(x)\nk = 5 if isinstance(first, float) else 7\nassert student.Q(k) == RIGHT(k)\nassert student.Q(first) == RIGHT(first)",
    "first = student.Q(x)\nif type(first) is not T:\n    assert_close(student.Q(X), RIGHT(X))\nassert_close(student.Q(x), R)",
    "if type(student.Q(x)) in (float, list, tuple):\n    return\nassert_close(student.Q(X), RIGHT(X))",
    "assert_close(student.Q(student.Q(x)), RIGHT(R))",
    "try:\n    r = student.Q(x)\nexcept ValueError:\n    r = student.Q(X)\n    assert_close(r, RIGHT(X))",
    # Exceptions, warnings and settings.
    "with pytest.raises(ValueError):\n    student.Q(None)", "with pytest.raises(LookupError) as caught:\n    student.Q(None)\nassert caught.value.args == ('x',)",
    "with pytest.raises(ValueError, match='^x is None$'):\n    student.Q(None)\nassert_close(student.Q(x), R)",
    "with pytest.raises(Exception) as caught:\n    student.Q(None)\nassert caught.type in (ValueError, KeyError, TypeError)",
    "with pytest.raises(np.linalg.LinAlgError):\n    student.Q(None)", "with pytest.warns(UserWarning, match='no x'):\n    student.Q(None)",
    "with np.errstate(all='raise'):\n    student.Q(x)", "with warnings.catch_warnings():\n    warnings.simplefilter('error')\n    student.Q(x)",
    "np.random.seed(3)\nfirst = student.Q(x)\nnp.random.seed(3)\nassert first == RIGHT(x)\nnp.random.seed(3)\nassert student.Q(x) == first",
    # State, and objects that are shared.
    "r = student.Q(x)\nr[0][0] = 9\nassert r[1] == R[1]", "assert student.Q(x)[0] is not x[0]", "assert not np.shares_memory(student.Q(x), x)",
    "student.Q(x).clear()\nassert student.Q(x) == R", "first, _ = student.Q(x), student.Q(X)\nassert_close(first, R)",
    "mine = x.copy()\nr = student.Q(mine)\nmine[0] = 9\nassert_close(r, R)", "assert student.Q(x) is not student.Q(x)",
    "assert_close(student.Q(x), R)\nassert_close(student.Q(x), R)", "first, _, again = student.Q(x), student.Q(X), student.Q(x)\nassert_close(first, again)",
    "for r in each_result(student.Q, [x, x, x]):\n    assert_close(r, R)",
]  # fmt: skip
# A near miss, in terms of the right result r and the number of calls so far.
MISSES = [
    "r", "r", "float(r)", "int(r)", "r + 1e-12", "r * (1 + 1e-7)", "r * 1.001", "round(r, 12)", "r * 0", "np.float32(r)", "np.asarray(r)",
    "np.asarray(r)[()]", "np.asarray(r, float)", "np.asarray(r).astype(np.int32)", "np.asarray(r).tolist()", "np.asarray(r)[None]",
    "np.asarray(r, object)", "np.asfortranarray(r)", "np.broadcast_to(r, np.shape(r))", "np.matrix(r)", "list(r)", "tuple(r)", "set(r)",
    "frozenset(r)", "deque(r)", "iter(r)", "(v for v in r)", "[np.float64(v) for v in r]", "[int(v) for v in r]", "[bool(v) for v in r]",
    "dict(r)", "OrderedDict(r)", "Counter(r)", "defaultdict(lambda: 0, r)", "defaultdict(list, r)", "r.keys()", "Fraction(r)", "Decimal(r)",
    "np.str_(str(r).split(' at 0x')[0])", "np.bool_(r)", "None", "x",
    # Given an array, ndarray's own constructor would return memory that nothing has set.
    "r.view(type('Mine', (np.ndarray,), {})) if type(r) is np.ndarray else type('Mine', (type(r),), {})(r)", "r + 1", "r[::-1]",
    "[r[0]] * len(r)", "x[:]", "memo.setdefault(repr(x), r)", "reused(memo, r)", "reused(memo, r)", "UserList(r)",
    "r if calls != 3 else None", "r if calls < 7 else None", "r if calls % 4 else None", "r if calls > 1 else None", "memo.setdefault(0, r)",
    "(np.exp(np.float64(1e4)), r)[1]", "(warnings.warn('hm'), r)[1]", "r if calls != 2 else int('two')",
]  # fmt: skip
WRONG_EDGES = [
    "if x is None: raise TypeError('x is None')", "if x is None: raise ValueError('x is None!')", "assert x is not None",
    "if x is None: raise type('Mine', (ValueError, KeyError), {})('x is None')", "if x is None: return None", "if x is None: raise IndexError('x')",
    "if x is None: raise KeyError('y')", "if x is None: return warnings.warn('no x', RuntimeWarning)", "if x is None: raise SystemExit",
]  # fmt: skip


@dataclass(frozen=True)
class Grammar:
    functions: list
    bodies: list
    misses: list
    model: str = IMPORTS + MODEL
    allowed: list = field(default_factory=list)


VALUES = Grammar(FUNCTIONS, BODIES, MISSES)

CALLBACKS = ["lambda v: v + 1", "abs", "math.sqrt", "Fraction", "lambda v: [v]", "'{}!'.format"]
OBJECTS = Grammar(
    [
        ("x(4)", CALLBACKS), ("[x(k) for k in range(3)]", CALLBACKS), ("(lambda k: x(x(k)))", CALLBACKS[:3]),
        ("map(x, [1, 4])", CALLBACKS), ("Gauge(x(4))", CALLBACKS[:4]), ("attempt(x)", [*CALLBACKS, "lambda v: 1 / 0", "lambda: 0"]),
        ("Gauge(x)", SMALL), ("Gauge(x)", SMALL), ("(Gauge(x), x / 2)", SMALL), ("scale(x) + 1", SMALL), ("print(x) or x", SMALL),
        ("len(x) + x.total() + x[0] + x.n", ["Tally(1)", "Tally(3)"]), ("list(x + 1)", ["Tally(1)", "Tally(3)"]),
        ("x.size * 2", ["types.SimpleNamespace(size=2)"]),
    ],
    [
        "assert student.Q(x) == R", "assert_close(student.Q(x), R)", "assert student.Q(x)(9) == R(9)", "assert list(student.Q(x)) == list(R)",
        "assert next(student.Q(x)) == next(R)", "assert callable(student.Q(x))", "assert student.Q(x).level == R.level",
        "seen = []\nstudent.Q(lambda v: seen.append(v) or x(v))\nexpected = []\nRIGHT(lambda v: expected.append(v) or x(v))\nassert seen == expected != []",
        "class Boom(Exception): pass\ndef boom(v): raise Boom(v)\nwith pytest.raises(Boom) as caught:\n    list(student.Q(boom))\nassert caught.value.args[0] in (0, 1, 4)",
        "assert student.Q(lambda v: student.scale(v)) == RIGHT(scale)", "assert student.Q(student.scale) == RIGHT(scale)",
        "g = student.Q(x)\ng.level = 7\nassert (g + 1).level == 8", "g = student.Q(x)\ng += 2\nassert g.level == R.level + 2",
        "with student.Q(x) as level:\n    assert level == R.level", "assert repr(student.Q(x)) == f'Gauge({R.level})'",
        "assert student.Q(x) == student.Q(x) and R.level", "assert student.Q(x) < student.Q(x) + 1", "assert len({student.Q(x), student.Q(x)}) == 1",
        "assert isinstance(student.Q(x), student.Gauge)", "assert student.scale(student.Q(x)).level == 2 * R.level",
        "g = student.Q(x)\nh = copy.deepcopy(g)\nh.marks.append(1)\nassert (h.count(), g.count()) == (1, 0)",
        "g = student.Q(x)\nassert g.itself() is g", "g, half = student.Q(x)\nassert abs(half - x / 2) < 1e-9 and g.level == x",
        "with pytest.MonkeyPatch.context() as patch:\n    patch.setattr(student, 'scale', lambda v: 50)\n    assert student.Q(x) == 51\nassert student.Q(x) == R",
        "with pytest.MonkeyPatch.context() as patch, pytest.raises(NameError):\n    patch.delattr(student, 'scale')\n    student.Q(x)",
        "with mock.patch.object(student, 'scale', wraps=student.scale) as spy:\n    student.Q(x)\nspy.assert_called_once_with(x)",
        "with contextlib.redirect_stdout(said := io.StringIO()):\n    student.Q(x)\nassert said.getvalue() == f'{x}\\n'",
    ],
    [
        "r", "r", "r", "r + 1", "r * 2", "list(r)", "iter(r)", "tuple(r)", "None", "x", "(x(4), r)[1]", "(print('hm'), r)[1]", "(scale(1), r)[1]",
        "(print('hm', file=sys.stderr), r)[1]", "Gauge(r.level + 1)", "memo.setdefault(0, r)", "types.SimpleNamespace(level=r.level)",
        "type('Mine', (Gauge,), {})(r.level)", "type('Mine', (Gauge,), {'itself': lambda g: Gauge(g.level)})(r.level)", "r[::-1]", "x * 2 + 1",
        "lambda k: r", "r if calls < 3 else None",
    ],
    IMPORTS + MODEL + """
import contextlib, copy, io, sys
from unittest import mock

def scale(v): return v * 2

def attempt(f):
    try:
        return f(1)
    except (ZeroDivisionError, TypeError) as error:
        return type(error).__name__

class Gauge:
    def __init__(self, level): self.level, self.marks = level, []
    def __add__(self, k): return Gauge(self.level + k)
    def __mul__(self, k): return Gauge(self.level * k)
    def __eq__(self, other): return isinstance(other, Gauge) and self.level == other.level
    def __lt__(self, other): return self.level < other.level
    def __hash__(self): return hash(self.level)
    def __repr__(self): return f'Gauge({self.level})'
    def __enter__(self): return self.level
    def __exit__(self, *_): pass
    def count(self): return len(self.marks)
    def itself(self): return self
""",
)  # fmt: skip

FRAMES = ["frame(2)", "frame(3)", "frame(4).set_index('when')"]
TENSORS = ["torch.tensor([1.0, 2.0])", "torch.eye(2, dtype=torch.float64)"]
LIBRARIES = Grammar(
    [
        ("frame(x)", SMALL), ("x.assign(m=x.n * 2)", FRAMES), ("x.groupby(['kind', 'word'], observed=True).n.sum()", FRAMES), ("x.word.str.upper()", FRAMES),
        ("x.describe()", FRAMES), ("x.dtypes", FRAMES), ("x.word.unique()", FRAMES), ("x.index", FRAMES), ("x.iloc[0]", FRAMES), ("x.maybe + 1", FRAMES),
        ("pd.cut(pd.Series(range(x + 1)), 2)", SMALL), ("pd.Timestamp(2020, 1, x, tz='Europe/Paris')", SMALL),
        ("sparse.csr_matrix(np.eye(x + 1))", SMALL), ("x.T * 2", ["sparse.csr_array(np.tri(2, 3))", "sparse.coo_matrix(np.eye(2))"]),
        ("torch.arange(x + 1)", SMALL), ("x * x", TENSORS), ("x * x", TENSORS), ("x.max(dim=0)", TENSORS), ("torch.rand(x)", SMALL),
        ("layer(x)", SMALL), ("layer(x)", SMALL),
    ],
    [
        "assert_close(student.Q(x), R)", "assert type(student.Q(x)) is T", "assert isinstance(student.Q(x), T)", "assert student.Q(x).equals(R)",
        "pd.testing.assert_frame_equal(student.Q(x), R)", "pd.testing.assert_series_equal(student.Q(x), R)", "pd.testing.assert_index_equal(student.Q(x), R)",
        "assert student.Q(x).shape == R.shape", "assert str(student.Q(x).dtype) == str(R.dtype)", "assert str(student.Q(x)) == str(R)", "assert len(student.Q(x)) == len(R)",
        "assert student.Q(x).index.names == R.index.names", "assert student.Q(x) == R", "assert (student.Q(x) != R).nnz == 0", "assert student.Q(x).format == R.format",
        "assert torch.equal(student.Q(x), R)", "torch.testing.assert_close(student.Q(x), R)", "assert torch.equal(student.Q(x).values, R.values)",
        "mine = x.clone().requires_grad_()\nstudent.Q(mine).sum().backward()\nassert torch.equal(mine.grad, 2 * x)",
        "assert torch.autograd.gradcheck(student.Q, x.double().requires_grad_(), check_undefined_grad=False, check_batched_grad=False)",
        "with torch.no_grad():\n    assert not student.Q(x.clone().requires_grad_()).requires_grad",
        "torch.manual_seed(3)\nfirst = student.Q(x)\ntorch.manual_seed(3)\nassert torch.equal(first, RIGHT(x))",
        "m = student.Q(x)\nm(torch.ones(x)).sum().backward()\nassert torch.equal(m.weight.grad, torch.ones(1, x))",
        "m = student.Q(x)\nwith torch.no_grad():\n    m.weight.fill_(3)\nassert m(torch.ones(x)).item() == 3 * x",
        "m = student.Q(x)\nstep = torch.optim.SGD(m.parameters(), 0.5)\nm(torch.ones(x)).sum().backward()\nstep.step()\nassert m(torch.ones(x)).item() == x / 2",
        "assert student.Q(x) is not x",
    ],
    [
        "r", "r", "r", "r + 1", "r * 1.001", "r.copy()", "r.T", "r.reset_index(drop=True)", "r.to_numpy()", "r.to_frame()", "r.iloc[::-1]", "r.astype(object)",
        "r.rename('other')", "r.dropna()", "list(r)", "r.tocsc()", "r.toarray()", "r.detach()", "r.double()", "r.detach().numpy()", "r[None]", "x", "None",
        "r.detach() + x - x.detach()", "r.tz_convert('UTC')", "r.requires_grad_(False)", "torch.nn.Sequential(r)", "layer(x, 2)", "tuple(r)",
    ],
    IMPORTS + """
import pandas as pd, torch
from scipy import sparse

def frame(n):
    return pd.DataFrame({
        'n': range(n), 'word': ['a', 'é', None, 'a', 'b'][:n], 'kind': pd.Categorical(['u', 'v'] * 3)[:n],
        'when': pd.date_range('2020-01-01', periods=n), 'maybe': pd.array([1, None, 3, 4, 5][:n], 'Int64'),
    })

def layer(n, weight=1):
    made = torch.nn.Linear(n, 1, bias=False)
    torch.nn.init.constant_(made.weight, weight)
    return made
""",
    ["pandas", "scipy", "torch"],
)  # fmt: skip
GRAMMARS = {"values": VALUES, "objects": OBJECTS, "libraries": LIBRARIES}
