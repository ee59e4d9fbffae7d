"""The files that --format asks for."""

import os
from pathlib import Path

from ...course.late import Lateness
from ...files import write_atomically
from ...grade.record import PLATFORM_FILES, Result
from ...kit.config import Config
from ..view import student_view
from . import classroom50, github, gradescope, junit, prairielearn

_FROM_A_VIEW = {
    "classroom50": classroom50.results,
    "github": github.summary,
    "junit": junit.results,
    "prairielearn": prairielearn.results,
}


def write_format(
    name: str,
    result: Result,
    config: Config,
    folder: Path,
    *,
    published: bool,
    late: Lateness | None = None,
) -> list[str]:
    """Returns the workflow commands that go with the file, if any."""
    path = folder / PLATFORM_FILES[name]
    if name == "gradescope":  # It holds both views, and keeps the later one back by itself.
        if document := gradescope.results(result, config, late):
            write_atomically(path, document)
        return []
    view, render = student_view(result, published=published), _FROM_A_VIEW[name]
    if name == "classroom50" and view.is_held:  # Its format has no way to give no score.
        path.unlink(missing_ok=True)
    elif name == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(summary, "ab") as stream:
            stream.write(render(view))
    else:
        write_atomically(path, render(view))
    return github.annotations(view) if name == "github" else []
