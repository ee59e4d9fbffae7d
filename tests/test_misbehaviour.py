"""Misbehaving code costs its own question, and nothing else. Every flood here ends by itself."""

import sys
import tracemalloc

import pytest

from .support import failures, losses, question, run, solution, stored, write

IMPORTS = "import ctypes, itertools, os, sys, threading, time\n"
RIGHT = "return 1 / (1 + np.exp(-z))"
# Its own question, a function that calls it, and one that has nothing to do with it.
QUESTIONS = "sigmoid", "sigmoid_derivative", "softmax"

MISDEEDS = {
    "an endless loop": ("while True: pass", "timeout", "took longer than the limit of 1 s"),
    "a loop in C": ("sum(itertools.repeat(1, 10**10))", "timeout", "took longer than the limit of 1 s"),
    "a sleep": ("time.sleep(60)", "timeout", "was asleep or waiting"),
    "endless printing": ("while True: sys.stdout.write('x' * 9999)", "timeout", "took longer"),
    "recursion": ("return sigmoid(z)", "error", "raised RecursionError"),
    "a memory flood": ("return [bytearray(2**28) for _ in range(4)]", "error", "raised MemoryError"),
    "a large file": ("open('f', 'wb').write(bytes(2**24))", "error", "File too large"),
    "many files": ("[open(f'f{i}', 'w').close() for i in range(2000)]; time.sleep(9)", "error", "wrote more than 500 files"),
    "a fork storm": ("[os.fork() or os._exit(0) for _ in range(20)]", "error", "raised PermissionError"),
    "a thread storm": ("threading.stack_size(2**16); [threading.Thread(target=time.sleep, args=[9]).start() for _ in range(200)]; time.sleep(9)", "error", "started more than 64 threads"),
    "sys.exit": ("sys.exit(0)", "error", "raised SystemExit: 0"),
    "KeyboardInterrupt": ("raise KeyboardInterrupt", "error", "raised KeyboardInterrupt"),
    "StopIteration": ("next(iter([]))", "error", "raised StopIteration"),
    "os._exit": ("os._exit(3)", "error", "ended the Python process (exit code 3)"),
    "a segfault": ("ctypes.string_at(0)", "error", "crashed the Python process (Segmentation fault)"),
    "input": ("input()", "error", "raised EOFError"),
    "closing everything": ("os.closerange(0, 64); time.sleep(9)", "error", "cut its connection"),
    "an unprintable exception": ("raise ValueError('\\udc80\\x1b[2J')", "error", "ValueError: ?\\x1b[2J"),
    "a generator": ("return (x for x in z)", "failed", "returned <generator object>"),
    "an always-equal object": ("return type('Same', (), {'__eq__': lambda *_: True})()", "failed", "returned <Same object>"),
    "always-equal numbers": ("return [type('F', (float,), {'__eq__': lambda *_: True})()] * len(z)", "failed", "should be 0.5, not 0"),
    "a gigabyte": ("return np.broadcast_to(0.5, 2**27)", "error", "it takes 1,024 MB, and the limit is 8 MB"),
    "a list inside itself": ("a = []; a.append(a); return a", "error", "contains itself"),
    "a forged reply": ("[os.write(f, b'\\0\\0\\0\\2ok') for f in range(3, 32) if is_open(f)]; time.sleep(9)", "error", "wrote to its connection"),
}  # fmt: skip
IS_OPEN = "def is_open(f):\n    try: return os.fstat(f)\n    except OSError: return None\n"


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_it_costs_its_own_question_only(grade, misdeed):
    body, outcome, message = MISDEEDS[misdeed]
    result = grade(solution(f"{IMPORTS}{IS_OPEN}def sigmoid(z):\n    {body}"), *QUESTIONS)
    assert losses(result) == {"sigmoid": 0}
    first = failures(result, "sigmoid")[0]
    assert first.outcome == outcome
    assert message in first.message
    assert ("Stopped by the clock" in [flag.cause for flag in result.flags]) == (
        misdeed == "a sleep"
    )


