"""grader release"""

from argparse import Namespace

from ..build.locate import find_assignment
from ..files import write_atomically
from ..release.parts import stock
from ..release.staff import staff_bundles
from ..release.student import student_zips
from ..release.template import Template
from .common import staff_kit


def run(options: Namespace) -> int:
    template = Template(assignment := find_assignment(options.assignment))
    kit = staff_kit(options)
    audiences = {
        "for students": student_zips(kit, template),
        "staff only": staff_bundles(kit, assignment, options.gradescope_minutes),
        "for Classroom 50; its score is advisory": {"autograder.py": stock("autograder.py.txt")},
    }
    for audience, files in audiences.items():
        for name, content in files.items():
            write_atomically(options.out / name, content)
            print(f"{options.out / name}  ({len(content) / 2**20:.1f} MB, {audience})")
    return 0
