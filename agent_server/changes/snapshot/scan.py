"""Compares the disk with a snapshot, whole or at given paths, and copies what differs. All of it blocks."""

import fnmatch
import os
import shutil
import stat
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import NamedTuple

from agent_server.atomic_file import TEMPORARY_NAMES
from agent_server.blocking import Checkpoint
from agent_server.changes.disk import (
    Disk,
    content_of,
    is_too_large,
    known_status_of,
    uncopied_version,
    version_of,
)
from agent_server.changes.records import ROOT, Version, WorkspaceSnapshot, same_version
from agent_server.changes.snapshot import listing
from agent_server.changes.snapshot.exclusions import Exclusions
from agent_server.changes.snapshot.listing import Listing, Names, each_row, list_folder, split
from agent_server.changes.snapshot.packed import PackedFiles, by_folder
from agent_server.store.file_history import FileHistory
from agent_server.workspace.file_reading import MAX_EDITABLE_BYTES, MB
from agent_server.workspace.guards import Workspace

MAX_FILE_BYTES = 5 * MB  # A file that is covered already stays so if it grows.
MAX_FILES = 1_000_000
MAX_TOTAL_BYTES = 4096 * MB  # of new copies
FOLDER = "0 folder"  # the stamp of any folder, since a change inside one does not show in its times


class Known(NamedTuple):
    """All that a turn knows of its workspace. A path is in `packed` or in the snapshot, never in both."""

    snapshot: WorkspaceSnapshot
    packed: PackedFiles
    names: dict[str, Names]  # by prefix; these only save time


class Findings(NamedTuple):
    """What differs from the snapshot. None stands for what is gone, or is no longer left out."""

    versions: dict[str, Version | None]
    stamps: dict[str, str]
    left_out: dict[str, str | None]
    is_too_large: bool  # There were too many new files, so none of them was copied.


