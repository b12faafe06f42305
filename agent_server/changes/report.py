"""The files that a turn itself changed, for the user to look at. All of it blocks."""

from collections.abc import Iterable
from pathlib import Path

from agent_server.changes import records
from agent_server.changes.records import Change, JournalEntry, Version, same_version
from agent_server.changes.snapshot.scan import MAX_FILE_BYTES
from agent_server.conversation import Changes
from agent_server.store.file_history import FileHistory, open_history
from agent_server.workspace.diff import LineMatcher, split_lines, unified_diff
from agent_server.workspace.file_reading import MB, as_text, is_binary
from protocol.base import well_formed
from protocol.state import FileChange
from protocol.wording import say

NEVER_COVERED = say(
    "Not covered: what commands do to files that git ignores, to files over {size} "
    "MB, to git's own data, and outside the workspace.",
    size=MAX_FILE_BYTES // MB,
)
_FILES_IN_A_ROW = 20
_FILES_WITH_LINE_COUNTS = 500
_NAMES_IN_A_SENTENCE = 10
_LONGEST_DIFF_LINES = 50_000


def summary(history_file: Path, turn_id: str) -> tuple[Changes | None, list[str]]:
    """The row that ends a turn, and sentences on what undo cannot restore."""
    with open_history(history_file) as history:
        entry = records.read_turn(history, turn_id)
        changes = net_changes(entry.changes)
        files = tuple(_describe(history, change) for change in changes[:_FILES_IN_A_ROW])
    return Changes(files=files, count=len(changes)) if changes else None, notes_of(entry)


def without_files(history_file: Path, turn_id: str, row: Changes, paths: set[str]) -> Changes:
    """The row that ends a turn, less files whose changes are no longer there."""
    with open_history(history_file) as history:
        changed = {change.path for change in net_changes(records.read_turn(history, turn_id).changes)}
    gone = set(map(well_formed, changed & paths))
    files = tuple(file for file in row.files if file.path not in gone)
    return Changes(files=files, count=max(len(files), row.count - len(gone)))


def changed_files(history_file: Path, turn_id: str) -> tuple[list[FileChange], list[str]]:
    """The files, and sentences on what is not covered."""
    if not history_file.exists():
        return [], []
    with open_history(history_file) as history:
        entry = records.read_turn(history, turn_id)
        files = [
            _describe(history, change, count_lines=number < _FILES_WITH_LINE_COUNTS)
            for number, change in enumerate(net_changes(entry.changes))
        ]
    notes = notes_of(entry)
    return files, [*notes, NEVER_COVERED] if files or notes else []


def diff_of(history_file: Path, turn_id: str, path: str) -> str | None:
    with open_history(history_file) as history:
        changes = net_changes(records.read_turn(history, turn_id).changes)
        if (change := next((each for each in changes if well_formed(each.path) == path), None)) is None:
            return None
        texts = _texts(history, change)
    if _is_uncopied(change):
        return say("{path} was too large to keep a copy of.", path=path)
    if texts is None:
        return say("This is not a text file.")
    if (old := change.before) and (new := change.after) and old.fingerprint == new.fingerprint:
        if old.mode == new.mode:
            return say("Its owner changed.")
        return say(
            "Its permissions changed from {mode} to {new_mode}.",
            mode=f"{old.mode & 511:o}",
            new_mode=f"{new.mode & 511:o}",
        )
    return unified_diff(path, texts[0] if change.before else None, texts[1], _LONGEST_DIFF_LINES)


def net_changes(changes: Iterable[Change]) -> list[Change]:
    """For each file, from before the conversation's first change of it to after its last."""
    net: dict[str, Change] = {}
    for change in changes:
        if change.is_ours or change.author == "unknown":
            before = net[change.path].before if change.path in net else _if_file(change.before)
            net[change.path] = change._replace(before=before, after=_if_file(change.after))
    return [change for _, change in sorted(net.items()) if not same_version(change.before, change.after)]


def notes_of(entry: JournalEntry) -> list[str]:
    if not entry.unrestorable:
        return entry.notes
    return [
        say(
            "Undo has no copy of these, which commands changed: {unrestorable}.",
            unrestorable=name_some(entry.unrestorable),
        ),
        *entry.notes,
    ]


def name_some(paths: Iterable[str], most: int = _NAMES_IN_A_SENTENCE) -> str:
    names = sorted(set(map(well_formed, paths)))
    return ", ".join(names[:most]) + (
        say(" and {count} more", count=f"{len(names) - most:,}") if len(names) > most else ""
    )


def _if_file(version: Version | None) -> Version | None:
    return None if version and version.is_folder else version


def _describe(history: FileHistory, change: Change, *, count_lines: bool = True) -> FileChange:
    old, new = map(split_lines, (count_lines and _texts(history, change)) or ("", ""))
    same = sum(block.size for block in LineMatcher(old, new).get_matching_blocks())
    return FileChange(
        path=well_formed(change.path),
        change="added" if not change.before else "modified" if change.after else "deleted",
        added_lines=len(new) - same,
        removed_lines=len(old) - same,
    )


def _is_uncopied(change: Change) -> bool:
    return any(each.is_uncopied for each in (change.before, change.after) if each)


def _texts(history: FileHistory, change: Change) -> tuple[str, str] | None:
    if _is_uncopied(change):
        return None
    old, new = (history.content(each.fingerprint) if each else b"" for each in (change.before, change.after))
    return None if is_binary(old) or is_binary(new) else (as_text(old), as_text(new))
