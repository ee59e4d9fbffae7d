"""The script that starts a fork server or, where there is no fork, a single worker."""

import os
import sys


def main() -> None:
    role, search_path, *arguments = sys.argv[1:]
    sys.path[:] = sys.path[1:] + search_path.split(os.pathsep)  # The first is this script's folder.
    # Only the package itself is wanted from its parent folder, which may hold a student's files.
    sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
    import grader  # noqa: F401

    del sys.path[0]
    if role == "server":
        import socket
        from pathlib import Path

        from grader.worker.server import run_server

        control, workspace, memory = arguments
        run_server(socket.socket(fileno=int(control)), Path(workspace), int(memory) or None)
        os._exit(0)
    else:
        from grader.worker.serve import serve, silence_standard_streams

        incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        silence_standard_streams()
        outgoing.write(b"!")
        outgoing.flush()
        serve(incoming, outgoing)


if __name__ == "__main__":
    main()
