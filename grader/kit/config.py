"""assignment.toml."""

import difflib
import math
import re
import sys
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ..errors import StaffError
from ..files import fingerprint
from ..text import add_up

Points = Annotated[float, Meta(gt=0)]
Worth = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
FILE = "assignment.toml"


class Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Written(Section, frozen=True):
    title: str
    points: Points
    asks_for: Literal["text", "code", "plot"] = "text"
    code_of: list[str] = []
    """Questions whose code is shown with the answer, to be marked by hand."""


class Leaderboard(Section, frozen=True):
    measure: str
    implausible_above: float = math.inf


class Limits(Section, frozen=True):
    """Seconds are CPU seconds."""

    call_seconds: Points = 1.0
    check_seconds: Points = 10.0
    real_data_seconds: Points = 5.0
    statement_seconds: Points = 5.0
    load_seconds: Points = 20.0
    memory_megabytes: Annotated[int, Meta(ge=64)] = 400


class Late(Section, frozen=True):
    """Each day begun after the due time takes a share of the score, up to the cap."""

    rate_per_day: Share
    due: Annotated[datetime, Meta(tz=True)] | None = None
    grace_minutes: Annotated[float, Meta(ge=0)] = 0
    cap: Share = 1.0
    time_zone: str | None = None
    """Such as "Europe/Paris": for times in an extensions file that name no zone."""


class Config(Section, frozen=True):
    name: Annotated[str, Meta(pattern=r"^[\w-]+$")]
    title: str
    total_points: Worth
    questions: Annotated[dict[str, Worth], Meta(min_length=1)]
    id: str = ""
    seed: str = ""
    bonus: list[str] = []
    """Questions whose points are earned on top of the total."""
    oldest_python: Annotated[str, Meta(pattern=r"^3\.[1-9]\d$")] = "3.10"
    allowed_imports: list[str] = []
    barred_imports: list[str] = []
    inert_modules: list[str] = []
    written: list[Written] = []
    leaderboard: Leaderboard | None = None
    limits: Limits = Limits()
    late: Late | None = None

    def among(self, wanted: Collection[str] | None) -> list[str]:
        """Those questions in handout order or, if none is named, all."""
        return [name for name in self.questions if not wanted or name in wanted]

    def before(self, question: str) -> list[str]:
        names = list(self.questions)
        return names[: names.index(question)]

    @property
    def python(self) -> tuple[int, int]:
        return 3, int(self.oldest_python.partition(".")[2])

    def refuse_older_python(self) -> None:
        if sys.version_info < self.python:
            raise StaffError(
                f"This is Python 3.{sys.version_info.minor}, and {FILE} promises students "
                f"{self.oldest_python}, in oldest_python. Grade with that or a later one."
            )

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(map(subject_of, self.questions)))

    @property
    def automatic_points(self) -> float:
        return add_up(worth for name, worth in self.questions.items() if name not in self.bonus)

    def bonus_of(self, *questions: str) -> float:
        return add_up(self.questions[name] for name in questions if name in self.bonus)

    @property
    def identity(self) -> str:
        """What tells it from another assignment of the same name."""
        return self.id or fingerprint({"identity": self.seed.encode()})

    def shareable(self) -> "Config":
        return msgspec.structs.replace(self, id=self.identity, seed="")


def read_config(folder: Path) -> Config:
    path = folder / FILE
    if not path.is_file():
        raise StaffError(f"{folder} is not an assignment: it has no {FILE}.")
    text = path.read_text("utf-8-sig", "replace")
    try:
        config = msgspec.toml.decode(text, type=Config)
    except msgspec.ValidationError as error:
        raise _explained(path, str(error)) from None
    except msgspec.DecodeError as error:
        raise StaffError(f"{path}: {error}") from None
    _refuse_unknown_names(folder, config)
    total = config.automatic_points + sum(answer.points for answer in config.written)
    if not math.isclose(total, config.total_points):
        problem = f"the points add up to {total:g}, but total_points is {config.total_points:g}"
        raise config_error(folder, "total_points", problem)
    return config


def _refuse_unknown_names(folder: Path, config: Config) -> None:
    for name in config.questions:
        if not re.fullmatch(r"[^\W\d]\w*(\.[^\W\d]\w*)?", name):
            problem = f'{name!r} is not the name of a function, class, variable or "Class.method"'
            raise config_error(folder, name, problem)
    for name in {*config.bonus} - config.questions.keys():
        raise config_error(folder, "bonus", f"{name} is not among the questions")
    for name in {q for each in config.written for q in each.code_of} - config.questions.keys():
        raise config_error(folder, "code_of", f"{name} is not among the questions")
    for name in config.allowed_imports:
        if not name.isidentifier() or name in ("assignment", "grader", "reference"):
            problem = f'{name!r} is not the name that a library is imported by, such as "sklearn"'
            raise config_error(folder, "allowed_imports", problem)
        if name in config.barred_imports:
            raise config_error(folder, "barred_imports", f"{name} is in allowed_imports too")


def subject_of(question: str) -> str:
    """The top-level name that a question is about. That of a method is its class."""
    return question.partition(".")[0]


def config_error(folder: Path, key: str, problem: str) -> StaffError:
    """An error that names the line on which a key is set."""
    lines = (folder / FILE).read_text("utf-8-sig", "replace").splitlines()
    sets_key = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[=\].]""")
    line = next((number for number, text in enumerate(lines, 1) if sets_key.match(text)), 1)
    return StaffError(f"{folder / FILE}:{line}: {problem}")


def _explained(path: Path, problem: str) -> StaffError:
    if unknown := re.search(r"unknown field `(.+?)`", problem):
        sections: list[Any] = Section.__subclasses__()
        known = [name for section in sections for name in section.__struct_fields__]
        near = difflib.get_close_matches(unknown[1], known, 1)
        advice = f" Did you mean {near[0]}?" if near else ""
        return config_error(path.parent, unknown[1], f"{unknown[1]} is not a setting here.{advice}")
    if "at `$.questions[" in problem:
        questions = msgspec.toml.decode(path.read_text("utf-8-sig", "replace"))["questions"]
        for key in questions.keys() & Config.__struct_fields__:
            return config_error(path.parent, key, f"move {key} above [questions]: it is a setting")
    if "got `object` - at `$.questions[" in problem:
        advice = 'a question takes a number. Put a method in quotes, as in "Tagger.fit" = 5'
        return config_error(path.parent, "questions", advice)
    place = re.search(r"at `\$.*?(\w+)(\[[^]]*\])?`", problem)
    return config_error(path.parent, place[1] if place else "", problem)
