"""Makes calls on a student's code, and turns whatever happens into a reply."""

import contextlib
import time
import traceback
from collections import deque
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from . import libraries, settings
from .barred import BarredUse, Tripwires
from .borrowing import ORIGIN, Asker, Borrower, Unserved
from .changes import first_change, states
from .decoder import Decoder
from .encoder import Encoder
from .exceptions import recorded
from .handle import CHECK, REFERENCE, STUDENT, Handle, Opaque
from .memo import Memo, is_changeable
from .names import Names
from .operations import apply, class_names, supported_by
from .output import Output
from .protocol import Calls, Location, Raised, Reply
from .sharing import SharedValues
from .wire import Unsendable

# Replies wait this long, or grow this large, before they are sent together.
_BATCH_SECONDS, _BATCH_BYTES = 0.02, 2**20
_RECENT_RESULTS = 6

Locator = Callable[[Any, int], Location | None]
"""Given a frame and a line: its place in the submission, if it is the student's own code."""


class Executor:
    def __init__(
        self,
        names: Names,
        classes: Collection[str],
        ask: Asker,
        locate: Locator = lambda frame, line: None,
        output: Output | None = None,
        tripwires: Tripwires | None = None,
    ) -> None:
        self._names, self._locate = names, locate
        self._output, self._tripwires = output or Output(), tripwires or Tripwires()
        self._kept: list[Any] = []
        self._recent: deque[Any] = deque(maxlen=_RECENT_RESULTS)
        self._encoder = Encoder(self._keep, "result", classes)
        self._decoder = Decoder(self._revive)
        self._shared = SharedValues(self._encoder, self._decoder, Memo())
        self._from_check = Borrower(CHECK, ask, self._keep, self._revive)
        self.from_reference = Borrower(REFERENCE, ask, self._keep, self._revive)
        self._copied_parts: list[Any] = []
        self._is_sharing, self._has_only_read = False, True
        self.call: Callable[..., Any] | None = None
        """Makes each call, where a debugger is to."""
        self.passed_on: tuple[type[BaseException], ...] = ()
        """Exceptions that are not the student's code's doing, such as a notebook's stop button."""

    @property
    def is_untouched(self) -> bool:
        """Its calls have only read variables, and run none of the student's code."""
        return self._has_only_read and not self._encoder.has_met_other_types

    def perform(self, request: Calls) -> Iterator[list[Reply]]:
        """Replies in batches, up to the first call that raises."""
        if request.is_new_example:
            self.end_example()
        self._output.make_room()
        waiting, count = iter(request.calls), 0
        while count < len(request.calls):
            yield (batch := self._perform_some(waiting))
            count = len(request.calls) if batch[-1].raised else count + len(batch)

    def end_example(self) -> None:
        self._names.restore()
        self._from_check.forget()
        self._kept.clear()
        self._recent.clear()
        self._copied_parts.clear()
        self._shared = SharedValues(self._encoder, self._decoder, Memo())
        self._is_sharing = False
        libraries.end_cell()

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
            if extra or operation != "value":
                self._has_only_read = False
            given = [*arguments, *keywords.values()] if keywords else arguments
            before = [] if extra and "in place" in extra[0] else states(given)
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
        """For a check that changes settings, shares values or reads what is printed."""
        is_shared, reply.warnings = changes.pop("edited", None) is not None, []
        given, self._is_sharing = [*call[2], *call[3].values()], is_shared
        self._shared.edited()  # Those changes were the check's own.
        if is_shared:
            self._shared.note_arguments(*given)
        if changes.pop("in place", False):
            self._shared.watch(*given, *self._copied_parts)
        streams: list[str] = []
        with contextlib.ExitStack() as stack:
            if changes.pop("streams", False):
                stack.callback(lambda: setattr(reply, "streams", tuple(streams)))
                stack.enter_context(self._output.in_full(streams))
            if changes:
                stack.enter_context(settings.applied(changes, reply.warnings))
            value = self._apply(*call)
        if not is_shared:
            reply.value = self._encoder.encode(value)
            reply.is_reused = self._is_reused(value, call[2])
            return
        if edited := self._shared.edited():
            reply.edits = self._shared.encode(edited, Encoder(self._keep, "state"))
        reply.value = self._shared.encode(value)
        reply.same_as = self._shared.earlier_number(value)
        self._shared.watch(value)

    def _is_reused(self, value: Any, given: list[Any]) -> bool:
        owners, found = [], False
        for part in value[:_RECENT_RESULTS] if type(value) is tuple else (value,):
            if (kind := type(part)) is np.ndarray:
                part = part if part.base is None else part.base
            elif not is_changeable(kind):
                continue
            owners.append(part)
            for others in given, self._recent:
                for other in others:
                    if other is part:
                        found = True
        self._recent += owners
        return found

    def _apply(self, target: Any, operation: str, arguments: list[Any], keywords: Any) -> object:
        if type(target) is not str:
            subject = target[0]
        elif operation in ("patch", "restore"):
            return getattr(self._names, operation)(target, *arguments)
        else:
            subject = self._names.unpatched(target)
        if operation:
            if operation == "bases":
                return class_names(subject)
            if operation == "vars":
                return vars(subject)[arguments[0]] if arguments else list(vars(subject))
            return subject if operation == "value" else apply(subject, operation, arguments, {})
        if self.call:
            return self.call(subject, *arguments, **keywords)
        return subject(*arguments, **keywords)

    def _keep(self, value: Any) -> Handle:
        if handle := self._from_check.handle_of(value):
            return handle
        kind: type = type(value)
        self._kept.append(value.value if kind is Opaque else value)
        bases = () if kind.__module__ == "builtins" else tuple(class_names(kind)[:-1])
        return Handle(len(self._kept) - 1, kind.__name__, supported_by(kind), STUDENT, bases)

    def _revive(self, handle: Handle, parts: list[Any]) -> Any:
        if handle.owner == REFERENCE:
            return self.from_reference.borrowed(handle, parts)
        if handle.owner == CHECK:
            self._copied_parts += parts
            return self._from_check.borrowed(handle, parts, is_shared=self._is_sharing)
        return self._names.unpatched(handle.name) if handle.name else self._kept[handle.number]

    def _explain(self, error: BaseException) -> Raised:
        places = [self._locate(*step) for step in traceback.walk_tb(error.__traceback__)]
        location = next(filter(None, reversed(places)), None)
        traceback.clear_frames(error.__traceback__)  # Frees what a flood of memory had taken.
        if isinstance(error, Unsendable):
            return Raised("unsendable", str(error))
        if isinstance(error, Unserved | BarredUse):
            kind: Any = "unserved" if isinstance(error, Unserved) else "barred"
            return Raised(kind, str(error), location=location)
        raised = recorded(error)
        raised.location, origin = location, vars(error).get(ORIGIN)
        raised.origin = origin if type(origin) is int else None
        return raised
