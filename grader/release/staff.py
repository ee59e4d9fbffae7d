"""The bundles that grade for credit. Each holds the reference and the hidden checks."""

from pathlib import Path

from ..files import under, zipped
from ..kit.kit import Kit
from ..kit.packing import whole_kit
from ..report.platforms import gradescope, prairielearn
from ..report.view import FAULT, View
from . import requirements
from .parts import REQUIREMENTS, engine_files, stock

_FOR_CONFINEMENT = "filelock\nlandlock\npyseccomp\n"


def staff_bundles(kit: Kit, assignment: Path) -> dict[str, bytes]:
    needed = f"--constraint constraints.txt\n{REQUIREMENTS}{_FOR_CONFINEMENT}"
    common = {
        **whole_kit(kit),
        **engine_files(["*.py", "*/*.py", "sandbox/**/*.py", "report/*/*.py"]),
        "requirements.txt": "\n".join(
            [*needed.splitlines(), *requirements.for_staff(assignment), ""]
        ).encode(),
        "constraints.txt": requirements.constraints(assignment),
    }
    for_gradescope = {name: stock(name) for name in ("setup.sh", "run_autograder")}
    for_gradescope["unfinished.json"] = gradescope.no_score(FAULT)
    for_prairielearn = {name: stock(name) for name in ("entrypoint.sh", "Dockerfile")}
    for_prairielearn["unfinished.json"] = prairielearn.results(View("fault", 0, FAULT))
    return {
        "gradescope.zip": zipped(common | for_gradescope),
        "prairielearn.zip": zipped(under("precept", common | for_prairielearn)),
        "github-staff.zip": zipped(common | {".github/workflows/grade.yml": stock("grade.yml")}),
    }
