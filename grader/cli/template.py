"""grader template"""

from argparse import Namespace

from ..build.locate import find_assignment
from ..files import write_tree
from ..release.template import Template


def run(options: Namespace) -> int:
    assignment = find_assignment(options.assignment)
    folder = assignment.parent / "student_template"
    write_tree(folder, Template(assignment).files())
    print(f"Wrote {folder}")
    return 0
