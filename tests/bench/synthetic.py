"""A synthetic class from a seed: half are notebooks, and half have one to three mistakes."""

import ast
import copy
import random
import textwrap
from dataclasses import dataclass

from grader.build.catalogue import read_catalogue
from grader.load.program import Program

from ..support import ASSIGNMENT, REFERENCE, markdown, notebook

# Real classes share many results to the last bit, which the grader judges only once. Here no two
# students' floats are the same, so that the benchmark cannot lean on that.
ROUNDING = """
def own_rounding(function):
    def nudged(value):
        if isinstance(value, (tuple, list)):
            return getattr(value, "_make", type(value))(map(nudged, value))
        is_real = isinstance(value, float) or getattr(value, "dtype", None) == "float64"
        return value * (1 - {number}e-15) if is_real else value

    return functools.wraps(function)(lambda *arguments, **options: nudged(function(*arguments, **options)))
"""
OWN_FEATURES = """
usual_features = custom_features

def custom_features(doc):
    return {{**usual_features(doc), "mine {number}": len(doc) / 30}}
"""
WHOLE_NUMBERS = "build_vocabulary", "bag_of_words", "nb_predict", "custom_features"


@dataclass
class Synthetic:
    file: str
    content: str
    mistaken: list[str]


def _unannotated(statement):
    for node in ast.walk(statement := copy.deepcopy(statement)):
        if isinstance(node, ast.arg | ast.FunctionDef):
            node.annotation = node.returns = None
    return statement


def _self_contained(kit, mistake):
    files, libraries = mistake.submission(kit, alone=True)
    needed = Program(files, kit, libraries).statements(mistake.question)
    lines = [
        ast.unparse(_unannotated(each.node)).replace("reference.", "")
        for each in needed
        if each.location.file != "solution.py"
        and not getattr(each.node, "level", 0)
        and each.text != "import reference"
    ]
    body = textwrap.indent("\n".join([*lines, f"return {mistake.name}"]), "    ")
    return f"def my_attempt():\n{body}\n\n{mistake.question} = my_attempt()\n"


def synthetic_class(kit, size, seed):
    rng = random.Random(seed)
    styles = [
        REFERENCE,
        *(path.read_text() for path in sorted((ASSIGNMENT / "solutions").glob("*.py"))),
    ]
    catalogue, written = read_catalogue(kit), {}
    for number in range(size):
        chosen = {
            m.question: m for m in rng.sample(catalogue, rng.randint(1, 3) * (number // 2 % 2))
        }
        parts = [
            rng.choice(styles),
            "import functools\n" + ROUNDING.format(number=number + 1),
            OWN_FEATURES.format(number=number),
        ]
        for name in kit.config.questions:
            if name in chosen:
                if chosen[name] not in written:
                    written[chosen[name]] = _self_contained(kit, chosen[name])
                parts.append(written[chosen[name]])
            elif name not in WHOLE_NUMBERS:
                parts.insert(2, f"{name} = own_rounding({name})")
        answers = [
            markdown(f"## Answer {n}\nSynthetic answer {rng.random():.6f}, with $\\sum_i x_i^{n}$.")
            for n in range(1, 6)
        ]
        is_notebook = number % 2
        content = notebook(*parts, *answers) if is_notebook else "\n\n".join(parts)
        yield Synthetic(f"s{number:04}.{'ipynb' if is_notebook else 'py'}", content, list(chosen))
