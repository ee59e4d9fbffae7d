"""grader audit"""

from argparse import Namespace

from rich.console import Console

from ..audit.findings import Findings
from ..audit.specimens import specimens
from ..build.cache import open_kit
from ..build.locate import find_assignment
from ..errors import StaffError
from ..grade.grader import Grader
from ..grade.jobs import grade_all
from ..kit.kit import Kit
from ..report.terminal import console, print_indented, progress
from ..sandbox.launcher import refuse_without_fork
from .common import announce, job_count


def run(options: Namespace) -> int:
    assignment = find_assignment(options.assignment)
    if not options.unconfined:
        refuse_without_fork()
    kit = open_kit(assignment, seed=options.seed, announce=announce)
    if not kit.is_complete:
        raise StaffError("This is a student's copy, with no hidden checks to audit.")
    known = {specimen.task.name: specimen for specimen in specimens(assignment, kit)}
    findings, jobs = Findings(), job_count(options, len(known))
    with (
        Grader(kit, confined=not options.unconfined) as grader,
        progress(len(known), "Auditing") as advance,
    ):
        for graded in grade_all(grader, (specimen.task for specimen in known.values()), jobs):
            findings.add(known[graded.result.submission], graded.result)
            advance()
    _print(console(), findings, kit)
    return 2 if findings.faults else 0 if findings.is_clean else 1


def _print(screen: Console, findings: Findings, kit: Kit) -> None:
    sections = {
        "Equivalent mutants": [
            f"{why} ({len(names)})" for why, names in findings.equivalents.items()
        ],
        "Checks that never caught anything": findings.idle_checks(kit),
        "Mistakes that only hidden checks catch": findings.hidden_only,
        "Mistakes that do not get their own hint": findings.undiagnosed,
        "Escaped": findings.escapes,
        "Wrongly failed": findings.false_failures,
        "Could not be graded": findings.faults,
    }
    for title, lines in sections.items():
        if lines:
            screen.print(title, style="bold")
            print_indented(screen, "\n".join(sorted(lines)) + "\n", 2)
    counts = findings.counts
    mistakes, caught = counts["mistake"], counts["mistakes caught"]
    in_public = caught - len(findings.hidden_only)
    equivalent = sum(map(len, findings.equivalents.values()))
    killed = counts["mutants caught"]
    for line in (
        f"Right solutions: {counts['right']}, the reference among them",
        f"Objects that agree with everything: {counts['agreeable']} tried",
        f"Catalogue: {caught} of {mistakes} caught, {counts['own hint']} given their own hint",
        f"Public checks alone: {in_public} of {mistakes} ({in_public / max(mistakes, 1):.1%})",
        f"Mutants: {killed} of {counts['mutant']} caught, {equivalent} equivalent",
        f"Escapes: {len(findings.escapes)}. False failures: {len(findings.false_failures)}.",
    ):
        screen.print(line, soft_wrap=True)
