"""Plans and carries out the undo of some turns' changes to files. All of it blocks.

An undo is recorded as a turn of its own before it touches a file, so a redo is the undo of one.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from agent_server.changes import archives, records
from agent_server.changes.activity import ActivityLog
from agent_server.changes.disk import Disk
from agent_server.changes.first_format import with_authors
from agent_server.changes.leftovers import remove_leftovers
from agent_server.changes.recorder import Recorder
from agent_server.changes.records import ROOT, Change, Checkout, JournalEntry, Version, folders_above
from agent_server.changes.report import NEVER_COVERED, notes_of
from agent_server.changes.restore import put_in_place
from agent_server.changes.reversal import Reversal, reversal_of
from agent_server.conversation import ToolCall
from agent_server.store.file_history import FileHistory, open_history
from agent_server.workspace.errors import FolderGoneError, WorkspaceError
from agent_server.workspace.guards import resolved
from protocol.base import well_formed
from protocol.review import UndoFile
from protocol.wording import say


class PastTurn(NamedTuple):
    id: str
    started_at: int  # Unix time in ms
    calls: Sequence[ToolCall] = ()
    ended_at: int = 0  # when its last message was stored, which is after its closing snapshot


class FileUndo:
    def __init__(self, checkout: Checkout, conversation_id: str, turns: Sequence[PastTurn]) -> None:
        """`turns` are those to take back, oldest first."""
        self._checkout = checkout
        self._conversation_id = conversation_id
        self._root = resolved(checkout.folder)
        self._turns = turns

    def plan(self) -> tuple[list[UndoFile], list[str]]:
        """The files, and sentences on what is not covered."""
        if not self._checkout.history_file.exists():
            return [], []
        self._close_open_turns()
        notes: list[str] = []
        with open_history(self._checkout.history_file) as history:
            self._settle_authors(history)
            listed, _ = self._reversals(history, notes)
        return list(map(_shown, listed)), list(dict.fromkeys([*notes, NEVER_COVERED]))

    def prepare(self, agreed: Sequence[UndoFile], undo_id: str) -> tuple[list[Change], list[str]]:
        """Copy what will be replaced. Raises WorkspaceError if a file is no longer as it was shown.

        Returns the changes for `apply`, and the paths that keep the conversation's changes.
        """
        if not self._checkout.history_file.exists():
            return [], []
        with open_history(self._checkout.history_file) as history:
            listed, folders = self._reversals(history, [])
            chosen = _chosen(listed, agreed)
            left = {each.change.path for each in listed if each.is_ours} - {
                each.change.path for each in chosen
            }
            if not chosen:
                return [], sorted(left)
            above = {folder for each in chosen for folder in folders_above(each.change.path)}
            changes = [each.change for each in chosen]
            changes += [each.change for each in folders if each.change.path in above]
            disk = Disk(self._root)
            for change, merged, *_ in chosen:
                if change.before and not change.before.is_folder:
                    now, content = disk.state(change.path)
                    if not records.same_content(now, change.before):
                        raise _changed_meanwhile(change.path)
                    if not change.before.is_uncopied:
                        history.keep(change.before.fingerprint, content)
                if change.after and merged is not None:
                    history.keep(change.after.fingerprint, merged)
            self._save_doubtful(chosen, history)
            history.append(undo_id, self._conversation_id, JournalEntry(changes, [], []))
        return changes, sorted(left)

    def apply(self, changes: list[Change], undo_id: str) -> list[str]:
        """Returns a sentence for each file that could not be put back."""
        if not changes:
            return []
        activity = ActivityLog(self._checkout.paths.data_dir, self._conversation_id, undo_id, self._root)
        with open_history(self._checkout.history_file) as history:
            activity.note_changed(self._root / change.path for change in changes)
            remove_leftovers(self._root, changes, history)  # An earlier try may have crashed.
            problems = put_in_place(self._root, changes, lambda each: history.content(each.fingerprint))
            activity.note_changed(self._root / change.path for change in changes)
        return problems

    def _close_open_turns(self) -> None:
        """If a turn's closing snapshot failed, its opening one is compared with the disk now."""
        with open_history(self._checkout.history_file) as history:
            still_open = history.snapshot_owners()
        for turn in self._turns:
            if owner := still_open.get(records.opening_key(turn.id)):
                recorder = Recorder(self._checkout, owner, turn.id, turn.started_at)
                recorder.reopen()
                recorder.close(lambda: None)

    def _settle_authors(self, history: FileHistory) -> None:
        """A turn of the first format keeps them, since an undo destroys the file times that tell them."""
        disk = Disk(self._root)
        for turn in self._turns:
            for row in history.journal(turn.id):
                entry = records.entry_of(row.body)
                if any(change.author == "unknown" for change in entry.changes):
                    changes = with_authors(entry.changes, turn.calls, turn.ended_at, disk)
                    history.rewrite(row.id, entry._replace(changes=changes))

    def _reversals(self, history: FileHistory, notes: list[str]) -> tuple[list[Reversal], list[Reversal]]:
        """Those to list, and those of folders that simply go along with the files in them."""
        by_path: dict[str, list[Change]] = {}
        disk = Disk(self._root)
        for turn in self._turns:
            entry = records.read_turn(history, turn.id)
            notes += notes_of(entry)
            for change in entry.changes:
                if change.author != "nobody":
                    by_path.setdefault(change.path, []).append(change)
        if by_path and not self._root.is_dir() and not any(each.is_ours for each in by_path.get(ROOT, ())):
            raise FolderGoneError(
                say("This conversation's folder, {root}, is no longer there.", root=self._root)
            )
        found = list(self._each_reversal(by_path, disk, history, notes))
        above = {folder for each in found for folder in folders_above(each.change.path)}
        listed, folders = [], []
        for reversal in found:
            path, now, then = reversal.change[:3]
            if not (path in above and _is_folder(reversal) and None in (now, then)):
                listed.append(reversal)
            elif then or reversal.is_ticked:
                folders.append(reversal)
        return listed, folders

    def _each_reversal(
        self, by_path: dict[str, list[Change]], disk: Disk, history: FileHistory, notes: list[str]
    ) -> Iterator[Reversal]:
        for path, changes in sorted(by_path.items()):
            try:
                reversal = reversal_of(changes, *disk.state(path), history)
                if reversal and reversal.change.after and reversal.change.after.is_uncopied:
                    notes.append(say("{path} was too large to keep a copy of.", path=well_formed(path)))
                elif reversal:
                    yield reversal
            except WorkspaceError as error:
                notes.append(well_formed(str(error)))

    def _save_doubtful(self, chosen: list[Reversal], history: FileHistory) -> None:
        def content(path: str, version: Version) -> bytes | Path:
            return self._root / path if version.is_uncopied else history.content(version.fingerprint)

        replaced = [(each.change.path, each.change.before) for each in chosen if each.concern]
        if files := [(path, version) for path, version in replaced if version and not version.is_folder]:
            copies = ((path, version, content(path, version)) for path, version in files)
            archives.save(self._checkout, copies)


