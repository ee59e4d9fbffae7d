"""The model answer."""

from .bigrams import *  # noqa: F403
