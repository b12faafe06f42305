"""Lists one folder with the status of its files, at as little cost as Python allows. It blocks."""

import os
import stat
import struct
import sys
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import starmap
from operator import attrgetter
from typing import NamedTuple

# Clocks of file systems tick slowly, so a file this fresh could change again and keep its times.
SETTLED_NS = 2_000_000_000
_ROW = struct.Struct("=qqqQIII4x")
_FIELDS = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino", "st_mode", "st_uid", "st_gid")
_WORDS = _ROW.size // 8
_SIZE, _MTIME, _CTIME = range(3)


class Row(NamedTuple):
    """A file's status. A file whose row is the same need not be read again."""

    size: int
    mtime: int
    ctime: int
    inode: int
    mode: int
    uid: int
    gid: int

    @classmethod
    def of(cls, packed: bytes) -> "Row":
        return cls(*_ROW.unpack(packed))

    @property
    def stamp(self) -> str:
        return f"{self.size} {self.mtime} {self.ctime} {self.mode} {self.inode}"


class Names(NamedTuple):
    """What a folder holds."""

    files: str  # the regular files, joined with slashes
    folders: list[str]
    others: list[str]  # links, pipes, and files whose status is not known
    valid_while: tuple[int, ...] | None  # the folder's inode and times, if they can be relied on


class Listing(NamedTuple):
    status: os.stat_result
    names: Names
    rows: bytes  # one for each of the files


def list_folder(path: str, earlier: Names | None = None, only: Container[str] | None = None) -> Listing:
    """`path` ends with a slash. The names of an `earlier` listing are used if the folder is unchanged."""
    if sys.platform == "win32":
        return _list(path, None, os.lstat(path), None, only)
    descriptor = os.open(path[:-1] or path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        status = os.fstat(descriptor)
        times = _times_of(status)
        if earlier and earlier.valid_while == times:
            with suppress(OSError, struct.error):
                return Listing(status, earlier, _rows(path, descriptor, split(earlier.files)))
        is_settled = max(times[1:]) < time.time_ns() - SETTLED_NS
        return _list(path, descriptor, status, times if is_settled else None, only)
    finally:
        os.close(descriptor)


def has_same_names(path: str, earlier: Names) -> bool:
    """`path` ends with a slash."""
    return earlier.valid_while == _times_of(os.lstat(path[:-1] or path))


def _times_of(folder: os.stat_result) -> tuple[int, ...]:
    return folder.st_ino, folder.st_mtime_ns, folder.st_ctime_ns


def split(names: str) -> list[str]:
    return names.split("/") if names else []


def each_row(rows: bytes) -> Iterator[bytes]:
    return (rows[start : start + _ROW.size] for start in range(0, len(rows), _ROW.size))


def sizes_in(rows: bytes) -> Iterable[int]:
    return memoryview(rows).cast("q")[_SIZE::_WORDS]


def last_change_in(rows: bytes) -> int:
    """There must be at least one row."""
    words = memoryview(rows).cast("q")
    return max(*words[_MTIME::_WORDS], *words[_CTIME::_WORDS])


def _list(
    path: str,
    descriptor: int | None,
    status: os.stat_result,
    valid_while: tuple[int, ...] | None,
    only: Container[str] | None,
) -> Listing:
    with os.scandir(path if descriptor is None else descriptor) as listing:
        entries = list(listing) if only is None else [each for each in listing if each.name in only]
        files = [each.name for each in entries if each.is_file(follow_symlinks=False)]
        rest = entries if len(files) < len(entries) else ()
        folders = [each.name for each in rest if each.is_dir(follow_symlinks=False)]
    others = []
    if len(files) + len(folders) < len(entries):
        others = sorted({each.name for each in entries}.difference(files, folders))
    try:
        rows = _rows(path, descriptor, files)
    except (OSError, struct.error):  # A file has just gone, or has a time or an inode too large for a row.
        files, others, rows, valid_while = [], others + files, b"", None
    return Listing(status, Names("/".join(files), folders, others, valid_while), rows)


def _rows(path: str, descriptor: int | None, names: list[str]) -> bytes:
    lstat = os.lstat
    if descriptor is None:
        statuses = [lstat(path + name) for name in names]
    else:
        statuses = [lstat(name, dir_fd=descriptor) for name in names]
    return b"".join(starmap(_ROW.pack, map(_FIELDS, statuses)))


def is_junction(path: str) -> bool:
    if sys.platform == "win32":
        with suppress(OSError):
            return os.lstat(path).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False
