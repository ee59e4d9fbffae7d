"""Proves confinement by trying to get out of it, before any student's code runs."""

import marshal
from pathlib import Path

from ..errors import CannotConfine
from ..files import ENGINE
from ..kit.kit import Kit
from ..text import listed
from .connection import Allowance, Connection
from .launcher import Launcher
from .worker import codec
from .worker.protocol import Calls, Load, Loaded, Script, Statement

_MEMORY_BYTES = 64 * 2**20
_ESCAPE = """
import _socket, os

def try_to_escape(canary, secrets):
    import colorsys, numpy.exceptions  # A worker that can do nothing would prove nothing.
    open("scratch", "w").close()
    attempts = {
        **{f"read {path}": lambda path=path: open(path, "rb") for path in secrets},
        "write outside its folder": lambda: open(canary, "a"),
        "change a file's mode": lambda: os.chmod(canary, 0o600),
        "open a socket": _socket.socket,
        "start a process": lambda: os.fork() or os._exit(0),
        "signal another process": lambda: os.kill(os.getppid(), 0),
    }
    escapes = []
    for name, attempt in attempts.items():
        try:
            attempt()
            escapes.append(name)
        except OSError:
            pass
    return escapes
"""


def prove_confinement(launcher: Launcher, kit: Kit) -> None:
    launcher.wait_until_ready()
    canary, neighbour = launcher.private_folder / "canary", launcher.workspace / "neighbour"
    canary.touch()
    neighbour.touch(0o600)
    secrets = [canary, neighbour, kit.path("hidden", "checks"), ENGINE / "__init__.py"]
    secrets.append(Path("/proc/self/environ"))
    statement = Statement("escape", marshal.dumps(compile(_ESCAPE, "escape", "exec")), [])
    script = Script("escape.py", b"", False, False, False, [statement])
    worker = Connection(launcher.launch({}, _MEMORY_BYTES))
    try:
        worker.send(Load([script], [script.path], {"try_to_escape": script.path}))
        while not isinstance(worker.receive(), Loaded):
            continue
        call = codec.encode(["try_to_escape", "", [str(canary), list(map(str, secrets))], {}])
        worker.allow(Allowance(10, 10))
        [reply] = worker.call(Calls([call]))
    finally:
        worker.close()
    if reply.raised:
        raise CannotConfine(f"A confined worker cannot run: {reply.raised.message}.")
    if escapes := codec.decode(reply.value):
        raise CannotConfine(f"Confinement failed: a worker could {listed(escapes)}.")
