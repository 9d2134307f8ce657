"""The entry point, which gets the process ready before anything heavy loads."""

import atexit
import gc
import os
import sys


def main() -> None:
    # Starting BLAS threads and collecting garbage during imports would each add a third to start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # for good: blocks are freed by reference counts
    name = "actcli" if sys.argv[0].removesuffix(".exe").endswith("actcli") else "act"
    try:
        from actcli.cli.app import run

        _keep_heap()
        status = run(sys.argv[1:], name)
    except KeyboardInterrupt:
        status = 130
    atexit._run_exitfuncs()  # matplotlib may have a temporary folder to remove
    os._exit(status)  # `run` has flushed; tearing the interpreter down would add a tenth


def _keep_heap() -> None:
    """Stop glibc from handing NumPy's temporaries back to the kernel, which adds a third to some jobs.

    It raises its thresholds to the size of the largest allocation freed so far.
    """
    bytes(24 << 20)


if __name__ == "__main__":
    main()
