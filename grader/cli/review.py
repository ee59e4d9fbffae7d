"""grader review"""

import getpass
import logging
import secrets
import signal
import socket
import zlib
from argparse import Namespace
from pathlib import Path

from werkzeug.serving import make_server

from ..course.current import Current
from ..errors import StaffError
from ..review.app import create_app
from ..review.desk import Desk


def run(options: Namespace) -> int:
    desk = Desk(Current.open(options.folder, options.assignment), options.name or getpass.getuser())
    token = secrets.token_urlsafe(24)
    server = make_server(
        "127.0.0.1",
        options.port or _usual_port(options.folder),
        create_app(desk, token),
        threaded=True,
    )
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.default_int_handler)
    try:
        desk.export()  # An earlier run may have been cut off before it could.
        print(f"Open http://127.0.0.1:{server.port}/?token={token}")
        print("Marks are saved as you go. Ctrl-C stops.", flush=True)
        server.serve_forever()
    finally:
        desk.close()
        if desk.problems:
            raise StaffError(f"{desk.problems[0]} Then run `grader export {options.folder}`.")
    return 0


def _usual_port(folder: Path) -> int:
    """A browser keeps drafts by port, so a folder gets the same one whenever that is free."""
    port = 20_000 + zlib.crc32(bytes(folder.resolve())) % 10_000
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return 0
    return port
