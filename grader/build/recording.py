"""Records how the reference and each catalogued mistake behave, for diagnosis to match against."""

from contextlib import closing
from types import ModuleType
from typing import Any

from msgspec.structs import replace

from ..diagnose.behaviour import (
    DIAGNOSED_TIERS,
    Sampled,
    fingerprint_of,
    same_behaviour,
    sample,
    sampled_checks,
    transcripts,
)
from ..kit.config import subject_of
from ..kit.kit import Kit, Recordings, Tier, Transcripts, Visibility
from ..run.in_process import LocalCaller
from ..sandbox.worker.protocol import Raised, Reply
from ..sandbox.worker.settings import quiet_defaults
from .catalogue import Mistake
from .planning import may_be_an_answer
from .reference import names_of


def recordings_of(
    kit: Kit,
    visibility: Visibility,
    questions: list[str],
    reference: ModuleType,
    mistakes: list[Mistake],
) -> dict[str, Recordings]:
    def behaviour(question: str, tier: Tier, **in_front: Any) -> Sampled:
        is_seeded = any(plan.changes_settings for plan in kit.plans(question, visibility))
        names = names_of(reference, **in_front)
        with closing(LocalCaller(names, kit.classes, draws_apart=is_seeded)) as caller:
            return sample(kit, question, visibility, tier, caller) or []

    def record(question: str, tier: Tier) -> Recordings:
        right, wrong = _replies(behaviour(question, tier)), []
        for mistake in (
            each for each in mistakes if (each.question, each.costs) == (question, tier)
        ):
            sampled = behaviour(question, tier, **{subject_of(question): mistake.value(kit)})
            replies = _replies(sampled)
            # Many a mistake raises on every call, so that alone identifies none.
            is_telling = not all(each and each[-1].raised for each in replies)
            if is_telling and not same_behaviour(replies, right):
                wrong.append((mistake.hint, sampled))
        checks = sampled_checks(kit, question, visibility, tier)
        if any(may_be_an_answer(kit, check, kit.plan(check)) for check in checks):
            return Recordings([], [], {fingerprint_of(sampled): hint for hint, sampled in wrong})
        return Recordings(right, [(hint, _replies(sampled)) for hint, sampled in wrong])

    with quiet_defaults():
        return {
            f"recordings {q} {tier}": record(q, tier) for q in questions for tier in DIAGNOSED_TIERS
        }


def _replies(sampled: Sampled) -> Transcripts:
    return [list(map(_without_text, replies)) for replies in transcripts(sampled)]


def _without_text(reply: Reply) -> Reply:
    """An exception's message could quote the catalogue's code."""
    raised = reply.raised and Raised(reply.raised.kind, "", [f"builtins:{reply.raised.builtin}"])
    return replace(reply, raised=raised, printed="", warnings=None)
