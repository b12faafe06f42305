"""Removes copies from the file history: with their conversation, with age, or for room. It blocks."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from agent_server.changes import archives, records
from agent_server.changes.activity import all_logs
from agent_server.changes.records import LATEST, Checkout, JournalEntry
from agent_server.conversation import now_ms
from agent_server.file_removal import remove_tree
from agent_server.store.database import StorageError
from agent_server.store.file_history import FileHistory, history_folder, loans_folder, open_history
from protocol.wording import say

log = logging.getLogger(__name__)

KEPT_DAYS = 180
RECENT_DAYS = 14  # A turn this young is kept whatever room it takes.
MAX_BYTES = 4 << 30  # for each workspace
_DAY_MS = 24 * 3600 * 1000
_PRUNED = say(
    "This turn's files can no longer be put back. Copies are kept for {kept_days} days, or for "
    "{recent_days} once a workspace has {size} GB of them.",
    kept_days=KEPT_DAYS,
    recent_days=RECENT_DAYS,
    size=MAX_BYTES >> 30,
)


def forget_conversation(checkout: Checkout, conversation_id: str, heirs: Mapping[str, str]) -> None:
    """Remove all that only this conversation needed. `heirs` has the forks that hold some of its turns."""
    for activity in map(Path, list(all_logs(checkout.paths.data_dir))):
        owner, _, turn_id = activity.name.partition(".")
        if owner == conversation_id and turn_id in heirs:
            activity.replace(activity.with_name(f"{heirs[turn_id]}.{turn_id}"))
        elif owner == conversation_id:
            activity.unlink(missing_ok=True)
    if not checkout.history_file.exists():
        return
    with open_history(checkout.history_file) as history:
        for turn_id, heir in heirs.items():
            history.hand_over(turn_id, records.opening_key(turn_id), conversation_id, heir)
        for key, snapshot_owner in history.snapshot_owners().items():
            if snapshot_owner == conversation_id:
                history.remove_snapshot(key)
                remove_tree(loans_folder(checkout.paths.data_dir) / records.turn_of(key))
        _forget_paths(history, _remove_changes_by(history, conversation_id))
        remove_unused_copies(history)


def prune_daily(data_dir: Path) -> None:
    """Prune the history of every workspace, unless that has been done in the last day."""
    marker = history_folder(data_dir) / "pruned"
    with suppress(OSError):
        if not marker.parent.exists() or (marker.exists() and _days_old(marker.stat().st_mtime * 1000) < 1):
            return
        still_open: set[str] = set()
        for file in marker.parent.glob("*.db"):
            try:
                is_unused = _days_old(file.stat().st_mtime * 1000) > KEPT_DAYS
                with open_history(file) as history:
                    _prune(history, is_unused)
                    still_open.update(history.snapshot_owners())
            except StorageError as error:
                log.warning("A file history was not pruned: %s", error)
        for activity in list(all_logs(data_dir)):
            is_needed = records.opening_key(activity.name.partition(".")[2]) in still_open
            if not is_needed and _days_old(activity.stat().st_mtime * 1000) > RECENT_DAYS:
                Path(activity).unlink()
        for loans in loans_folder(data_dir).glob("*"):
            if (
                records.opening_key(loans.name) not in still_open
                and _days_old(loans.stat().st_mtime * 1000) > 1
            ):
                remove_tree(loans)
        archives.all_archives(data_dir)  # Listing them removes those that have expired.
        marker.touch()


def remove_unused_copies(history: FileHistory, among: Iterable[str] | None = None) -> None:
    unused = set(history.content_sizes() if among is None else among)
    unused.difference_update(_in_snapshots(history))
    for row in history.journal():
        unused.difference_update(records.fingerprints_of(records.entry_of(row.body).changes))
    history.remove_contents(unused)


def _remove_changes_by(history: FileHistory, conversation_id: str) -> set[str]:
    """Also from the turns of other conversations, which only noted them. Returns their paths."""
    paths: set[str] = set()
    still_open = history.snapshot_owners()
    for row in history.journal():
        entry = records.entry_of(row.body)
        if row.conversation_id == conversation_id:
            paths.update(change.path for change in entry.changes)
            history.remove(row.id)
        elif records.opening_key(row.turn_id) not in still_open:
            kept = [each for each in entry.changes if (each.author, each.other) != ("other", conversation_id)]
            if kept != entry.changes:
                history.rewrite(row.id, entry._replace(changes=kept))
    return paths


def _forget_paths(history: FileHistory, paths: set[str]) -> None:
    if next(history.journal(), None) is None:
        history.remove_snapshot(LATEST)
    elif latest := records.read_snapshot(history, LATEST):
        latest.apply(records.Change(path, None, None) for path in paths)
        (packed := records.read_packed(history, latest)).drop(paths)
        history.put_snapshot(LATEST, None, latest._replace(packed=records.keep_packed(history, packed)))


def _prune(history: FileHistory, is_unused: bool) -> None:
    """The oldest turns go first, and each leaves a note in its place."""
    for key in history.snapshot_owners() if is_unused else ():
        history.remove_snapshot(key)
    copies: dict[str, set[str]] = {}
    last_written: dict[str, int] = {}
    for row in history.journal():
        if changes := records.entry_of(row.body).changes:
            copies.setdefault(row.turn_id, set()).update(records.fingerprints_of(changes))
            last_written[row.turn_id] = row.recorded_at
    sizes, users = history.content_sizes(), Counter(_in_snapshots(history))
    users.update(each for of_turn in copies.values() for each in of_turn)
    total = sum(sizes.get(each, 0) for each in users)
    for turn_id in sorted(copies, key=last_written.__getitem__):
        if _days_old(last_written[turn_id]) <= (RECENT_DAYS if total > MAX_BYTES else KEPT_DAYS):
            break
        first, *rest = history.journal(turn_id)
        history.rewrite(first.id, JournalEntry([], [], [_PRUNED]))
        history.remove_snapshot(records.opening_key(turn_id))
        for row in rest:
            history.remove(row.id)
        users.subtract(copies[turn_id])
        total -= sum(sizes.get(each, 0) for each in copies[turn_id] if not users[each])
    remove_unused_copies(history)


def _in_snapshots(history: FileHistory) -> Iterator[str]:
    for key in history.snapshot_owners():
        if snapshot := records.read_snapshot(history, key):
            yield from (version.fingerprint for version in snapshot.versions.values())
            yield snapshot.packed
            yield from records.read_packed(history, snapshot).copies()


def _days_old(time_ms: float) -> float:
    return (now_ms() - time_ms) / _DAY_MS
