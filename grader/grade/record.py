"""result.json. Every report is a function of this record."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from ..errors import StaffError
from ..files import write_atomically
from ..kit.kit import Tier, Visibility
from ..run.runner import Outcome
from ..sandbox.worker.protocol import Location

SCHEMA_VERSION = 1
RESULT_FILE = "result.json"
# What each --format writes, in a folder of its name beside the record.
PLATFORM_FILES = {
    "classroom50": "result.json",
    "github": "summary.md",
    "gradescope": "results.json",
    "junit": "junit.xml",
    "prairielearn": "results.json",
}

_ADDED_LATER = "held", "group", "bonus", "points", "has_hidden_checks"

Status = Literal["graded", "rejected", "error"]


class CheckResult(Struct, kw_only=True, frozen=True):
    """The verdict of one check."""

    name: str
    visibility: Visibility
    outcome: Outcome
    message: str = ""
    diagnosis: str | None = None
    tier: Tier = "ordinary"
    judges_values: bool = False
    location: Location | None = None
    printed: str = ""
    credit: float | None = None
    measures: dict[str, float] = {}
    barred: bool = False
    points: float | None = None

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


class QuestionResult(Struct, kw_only=True, frozen=True):
    """The try that counts. `replaced` names the earlier answers that were stood in for.

    A bonus question has its worth in `bonus`, and a `max_score` of 0.

    Where `held` gives any reason, the score is only the least that was earned, and waits for a TA.
    """

    name: str
    score: float
    max_score: float
    reason: str
    checks: list[CheckResult]
    replaced: list[str] = []
    behaviour: str | None = None
    group: str | None = None
    held: list[str] = []
    bonus: float = 0.0

    @property
    def worth(self) -> float:
        return self.max_score + self.bonus

    @property
    def is_right(self) -> bool:
        return self.score == self.worth if self.worth else all(c.passed for c in self.checks)


class Preview(Struct, kw_only=True, frozen=True):
    """A question's public checks at the first try, run before anything hidden."""

    name: str
    max_score: float
    checks: list[CheckResult]
    waiting_on: list[str] = []
    location: Location | None = None
    bonus: float = 0.0

    @property
    def passed(self) -> bool:
        """Also where it has no public checks."""
        return all(check.passed for check in self.checks)


class Flag(Struct, frozen=True):
    """Something that a TA should look at."""

    cause: str
    message: str


class Versions(Struct, frozen=True):
    """Fingerprints of everything that a result depends on."""

    submission: str = ""
    checks: str = ""
    grader: str = ""


class Result(Struct, kw_only=True, frozen=True):
    """The staff's record of one submission."""

    schema_version: int = SCHEMA_VERSION
    submission: str
    status: Status
    score: float | None
    max_score: float
    message: str | None = None
    questions: list[QuestionResult] = []
    preview: list[Preview] = []
    notes: list[str] = []
    flags: list[Flag] = []
    confinement: Literal["landlock", "chroot", "none"] | None = None
    versions: Versions = Versions()
    has_hidden_checks: bool = True


class _Format(Struct):
    schema_version: int = SCHEMA_VERSION


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def write_result(folder: Path, result: Result) -> None:
    write_atomically(folder / RESULT_FILE, as_json(result))


def readable_result(folder: Path, name: str = RESULT_FILE) -> Result | None:
    """None where it is missing or damaged, and so has to be made again."""
    path = folder / name
    try:
        content = path.read_bytes()
        if msgspec.json.decode(content, type=_Format).schema_version > SCHEMA_VERSION:
            raise StaffError(f"{path} was written by a newer Precept. Upgrade to read it.")
        return msgspec.json.decode(content, type=Result)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return None


def read_result(folder: Path) -> Result:
    if result := readable_result(folder):
        return result
    raise StaffError(f"{folder / RESULT_FILE} is missing or damaged. Grade it again.")


def json_schema() -> dict[str, object]:
    schema = msgspec.json.schema(Result)
    for definition in schema["$defs"].values():  # Only a result from 0.1.0 lacks any field.
        if definition["title"] != "Location":
            definition["required"] = [
                key for key in definition["properties"] if key not in _ADDED_LATER
            ]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
