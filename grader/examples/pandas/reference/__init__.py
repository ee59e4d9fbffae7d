"""The model answer."""

from .lab import *  # noqa: F403
