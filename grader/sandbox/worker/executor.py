"""Makes calls on a student's code, and turns whatever happens into a reply."""

import contextlib
import time
import traceback
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import numpy as np

from . import codec, settings
from .barred import BarredUse, Tripwires
from .changes import first_change, states
from .operations import SPECIAL, supported_by
from .output import Output, describe, text_of
from .protocol import Calls, Location, Raised, Reply
from .sharing import SharedValues
from .stand_in import Unserved

# Replies wait this long, or grow this large, before they are sent together.
_BATCH_SECONDS, _BATCH_BYTES = 0.02, 2**20
_RECENT_RESULTS = 6

Locator = Callable[[Any, int], Location | None]
"""Given a frame and a line: its place in the submission, if it is the student's own code."""


class Executor:
    def __init__(
        self,
        names: Mapping[str, Any],
        classes: Collection[str],
        locate: Locator = lambda frame, line: None,
        output: Output | None = None,
        tripwires: Tripwires | None = None,
    ) -> None:
        self._names, self._classes, self._locate = names, classes, locate
        self._output, self._tripwires = output or Output(), tripwires or Tripwires()
        self._kept: list[Any] = []
        self._recent: deque[Any] = deque(maxlen=_RECENT_RESULTS)
        self._encoder = codec.Encoder(self._keep)
        self._decoder = codec.Decoder(lambda handle: self._kept[handle.number])
        self._shared = SharedValues(self._encoder, self._decoder, is_trusted=False)
        self.call: Callable[..., Any] | None = None
        """Makes each call, where a debugger is to."""
        self.passed_on: tuple[type[BaseException], ...] = ()
        """Exceptions that are not the student's code's doing, such as a notebook's stop button."""

    def perform(self, request: Calls) -> Iterator[list[Reply]]:
        """Replies in batches, up to the first call that raises."""
        if request.is_new_example:
            self._kept.clear()
            self._recent.clear()
            self._shared = SharedValues(self._encoder, self._decoder, is_trusted=False)
        self._output.make_room()
        waiting, count = iter(request.calls), 0
        while count < len(request.calls):
            yield (batch := self._perform_some(waiting))
            count = len(request.calls) if batch[-1].raised else count + len(batch)

    def _perform_some(self, calls: Iterator[bytes]) -> list[Reply]:
        batch, size, deadline = [], 0, time.monotonic() + _BATCH_SECONDS
        with self._output:
            for call in calls:
                batch.append(reply := self._perform(call))
                size += len(reply.value)
                if reply.raised or size > _BATCH_BYTES or time.monotonic() > deadline:
                    break
        return batch

    def _perform(self, call: bytes) -> Reply:
        reply, self._tripwires.tripped = Reply(), None
        try:
            target, operation, arguments, keywords, *extra = self._shared.decode(call)
            given = [*arguments, *keywords.values()] if keywords else arguments
            before = states(given)
            if extra:
                self._apply_with(extra[0], reply, target, operation, arguments, keywords)
            else:
                value = self._apply(target, operation, arguments, keywords)
                reply.value = self._encoder.encode(value)
                reply.is_reused = self._is_reused(value, given)
            reply.changed = first_change(given, before)
        except self.passed_on:
            raise
        except BaseException as error:
            reply.raised = self._explain(error)
        if library := self._tripwires.tripped:  # Even where the student caught it.
            reply.raised = Raised(
                "barred", library, location=reply.raised and reply.raised.location
            )
        reply.printed = self._output.take()
        return reply

    def _apply_with(self, changes: dict[str, Any], reply: Reply, *call: Any) -> None:
        """For a check that changes settings or shares values."""
        is_shared, reply.warnings = changes.pop("edited", None) is not None, []
        self._shared.edited()  # Those changes were the check's own.
        if is_shared:
            self._shared.note_arguments(*call[2], *call[3].values())
        with settings.applied(changes, reply.warnings) if changes else contextlib.nullcontext():
            value = self._apply(*call)
        if not is_shared:
            reply.value = self._encoder.encode(value)
            reply.is_reused = self._is_reused(value, call[2])
            return
        reply.edits = self._shared.encode(edited) if (edited := self._shared.edited()) else b""
        reply.value = self._shared.encode(value)
        reply.same_as = self._shared.earlier_number(value)
        self._shared.watch(value)

    def _is_reused(self, value: Any, given: list[Any]) -> bool:
        owners, found = [], False
        for part in value[:_RECENT_RESULTS] if type(value) is tuple else (value,):
            if (kind := type(part)) in codec.CHANGEABLE:
                owner = part if kind is not np.ndarray or part.base is None else part.base
                owners.append(owner)
                for other in (*given, *self._recent):
                    if other is owner:
                        found = True
        self._recent += owners
        return found

    def _apply(self, target: Any, operation: str, arguments: list[Any], keywords: Any) -> object:
        is_question = type(target) is str
        subject = self._names[target] if is_question else target[0]
        if not operation:
            if self.call:
                value = self.call(subject, *arguments, **keywords)
            else:
                value = subject(*arguments, **keywords)
            return self._keep(value) if is_question and target in self._classes else value
        if operation[0] == ".":
            return getattr(subject, operation[1:])
        return SPECIAL[operation](subject, *arguments)

    def _keep(self, value: object) -> codec.Handle:
        self._kept.append(value)
        kind: type = type(value)
        return codec.Handle(len(self._kept) - 1, kind.__name__, supported_by(kind))

    def _explain(self, error: BaseException) -> Raised:
        places = [self._locate(*step) for step in traceback.walk_tb(error.__traceback__)]
        location = next(filter(None, reversed(places)), None)
        traceback.clear_frames(error.__traceback__)  # Frees what a flood of memory had taken.
        if isinstance(error, codec.Unsendable):
            return Raised("unsendable", str(error))
        if isinstance(error, Unserved | BarredUse):
            kind: Any = "unserved" if isinstance(error, Unserved) else "barred"
            return Raised(kind, str(error), location=location)
        classes = [f"{each.__module__}:{each.__name__}" for each in type(error).__mro__[:50]]
        raised = Raised("exception", describe(error), classes, location, text_of(error))
        with contextlib.suppress(Exception):
            raised.arguments = data if len(data := codec.encode(error.args)) < 10_000 else b""
        return raised
