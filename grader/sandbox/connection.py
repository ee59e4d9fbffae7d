"""Talks to one worker process, trusts nothing that it says, and holds it to its limits."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

import msgspec

from .deadline import stop_if_out_of_time
from .processes import Process, describe_exit
from .watchdog import TICK, Watchdog
from .worker import protocol
from .worker.handle import CHECK
from .worker.protocol import REFUSAL, Ask, Calls, Raised, Replies, Reply, Response, Step

Answerer = Callable[[Ask], Reply]
MOST_REPLY_BYTES = 48 * 2**20
_BYTES_PER_REPLY = 100  # What even an empty one costs to keep.
_MOST_READS_TO_CATCH_UP = 200


@dataclass(frozen=True)
class Allowance:
    """The seconds that one call may take, and that all of a check's calls may take together."""

    each: float
    total: float


UNLIMITED = Allowance(math.inf, math.inf)


def backstop(seconds: float) -> float:
    """The wall-clock time after which a worker is stopped, however little CPU it has had."""
    return 30 + 10 * seconds


class Stopped(Exception):
    """The worker is gone."""

    def __init__(self, raised: Raised) -> None:
        self.raised = raised
        self.step: Step | None = None
        """The statement that it had reached, where that is further than the caller has heard."""


class Connection:
    def __init__(self, process: Process, answer: Answerer | None = None) -> None:
        """`answer` serves the worker's stand-ins."""
        self._process, self._answer = process, answer
        self._callbacks: Answerer | None = None
        self._buffer, self._looked = bytearray(), time.monotonic()
        self._cpu_seconds = process.cpu_seconds_at_start()
        self.is_alive = self.is_untouched = True
        self.asleep = 0.0
        """Seconds that it slept while it was waited for."""
        self.obstacles: list[str] = []
        self.allow(UNLIMITED)

    @property
    def seconds(self) -> float:
        """CPU time plus time asleep, as of the last tick. Waiting for a busy CPU does not count."""
        return self._cpu_seconds + self.asleep

    def allow(self, allowance: Allowance) -> None:
        """Starts the count of time and of bytes afresh, for the calls of one check."""
        self._allowance, self._reply_bytes = allowance, 0
        self._started, self._started_asleep, self._waited = self.seconds, self.asleep, 0.0

    def call(
        self, request: Calls | protocol.Serve, callbacks: Answerer | None = None
    ) -> list[Reply]:
        """A reply to each call, up to the first that raises or is stopped."""
        if callbacks is None:
            return self._call(request)
        # A callback runs here, on the student's arguments, where no CPU limit reaches it.
        watchdog = Watchdog(protocol.WALL_PER_CPU_SECOND * self._allowance.total + 1)

        def watched(ask: Ask) -> Reply:
            watchdog.start()  # Only now, as most calls never call back, and a thread is costly.
            return callbacks(ask)

        outer, self._callbacks = self._callbacks, watched
        try:
            with closing(watchdog):
                return self._call(request)
        except KeyboardInterrupt:
            if not watchdog.has_fired:
                raise
            message = (
                "was still calling, or waiting for, what the check gave it when its time ran out"
            )
            return [Reply(raised=self.stop(Raised("stall", message)).raised)]
        finally:
            self._callbacks = outer

    def _call(self, request: Calls | protocol.Serve) -> list[Reply]:
        count = len(request.calls) if isinstance(request, Calls) else 1
        replies: list[Reply] = []
        progress, clock = self.seconds, time.monotonic() - self._waited
        try:
            self.send(request)
            while len(replies) < count and not (replies and replies[-1].raised):
                message, self._waited = self.receive(), time.monotonic() - clock
                self._stop_if_overdue(progress)
                if message is not None:
                    replies += self._accept(message, count - len(replies))
                    progress = self.seconds
        except Stopped as stop:
            replies.append(Reply(raised=stop.raised))
        return replies

    def _accept(self, message: Response, most: int) -> list[Reply]:
        if not isinstance(message, Replies) or not 0 < len(message.replies) <= most:
            raise self.garbled()
        for reply in message.replies:
            self._reply_bytes += _BYTES_PER_REPLY + len(reply.value) + len(reply.printed)
            if reply.raised or reply.warnings or reply.edits or reply.streams:
                self._reply_bytes += len(protocol.framed(reply)) - len(reply.value)
        if self._reply_bytes > MOST_REPLY_BYTES:
            excess = f"returned more than {MOST_REPLY_BYTES >> 20} MB in one check"
            raise self.stop(Raised("crash", excess))
        self.is_untouched &= message.is_untouched
        if message.obstacle and len(self.obstacles) < 100:
            self.obstacles.append(message.obstacle[:500])
        return message.replies

    def _stop_if_overdue(self, progress: float) -> None:
        each, total = self._allowance.each, self._allowance.total
        spent = self.seconds - self._started
        if self._waited > backstop(total):
            raise self.stop(Raised("stall", f"was still running after {backstop(total):g} s"))
        if self.seconds - progress > each or spent > total:
            limit = f"{total:g} s for all calls" if each < total < spent else f"{each:g} s"
            if self.asleep - self._started_asleep > spent / 2:
                message = f"was asleep or waiting when its time ({limit}) ran out"
                raise self.stop(Raised("stall", message))
            raise self.stop(Raised("timeout", f"took longer than the limit of {limit}"))

    def send(self, request: protocol.Request) -> None:
        try:
            self._process.send(protocol.framed(request))
        except OSError:
            raise self._ended() from None

    def receive(self) -> Response | None:
        """The next message, or None after at most a tick without one. Raises Stopped."""
        stop_if_out_of_time()
        message, is_silent = self._take_message(), False
        if message is None:
            chunk = self._process.receive(TICK)
            if chunk == b"":
                raise self._ended()
            self._buffer += chunk or b""
            message, is_silent = self._take_message(), chunk is None
        if time.monotonic() - self._looked >= TICK:  # A usual exchange is over long before.
            self._look(message, is_silent=is_silent)
        if isinstance(message, Ask):
            answer = self._callbacks if message.owner == CHECK else self._answer
            reply = answer(message) if answer else REFUSAL
            if not self.is_alive:  # The callback has called the student's code in turn.
                raise Stopped(Raised("crash", "was stopped while a callback was calling it"))
            self.send(reply)
            return None
        return message

    def _look(self, taken: Response | None, *, is_silent: bool) -> None:
        usage, self._looked = self._process.usage(), time.monotonic()
        if usage.flood:
            step, stopped = self._latest_step(taken), self.stop(Raised("crash", usage.flood))
            stopped.step = step
            raise stopped
        if is_silent and usage.is_asleep and usage.cpu_seconds == self._cpu_seconds:
            self.asleep += TICK
        self._cpu_seconds = usage.cpu_seconds

    def _latest_step(self, taken: Response | None) -> Step | None:
        """A load runs ahead of what has been read, and a flood is the running statement's doing."""
        latest = taken if isinstance(taken, Step) else None
        for _ in range(_MOST_READS_TO_CATCH_UP):
            while (message := self._take_message()) is not None:
                latest = message if isinstance(message, Step) else latest
            if not (chunk := self._process.receive(0)):
                break
            self._buffer += chunk
        return latest

    def _take_message(self) -> Response | None:
        if len(self._buffer) < 4:
            return None
        end = 4 + int.from_bytes(self._buffer[:4], "big")
        if end > protocol.LARGEST_MESSAGE:
            raise self.garbled()
        if len(self._buffer) < end:
            return None
        try:
            with memoryview(self._buffer)[4:end] as body:
                message: Response = protocol.read_response(body)
        except (msgspec.MsgspecError, ValueError, RecursionError):
            raise self.garbled() from None
        del self._buffer[:end]
        return message

    def interrupt(self) -> None:
        self._process.interrupt()

    def close(self) -> None:
        if self.is_alive:
            self.is_alive = False
            self._process.close()

    def stop(self, raised: Raised) -> Stopped:
        self.close()
        return Stopped(raised)

    def garbled(self) -> Stopped:
        return self.stop(Raised("crash", "wrote to its connection to the grader"))

    def _ended(self) -> Stopped:
        self.is_alive = False
        return Stopped(Raised("crash", describe_exit(self._process.close())))
