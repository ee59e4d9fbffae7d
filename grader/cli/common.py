"""What several commands begin with."""

import sys
from argparse import Namespace

from ..build.cache import open_kit
from ..build.locate import find_assignment
from ..errors import StaffError
from ..kit.kit import Kit
from ..tuning import core_count


def announce(message: str) -> None:
    print(message, file=sys.stderr)


def any_kit(options: Namespace) -> Kit:
    return open_kit(find_assignment(options.assignment), announce=announce)


def staff_kit(options: Namespace) -> Kit:
    kit = any_kit(options)
    if not kit.is_complete:
        raise StaffError("This is a student's copy, with no hidden checks. Use `grader check`.")
    return kit


def job_count(options: Namespace, tasks: int) -> int:
    return max(1, min(options.jobs or core_count(), tasks))
