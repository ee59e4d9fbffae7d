"""The model answer."""

from .network import *  # noqa: F403
