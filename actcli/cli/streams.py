"""The standard streams."""

import sys
from contextlib import suppress
from typing import IO, Any

from actcli.cli import progress
from actcli.write.text import encodable, visible


def tell(message: str) -> None:
    """A line on stderr."""
    progress.stop()
    with suppress(OSError):
        print(encodable(visible(message), sys.stderr.encoding), file=sys.stderr, flush=True)


def widen(pipe: IO[Any]) -> None:
    """Linux pipes hold 64 kB, which makes for blocks too small to be fast. Anything else refuses."""
    with suppress(ImportError, AttributeError, OSError):
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
