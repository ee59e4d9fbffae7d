"""grader release"""

from argparse import Namespace

from ..build.locate import find_assignment
from ..files import write_atomically
from ..release.student import student_zip
from ..release.template import Template
from .common import staff_kit


def run(options: Namespace) -> int:
    template = Template(find_assignment(options.assignment))
    kit = staff_kit(options)
    bundles = {"student.zip": (student_zip(kit, template), "for students")}
    for name, (content, audience) in bundles.items():
        write_atomically(options.out / name, content)
        print(f"{options.out / name}  {len(content) / 2**20:.1f} MB  {audience}")
    return 0
