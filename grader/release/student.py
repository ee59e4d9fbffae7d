"""student.zip, from an allow-list."""

import msgspec

from ..errors import StaffError
from ..files import Files, read_tree, under, zipped
from ..grade.grader import Grader, Task
from ..grade.rule import first_failure
from ..kit.kit import BUILT, HANDOUT, Kit
from ..kit.packing import settings_file
from ..kit.supplied import HANDED_OUT, record_of
from ..text import listed
from . import requirements
from .leaks import refuse_leaks
from .parts import engine_files, filled, stock
from .template import Template

_ENGINE_PARTS = (
    "*.py */__init__.py authoring/*.py diagnose/*.py grade/*.py kit/*.py run/*.py sandbox/**/*.py "
    "submission/*.py build/cache.py build/fixture.py build/locate.py build/plugin.py "
    "cli/main.py cli/common.py cli/check.py cli/pack.py report/check*.py report/terminal.py "
    "report/view.py report/platforms/*.py course/late.py"
).split()
_PYTEST_SETTINGS = "[pytest]\ntestpaths = assignment\npythonpath = .\naddopts = --tb=short\n"
CONFTEST = b'pytest_plugins = ["grader.build.plugin"]\n'


def student_zips(kit: Kit, template: Template) -> dict[str, bytes]:
    """The second lacks every file that may hold a student's work, so it can be unpacked over it."""
    config, stubs = kit.config, template.files()
    _refuse_unfair_template(kit, template)
    libraries = requirements.for_students(template.assignment)
    has_script = "experiments.py" in kit.supplied
    readme = filled(
        "student-readme.md",
        title=config.title,
        question=next(iter(config.questions)),
        notebook=template.notebook_name,
        experiments=" With the modules, `python experiments.py` draws them." * has_script,
    )
    theirs = {**kit.supplied, **stubs, HANDED_OUT: record_of(kit.supplied)}
    theirs[".gitignore"] = b"__pycache__/\n.venv/\njunit.xml\nresult.json\nsubmission.zip\n"
    files = {
        **theirs,
        "README.md": readme,
        "handout.md": template.handout(),
        "requirements.txt": "\n".join([*requirements.basic(), *libraries, ""]).encode(),
        "requirements-notebook.txt": b"-r requirements.txt\nmatplotlib\ntqdm\n",
        "pytest.ini": _PYTEST_SETTINGS.encode(),
        ".github/workflows/check.yml": stock("check.yml"),
        ".gitlab-ci.yml": stock("gitlab-ci.yml"),
        **under("assignment", _public_parts(kit)),
        **engine_files(_ENGINE_PARTS),
    }
    archive = zipped(under(config.name, files))
    refuse_leaks(archive, kit)
    update = {name: content for name, content in files.items() if name not in theirs}
    return {"student.zip": archive, "student-update.zip": zipped(under(config.name, update))}


def _public_parts(kit: Kit) -> Files:
    stores = kit.path("public", "data"), kit.path("public", "checks")
    checks = (check for name in kit.config.questions for check in kit.checks("public", name))
    has_fixtures = any(f.module == "assignment.conftest" for c in checks for f in c.fixtures)
    return {
        "__init__.py": b"",
        "conftest.py": (kit.folder / "conftest.py").read_bytes() + b"\n" + CONFTEST
        if has_fixtures
        else CONFTEST,
        **settings_file(msgspec.structs.replace(kit.config, seed="")),
        **under("public", read_tree(kit.folder / "public")),
        **under(BUILT, {path.name: path.read_bytes() for path in stores}),
    }


def _refuse_unfair_template(kit: Kit, template: Template) -> None:
    with Grader(kit, confined=False) as grader:  # It is the staff's own code.
        for name, files in template.as_submissions().items():
            result = grader.grade(Task(name, files, explains=False)).result
            if earning := [question.name for question in result.questions if question.score]:
                raise StaffError(
                    f"Nothing was released: {name} would earn points for {listed(earning)}."
                )
            if result.score is None:
                raise StaffError(f"Nothing was released: {name} cannot be graded. {result.message}")
        solved = grader.grade(Task("solved", template.solved(), explains=False)).result
        for question in (each for each in solved.questions if not each.is_right):
            failure = first_failure(question.checks)
            raise StaffError(
                f"{template.assignment / HANDOUT}:1: nothing was released, as the notebook would "
                f"fail {question.name} with every answer filled in. Are its tasks in the "
                f"reference's order?\n{failure.message if failure else ''}"
            )