class Scan:
    """Used once: `survey`, unpack what it returns, then `compare`.

    `watch` is called with each folder's prefix before that folder is listed.
    """

    def __init__(
        self, workspace: Workspace, known: Known, checkpoint: Checkpoint, watch: Callable[[str], None]
    ) -> None:
        self._workspace = workspace
        self._top = f"{workspace.root}/"
        self._snapshot, self._packed, self._names = known
        self._checkpoint = checkpoint
        self._watch = watch
        self._disk = Disk(workspace.root)
        self._exclusions = Exclusions(workspace, checkpoint)
        self._folders: dict[str, os.stat_result] = {}  # These were listed whole, and are kept by prefix.
        self._listed: set[str] = set()  # These are there, and are to be covered.
        self._ignored: set[str] = set()
        self._suspects: set[str] = set()  # These may be gone.
        self._stale: set[str] = set()
        self._new_files = 0

    def survey(self, paths: set[str]) -> set[str]:
        """A folder stands for all below it. Returns the packed files that may have changed."""
        snapshot, tables = self._snapshot, self._packed.tables
        if ROOT in paths:
            below: tuple[str, ...] = ("",)
            self._walk("")
        else:
            # What an ignore file no longer matches is covered from now on.
            if freed := tuple(p.removesuffix(".gitignore") for p in paths if p.endswith(".gitignore")):
                paths = paths | {path for path in snapshot.left_out if path.startswith(freed)} - {ROOT}
            for prefix, names in sorted(by_folder(paths).items()):
                if prefix not in self._folders and not self._list_some(prefix, names):
                    self._stale.update(path for path, _ in self._packed.among(prefix + n for n in names))
            below = tuple(
                f"{path}/" for path in paths if (old := snapshot.versions.get(path)) and old.is_folder
            )
            self._suspects |= paths
        if below:
            self._suspects.update(p for p in (*snapshot.versions, *snapshot.left_out) if p.startswith(below))
            for prefix in tables.keys() - self._folders.keys():
                if prefix.startswith(below):
                    self._stale.update(prefix + name for name in split(tables[prefix].names))
        self._suspects |= self._stale
        return self._stale

    def compare(self, history: FileHistory) -> Findings:
        """A file that the snapshot has stays covered, even if it has become ignored."""
        snapshot, found = self._snapshot, Findings({}, {}, {}, self._new_files > MAX_FILES)
        folders = {prefix[:-1] or ROOT: status for prefix, status in self._folders.items()}
        for path, folder in folders.items():
            version = Version("", folder.st_mode, folder.st_uid, folder.st_gid)
            if (old := snapshot.versions.get(path)) != version and (old or not found.is_too_large):
                self._put(found, path, version)
            if path in snapshot.left_out and not found.is_too_large:
                self._put_left_out(found, path, None)
        unread: dict[str, os.stat_result] = {}
        new_bytes = 0
        for path in self._suspects.union(*(() if found.is_too_large else (self._listed, self._ignored))):
            if path in folders:
                continue
            self._checkpoint()
            try:
                was_seen = path in self._listed or path in self._ignored
                status = known_status_of(self._top + path) if was_seen else self._disk.status(path)
            except PermissionError:
                continue
            is_known = path in snapshot.versions
            if status is None:
                self._put(found, path, None)
                self._put_left_out(found, path, None)
            elif not (is_known or path in self._listed):
                if path in self._ignored or path in snapshot.left_out:
                    self._put_left_out(found, path, stamp_of(status))
            elif snapshot.stamps.get(path) != stamp_of(status):
                new_bytes += status.st_size if not is_known and status.st_size <= MAX_FILE_BYTES else 0
                unread[path] = status
        if found.is_too_large or not has_room(history, new_bytes):
            found = found._replace(is_too_large=True)
            unread = {path: status for path, status in unread.items() if path in snapshot.versions}
        settled_before = time.time_ns() - listing.SETTLED_NS
        for path, status in unread.items():
            self._checkpoint()
            is_settled = max(status.st_mtime_ns, status.st_ctime_ns) < settled_before
            self._copy(history, found, path, status, is_settled)
        return found

    def _list_some(self, prefix: str, names: set[str]) -> bool:
        folder = prefix[:-1] or ROOT
        if folder in self._snapshot.versions and not self._snapshot.leaves_out(folder):
            with suppress(OSError):  # It has gone, or is no longer a folder.
                if (status := self._disk.status(folder)) and stat.S_ISDIR(status.st_mode):
                    listed = list_folder(self._top + prefix, only=names)
                    self._note_files(prefix, listed, names)
                    for name in self._folders_to_enter(prefix, listed):
                        self._walk(f"{prefix}{name}/")
                    return True
        return False

    def _walk(self, start: str) -> None:
        pending = [start]
        while pending and self._new_files <= MAX_FILES:
            self._checkpoint()
            prefix = pending.pop()
            try:
                listed = self._list(prefix)
            except OSError:  # If it is there, what it holds is not known.
                self._listed.add(prefix[:-1] or ROOT)
                self._ignored.add(prefix[:-1] or ROOT)
                continue
            self._folders[prefix], self._names[prefix] = listed.status, listed.names
            self._note_files(prefix, listed, None)
            if listed.names.folders:
                pending += [f"{prefix}{name}/" for name in self._folders_to_enter(prefix, listed)]

    def _list(self, prefix: str) -> Listing:
        self._watch(prefix)
        return list_folder(self._top + prefix, self._names.get(prefix))

    def _note_files(self, prefix: str, listed: Listing, only: set[str] | None) -> None:
        table, names = self._packed.tables.get(prefix), listed.names.others
        if not table:
            names = names + split(listed.names.files)
        elif table.rows != listed.rows or table.names != listed.names.files:
            old = set(zip(split(table.names), each_row(table.rows), strict=True))
            new = set(zip(split(listed.names.files), each_row(listed.rows), strict=True))
            self._stale.update(prefix + name for name, _ in old - new if only is None or name in only)
            names = names + [name for name, _ in new - old]
        if names:
            versions = self._snapshot.versions
            unknown = [
                name for name in names if not (prefix + name in versions or prefix + name in self._stale)
            ]
            self._listed.update(prefix + name for name in self._covered(prefix, names, unknown))

    def _covered(self, prefix: str, names: list[str], unknown: Collection[str]) -> list[str]:
        """Those of a folder's files that are not left out. Only `unknown` ones can be."""
        if not unknown:
            return names
        out = self._exclusions.among(prefix, list(unknown), are_folders=False)
        self._ignored.update(prefix + name for name in out)
        # Another conversation may be in the middle of replacing a file.
        out.update(fnmatch.filter(unknown, TEMPORARY_NAMES))
        self._new_files += len(unknown) - len(out)
        return [name for name in names if name not in out]

    def _folders_to_enter(self, prefix: str, listed: Listing) -> list[str]:
        names = listed.names.folders
        unknown = [name for name in names if not self._is_known_folder(prefix, name)]
        if not unknown:
            return names
        out = self._exclusions.among(prefix, unknown, are_folders=True)
        self._ignored.update(prefix + name for name in out)
        return [name for name in names if name not in out]

    def _is_known_folder(self, prefix: str, name: str) -> bool:
        old = self._snapshot.versions.get(prefix + name)
        return bool(old and old.is_folder) and not listing.is_junction(self._top + prefix + name)

    def _copy(
        self, history: FileHistory, found: Findings, path: str, status: os.stat_result, is_settled: bool
    ) -> None:
        is_known = path in self._snapshot.versions
        content = content_of(self._top + path, status, MAX_EDITABLE_BYTES if is_known else MAX_FILE_BYTES)
        if content is not None:
            version = version_of(path, status, content)
        elif is_known and is_too_large(status):
            version = uncopied_version(path, status)
        else:
            self._put_left_out(found, path, stamp_of(status))
            return
        self._put(found, path, version)
        self._put_left_out(found, path, FOLDER if version.is_folder and path in self._ignored else None)
        if not version.is_folder and content is not None:
            history.keep(version.fingerprint, content)
            if is_settled:
                found.stamps[path] = stamp_of(status)

    def _put(self, found: Findings, path: str, version: Version | None) -> None:
        if not same_version(self._snapshot.versions.get(path), version):
            found.versions[path] = version

    def _put_left_out(self, found: Findings, path: str, stamp: str | None) -> None:
        if self._snapshot.left_out.get(path) != stamp and path != ROOT:
            found.left_out[path] = stamp


def has_room(history: FileHistory, new_bytes: int) -> bool:
    """Copies must not fill the disk."""
    if new_bytes > MAX_TOTAL_BYTES:
        return False
    return new_bytes < 100 * MB or new_bytes < shutil.disk_usage(history.file.parent).free // 2


def stamp_of(status: os.stat_result) -> str:
    if stat.S_ISDIR(status.st_mode):
        return FOLDER
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_mode} {status.st_ino}"


def inode_in(stamp: str) -> str:
    return stamp.rpartition(" ")[2]


def size_in(stamp: str) -> int:
    return int(stamp.partition(" ")[0] or 0)
