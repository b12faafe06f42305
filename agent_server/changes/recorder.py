"""Writes one turn's journal in the file history. All of it blocks, and one call runs at a time.

The snapshot in memory always equals the stored opening snapshot with the journal applied. So another process
can close the turn after a crash, and this one can try again after a write has failed.
"""

import os
import stat
from collections.abc import Callable, Sequence
from pathlib import Path

from agent_server.blocking import Checkpoint
from agent_server.changes import records, retention
from agent_server.changes.activity import STILL_RUNNING, ActivityLog
from agent_server.changes.attribution import TICK_NS, Period, attribute
from agent_server.changes.disk import Disk, is_secret, status_of, version_of
from agent_server.changes.leftovers import remove_leftovers
from agent_server.changes.records import (
    ROOT,
    Change,
    Checkout,
    JournalEntry,
    Version,
    WorkspaceSnapshot,
)
from agent_server.changes.snapshot import scan
from agent_server.changes.snapshot.head_start import HeadStart
from agent_server.changes.snapshot.opening import OpeningScan, TooLargeError
from agent_server.changes.snapshot.packed import PackedFiles
from agent_server.changes.snapshot.scan import Findings, Known, Scan
from agent_server.changes.snapshot.unpacking import borrowed_contents, copied_version, copy_borrowed
from agent_server.file_removal import remove_tree
from agent_server.store.file_history import FileHistory, loans_folder, open_history
from agent_server.workspace.file_reading import MB, fingerprint
from agent_server.workspace.file_writing import Rewrite
from agent_server.workspace.guards import Workspace
from protocol.wording import Sentence, say

_NEW_FILE, _NEW_FOLDER = stat.S_IFREG | 0o644, stat.S_IFDIR | 0o755


