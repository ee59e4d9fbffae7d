"""The work that fails a question alike, so that one decision can price the mistake for all."""

from collections import Counter
from dataclasses import dataclass

from .grades import Grade, by_submission


@dataclass(frozen=True)
class Group:
    question: str
    key: str | None
    """None for work that stands alone because nothing tells what it is like, as with a timeout."""
    members: list[Grade]
    """One for each piece of work."""

    @property
    def name(self) -> str:
        return self.key or f"only {self.members[0].student.work}"

    @property
    def score(self) -> float:
        """What the checks give each member."""
        return self.members[0].summary.scores[self.question]

    @property
    def diagnosis(self) -> str | None:
        found = Counter(each.summary.losses[self.question].diagnosis for each in self.members)
        return found.most_common(1)[0][0]

    @property
    def example(self) -> str:
        return min((each.summary.losses[self.question].example for each in self.members), key=len)

    @property
    def undecided(self) -> list[Grade]:
        """Those whose score for this question no standing decision covers."""
        return [each for each in self.members if not _is_decided(each, self.question)]


def _is_decided(grade: Grade, question: str) -> bool:
    if (override := grade.overrides.get(question)) and override.entry:
        return override.holds
    return question in grade.prices and not grade.awaits_price(question)


def groups_of(grades: list[Grade]) -> dict[str, list[Group]]:
    """Each question's groups, largest first. Questions come in the handout's order."""
    found: dict[str, dict[tuple[str | None, str], list[Grade]]] = {}
    for grade in by_submission(grades):
        for question in grade.summary.losses:
            key = grade.groups.get(question)
            alone = "" if key else grade.student.work
            found.setdefault(question, {}).setdefault((key, alone), []).append(grade)
    return {
        question: sorted(
            (Group(question, key, members) for (key, _), members in found[question].items()),
            key=lambda group: (-len(group.members), group.key is None),
        )
        for question in (grades[0].config.questions if grades else ())
        if question in found
    }
