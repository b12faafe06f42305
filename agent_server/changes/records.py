"""What the file history holds. These tuples are stored as JSON lists, so add fields only at the end."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple

from agent_server.changes.snapshot.packed import PackedFiles
from agent_server.paths import Paths
from agent_server.store.file_history import FileHistory, history_file
from agent_server.workspace.file_reading import fingerprint

ROOT = "."
LATEST = "snapshot/latest"
UNCOPIED = "uncopied"  # It starts the fingerprint of a file that has grown too large to copy.

Author = Literal[
    "tool",  # `edit` or `write` of this conversation, or an undo
    "command",  # It happened while a command of this conversation ran.
    "other",  # Another conversation made it.
    "contested",  # Commands of this conversation and of another were both running.
    "outside",  # It happened while no command ran, so the user or some program made it.
    "unknown",  # The first format of the history did not record who made a change.
    "nobody",  # The file was there already, and has only now been copied.
]


class Checkout(NamedTuple):
    """A workspace: its identity, and where it is now."""

    paths: Paths
    id: str
    folder: Path

    @property
    def history_file(self) -> Path:
        return history_file(self.paths.data_dir, self.id)


class Version(NamedTuple):
    """One state of a file, link or folder. A link's content is its target, and a folder has none."""

    fingerprint: str
    mode: int  # st_mode
    uid: int = -1  # -1 if it is not known, as chown takes it
    gid: int = -1
    secret: bool = False

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_uncopied(self) -> bool:
        return self.fingerprint.startswith(UNCOPIED)


class Change(NamedTuple):
    path: str  # It is relative to the workspace, with `/`, or absolute for an edit outside it.
    before: Version | None
    after: Version | None
    author: Author = "tool"
    command: str = ""  # the command of this conversation that was running
    other: str = ""  # the id of the other conversation
    moved_in: bool = False  # The content is older than the turn, and has no copy under another name.

    @property
    def is_ours(self) -> bool:
        return self.author in ("tool", "command")


class JournalEntry(NamedTuple):
    changes: list[Change]
    unrestorable: list[str]  # paths that a command changed, and of which there is no copy
    notes: list[str]  # sentences for the user


class WorkspaceSnapshot(NamedTuple):
    """A workspace as it was last seen."""

    versions: dict[str, Version]
    stamps: dict[str, str]  # A file whose stamp is the same need not be read again.
    left_out: dict[str, str]  # the stamps of what is ignored, too large or unreadable
    packed: str = ""  # the fingerprint under which the file history has the packed files

    def apply(self, changes: Iterable[Change]) -> None:
        for change in changes:
            self.stamps.pop(change.path, None)
            if change.after and not os.path.isabs(change.path):  # noqa: PTH117 (there may be very many)
                self.versions[change.path] = change.after
            else:
                self.versions.pop(change.path, None)

    def leaves_out(self, path: str) -> bool:
        """Whether something may have been at this path without the snapshot's knowing its content."""
        return bool(self.left_out) and any(each in self.left_out for each in (path, *folders_above(path)))


def same_content(one: Version | None, other: Version | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.fingerprint == other.fingerprint and stat.S_IFMT(one.mode) == stat.S_IFMT(other.mode)


def same_attributes(one: Version, other: Version) -> bool:
    return one.mode == other.mode and (-1 in (one.uid, other.uid) or one[2:4] == other[2:4])


def same_version(one: Version | None, other: Version | None) -> bool:
    return same_content(one, other) and (one is None or other is None or same_attributes(one, other))


def folders_above(path: str) -> Iterator[str]:
    """The nearest first."""
    return map(str, PurePosixPath(path).parents)


def opening_key(turn_id: str) -> str:
    """Names the snapshot from before a turn's first command, which is kept until the turn is closed."""
    return f"snapshot/{turn_id}"


def turn_of(key: str) -> str:
    return key.partition("/")[2]


def read_snapshot(history: FileHistory, key: str) -> WorkspaceSnapshot | None:
    if (stored := history.snapshot(key)) is None:
        return None
    versions, *rest = stored
    for path, version in versions.items():  # This is done in place, since there may be very many.
        versions[path] = Version(*version)
    return WorkspaceSnapshot(versions, *rest)


def read_packed(history: FileHistory, snapshot: WorkspaceSnapshot) -> PackedFiles:
    return (
        PackedFiles.from_bytes(history.content(snapshot.packed)) if snapshot.packed else PackedFiles({}, {})
    )


def keep_packed(history: FileHistory, packed: PackedFiles) -> str:
    """Returns the value for a snapshot's `packed`."""
    if not packed.tables:
        return ""
    stored = packed.to_bytes()
    history.keep(name := fingerprint(stored), stored, compress=False)
    return name


def put_latest(history: FileHistory, snapshot: WorkspaceSnapshot) -> None:
    """Store what the next opening snapshot can take over without reading the files."""
    stamps = {path: stamp for path, stamp in snapshot.stamps.items() if not snapshot.versions[path].secret}
    latest = WorkspaceSnapshot(
        {path: snapshot.versions[path] for path in stamps}, stamps, {}, snapshot.packed
    )
    if (earlier := read_snapshot(history, LATEST)) != latest:
        history.put_snapshot(LATEST, None, latest)
    if earlier and earlier.packed not in ("", latest.packed):
        others = (read_snapshot(history, key) for key in history.snapshot_owners())
        if not any(each and each.packed == earlier.packed for each in others):
            history.remove_contents([earlier.packed])


def entry_of(body: Any) -> JournalEntry:
    stored, unrestorable, notes = body
    changes = [
        Change(path, before and Version(*before), after and Version(*after), *rest)
        for path, before, after, *rest in stored
    ]
    return JournalEntry(changes, unrestorable, notes)


def read_turn(history: FileHistory, turn_id: str) -> JournalEntry:
    """All of a turn's entries as one, with the changes in order."""
    whole = JournalEntry([], [], [])
    for entry in (entry_of(row.body) for row in history.journal(turn_id)):
        whole.changes.extend(entry.changes)
        whole.unrestorable.extend(entry.unrestorable)
        whole.notes.extend(entry.notes)
    return whole


def fingerprints_of(changes: Iterable[Change]) -> Iterator[str]:
    return (each.fingerprint for change in changes for each in (change.before, change.after) if each)
