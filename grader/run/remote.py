"""Talks to one worker process, trusts nothing that it says, and holds it to its limits."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from ..worker import protocol
from ..worker.protocol import Ask, Loaded, Raised, Replies, Reply, Response, Step
from ..worker.stand_in import REFUSAL
from .links import Link, Usage, describe_exit

TICK = 0.05
MOST_REPLY_BYTES = 48 * 2**20


@dataclass(frozen=True)
class Allowance:
    """CPU seconds. Time spent asleep counts too; time spent waiting for a busy CPU does not."""

    each: float
    total: float

    @property
    def backstop(self) -> float:
        return 30 + 10 * self.total


UNLIMITED = Allowance(math.inf, math.inf)


class Stopped(Exception):
    """The worker is gone."""

    def __init__(self, raised: Raised) -> None:
        self.raised = raised


class _Clock:
    """Looks at the worker only once a tick has passed, which a usual exchange never reaches."""

    def __init__(self, link: Link, allowance: Allowance) -> None:
        self._link, self._allowance = link, allowance
        self._started = self._looked = time.monotonic()
        self._usage: Usage | None = None
        self._spent = self._asleep = self._spent_at_progress = 0.0

    def note_progress(self) -> None:
        self._spent_at_progress = self._spent

    def overrun(self, *, was_silent: bool) -> Raised | None:
        now = time.monotonic()
        if now - self._looked < TICK:
            return None
        before, usage = self._usage, self._link.usage()
        self._usage, self._looked = usage, now
        if usage.flood:
            return Raised("crash", usage.flood)
        if before:
            slept = was_silent and usage.is_asleep and usage.cpu_seconds == before.cpu_seconds
            self._asleep += TICK * slept
            self._spent += usage.cpu_seconds - before.cpu_seconds + TICK * slept
        each, total = self._allowance.each, self._allowance.total
        if now - self._started > self._allowance.backstop:
            return Raised("stall", f"was still running after {self._allowance.backstop:g} s")
        if self._spent - self._spent_at_progress > each or self._spent > total:
            limit = (
                f"{total:g} s for all calls"
                if self._spent > total and each < total
                else f"{each:g} s"
            )
            if self._asleep > self._spent / 2:
                return Raised("stall", f"was asleep or waiting when its time ({limit}) ran out")
            return Raised("timeout", f"took longer than the limit of {limit}")
        return None


class RemoteWorker:
    def __init__(self, link: Link) -> None:
        self._link, self._buffer = link, bytearray()
        self.is_alive = True
        self.current_statement: str | None = None
        self.answer: Callable[[Ask], Reply] = lambda _: REFUSAL

    def load(self, load: protocol.Load, allowance: Allowance) -> Loaded:
        """Raises Stopped, with `current_statement` naming the culprit."""
        self.current_statement, clock = None, _Clock(self._link, allowance)
        self._send(load)
        while isinstance(message := self._receive(clock), Step):
            self.current_statement = message.label
        if not isinstance(message, Loaded):
            raise self._garbled()
        return message

    def call(self, calls: list[bytes], allowance: Allowance) -> list[Reply]:
        """A reply to each call, up to the first that raises or is stopped."""
        replies: list[Reply] = []
        size, clock = 0, _Clock(self._link, allowance)
        try:
            self._send(protocol.Calls(calls))
            while len(replies) < len(calls) and not (replies and replies[-1].raised):
                message = self._receive(clock)
                if isinstance(message, Step):  # A function is importing a module of the student's.
                    continue
                if not isinstance(message, Replies) or len(message.replies) > len(calls) - len(
                    replies
                ):
                    raise self._garbled()
                size += sum(len(reply.value) + len(reply.printed) for reply in message.replies)
                if size > MOST_REPLY_BYTES:
                    excess = f"returned more than {MOST_REPLY_BYTES >> 20} MB in one check"
                    raise self._stop(Raised("crash", excess))
                replies += message.replies
        except Stopped as stop:
            replies.append(Reply(raised=stop.raised))
        return replies

    def serve(self, request: protocol.Serve, allowance: Allowance) -> Reply:
        """Raises Stopped."""
        self._send(request)
        message = self._receive(_Clock(self._link, allowance))
        if not isinstance(message, Replies):
            raise self._garbled()
        return message.replies[0]

    def close(self) -> None:
        if self.is_alive:
            self.is_alive = False
            self._link.close()

    def _send(self, request: protocol.Request) -> None:
        try:
            self._link.send(protocol.framed(request))
        except OSError:
            raise self._ended() from None

    def _receive(self, clock: _Clock) -> Response:
        while True:
            message, chunk = self._take_message(), b""
            if message is None:
                received = self._link.receive(TICK)
                if received == b"":
                    raise self._ended()
                self._buffer += (chunk := received or b"")
            if raised := clock.overrun(was_silent=message is None and not chunk):
                raise self._stop(raised)
            if isinstance(message, Ask):
                self._send(self.answer(message))
            elif message is not None:
                clock.note_progress()
                return message

    def _take_message(self) -> Response | None:
        if len(self._buffer) < 4:
            return None
        end = 4 + int.from_bytes(self._buffer[:4], "big")
        if end > protocol.LARGEST_MESSAGE:
            raise self._garbled()
        if len(self._buffer) < end:
            return None
        try:
            with memoryview(self._buffer)[4:end] as body:
                message: Response = protocol.read_response(body)
        except (msgspec.MsgspecError, ValueError, RecursionError):
            raise self._garbled() from None
        del self._buffer[:end]
        return message

    def _ended(self) -> Stopped:
        self.is_alive = False
        return Stopped(Raised("crash", describe_exit(self._link.close())))

    def _garbled(self) -> Stopped:
        return self._stop(Raised("crash", "wrote to its connection to the grader"))

    def _stop(self, raised: Raised) -> Stopped:
        self.close()
        return Stopped(raised)
