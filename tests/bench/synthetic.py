"""A synthetic class from a seed: half are notebooks, and half have one to three mistakes."""

import ast
import copy
import json
import random
import textwrap
from dataclasses import dataclass

from grader.build.catalogue import read_catalogue
from grader.build.flatten import flattened_reference, with_line_after
from grader.submission.layout import supplied_source
from grader.submission.mentions import Mentions

from ..support import ASSIGNMENT, REFERENCE, ROOT, markdown, notebook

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
    code: list[str]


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
    needed = Mentions(sources, ["reference"]).statements_behind(mistake.name)
    needed.sort(key=lambda each: mistake.is_class and each.location.file == "mistaken.py")
    lines = [
        ast.unparse(_unannotated(each.node)).replace("reference.", "")
        for each in needed
        if not getattr(each.node, "level", 0) and each.text != "import reference"
    ]
    body = textwrap.indent("\n".join([*lines, f"return {mistake.name}"]), "    ")
    call = "()" * (kit.kinds[mistake.question] == "variable")
    return f"def my_attempt():\n{body}\n\n{mistake.question} = my_attempt(){call}\n"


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
        yield Synthetic(
            f"s{number:04}.{'ipynb' if is_notebook else 'py'}", content, list(chosen), parts
        )


def example_class(kit, assignment, size, seed):
    """The same mix for one of the short examples. A mistake stands where its answer does."""
    rng, catalogue = random.Random(seed), read_catalogue(kit)
    styles = [path.read_text() for path in sorted((assignment / "solutions").glob("*.py"))]
    styles.append(flattened_reference(kit.reference_files))
    for number in range(size):
        code = f"{rng.choice(styles)}\nmy_number = {number}\n"
        chosen = {
            m.question: m for m in rng.sample(catalogue, rng.randint(1, 3) * (number // 2 % 2))
        }
        for name, mistake in chosen.items():
            code = with_line_after(code, name, kit.config.subjects, self_contained(kit, mistake))
        name, content = (".ipynb", notebook(code)) if number % 2 else (".py", code)
        yield Synthetic(f"s{number:04}{name}", content, list(chosen), [code])


def in_the_handout(code):
    """The NB and LR notebook, with this code where the first stub was, and no other stub."""
    document = json.loads((ROOT / "student_template/nb-lr.ipynb").read_bytes())
    stubs = [cell for cell in document["cells"] if "NotImplementedError" in "".join(cell["source"])]
    for cell in (each for each in stubs if each["cell_type"] == "code"):
        cell["source"], code = "\n\n".join(code), []
    return json.dumps(document)
