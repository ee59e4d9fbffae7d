"""The model answer."""

from .tagger import *  # noqa: F403
