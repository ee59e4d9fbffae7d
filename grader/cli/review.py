"""grader review"""

import getpass
import logging
import secrets
import signal
from argparse import Namespace
from functools import partial

from werkzeug.serving import make_server

from ..review.app import create_app
from ..review.desk import Desk
from .folder import book_of


def run(options: Namespace) -> int:
    desk = Desk(options.folder, partial(book_of, options), options.name or getpass.getuser())
    token = secrets.token_urlsafe(24)
    server = make_server("127.0.0.1", options.port, create_app(desk, token), threaded=True)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        desk.gradebook.grades()  # Reads every result now, so that the first page is quick too.
        print(f"Open http://127.0.0.1:{server.port}/?token={token}")
        print("Marks are saved as you go. Ctrl-C stops.", flush=True)
        server.serve_forever()
    finally:
        desk.close()
    return 0
