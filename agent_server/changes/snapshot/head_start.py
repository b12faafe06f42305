"""Lists a large repository while the model thinks, so that a turn's first command need not wait for that.

Nothing is copied or stored, since the turn may run no command. All of it blocks.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agent_server.blocking import Checkpoint
from agent_server.changes.records import ROOT
from agent_server.changes.snapshot import listing
from agent_server.changes.snapshot.listing import (
    Listing,
    Names,
    is_junction,
    last_change_in,
    list_folder,
    split,
)
from agent_server.workspace.git.index import Index, index_file, split_path
from agent_server.workspace.git.program import Git
from agent_server.workspace.guards import repository_root

FROM_INDEX_BYTES = 500_000  # That is about 5,000 files. Fewer are listed in no time.


def is_large_repository(root: Path) -> bool:
    with suppress(OSError):
        if (top := repository_root(root)) and (file := index_file(top)):
            return file.stat().st_size >= FROM_INDEX_BYTES
    return False


class HeadStart:
    """The folders that were listed early, and git's index as it was then.

    The watcher misses what is written through a hard link or by another machine. Git notices such a change,
    but only until it refreshes its index. So `listings` can be trusted only while `index` is current.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self.index: Index | None = None
        self.listings: dict[str, Listing] = {}  # by prefix
        self.names: dict[str, Names] = {}  # These carry the folder's times, so they can be checked.

    def list_tracked_folders(self, watch: Callable[[str], None], checkpoint: Checkpoint) -> None:
        """What has been listed counts, even if this is cut short."""
        settled_before = time.time_ns() - listing.SETTLED_NS
        index = self.index = Index(Git(self._root))
        index.group_by_folder()
        pending = [""]
        while pending:
            checkpoint()
            watch(prefix := pending.pop())
            with suppress(OSError):
                listed = list_folder(f"{self._root}/{prefix}")
                self.names[prefix] = names = listed.names
                if prefix and ".git" in (*names.folders, *split(names.files)):
                    continue  # A nested repository has an index of its own.
                if not listed.rows or last_change_in(listed.rows) < settled_before:
                    self.listings[prefix] = listed
                tracked = (each for name in names.folders if (each := f"{prefix}{name}/") in index.prefixes)
                pending += [each for each in tracked if not is_junction(f"{self._root}/{each}")]

    def drop_stale(self, changed: set[str]) -> None:
        """`changed` has the paths that the watcher has reported. A folder stands for all below it."""
        if not (self.index and self.index.is_current):
            self.index = None
        if ROOT in changed or not self.index:
            self.listings = {}
        folders = {split_path(path)[0] for path in changed}
        below = tuple(f"{path}/" for path in changed if f"{path}/" in self.names)
        self.listings = {
            prefix: listed
            for prefix, listed in self.listings.items()
            if prefix not in folders and not prefix.startswith(below)
        }
