"""Hypothesis, set up so that a seed alone decides the inputs."""

import random
from typing import Any, TypeVar

import hypothesis
from hypothesis import HealthCheck, Phase, configuration, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers

from ..files import cache_folder
from .data import prepared

T = TypeVar("T")
EXAMPLES = 100


def configure_hypothesis() -> None:
    """Call this before a module of checks is imported."""
    configuration.set_hypothesis_home_dir(cache_folder() / "hypothesis")
    # Hypothesis mixes the literals of imported modules into its inputs, and has no setting to stop
    # it. That would carry secrets into public inputs, and make inputs depend on what is imported.
    no_literals = providers._local_constants
    providers._get_local_constants = lambda: no_literals
    settings.register_profile(
        "precept",
        settings.get_profile("default"),  # Not the one that Hypothesis picks when CI is set.
        max_examples=EXAMPLES,
        deadline=None,
        database=None,
        phases=[Phase.explicit, Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("precept")


def draw_examples(strategy: st.SearchStrategy[T], count: int, rng: random.Random) -> list[T]:
    """Up to `count` values, for `prepare` to record answers on."""
    drawn: list[T] = []

    @hypothesis.seed(rng.getrandbits(64))
    @settings(max_examples=count)
    @hypothesis.given(strategy)
    def keep(value: T) -> None:
        drawn.append(value)

    keep()
    return drawn


def recorded(name: str) -> st.SearchStrategy[Any]:
    """Draws from a prepared list. Shrinking moves towards the shortest item."""
    return st.deferred(lambda: st.sampled_from(sorted(prepared(name), key=lambda x: len(repr(x)))))
