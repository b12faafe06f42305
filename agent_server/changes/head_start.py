"""Lists a large repository while the model thinks, so that a turn's first command need not wait for that.

Nothing is copied or stored, since the turn may run no command. All of it blocks.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agent_server.blocking import Checkpoint
from agent_server.changes.listing import Listing, is_junction, list_folder
from agent_server.changes.records import ROOT
from agent_server.workspace.git.index import Index, index_file, split_path
from agent_server.workspace.git.program import Git

FROM_INDEX_BYTES = 500_000  # That is about 5,000 files. Fewer are listed in no time.


def is_worth_it(root: Path) -> bool:
    with suppress(OSError):
        if file := index_file(root):
            return file.stat().st_size >= FROM_INDEX_BYTES
    return False


def list_tracked_folders(
    root: Path, listings: dict[str, Listing], watch: Callable[[str], None], checkpoint: Checkpoint
) -> None:
    """Fills `listings` by prefix. What is there counts, even if this is cut short."""
    index = Index(Git(root))
    index.group_by_folder()
    pending = [""]
    while pending:
        checkpoint()
        watch(prefix := pending.pop())
        with suppress(OSError):
            listed = listings[prefix] = list_folder(f"{root}/{prefix}")
            below = (f"{prefix}{name}/" for name in listed.names.folders)
            pending += [
                each for each in below if each in index.prefixes and not is_junction(f"{root}/{each}")
            ]


def unchanged(listings: dict[str, Listing], changed: set[str]) -> dict[str, Listing]:
    """`changed` has all the paths that changed since the listing began. A folder stands for all below it."""
    if ROOT in changed:
        return {}
    folders = {split_path(path)[0] for path in changed}
    below = tuple(f"{path}/" for path in changed if f"{path}/" in listings)
    return {p: each for p, each in listings.items() if p not in folders and not p.startswith(below)}
