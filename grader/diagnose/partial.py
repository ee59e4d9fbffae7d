"""Two mistakes at once match no single cause. But one often shows alone on some examples."""

from collections.abc import Iterator
from typing import NamedTuple

from ..kit.kit import Kit, Recordings
from .behaviour import Sampled, fingerprint_of, same_behaviour, samples_of, transcripts
from .conditions import traits
from .symptoms import ENOUGH, Sample, symptom

# A few examples can agree by chance. So they must be most of those on which a mistake shows, or
# all of those of one plain kind.
_MOST = 0.6
_SIMPLE_CASES = " is 0", " is 1", " is left to its default"


class Partial(NamedTuple):
    hint: str
    examples: list[int]
    """The positions in the sample of those that it is true of."""


def partial_match(
    kit: Kit, question: str, sampled: Sampled, recordings: Recordings
) -> Partial | None:
    if len(sampled) != len(recordings.right):
        return None
    pairs = enumerate(zip(sampled, recordings.right, strict=True))
    samples = {i: one[0] for i, (a, b) in pairs if len(one := list(samples_of([a], [b]))) == 1}
    kinds: dict[str, list[int]] = {}
    for i, sample in samples.items():
        for trait in traits(sample.arguments, kit.parameters.get(question, [])):
            kinds.setdefault(trait.partition(". ")[0], []).append(i)
    catalogued = sorted(_catalogued(sampled, recordings, kinds), key=lambda e: -len(e.examples))
    if catalogued:
        best, *others = catalogued
        # Another mistake that fits the very same examples may be the true one.
        if not any(e.hint != best.hint and e.examples == best.examples for e in others):
            return best
    return next(_in_a_simple_case(samples, kinds), None)


def _catalogued(
    sampled: Sampled, recordings: Recordings, kinds: dict[str, list[int]]
) -> Iterator[Partial]:
    ours = transcripts(sampled)
    for hint, theirs in (each for each in recordings.wrong if len(each[1]) == len(ours)):
        showing = {
            i for i, each in enumerate(theirs) if not same_behaviour([each], [recordings.right[i]])
        }
        answered = (i for i in sorted(showing) if not any(reply.raised for reply in ours[i]))
        alike = [i for i in answered if same_behaviour([ours[i]], [theirs[i]])]
        of_a_kind = (showing & {*members} for members in kinds.values())
        is_telling = len(alike) >= _MOST * len(showing) or any(
            len(members) >= ENOUGH and members <= {*alike} for members in of_a_kind
        )
        if is_telling and len({fingerprint_of([sampled[i]]) for i in alike}) >= ENOUGH:
            yield Partial(f"{hint} That explains this example. There may be more.", alike)


def _in_a_simple_case(samples: dict[int, Sample], kinds: dict[str, list[int]]) -> Iterator[Partial]:
    """Where a parameter is 0 or 1, a mistake in its own term drops out, and another shows alone."""
    for kind in (each for each in kinds if each.endswith(_SIMPLE_CASES)):
        failing = [i for i in kinds[kind] if samples[i].is_wrong and not samples[i].has_raised]
        members = [samples[i] for i in kinds[kind]]
        if len(failing) >= ENOUGH and (found := symptom(members, extreme=False)):
            yield Partial(f"When {kind}, {found[0].lower()}{found[1:]}", failing)
