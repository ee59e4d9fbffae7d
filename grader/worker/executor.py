"""Makes calls on student functions, and turns whatever happens into a reply."""

import builtins
import random
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from . import codec
from .changes import first_change, states
from .modules import Modules, describe
from .output import Output
from .protocol import Load, Loaded, Location, Raised, Reply
from .stand_in import Asker, Unserved

# Replies wait this long, or grow this large, before they are sent together.
_BATCH_SECONDS, _BATCH_BYTES = 0.02, 2**20


class Executor:
    def __init__(self) -> None:
        self.functions: dict[str, Any] = {}
        self.own_namespaces: list[dict[str, Any]] = []
        self.classes: list[str] = []
        """The names whose results stay here as objects, even if they look like plain data."""
        self.last_error: BaseException | None = None
        self.around_call: Callable[..., Any] | None = None
        """Makes each call in the executor's place: a debugger, for instance."""
        self._careful = True
        self._output = Output()
        self._modules: Modules | None = None
        self._barred: list[str] = []
        self._kept: list[Any] = []
        self._encode = codec.Encoder(self._keep, exact=False).encode

    def load(self, load: Load, ask: Asker, step: Callable[[str], None]) -> Loaded:
        # Whatever ran before, and however often, each load starts from the same state.
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        np.seterr(all="ignore")
        self._careful, self._barred, self._output, self._kept = (
            load.careful,
            load.barred,
            Output(),
            [],
        )
        self._modules = modules = Modules(load, self._output, ask, step)
        self.own_namespaces, self.classes = modules.own_namespaces, load.classes
        with self._output, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            homes = {name: vars(modules.get(home)) for name, home in load.homes.items()}
        modules.is_loading = False
        self._output.take(make_room=True)
        self.functions = {name: home.get(name) for name, home in homes.items()}
        not_callable = {
            name: type(function).__name__ if name in homes[name] else ""
            for name, function in self.functions.items()
            if not callable(function)
        }
        return Loaded(modules.skipped, not_callable)

    def perform_all(self, calls: list[bytes]) -> Iterator[list[Reply]]:
        """Replies in batches, up to the first call that raises."""
        waiting = iter(calls)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            while batch := self._perform_some(waiting):
                yield batch
                if batch[-1].raised:
                    return

    def _perform_some(self, calls: Iterator[bytes]) -> list[Reply]:
        batch, size, due = [], 0, time.monotonic() + _BATCH_SECONDS
        with self._output:
            for call in calls:
                batch.append(reply := self._perform(call))
                size += len(reply.value)
                if self._careful or reply.raised or size > _BATCH_BYTES or time.monotonic() > due:
                    break
        return batch

    def _perform(self, call: bytes) -> Reply:
        reply, modules = Reply(), self._modules
        if modules:
            modules.barred_use = None
        try:
            target, attribute, arguments, keywords = codec.decode(call)
            given = [*arguments, *keywords.values()] if keywords else arguments
            before = states(given)
            reply.value = self._encode(self._answer(target, attribute, arguments, keywords))
            if (after := states(given)) != before:
                reply.changed = first_change(before, after)
        except BaseException as error:
            reply.raised = self._explain(error)
        if modules and modules.barred_use:  # Even where the student caught it.
            where = reply.raised.location if reply.raised else None
            reply.raised = Raised("barred", modules.barred_use, location=where)
        reply.printed = self._output.take(make_room=self._careful)
        return reply

    def _answer(
        self, target: str | codec.Handle, attribute: str, arguments: list[Any], keywords: Any
    ) -> object:
        subject = self.functions[target] if isinstance(target, str) else self._kept[target.number]
        if attribute:
            return getattr(subject, attribute)
        if self._kept:
            arguments = [self._kept[a.number] if type(a) is codec.Handle else a for a in arguments]
        function = partial(self.around_call, subject) if self.around_call else subject
        value = function(*arguments, **keywords)
        return self._keep(value) if target in self.classes else value

    def _keep(self, value: object) -> codec.Handle:
        self._kept.append(value)
        return codec.Handle(len(self._kept) - 1, type(value).__name__)

    def _explain(self, error: BaseException) -> Raised:
        if isinstance(error, KeyboardInterrupt) and not self._modules:
            raise error  # In a notebook, this is the student's stop button.
        location = None
        for frame, line in traceback.walk_tb(error.__traceback__):
            if any(frame.f_globals is namespace for namespace in self.own_namespaces):
                location = location_of(frame.f_code.co_filename, line, live=not self._modules)
        traceback.clear_frames(error.__traceback__)  # Frees what a flood of memory had taken.
        self.last_error = error
        if isinstance(error, codec.Unsendable):
            return Raised("unsendable", str(error))
        if isinstance(error, Unserved):
            return Raised("unserved", str(error), location=location)
        if isinstance(error, ImportError) and (error.name or "").partition(".")[0] in self._barred:
            return Raised("barred", error.name or "", location=location)
        builtin = next(c for c in type(error).__mro__ if vars(builtins).get(c.__name__) is c)
        return Raised("exception", describe(error), builtin.__name__, location)


def code_name(path: str, cell: int | None) -> str:
    """The file name that code is compiled under. `location_of` reads it back."""
    return f"{path}//{cell}" if cell else path


def location_of(name: str, line: int, *, live: bool = False) -> Location:
    path, _, cell = name.partition("//")
    return Location("" if live else path, line, int(cell) if cell.isdecimal() else None)