def _chosen(listed: list[Reversal], agreed: Sequence[UndoFile]) -> list[Reversal]:
    # Two names that are not UTF-8 may be shown alike, so they are counted.
    waiting, chosen = Counter((file.path, file.action, file.fingerprint) for file in agreed), []
    for reversal in listed:
        shown = _shown(reversal)
        if waiting[key := (shown.path, shown.action, shown.fingerprint)]:
            waiting[key] -= 1
            chosen.append(reversal)
    if unmet := next(waiting.elements(), None):
        raise _changed_meanwhile(unmet[0])
    return chosen


def _shown(reversal: Reversal) -> UndoFile:
    path, now, then = reversal.change[:3]
    return UndoFile(
        path=well_formed(path) + "/" * _is_folder(reversal),
        action="remove" if not then else "restore" if now else "recreate",
        concern=reversal.concern,
        fingerprint=now.fingerprint if now else "",
        ticked=reversal.is_ticked,
        command=well_formed(reversal.cause.command) or None,
        other_session_id=reversal.cause.other or None,
    )


def _is_folder(reversal: Reversal) -> bool:
    return all(each.is_folder for each in (reversal.change.before, reversal.change.after) if each)


def _changed_meanwhile(path: str) -> WorkspaceError:
    return WorkspaceError(say("{path} has changed in the meantime, so nothing was done.", path=path))
