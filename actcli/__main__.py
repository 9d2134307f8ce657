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
        from actcli.core.arithmetic.precision import keep_heap

        keep_heap(24 << 20)  # room for blocks of text too
        status = run(sys.argv[1:], name)
    except KeyboardInterrupt:
        status = 130
    atexit._run_exitfuncs()  # matplotlib may have a temporary folder to remove
    os._exit(status)  # `run` has flushed; tearing the interpreter down would add a tenth


if __name__ == "__main__":
    main()
