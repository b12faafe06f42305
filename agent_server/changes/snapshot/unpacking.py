"""Gives a packed file a `Version`, and fetches its content if git has stood in for a copy. It blocks."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from agent_server.blocking import Checkpoint
from agent_server.changes.disk import is_secret
from agent_server.changes.records import Version
from agent_server.changes.snapshot.listing import Row
from agent_server.changes.snapshot.packed import PackedFile, PackedFiles, innermost
from agent_server.store.file_history import FileHistory
from agent_server.workspace.file_reading import fingerprint
from agent_server.workspace.git.index import split_path
from agent_server.workspace.git.loans import read_files
from agent_server.workspace.git.program import Git


def copied_version(file: PackedFile) -> Version:
    row = Row.of(file.row)
    return Version(file.source, row.mode, row.uid, row.gid)


def borrowed_contents(
    packed: PackedFiles, root: Path, loans: Path, files: Iterable[tuple[str, PackedFile]]
) -> Iterator[tuple[str, Row, bytes | None]]:
    """The content is None if git no longer has it."""
    by_loan: dict[str, list[tuple[str, Row]]] = {}
    for path, file in files:
        by_loan.setdefault(innermost(split_path(path)[0], packed.loans), []).append((path, Row.of(file.row)))
    for top, wanted in by_loan.items():
        name, prefix = packed.loans[top]
        git = Git(loans / name, workspace=root)
        contents = read_files(git, [(prefix + path[len(top) :], row.size) for path, row in wanted])
        for (path, row), content in zip(wanted, contents, strict=True):
            yield path, row, content


def copy_borrowed(
    history: FileHistory, contents: Iterable[tuple[str, Row, bytes | None]], checkpoint: Checkpoint
) -> tuple[dict[str, Version], dict[str, str]]:
    """Returns the versions of those that were copied, and the stamps of those that are lost."""
    versions, lost = {}, {}
    for path, row, content in contents:
        checkpoint()
        if content is None:
            lost[path] = row.stamp
        else:
            versions[path] = Version(
                fingerprint(content), row.mode, row.uid, row.gid, is_secret(path, content)
            )
            history.keep(versions[path].fingerprint, content)
    return versions, lost
