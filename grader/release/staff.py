"""The bundles that grade for credit. Each holds the reference and the hidden checks."""

from pathlib import Path

from ..files import under, zipped
from ..kit.kit import Kit
from ..kit.packing import whole_kit
from ..report.platforms import prairielearn
from ..report.view import FAULT, View
from . import requirements
from .parts import engine_files, stock

_FOR_CONFINEMENT = "filelock", "landlock", "pyseccomp"
_SPARE_SECONDS = 45  # For Gradescope's own start, ours, and writing the result.


def staff_bundles(kit: Kit, assignment: Path, gradescope_minutes: int) -> dict[str, bytes]:
    installation = requirements.installation(assignment, [*requirements.basic(), *_FOR_CONFINEMENT])
    image = {"Dockerfile": installation.pop("Dockerfile")}
    common = {
        **whole_kit(kit),
        **engine_files(["*.py", "*/*.py", "sandbox/**/*.py", "report/*/*.py"]),
        **installation,
    }
    deadline = b"%d" % (60 * gradescope_minutes - _SPARE_SECONDS)
    for_gradescope = {
        "setup.sh": stock("setup.sh"),
        "run_autograder": stock("run_autograder").replace(b"@deadline", deadline),
    }
    for_prairielearn = {"entrypoint.sh": stock("entrypoint.sh"), **image}
    for_prairielearn["unfinished.json"] = prairielearn.results(View("fault", 0, FAULT))
    return {
        "gradescope.zip": zipped(common | for_gradescope),
        "prairielearn.zip": zipped(under("precept", common | for_prairielearn)),
        "github-staff.zip": zipped(common | {".github/workflows/grade.yml": stock("grade.yml")}),
    }
