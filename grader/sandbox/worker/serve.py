"""A worker's life: one load, and then calls until the trusted side hangs up."""

import os
import sys
from collections.abc import Callable
from typing import BinaryIO

from . import stand_in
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
        repeats.leave_out(question)
        send(question)
        answer = receive()
        assert isinstance(answer, Reply)
        return answer

    repeats, load = stand_in.Repeats(), receive()
    assert isinstance(load, Load)
    # So that what else is installed makes no difference. NumPy has been imported already.
    sys.path[:] = STANDARD_LIBRARY
    kernel = Kernel(load, ask, lambda label: send(Step(label, *usage())))
    send(kernel.load())
    while True:
        request = receive()
        if isinstance(request, Calls):
            for batch in kernel.executor.perform(request):
                send(Replies(batch, kernel.obstacles.take()))
        elif isinstance(request, Serve):
            function = kernel.names[request.ask.function]
            send(Replies([stand_in.answer(function, request, repeats)]))


def silence_standard_streams() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)
