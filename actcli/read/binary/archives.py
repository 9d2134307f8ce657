"""Zip archives, whose large members are viewed where they lie."""

import io
import mmap
import struct
import zipfile
from typing import NamedTuple

from actcli.read.binary.views import Buffer

_MAP_FROM = 1 << 24  # a smaller member is read whole, which also verifies its checksum
_MOST_DESCRIPTION = 1 << 26  # bytes that a compressed description may unpack to


class Member(NamedTuple):
    data: Buffer
    offset: int
    size: int


class _MappedFile(io.RawIOBase):
    """A map as the seekable file that zipfile wants; a map has no `seekable` before Python 3.13."""

    def __init__(self, data: mmap.mmap) -> None:
        self.read, self.seek, self.tell = data.read, data.seek, data.tell  # type: ignore[assignment, method-assign]

    def seekable(self) -> bool:
        return True


class Archive:
    def __init__(self, data: Buffer) -> None:
        self._data = data
        self._zip = zipfile.ZipFile(io.BytesIO(data) if isinstance(data, bytes) else _MappedFile(data))
        self.names = self._zip.namelist()

    def contents(self, name: str) -> bytes:
        """A member that describes the others."""
        entry = self._zip.getinfo(name)
        if entry.compress_type != zipfile.ZIP_STORED and entry.file_size > _MOST_DESCRIPTION:
            raise ValueError("too long for a description")
        data, offset, size = self.member(name)
        return data[offset : offset + size]

    def member(self, name: str) -> Member:
        entry = self._zip.getinfo(name)
        has_checksum = entry.CRC != 0  # torch.save can be told to leave them out
        if entry.compress_type != zipfile.ZIP_STORED or (entry.file_size < _MAP_FROM and has_checksum):
            contents = self._zip.read(entry)
            return Member(contents, 0, len(contents))
        name_length, extra_length = struct.unpack_from("<HH", self._data, entry.header_offset + 26)
        return Member(self._data, entry.header_offset + 30 + name_length + extra_length, entry.file_size)
