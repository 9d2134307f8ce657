"""The entry point, which gets the process ready before anything heavy loads."""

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

        status = run(sys.argv[1:], name)
    except KeyboardInterrupt:
        status = 130
    os._exit(status)  # `run` has flushed; tearing the interpreter down would add a tenth


if __name__ == "__main__":
    main()
