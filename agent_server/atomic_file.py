"""Replacing a file wholly or not at all, even if the power fails. All of it blocks."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from agent_server.file_removal import remove_file
from agent_server.held_files import retry_while_held

TEMPORARY_NAMES = ".holdfast-*.tmp"


class AtomicFile:
    """A file beside `target`. It is removed at the end of the `with` block, unless it was put in place."""

    def __init__(self, target: Path) -> None:
        self._target = target
        self.path = target.with_name(TEMPORARY_NAMES.replace("*", os.urandom(6).hex()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            remove_file(self.path)  # It may have been made read-only, like its target.

    @contextmanager
    def writing(self, mode: int = 0o600) -> Iterator[BinaryIO]:
        """Private by default: others must not read a private file's content even for a moment."""
        with open(self.path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            _sync(file.fileno())

    def write(self, content: bytes, mode: int = 0o600) -> None:
        with self.writing(mode) as file:
            file.write(content)

    def put_in_place(self) -> None:
        """If the target is a link, it is the link that is replaced."""
        retry_while_held(lambda: self.path.replace(self._target))
        with suppress(OSError):  # Windows and some network file systems cannot sync a folder
            folder = os.open(self._target.parent, os.O_RDONLY)
            try:
                _sync(folder)
            finally:
                os.close(folder)


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's own cache.
        import fcntl

        with suppress(OSError):  # Network file systems have only fsync.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)
