"""The bundles that grade for credit. Each holds the reference and the hidden checks."""

from ..build.locate import bundled_assignment
from ..files import under, zipped
from ..kit.kit import Kit
from ..kit.packing import whole_kit
from ..report.platforms import gradescope, prairielearn
from ..report.view import FAULT, View
from .parts import REQUIREMENTS, engine_files, stock

_FOR_CONFINEMENT = "filelock\nlandlock\npyseccomp\n"


def staff_bundles(kit: Kit) -> dict[str, bytes]:
    extra = kit.folder / "requirements.txt"
    requirements = f"--constraint constraints.txt\n{REQUIREMENTS}{_FOR_CONFINEMENT}"
    common = {
        **whole_kit(kit),
        **engine_files(["*.py", "*/*.py", "sandbox/*/*.py", "report/*/*.py"]),
        "requirements.txt": requirements.encode() + (extra.read_bytes() if extra.exists() else b""),
        "constraints.txt": (bundled_assignment().parent / "constraints.txt").read_bytes(),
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
