"""Which questions another rests on, and which of them a right answer can stand in for."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from ..kit.config import subject_of
from ..kit.kit import VISIBILITIES, Kit, Visibility
from ..sandbox.worker.protocol import Replacement
from ..submission.mentions import RANDOMNESS
from ..submission.program import Program


def rests_on(kit: Kit, program: Program, question: str, *visibilities: Visibility) -> list[str]:
    """The other questions that its checks and its code may lead to, going by the text."""
    used = kit.names_used(question, *visibilities)
    reach, called = program.reach(used), _methods_called(kit, question, *visibilities)
    methods = {each: program.methods_used(each, used, called) for each in reach & {*kit.classes}}

    def is_reached(other: str) -> bool:
        name, _, method = other.partition(".")
        return name in reach and (not method or method in (methods[name] or {method}))

    return [other for other in kit.config.questions if other != question and is_reached(other)]


def checked_through(kit: Kit, question: str) -> list[str]:
    """The other questions that its checks themselves use."""
    used, called = (
        kit.names_used(question, *VISIBILITIES),
        _methods_called(kit, question, *VISIBILITIES),
    )
    return [
        other
        for other in kit.config.questions
        if other != question and subject_of(other) in used
        if "." not in other or other.partition(".")[2] in called
    ]


def _methods_called(kit: Kit, question: str, *visibilities: Visibility) -> set[str]:
    plans = kit.plans(question, *visibilities)
    return {question.partition(".")[2]}.union(*(plan.attributes for plan in plans))


@dataclass(frozen=True)
class Replacing:
    """The top-level names that one question's second try takes from the reference."""

    callables: tuple[str, ...]
    variables: tuple[str, ...]
    companions: tuple[str, ...]
    """Names that are no questions, and that one statement binds along with those variables."""
    unsure: tuple[str, ...]
    """Those of the variables whose place in the student's file is only a guess."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.callables + self.variables

    def request(self, kit: Kit, program: Program) -> dict[str, Any]:
        """What changes in the request to load."""
        of_classes = (q for q in kit.config.questions if subject_of(q) in self.callables)
        plans = (
            p
            for q in of_classes
            if subject_of(q) in kit.classes
            for p in kit.plans(q, *VISIBILITIES)
        )
        return {
            "replaced": {name: _replacement(kit, name) for name in self.callables},
            "known_attributes": frozenset(name for plan in plans for name in plan.attributes),
            "variables_put": variables_by_place(program, self.variables, self.companions),
        }


def _replacement(kit: Kit, name: str) -> Replacement:
    if name in kit.classes:
        return Replacement(kit.parameters[name], is_class=True)
    checks = (check for each in VISIBILITIES for check in kit.checks(each, name))
    return Replacement(kit.parameters[name], is_in_place=any(check.is_in_place for check in checks))


def variables_by_place(
    program: Program, variables: Collection[str], companions: Collection[str] | None = None
) -> dict[str, list[str]]:
    """One that is never bound goes at the start. Unless some are named, all companions go too."""
    places: dict[str, list[str]] = {}
    for name in variables:
        place = program.place(name)
        beside = [
            each for each in program.bound_with(name) if companions is None or each in companions
        ]
        for label in [place.last.label] if place else program.load.run:
            places.setdefault(label, []).extend([name, *beside])
    return places


def side_effects_on(
    kit: Kit, program: Program, reference: Program, question: str, replacing: Replacing
) -> list[str]:
    """The replaced variables whose wrong work may reach this question by some other way."""
    replaced = {*replacing.variables, *replacing.companions}
    reach = program.mentions.reach_around(kit.names_used(question, *VISIBILITIES), replaced)
    return [
        name
        for name in replacing.variables
        if reach
        & (
            (program.left_behind_by(name) | reference.left_behind_by(name) & {RANDOMNESS})
            - replaced
            - {*replacing.callables}
        )
    ]


def replacing_for(
    kit: Kit, program: Program, reference: Program, question: str, faulty: Collection[str]
) -> Replacing:
    earlier = kit.config.before(question)
    # A right class would give away those of its methods that are still to be marked.
    unfinished = {subject_of(other) for other in kit.config.questions if other not in earlier}
    wrong = (subject_of(q) for q in earlier if q in faulty or program.has_stub_of(q))
    names = [name for name in dict.fromkeys(wrong) if name not in unfinished]
    all_variables = kit.questions_of("variable")
    variables, unsure = [], []
    for name in (name for name in names if name in all_variables):
        place, right = program.place(name), reference.place(name)
        is_changed_later = bool(right and right.is_changed_later)
        if place is None or place.is_marked or (place.is_unbroken and place.is_single):
            is_sure = not (place and place.is_changed_later) or is_changed_later
        elif is_changed_later:  # Its last statements may be the next question's work.
            continue
        else:
            is_sure = place.is_unbroken and not place.is_changed_later
        variables.append(name)
        unsure += [] if is_sure else [name]
    callables = (name for name in names if name not in all_variables)
    companions = (
        n for name in variables for n in program.bound_with(name) if n in reference.bound_with(name)
    )
    return Replacing(tuple(callables), tuple(variables), tuple(companions), tuple(unsure))
