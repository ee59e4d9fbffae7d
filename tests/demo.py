"""`make demo`: grades a small synthetic class."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from grader.build.cache import open_kit
from grader.errors import StaffError
from grader.grade.grader import Grader

from .support import ASSIGNMENT, REFERENCE, ROOT, markdown, notebook, solution, write

ANSWERS = [
    "## Answer 1\nOnly paragraphs with little evidence change sides.",
    "## Answer 2\nThe ranking cannot change, since $z_i / T$ keeps its order.",
    "## Answer 3\nNaive Bayes, as it estimates each word on its own.",
    "## Answer 4\nNaive Bayes counts it twice. Regression splits the weight.",
    "## Answer 5\n$$\\frac{\\partial L}{\\partial w} = \\sum (p - y)\\,x$$",
]
CLASS = {
    "all-right/hw.py": REFERENCE,
    "all-right/answers.md": "\n".join(ANSWERS),
    "colab-notebook.ipynb": notebook(
        "!pip install nltk\nfrom google.colab import drive\ndrive.mount('/content/drive')",
        REFERENCE,
        *map(markdown, ANSWERS),
    ),
    "wrong-axis.py": solution("""
        def softmax(z, temperature=1.0):
            weights = np.exp((z - z.max(axis=0)) / temperature)
            return weights / weights.sum(axis=0)
    """),
    "overflows.py": solution("def sigmoid(z):\n    return np.exp(z) / (1 + np.exp(z))"),
    "endless-loop.py": solution("def nb_predict(*arguments):\n    while True:\n        pass"),
    "untouched.ipynb": (ROOT / "student_template/nb-lr.ipynb").read_bytes(),
    "not-code.pdf": b"%PDF-1.7",
}


def confinement_options():
    try:
        with Grader(open_kit(ASSIGNMENT, announce=print)) as grader:
            grader.get_ready()
    except StaffError as obstacle:
        if "--unconfined" not in str(obstacle):
            sys.exit(str(obstacle))
        print("This machine cannot confine code. The samples are our own, so they run unconfined.")
        return ["--unconfined"]
    return []


def main(folder):
    options = confinement_options()
    for part in ("submissions", "results"):
        shutil.rmtree(folder / part, ignore_errors=True)
    submissions = write(folder / "submissions", CLASS)
    command = [
        "grade",
        "--class",
        str(submissions),
        "--out",
        str(folder / "results"),
        *options,
    ]
    print(f"\nA synthetic class is in {submissions}.\n$ grader {' '.join(command)}\n", flush=True)
    if status := subprocess.call([sys.executable, "-m", "grader", *command]):
        return status
    results, grader = folder / "results", os.path.relpath(Path(sys.executable).with_name("grader"))
    print(f"""
The code is graded. Scores become final as you mark the written answers.

What to open next:
  1. The class's report, in a browser:   {results}/report.html
  2. Feedback that names a mistake:      {results}/feedback/wrong-axis.html
  3. The page for marking:               {grader} review {results}""")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