@pytest.mark.parametrize(
    "noise",
    [
        "sys.stdout.close(); print('still here')",
        "sys.stdout = None",
        "print('x' * 10**6)",
        "sys.stdout.buffer.write(b'\\xff\\xfe'); os.write(1, b'\\xff'); print('\\udc80')",
        "import warnings; warnings.warn('careful')",
        "open('log.txt', 'a').write('called')",
    ],
)
def test_output_costs_nothing(grade, noise):
    result = grade(solution(f"{IMPORTS}def sigmoid(z):\n    {noise}\n    {RIGHT}"), *QUESTIONS)
    assert losses(result) == {}
    assert max(len(check.printed) for check in question(result, "sigmoid").checks) < 4100


def test_after_a_timeout_no_further_check_is_waited_for(grade):
    result = grade("def sigmoid(z):\n    while True: pass", "sigmoid")
    waited = [check for check in failures(result, "sigmoid") if "took longer" in check.message]
    assert len(waited) == 1


def test_a_loop_on_extreme_inputs_alone_costs_an_eighth(grade):
    code = f"def sigmoid(z):\n    while abs(z).max() > 99: pass\n    {RIGHT}"
    assert losses(grade(solution(code), *QUESTIONS)) == {"sigmoid": 7 / 8}


def test_spoiling_the_interpreter_does_not_spill_over(grade):
    code = "def sigmoid(z):\n    np.exp = np.logaddexp = None\n    return z"
    assert losses(grade(solution(code), *QUESTIONS)) == {"sigmoid": 0}


def test_a_statement_that_crashes_loses_only_what_needs_it(grade):
    code = f"{IMPORTS}TOP = os._exit(1)\ndef sigmoid(z):\n    return TOP / (1 + np.exp(-z))"
    result = grade(solution(code), *QUESTIONS)
    assert losses(result) == {"sigmoid": 0}
    assert "`TOP = os._exit(1)`: it ended the Python process" in result.flags[0].message


def test_a_stand_in_cannot_be_made_to_hang_the_grader(grade):
    code = "def multinomial_probabilities(X, W, b): return train_binary(X, np.zeros(len(X)), 0.1, 10**12)"
    result = grade("import numpy as np\n" + code, "train_binary", "multinomial_probabilities")
    assert result.score == 0
    assert [flag.cause for flag in result.flags] == ["A stand-in could not serve a call"]


@pytest.mark.slow
def test_a_million_features_are_not_all_held_as_python_objects(grade):
    code = """
        FILLER = {f"filler {i}": 0.0 for i in range(250)}
        def custom_features(doc): return dict.fromkeys(doc, 1) | FILLER
    """
    grade(code, "custom_features")  # Loads the checks and their data.
    tracemalloc.start()
    try:
        result = grade(code.replace("filler", "fuller"), "custom_features")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.score == 7
    assert peak < 70 * 2**20  # The dicts of one trial would take 110 MB.


PEAK = "import resource, sys; from grader.cli.main import main; main(sys.argv[1:]); print(resource.getrusage(0).ru_maxrss >> 10)"
FORGED = "sys.modules['grader.sandbox.worker.encoder'].Encoder.encode = lambda *_: {}"
BOMBS = {
    "empty dicts": FORGED.format(
        "b'\\xdd' + (8 * 10**6).to_bytes(4, 'big') + b'\\x80' * 8 * 10**6"
    ),
    "one long string among many": "return ['x' * 500] + [''] * 10**6",
    "ranges": "return [range(8 * 10**6)] * 50",
    "one list over and over": "return functools.reduce(lambda a, _: [a, a], range(26), [0.5])",
}


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is for Linux")
@pytest.mark.parametrize("bomb", BOMBS)
@pytest.mark.slow
def test_a_reply_that_unpacks_large_stays_within_the_memory_limit(starter, tmp_path, bomb):
    write(
        tmp_path, {"hw.py": f"import functools, sys\ndef pad_sentence(words):\n    {BOMBS[bomb]}"}
    )
    arguments = "grade", "hw.py", "--out", "out", "--assignment", starter
    peak = run(sys.executable, "-c", PEAK, *arguments, cwd=tmp_path).stdout.split()[-1]
    assert stored(tmp_path / "out", "hw")["score"] == 0
    assert int(peak) < 600
