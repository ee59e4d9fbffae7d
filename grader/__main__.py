import os
import sys

if __name__ == "__main__":
    # `python -m` searches the current folder first, where a submission's numpy.py may lie.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    from grader.cli.main import main

    sys.exit(main())
