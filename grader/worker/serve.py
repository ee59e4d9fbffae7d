"""A worker's life: answer requests until the trusted side hangs up."""

import os
import sys
from typing import BinaryIO

from . import stand_in
from .executor import Executor
from .libraries import OnlyAllowedLibraries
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


def serve(incoming: BinaryIO, outgoing: BinaryIO) -> None:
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

    def step(label: str) -> None:
        if isinstance(request, Load) and request.careful:
            send(Step(label))

    executor, repeats = Executor(), stand_in.Repeats()
    sys.meta_path.insert(0, OnlyAllowedLibraries())
    while True:
        request = receive()
        if isinstance(request, Load):
            repeats = stand_in.Repeats()
            send(executor.load(request, ask, step))
        elif isinstance(request, Calls):
            for batch in executor.perform_all(request.calls):
                send(Replies(batch))
        elif isinstance(request, Serve):
            function = executor.functions[request.ask.function]
            send(Replies([stand_in.answer(function, request, repeats)]))


def silence_standard_streams() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)
