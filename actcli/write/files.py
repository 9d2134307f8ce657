"""Output files that appear whole or not at all."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from actcli.errors import ActError

_STANDARD = {"/dev/stdout": "/dev/fd/1", "/dev/stderr": "/dev/fd/2"}


def check_writable(name: str) -> None:
    """Report now, before the work, what would make `replace_file` fail."""
    path = Path(os.path.realpath(name))
    if path.is_dir() or name.endswith(os.sep):
        raise ActError(f"cannot write {name!r}: it is a folder. Give -o a file name.")
    if _is_special(name):
        return
    if not path.parent.is_dir():
        raise ActError(f"cannot write {name!r}: the folder {str(Path(name).parent)!r} does not exist.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ActError(f"cannot write {name!r}: permission denied.")


def _descriptor(name: str) -> int | None:
    match = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", _STANDARD.get(name, name))
    return int(match[1]) if match else None


def _is_special(name: str) -> bool:
    return _descriptor(name) is not None or (Path(name).exists() and not Path(name).is_file())


@contextmanager
def replace_file(name: str) -> Iterator[BinaryIO]:
    """Write beside the file, and rename over it only on success. Pipes and devices are written directly."""
    try:
        if _is_special(name):
            # Sharing the descriptor keeps what `>>` has already put in the file behind it.
            descriptor = _descriptor(name)
            with open(name if descriptor is None else os.dup(descriptor), "wb") as stream:  # noqa: PTH123
                yield stream
        else:
            yield from _through_temporary(Path(os.path.realpath(name)))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ActError(f"cannot write {name!r}: {error.strerror}.") from None


def _through_temporary(path: Path) -> Iterator[BinaryIO]:
    temporary = path.with_name(f".act-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as stream:
            if path.exists():
                old = path.stat()
                with suppress(PermissionError, AttributeError):  # only root may give a file away
                    os.chown(temporary, old.st_uid, old.st_gid)
                temporary.chmod(stat.S_IMODE(old.st_mode))
            yield stream
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def claim_name(name: str, must_be_new: bool) -> Iterator[str]:
    """The name to write to. One that must be new becomes name-2.png and so on if it is taken."""
    if not must_be_new:
        yield name
        return
    path = Path(name)
    for number in count(2):
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
        path = Path(name).with_stem(f"{Path(name).stem}-{number}")
    try:
        yield str(path)
    except BaseException:
        path.unlink()
        raise
