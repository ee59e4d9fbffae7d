"""What an audit's results say about the checks."""

from collections import Counter
from dataclasses import dataclass, field

from ..build.catalogue import Mistake
from ..grade.record import Result
from ..grade.rule import first_failure
from ..kit.kit import VISIBILITIES, Kit
from ..text import listed
from .specimens import Specimen


@dataclass
class Findings:
    counts: Counter[str] = field(default_factory=Counter)
    escapes: list[str] = field(default_factory=list)
    false_failures: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    undiagnosed: list[str] = field(default_factory=list)
    hidden_only: list[str] = field(default_factory=list)
    equivalents: dict[str, list[str]] = field(default_factory=dict)
    _catching: set[tuple[str, str, str]] = field(default_factory=set)

    @property
    def is_clean(self) -> bool:
        return not (self.escapes or self.false_failures or self.faults)

    def add(self, specimen: Specimen, result: Result) -> None:
        name = specimen.task.name
        self.counts[specimen.kind] += 1
        if result.status != "graded":
            self.faults.append(f"{name}: {result.message}")
            return
        docked = [q.name for q in result.questions if not q.is_right]
        if specimen.kind == "right":
            self.false_failures += [
                f"{name}: {q.name}: {failure.name}\n{failure.message}"
                for q in result.questions
                if q.name in docked and (failure := first_failure(q.checks))
            ]
        elif specimen.kind in ("template", "agreeable"):
            self.escapes += [f"{name}: {q.name} earns points" for q in result.questions if q.score]
        else:
            self._catching.update(
                (q.name, check.visibility, check.name)
                for q in result.questions
                for check in q.checks
                if not check.passed
            )
            if specimen.mistake:
                self._add_mistake(name, specimen.mistake, result, docked)
            else:
                self._add_mutant(specimen, is_caught=bool(docked))

    def _add_mistake(self, name: str, mistake: Mistake, result: Result, docked: list[str]) -> None:
        held = [question.name for question in result.questions if question.held]
        if others := [other for other in docked if other not in (mistake.question, *held)]:
            self.false_failures.append(f"{name} also cost {listed(others)}")
        checks = next(q.checks for q in result.questions if q.name == mistake.question)
        failure = first_failure(checks)
        if failure is None or mistake.question not in docked:
            self.escapes.append(name)
            return
        self.counts["mistakes caught"] += 1
        tiers = {check.tier for check in checks if not check.passed}
        if mistake.costs == "ordinary" and "ordinary" not in tiers:
            self.escapes.append(
                f"{name} passed the ordinary checks, and failed only {failure.tier}"
            )
        elif mistake.costs != "ordinary" and tiers != {mistake.costs}:
            self.false_failures.append(
                f"{name} should cost {mistake.costs}, not {listed(sorted(tiers))}"
            )
        if next(preview for preview in result.preview if preview.name == mistake.question).passed:
            self.hidden_only.append(name)
        is_own = failure.diagnosis == mistake.hint or mistake.costs == "arguments"
        self.counts["own hint"] += is_own
        if not is_own:
            self.undiagnosed.append(f"{name}: {failure.diagnosis or 'no diagnosis'}")

    def _add_mutant(self, specimen: Specimen, *, is_caught: bool) -> None:
        name, excuse = specimen.task.name, specimen.equivalent
        self.counts["mutants caught"] += is_caught
        if is_caught and excuse and excuse.becomes:
            self.false_failures.append(f"{name} is listed as equivalent, and failed")
        elif not is_caught and excuse:
            self.equivalents.setdefault(f"{excuse.question}: {excuse.reason}", []).append(name)
        elif not is_caught:
            self.escapes.append(f"mutant of {name}")

    def idle_checks(self, kit: Kit) -> list[str]:
        return [
            f"{question} ({visibility}): {check.title}"
            for question in kit.config.questions
            for visibility in VISIBILITIES
            for check in kit.checks(visibility, question)
            if (question, visibility, check.title) not in self._catching
        ]
