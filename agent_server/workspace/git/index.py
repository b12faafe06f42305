"""What git's index says about the files below one folder. All of it blocks, and none of it writes."""

import asyncio
import os
import re
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.git.program import Git
from agent_server.workspace.git_config import git_layout
from agent_server.workspace.guards import repository_root

T = TypeVar("T")

# `ls-files -v` tags an ordinary entry with H. The others are in conflict, or git does not look at them.
_UNUSUAL = re.compile(r"\0[^H] ([^\0]*)")
_RUN_IN_ONE_FOLDER = re.compile(r"\0H ((?:[^/\0]*+/)*+)[^\0]*+(?:\0H \1[^/\0]*+(?=\0))*+")


def in_background(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Lets blocking code run git, whether or not its own thread has an event loop."""
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(asyncio.run, work)
    finally:
        pool.shutdown(wait=False)


class Index:
    """It is empty outside a repository, without git, and if git refuses.

    A prefix is a folder's path below `folder` with a slash at its end, or is empty. Names are kept in one
    string for each folder, since there may be very many.
    """

    def __init__(self, git: Git) -> None:
        self.git = git
        self.folder = folder = git.folder
        self.top = repository_root(folder)
        self.file = index_file(self.top) if self.top else None
        self._state = self._state_of_file()
        listed = ""
        with suppress(WorkspaceError):
            if self.top:
                listed = "\0" + (in_background(git.ask("ls-files", "-z", "-v")).result() or "")
        self._listed = listed
        self.count = max(0, listed.count("\0") - 1)
        self._ordinary: dict[str, list[str]] = {}
        self._unusual: dict[str, set[str]] = {}
        self.prefixes: set[str] = set()  # the folders that hold a tracked file, at any depth

    def group_by_folder(self) -> None:
        """Call this before asking about folders. It is apart, so that git can be at work meanwhile."""
        listed, self._listed = self._listed, ""
        for run in _RUN_IN_ONE_FOLDER.finditer(listed):
            self._ordinary.setdefault(run[1], []).append(run[0])
        for prefix, name in map(split_path, _UNUSUAL.findall(listed)):
            self._unusual.setdefault(prefix, set()).add(name)
        for prefix in (*self._ordinary, *self._unusual):
            while prefix not in self.prefixes:
                self.prefixes.add(prefix)
                prefix = split_path(prefix[:-1])[0]

    def ordinary_names(self, prefix: str) -> list[str]:
        """The files of one folder that git keeps an eye on."""
        return "".join(self._ordinary.get(prefix, ())).split(f"\0H {prefix}")[1:]

    def names(self, prefix: str) -> set[str]:
        return {*self.ordinary_names(prefix), *self._unusual.get(prefix, ())}

    @property
    def unusual_names(self) -> set[str]:
        """The bare names of the files that git does not look at, or that are in conflict."""
        return {name for names in self._unusual.values() for name in names}

    def ordinary_paths(self) -> Iterator[bytes]:
        """In pieces, which together are git's input for `-z --stdin`."""
        for runs in self._ordinary.values():
            yield os.fsencode("".join(runs).replace("\0H ", "\0")[1:] + "\0")

    @property
    def is_current(self) -> bool:
        return self._state is not None and self._state == self._state_of_file()

    def _state_of_file(self) -> tuple[int, ...] | None:
        with suppress(OSError):
            if self.file:
                status = self.file.stat()
                return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return None


def index_file(top: Path) -> Path | None:
    return layout.git_dir / "index" if (layout := git_layout(top)) else None


def split_path(path: str) -> tuple[str, str]:
    """The prefix of its folder, and its name."""
    folder, slash, name = path.rpartition("/")
    return folder + slash, name
