"""Removes the temporary file that a crash leaves beside a file that was being replaced. It blocks.

Git would otherwise offer it for a commit, even if it is a copy of an ignored secret.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from agent_server.atomic_file import TEMPORARY_NAMES
from agent_server.changes.records import Change
from agent_server.file_removal import remove_file
from agent_server.store.database import StorageError
from agent_server.store.file_history import FileHistory
from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.file_reading import MAX_EDITABLE_BYTES, read_whole


def remove_leftovers(root: Path, changes: Iterable[Change], history: FileHistory) -> None:
    """Remove only those that hold all or the start of a change's new content, since the history has that."""
    planned: dict[Path, set[str]] = {}
    for path, _, after, *_ in changes:
        if after and not (after.is_folder or after.is_uncopied):
            planned.setdefault((root / path).parent, set()).add(after.fingerprint)
    for folder, fingerprints in planned.items():
        with suppress(OSError, StorageError, WorkspaceError):  # Tidying up must not stop the recovery.
            for file in folder.glob(TEMPORARY_NAMES):
                written = read_whole(file, MAX_EDITABLE_BYTES)
                # An empty file stays, because another conversation may be about to write to it.
                if written and any(history.content(each).startswith(written) for each in fingerprints):
                    remove_file(file)
