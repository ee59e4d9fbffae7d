"""A worker's life: one load, and then calls until the trusted side hangs up."""

import os
import sys
import threading
from collections.abc import Callable
from typing import BinaryIO

from . import obstacles
from .answering import Repeats
from .kernel import Kernel
from .protocol import (
    Ask,
    Calls,
    Load,
    Replies,
    Reply,
    Request,
    Response,
    Serve,
    Step,
    framed,
    read_request,
)

STANDARD_LIBRARY: list[str] = []
"""Where Python looks for modules when it is started with no packages."""


def serve(incoming: BinaryIO, outgoing: BinaryIO, usage: Callable[[], tuple[float, int]]) -> None:
    """`usage` gives the CPU seconds and the bytes of memory that this process has taken."""

    def receive() -> Request:
        length = incoming.read(4)
        if not length:
            os._exit(0)
        return read_request(incoming.read(int.from_bytes(length, "big")))

    def send(message: Response) -> None:
        outgoing.write(framed(message))
        outgoing.flush()

    def ask(question: Ask) -> Reply:
        with one_at_a_time:
            repeats.leave_out(question)
            send(question)
            return work_until_answered()

    def work_until_answered() -> Reply:
        """A callback may call the student's code before it answers."""
        while not isinstance(request := receive(), Reply):
            if isinstance(request, Calls):
                for batch in kernel.executor.perform(request):
                    send(Replies(batch, obstacles.take(), kernel.executor.is_untouched))
            elif isinstance(request, Serve):
                send(Replies([kernel.answering.answer(request)]))
        return request

    repeats, one_at_a_time, load = Repeats(), threading.RLock(), receive()
    assert isinstance(load, Load)
    # So that what else is installed makes no difference. The libraries have been found already.
    sys.path[:] = STANDARD_LIBRARY
    kernel = Kernel(load, ask, lambda label: send(Step(label, *usage())))
    send(kernel.load())
    work_until_answered()


def silence_standard_streams() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)
