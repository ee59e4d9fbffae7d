"""A synthetic class from a seed: half are notebooks, and half have one to three mistakes."""

import ast
import copy
import random
import textwrap
from dataclasses import dataclass

from grader.build.catalogue import read_catalogue
from grader.submission.layout import supplied_source
from grader.submission.mentions import Mentions

from ..support import ASSIGNMENT, REFERENCE, markdown, notebook

# Students' own features all differ, so the costliest checks are never judged only once.
OWN_FEATURES = """
usual_features = custom_features

def custom_features(doc):
    return {{**usual_features(doc), "mine {number}": len(doc) / 30}}
"""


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


def self_contained(kit, mistake):
    modules = {"mistaken.py": mistake.module, **kit.reference_files}
    sources = [
        supplied_source(path, content)
        for path, content in modules.items()
        if not path.endswith("__init__.py")
    ]
    lines = [
        ast.unparse(_unannotated(each.node)).replace("reference.", "")
        for each in Mentions(sources, ["reference"]).statements_behind(mistake.name)
        if not getattr(each.node, "level", 0) and each.text != "import reference"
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
        for mistake in {*chosen.values()} - written.keys():
            written[mistake] = self_contained(kit, mistake)
        in_order = (written[chosen[name]] for name in kit.config.questions if name in chosen)
        parts = [rng.choice(styles), OWN_FEATURES.format(number=number), *in_order]
        answers = [
            markdown(f"## Answer {n}\nSynthetic answer {rng.random():.6f}, with $\\sum_i x_i^{n}$.")
            for n in range(1, 6)
        ]
        is_notebook = number % 2
        content = notebook(*parts, *answers) if is_notebook else "\n\n".join(parts)
        yield Synthetic(f"s{number:04}.{'ipynb' if is_notebook else 'py'}", content, list(chosen))