class Recorder:
    def __init__(self, checkout: Checkout, conversation_id: str, turn_id: str, started_ms: int) -> None:
        self._checkout = checkout
        self._file = checkout.history_file
        self._workspace = Workspace(checkout.folder, checkout.paths)
        self._conversation_id = conversation_id
        self._turn_id = turn_id
        self._started_ns = started_ms * 1_000_000
        self._loans = loans_folder(checkout.paths.data_dir) / turn_id
        self._known: Known | None = None
        self._head_start = HeadStart(self._workspace.root)
        self.watch: Callable[[str], None] = lambda prefix: None
        self.activity = ActivityLog(checkout.paths.data_dir, conversation_id, turn_id, checkout.folder)

    @property
    def snapshot(self) -> WorkspaceSnapshot | None:
        return self._known.snapshot if self._known else None

    def list_ahead(self, checkpoint: Checkpoint) -> None:
        self._head_start.list_tracked_folders(self.watch, checkpoint)

    def open(
        self, changed: set[str], checkpoint: Checkpoint, tell: Callable[[Sentence], None]
    ) -> Sentence | None:
        """Take the opening snapshot. If the workspace is too large for one, return a sentence on that.

        `changed` has the paths that changed since `list_ahead` began.
        """

        def on_slow(size: int) -> None:
            tell(
                say(
                    "Reading {size} MB of files once, so that commands can be undone.", size=f"{size // MB:,}"
                )
            )

        early, self._head_start = self._head_start, HeadStart(self._workspace.root)
        early.drop_stale(changed)
        known = Known(WorkspaceSnapshot({}, {}, {}), PackedFiles({}, {}), early.names)
        try:
            with open_history(self._file) as history:
                opening = OpeningScan(self._workspace, known, checkpoint, self.watch, self._loans, early)
                _take_in(known, opening.take(history, on_slow))
                snapshot = known.snapshot._replace(packed=records.keep_packed(history, known.packed))
                history.put_snapshot(records.opening_key(self._turn_id), self._conversation_id, snapshot)
            self._known = known._replace(snapshot=snapshot)
            return None
        except TooLargeError:
            note = say(
                "Undo covers edits here, but not what commands change: this workspace has {limits}.",
                limits=_limits(),
            )
            with open_history(self._file) as history:
                self._append(history, JournalEntry([], [], [note]))
            return note
        finally:
            if not self._known:
                remove_tree(self._loans)

    def reopen(self) -> None:
        """Take over a turn that was left open, if it was."""
        with open_history(self._file) as history:
            changes = records.read_turn(history, self._turn_id).changes
            remove_leftovers(self._workspace.root, changes, history)
            if snapshot := records.read_snapshot(history, records.opening_key(self._turn_id)):
                known = Known(snapshot, records.read_packed(history, snapshot), {})
                _apply(known, changes)
                self.activity.recall()
                if not self._started_ns and self.activity.spans:
                    self._started_ns = self.activity.spans[0].start
                self._known = known

    def close_earlier_turns(self, checkpoint: Checkpoint) -> None:
        """Close those whose closing snapshot failed, before this turn overwrites what they left."""
        if not self._file.exists():
            return
        with open_history(self._file) as history:
            keys = [key for key, owner in history.snapshot_owners().items() if owner == self._conversation_id]
        for turn_id in {records.turn_of(key) for key in keys} - {self._turn_id}:
            earlier = Recorder(self._checkout, self._conversation_id, turn_id, started_ms=0)
            earlier.reopen()
            earlier.close(checkpoint)

    def note_removed(self, paths: Sequence[str]) -> None:
        """Unlike the rest, this is quick, and may be called while another call runs."""
        if known := self._known:
            covered = {path for path in paths if path in known.snapshot.versions}
            covered.update(path for path, _ in known.packed.among(paths))
            self.activity.note_removed([p for p in covered if not os.path.lexists(self._workspace.root / p)])

    def look(self, paths: set[str], since: int, checkpoint: Checkpoint, until: int = STILL_RUNNING) -> None:
        """Record what has changed at these paths, all of which were as the snapshot has them at `since`."""
        if not (known := self._known):
            return
        looking = Scan(self._workspace, known, checkpoint, self.watch)
        self._unpack(known, looking.survey(paths), checkpoint)
        with open_history(self._file) as history:
            found = looking.compare(history)
            self._append(history, self._attributed(known, found, since, until))
        _take_in(known, found)

    def keep_edits(self, rewrites: Sequence[Rewrite], since: int, checkpoint: Checkpoint) -> int:
        """Store what a tool is about to replace, before it does. Returns the journal's row."""
        disk, changes = Disk(self._workspace.root), dict[str, Change]()
        keys = (disk.key_of(each.path) for each in rewrites)
        self.look({key for key in keys if not Path(key).is_absolute()}, since, checkpoint)
        with open_history(self._file) as history:
            for path, before, after in rewrites:
                key, status = disk.key_of(path), status_of(path)
                for folder in _missing_folders(path):
                    name = disk.key_of(folder)
                    changes[name] = Change(name, None, Version("", _NEW_FOLDER))
                old = version_of(key, status, before) if status and before is not None else None
                new = None
                if after is not None:
                    attributes = old or Version("", _NEW_FILE)
                    new = attributes._replace(fingerprint=fingerprint(after), secret=is_secret(key, after))
                changes[key] = Change(key, old, new)
                for content in (before, after):
                    if content is not None:
                        history.keep(fingerprint(content), content)
            row = history.append(
                self._turn_id, self._conversation_id, JournalEntry([*changes.values()], [], [])
            )
        self.activity.note_changed(self._workspace.root / path for path in changes)
        return row

    def settle_edits(self, row_id: int, succeeded: bool) -> None:
        """Make a row of `keep_edits` say what really happened, since a write may have been refused."""
        root, disk, done = self._workspace.root, Disk(self._workspace.root), []
        with open_history(self._file) as history:
            planned = records.entry_of(history.body(row_id)).changes
            for change in planned:
                if not (succeeded or records.same_content(disk.current(change.path)[0], change.after)):
                    continue
                if change.after and not change.before and (status := status_of(root / change.path)):
                    made = change.after._replace(mode=status.st_mode, uid=status.st_uid, gid=status.st_gid)
                    change = change._replace(after=made)
                done.append(change)
            if done != planned:
                history.rewrite(row_id, JournalEntry(done, [], []))
        self.activity.note_changed(root / change.path for change in done)
        self._follow_edits(done)

    def close(self, checkpoint: Checkpoint) -> None:
        """Look at everything once more, then let go of the opening snapshot and of needless secrets."""
        if not (snapshot := self.snapshot):
            return
        self.watch = lambda prefix: None
        self.look({ROOT}, self._started_ns, checkpoint)
        with open_history(self._file) as history:
            key = records.opening_key(self._turn_id)
            opening = records.read_snapshot(history, key) or snapshot
            secrets = {each.fingerprint for each in opening.versions.values() if each.secret}
            history.remove_snapshot(key)
            in_use: set[str] = set()
            for row in history.journal(self._turn_id):
                entry = records.entry_of(row.body)
                kept = [change for change in entry.changes if not _is_needless(change)]
                in_use.update(records.fingerprints_of(kept))
                if kept != entry.changes:
                    history.rewrite(row.id, entry._replace(changes=kept))
                    secrets.update(records.fingerprints_of(entry.changes))
            records.put_latest(history, snapshot)
            if secrets - in_use:
                retention.remove_unused_copies(history, secrets - in_use)
        self._known = None
        remove_tree(self._loans)

    def _unpack(self, known: Known, paths: set[str], checkpoint: Checkpoint) -> None:
        """Move packed files into the snapshot. One whose content is lost is left out from now on."""
        files = dict(known.packed.among(paths))
        if borrowed := [(path, file) for path, file in files.items() if not file.is_copied]:
            with open_history(self._file) as history:
                contents = borrowed_contents(known.packed, self._workspace.root, self._loans, borrowed)
                versions, lost = copy_borrowed(history, contents, checkpoint)
                # Without an entry that names them, another process could remove the copies as unused.
                changes = [Change(path, None, version, "nobody") for path, version in versions.items()]
                self._append(history, JournalEntry(changes, [], []))
            known.snapshot.versions.update(versions)
            known.snapshot.left_out.update(lost)
        known.snapshot.versions.update((path, copied_version(f)) for path, f in files.items() if f.is_copied)
        known.packed.drop(files)

    def _follow_edits(self, changes: list[Change]) -> None:
        if self._known:
            _apply(self._known, changes)
            for change in (each for each in changes if not Path(each.path).is_absolute()):
                self.watch(change.path[: change.path.rfind("/") + 1])

    def _attributed(self, known: Known, found: Findings, since: int, until: int) -> JournalEntry:
        snapshot = known.snapshot
        entry = JournalEntry([], [], [])
        if not (found.versions or found.left_out or found.is_too_large):
            return entry
        root, disk = self._workspace.root, Disk(self._workspace.root)
        period = Period(since, until, self.activity.spans, self.activity.others_since(since))

        def attributed(path: str, before: Version | None, after: Version | None) -> Change:
            change = Change(path, before, after)
            # The first format had no folders in its snapshots, and no log of commands.
            if ROOT not in snapshot.versions and not self.activity.spans:
                return change._replace(author="nobody" if after and after.is_folder else "unknown")
            went = () if after else map(self.activity.removed.get, (path, *records.folders_above(path)))
            return attribute(
                change, root / path, next(filter(None, went), 0) or disk.changed_at(path), period
            )

        def is_ours_since(path: str) -> bool:
            unknown = Version("", 0)
            return attributed(path, unknown, unknown if os.path.lexists(root / path) else None).is_ours

        for path, version in sorted(found.versions.items()):
            old = snapshot.versions.get(path)
            if old is None and snapshot.leaves_out(path):
                entry.changes.append(Change(path, None, version, "nobody"))
                if version and not version.is_folder and is_ours_since(path):
                    entry.unrestorable.append(path)
            else:
                entry.changes.append(attributed(path, old, version))
        for path, stamp in sorted(found.left_out.items()):
            was_there = path in snapshot.left_out or path in snapshot.versions
            is_gone_or_changed = path not in found.versions and (stamp != scan.FOLDER or not was_there)
            is_large = stamp is not None and scan.size_in(stamp) > scan.MAX_FILE_BYTES
            if is_gone_or_changed and (was_there or is_large) and is_ours_since(path):
                entry.unrestorable.append(path)
        if found.is_too_large and ROOT not in snapshot.left_out:
            entry.notes.append(
                say("Undo will not remove the new files of this turn: there are {limits}.", limits=_limits())
            )
        self.activity.note_changed(root / each.path for each in entry.changes if each.author == "contested")
        return entry._replace(changes=self._marking_moved_in(entry.changes, known, found))

    def _marking_moved_in(self, changes: list[Change], known: Known, found: Findings) -> list[Change]:
        """A file that a command brought from elsewhere may be the only copy, so it must not be ticked."""
        gone = [
            path for path, stamp in found.left_out.items() if stamp is None and path not in found.versions
        ]
        inodes = {scan.inode_in(known.snapshot.left_out[path]) for path in gone}
        suspects = set()
        for change in changes:
            if change.author == "command" and change.after and not change.after.is_folder:
                status = status_of(self._workspace.root / change.path)
                # A move keeps the time of a file's last change, even from one disk to another.
                if status and (
                    status.st_mtime_ns < self._started_ns - TICK_NS or str(status.st_ino) in inodes
                ):
                    suspects.add(change)
        copied = self._with_other_names(known, suspects) if suspects else set()
        return [
            each._replace(moved_in=True)
            if each in suspects and each.after and each.after.fingerprint not in copied
            else each
            for each in changes
        ]

    def _with_other_names(self, known: Known, changes: set[Change]) -> set[str]:
        """Fingerprints that the workspace had before these changes, such as that of the source of `cp -p`."""
        statuses = filter(None, (status_of(self._workspace.root / change.path) for change in changes))
        alike = list(known.packed.borrowed_like({(each.st_size, each.st_mtime_ns) for each in statuses}))
        contents = borrowed_contents(known.packed, self._workspace.root, self._loans, alike)
        return {
            *(each.fingerprint for each in known.snapshot.versions.values()),
            *known.packed.copies(),
            *(fingerprint(each) for _, _, each in contents if each is not None),
        }

    def _append(self, history: FileHistory, entry: JournalEntry) -> None:
        if any(entry):
            history.append(self._turn_id, self._conversation_id, entry)


def _apply(known: Known, changes: Sequence[Change]) -> None:
    known.snapshot.apply(changes)
    known.packed.drop(change.path for change in changes)


def _take_in(known: Known, found: Findings) -> None:
    snapshot = known.snapshot
    snapshot.apply(Change(path, None, version) for path, version in found.versions.items())
    snapshot.stamps.update(found.stamps)
    for path, stamp in found.left_out.items():
        if stamp is None:
            del snapshot.left_out[path]
        else:
            snapshot.left_out[path] = stamp
    if found.is_too_large:
        snapshot.left_out[ROOT] = scan.FOLDER  # From now on, no file is known to be new.


def _is_needless(change: Change) -> bool:
    holds_secret = any(each and each.secret for each in (change.before, change.after))
    return change.author == "nobody" or (holds_secret and change.author in ("outside", "other"))


def _missing_folders(path: Path) -> list[Path]:
    return [folder for folder in reversed(path.parents) if not os.path.lexists(folder)]


def _limits() -> str:
    return say(
        "over {max_files} files, or more to copy than {size} GB or half the disk's free space",
        max_files=f"{scan.MAX_FILES:,}",
        size=scan.MAX_TOTAL_BYTES >> 30,
    )
