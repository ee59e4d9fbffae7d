"""Times the other commands on small and large synthetic inputs, each in a new process."""

import base64
import random
import shutil
import statistics
import subprocess
import sys
import time

import nbclient
import nbformat

from grader.build.catalogue import read_catalogue

from ..support import ASSIGNMENT, ROOT, notebook, write
from .synthetic import in_the_handout, self_contained

REPEATS = 3


def once(*arguments, statuses=(0,), module="grader", cwd=ROOT):
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)], cwd=cwd, capture_output=True
    )
    assert done.returncode in statuses, done.stderr
    return time.perf_counter() - started


def seconds(*arguments):
    """The median. Exit code 1 only says that the work has mistakes."""
    return statistics.median(once(*arguments, statuses=(0, 1)) for _ in range(REPEATS))


def submissions(kit, rng):
    right = (ASSIGNMENT / "solutions/textbook_with_epsilon.py").read_text()
    wrong = {m.question: m for m in sorted(read_catalogue(kit), key=lambda _: rng.random())}
    mistakes = [self_contained(kit, wrong[name]) for name in kit.config.questions]
    experiments = [
        f"def trial_{i}(X, y):\n    return train_binary(X, y, {rng.random():.3f}, {i})\n"
        f"runs_{i} = [trial_{i}(X, y) for X, y in data]\nprint(len(runs_{i}))"
        for i in range(2000)
    ]
    plot = {"image/png": base64.b64encode(rng.randbytes(150_000)).decode()}
    outputs = [{"output_type": "display_data", "metadata": {}, "data": plot}]
    plots = [{"cell_type": "code", "metadata": {}, "source": "plot()", "outputs": outputs}] * 200
    data = {f"data/{i}.txt": rng.randbytes(15_000).hex() for i in range(1000)}
    return {
        "a right solution": {"hw.py": right},
        "21 wrong functions": {"hw.py": "\n".join([right, *mistakes])},
        "a notebook of 2,200 cells and 40 MB": {"hw.ipynb": notebook(right, *experiments, *plots)},
        "1,000 data files of 30 MB": {"hw.py": right, **data},
        "the same, with 21 wrong functions": {"hw.py": "\n".join([right, *mistakes]), **data},
    }


def on_submissions(kit, folder, seed):
    print("| submission | check | check softmax | pack | grade |\n| --- | --- | --- | --- | --- |")
    for number, (title, files) in enumerate(submissions(kit, random.Random(seed)).items()):
        work = write(folder / f"work{number}", files)
        times = [
            seconds("check", work),
            seconds("check", work, "softmax"),
            seconds("pack", work, "--out", folder / "packed.zip"),
            statistics.median(
                once("grade", work, "--out", folder / f"out{number}-{i}") for i in range(REPEATS)
            ),
        ]
        print(f"| {title} |", *(f"{each:.2f} s |" for each in times), flush=True)


def in_a_students_folder(kit, folder, seed):
    """The handout notebook, filled in, through a real kernel and through plain pytest."""
    print("\n| handout | check() | summary() | pytest |\n| --- | --- | --- | --- |")
    for title, files in list(submissions(kit, random.Random(seed)).items())[:2]:
        shutil.unpack_archive(folder / "release/student.zip", folder / title)
        home = write(folder / title / "nb-lr", {"nb-lr.ipynb": in_the_handout([files["hw.py"]])})
        timing = "import time\nstarted = time.perf_counter()\n{}\ntime.perf_counter() - started"
        calls = "check('sigmoid')", "check('softmax')", "summary()"
        cells = "from grader.notebook import *", files["hw.py"], *map(timing.format, calls)
        document = nbformat.reads(notebook(*cells), 4)
        nbclient.execute(document, cwd=str(home), timeout=300)
        first, later, whole = (float(c.outputs[-1].data["text/plain"]) for c in document.cells[2:])
        plain = once("--tb=no", statuses=(0, 1), module="pytest", cwd=home)
        print(f"| {title} | {first:.2f} s, then {later:.2f} s | {whole:.2f} s | {plain:.2f} s |")


def commands(kit, folder, options):
    shutil.rmtree(folder := folder / "commands", ignore_errors=True)
    on_submissions(kit, folder, options.seed)
    print(f"\n--help: {seconds('--help'):.2f} s")
    print(f"release: {seconds('release', '--out', folder / 'release'):.1f} s")
    print(f"init: {once('init', folder / 'new'):.1f} s")
    print(f"its first audit: {once('audit', cwd=folder / 'new'):.1f} s")
    print(f"its template: {once('template', cwd=folder / 'new'):.1f} s")
    in_a_students_folder(kit, folder, options.seed)
    print(f"audit: {once('audit'):.0f} s", flush=True)
