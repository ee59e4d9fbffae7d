"""The script that starts a fork server or, where there is no fork, a single worker."""

import os
import sys


def main() -> None:
    role, search_path, libraries, *arguments = sys.argv[1:]
    standard_library = sys.path[1:]  # The first is this script's folder.
    sys.path[:] = standard_library + search_path.split(os.pathsep)
    # Only the package itself is wanted from its parent folder, which may hold a student's files.
    sys.path.insert(0, os.path.abspath(os.path.join(__file__, *[os.pardir] * 4)))
    import grader  # noqa: F401

    del sys.path[0]
    import json

    from grader.sandbox.worker import serve
    from grader.sandbox.worker.libraries import finding

    def install_libraries() -> None:
        own_path, sys.path[:] = sys.path[:], standard_library
        finding.install(*json.loads(libraries))
        sys.path[:] = own_path

    serve.STANDARD_LIBRARY[:] = standard_library
    if role == "server":
        import socket
        from pathlib import Path

        from grader.sandbox.worker.server import run_server

        control, workspace, mode = arguments
        channel, confined = socket.socket(fileno=int(control)), mode == "confined"
        run_server(channel, Path(workspace), install_libraries, confined=confined)
        os._exit(0)
    else:
        import time

        from grader.sandbox.worker.protocol import LARGEST_FILE, WALL_PER_CPU_SECOND

        incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        serve.silence_standard_streams()
        install_libraries()
        if sys.platform != "win32":
            import resource

            resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
        outgoing.write(b"!")
        outgoing.flush()
        serve.serve(incoming, outgoing, lambda: (time.monotonic() / WALL_PER_CPU_SECOND, 0))


if __name__ == "__main__":
    main()
