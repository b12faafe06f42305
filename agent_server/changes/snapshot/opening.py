"""Takes the snapshot from before a turn's first command. All of it blocks.

Each file's content is had in the cheapest way that is exact: git's index vouches for it, or the last snapshot
has it, or it is read. A file that is read is copied, unless it turns out to equal its blob.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from agent_server.blocking import Checkpoint
from agent_server.changes import records
from agent_server.changes.disk import is_secret
from agent_server.changes.records import LATEST, WorkspaceSnapshot
from agent_server.changes.snapshot import listing, scan
from agent_server.changes.snapshot.head_start import HeadStart
from agent_server.changes.snapshot.listing import Listing, Row, each_row, last_change_in, sizes_in, split
from agent_server.changes.snapshot.packed import PackedFile, PackedFiles, Table
from agent_server.changes.snapshot.scan import Findings, Known, Scan
from agent_server.store.file_history import FileHistory
from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.file_reading import MAX_EDITABLE_BYTES, MB, fingerprint, read_whole
from agent_server.workspace.git.index import Index
from agent_server.workspace.git.loans import Loan, can_be_asked_for, stands_for
from agent_server.workspace.git.program import Git
from agent_server.workspace.guards import Workspace

# Below both of these, copies take less time than asking git.
BORROW_FROM_FILES, BORROW_FROM_BYTES = 1000, 50 * MB
# Git calls a file clean though it converted it under a setting that has since gone. Only reading the file
# shows that, so git is taken at its word only where reading them all once would hold up a command for long.
VOUCHED_FROM_FILES, VOUCHED_FROM_BYTES = 20_000, 200 * MB
# Objects that cannot be linked are lost with the repository, so they stand in only for this much.
UNLINKED_FROM_FILES, UNLINKED_FROM_BYTES = 50_000, 500 * MB
COMPARE_FROM_FILES = 200  # Fewer doubtful files are simply copied.
_SLOW_BYTES = 200 * MB


class TooLargeError(Exception):
    pass


@dataclass
class _Repository:
    """The part of a repository that is in the workspace, or a workspace that is in none."""

    prefix: str
    index: Index
    loan: Loan | None = None
    tables: dict[str, Table] = field(default_factory=dict)  # its regular files, with no sources yet
    untracked: dict[str, set[str]] = field(default_factory=dict)  # by prefix; git keeps no eye on these
    attributes: list[Path] = field(default_factory=list)

    def has_at_least(self, files: int, size: int) -> bool:
        return (
            self.index.count >= files
            or sum(sum(sizes_in(each.rows)) for each in self.tables.values()) >= size
        )


class OpeningScan(Scan):
    """Fills `known.packed`, and finds the rest. `loans` is a folder that does not exist yet."""

    def __init__(
        self,
        workspace: Workspace,
        known: Known,
        checkpoint: Checkpoint,
        watch: Callable[[str], None],
        loans: Path,
        head_start: HeadStart,
    ) -> None:
        super().__init__(workspace, known, checkpoint, watch)
        self._loans = loans
        self._early_index, self._early_listings = head_start.index, head_start.listings
        self._settled_before = time.time_ns() - listing.SETTLED_NS
        self._repositories: list[_Repository] = []
        self._open: list[_Repository] = []  # The walk goes depth first, so it never returns to the others.
        self._untracked_bytes = self._copied_bytes = 0

    def take(self, history: FileHistory, on_slow: Callable[[int], None]) -> Findings:
        """Raises TooLargeError. `on_slow` is told the number of bytes, if very many must be read."""
        self._history = history
        try:
            self._enter_repository("", self._early_index)
            self._walk("")
            if self._new_files > scan.MAX_FILES:
                raise TooLargeError
            unread = [(each, dict(self._without_reading(each))) for each in self._repositories]
        finally:
            for each in self._repositories:
                _ = each.loan and each.loan.terms  # Git must have finished before the folder can be removed.
        sizes = [(each, sum(map(_bytes_to_read, tables.values()))) for each, tables in unread]
        if not scan.has_room(history, sum(size for each, size in sizes if not each.loan)):
            raise TooLargeError
        if (total := sum(size for _, size in sizes)) > _SLOW_BYTES:
            on_slow(total)
        for repository, tables in unread:
            compares = sum(table.names.count("/") + 1 for table in tables.values()) >= COMPARE_FROM_FILES
            for prefix, table in tables.items():
                self._read(repository, prefix, table, compares)
        if (found := self.compare(history)).is_too_large:
            raise TooLargeError
        return found

    def _list(self, prefix: str) -> Listing:
        early = self._early_listings.get(prefix)
        if early and listing.has_same_names(self._top + prefix, early.names):
            return early
        self._early_listings.pop(prefix, None)
        return super()._list(prefix)

    def _enter_repository(self, prefix: str, index: Index | None = None) -> None:
        git = Git(self._workspace.root / prefix, workspace=self._workspace.root)
        self._repositories.append(repository := _Repository(prefix, index or Index(git)))
        self._open = [repository, *(each for each, _ in self._around(prefix))]
        if repository.index.count >= BORROW_FROM_FILES:
            self._borrow(repository)
        repository.index.group_by_folder()

    def _borrow(self, repository: _Repository) -> None:
        repository.loan = Loan(repository.index, self._loans / fingerprint(ascii(repository.prefix).encode()))

    def _around(self, prefix: str) -> list[tuple[_Repository, str]]:
        """The repositories that hold a folder, the innermost first, each with the folder's prefix in it."""
        return [(each, prefix[len(each.prefix) :]) for each in self._open if prefix.startswith(each.prefix)]

    def _is_known_folder(self, prefix: str, name: str) -> bool:
        """What git tracks is covered, though it may be ignored."""
        for repository, inside in self._around(prefix):
            if f"{inside}{name}/" in repository.index.prefixes:
                return not listing.is_junction(self._top + prefix + name)
        return False

    def _note_files(self, prefix: str, listed: Listing, only: set[str] | None) -> None:
        names, table = split(listed.names.files), Table(listed.names.files, listed.rows, "")
        if prefix and (".git" in listed.names.folders or ".git" in names):
            self._enter_repository(prefix)
        repository, inside = self._around(prefix)[0]
        if ".gitattributes" in names:
            repository.attributes.append(Path(self._top + prefix, ".gitattributes"))
        untracked = set(names).difference(repository.index.ordinary_names(inside))
        self._new_files += len(names) - len(untracked)
        if untracked or listed.names.others:
            tracked = (each.index.names(inside) for each, inside in self._around(prefix))
            unknown = untracked.union(listed.names.others).difference(*tracked)
            covered = set(self._covered(prefix, names + listed.names.others, unknown))
            self._listed.update(prefix + name for name in covered.intersection(listed.names.others))
            if not covered.issuperset(names):
                table = Table.of({name: file for name, file in table.files().items() if name in covered})
            repository.untracked[prefix] = untracked = untracked & covered
            sizes = zip(split(table.names), sizes_in(table.rows), strict=True)
            self._untracked_bytes += sum(
                n for name, n in sizes if name in untracked and n <= scan.MAX_FILE_BYTES
            )
            if self._untracked_bytes > scan.MAX_TOTAL_BYTES:
                raise TooLargeError
        if table.names:
            repository.tables[prefix] = table

    def _without_reading(self, repository: _Repository) -> Iterator[tuple[str, Table]]:
        """Packs the files that need not be read, and yields the others."""
        doubtful = self._settle_loan(repository)
        for prefix, table in repository.tables.items():
            self._checkpoint()
            inside = prefix[len(repository.prefix) :]
            unvouched = None
            if doubtful is not None and can_be_asked_for(inside + table.names):
                unvouched = repository.untracked.get(prefix, set()).union(doubtful.get(inside, ()))
                if not unvouched and self._can_be_vouched_for(table.rows):
                    self._packed.tables[prefix] = table
                    continue
            if prefix in self._early_listings:
                table = self._without_stale_rows(prefix, table)
            earlier = self._last_packed.tables.get(prefix)
            if earlier and earlier[:2] == table[:2] and earlier.is_all_copied:
                self._packed.tables[prefix] = earlier
                continue
            had, files, unread = earlier.files() if earlier else {}, table.files(), {}
            for name, file in list(files.items()):
                if unvouched is not None and name not in unvouched and self._can_be_vouched_for(file.row):
                    continue
                if source := self._earlier_source(repository, prefix + name, file.row, had.get(name)):
                    files[name] = PackedFile(file.row, source)
                else:
                    unread[name] = files.pop(name)
            self._packed.put(prefix, files)
            if unread:
                yield prefix, Table.of(unread)

    def _without_stale_rows(self, prefix: str, table: Table) -> Table:
        """Where git does not vouch for an early listing, the files must be looked at again."""
        rows = set()
        with suppress(OSError):
            rows = set(each_row(listing.list_folder(self._top + prefix, self._names[prefix]).rows))
        if rows.issuperset(each_row(table.rows)):
            return table
        self._listed.update(prefix + name for name, file in table.files().items() if file.row not in rows)
        return Table.of({name: file for name, file in table.files().items() if file.row in rows})

    def _settle_loan(self, repository: _Repository) -> dict[str, set[str]] | None:
        """Returns the doubtful files by folder, or None if git vouches for none."""
        is_large = repository.index.count and repository.has_at_least(BORROW_FROM_FILES, BORROW_FROM_BYTES)
        if is_large and not repository.loan:
            self._borrow(repository)
        loan = repository.loan
        if (
            loan
            and loan.terms
            and (loan.terms.is_linked or repository.has_at_least(UNLINKED_FROM_FILES, UNLINKED_FROM_BYTES))
        ):
            self._packed.loans[repository.prefix] = loan.folder.name, loan.terms.prefix
            is_vouched = repository.has_at_least(VOUCHED_FROM_FILES, VOUCHED_FROM_BYTES)
            return loan.doubtful(repository.attributes) if is_vouched else None
        repository.loan = None
        return None

    def _can_be_vouched_for(self, rows: bytes) -> bool:
        """A fresh file may have changed between git's look at it and ours."""
        return last_change_in(rows) < self._settled_before and max(sizes_in(rows)) <= MAX_EDITABLE_BYTES

    def _earlier_source(self, repository: _Repository, path: str, row: bytes, had: PackedFile | None) -> str:
        if had and had.row == row and had.source:
            if had.is_copied or had.source == _blob_id(repository, path):
                return had.source
        elif path in self._last.stamps and self._last.stamps[path] == Row.of(row).stamp:
            return self._last.versions[path].fingerprint
        return ""

    def _read(self, repository: _Repository, prefix: str, table: Table, compares: bool) -> None:
        """What cannot be packed is left to `compare`: large, unreadable, fresh and secret files."""
        packed = self._packed.tables.get(prefix)
        files = packed.files() if packed else {}
        for name, row in zip(split(table.names), each_row(table.rows), strict=True):
            self._checkpoint()
            path, source = prefix + name, ""
            with suppress(OSError, WorkspaceError):
                if last_change_in(row) < self._settled_before:
                    blob_id = _blob_id(repository, path) if compares else ""
                    source = self._source_of(path, Row.of(row), blob_id)
            if source:
                files[name] = PackedFile(row, source)
            else:
                self._listed.add(path)
        # In the order of the listing, a later one can be compared with the table in one step.
        self._packed.put(prefix, {n: files[n] for n in split(repository.tables[prefix].names) if n in files})

    def _source_of(self, path: str, row: Row, blob_id: str) -> str:
        most_bytes = MAX_EDITABLE_BYTES if blob_id else scan.MAX_FILE_BYTES
        if len(content := read_whole(self._top + path, most_bytes)) != row.size:
            return ""
        if blob_id and stands_for(blob_id, content):
            return blob_id
        if row.size > scan.MAX_FILE_BYTES or is_secret(path, content):
            return ""
        self._copied_bytes += row.size
        if self._copied_bytes > scan.MAX_TOTAL_BYTES:
            raise TooLargeError
        self._history.keep(source := fingerprint(content), content)
        return source

    @cached_property
    def _last(self) -> WorkspaceSnapshot:
        return records.read_snapshot(self._history, LATEST) or WorkspaceSnapshot({}, {}, {})

    @cached_property
    def _last_packed(self) -> PackedFiles:
        return records.read_packed(self._history, self._last)


def _blob_id(repository: _Repository, path: str) -> str:
    if not (repository.loan and can_be_asked_for(path)):
        return ""
    return repository.loan.blob_ids.get(path[len(repository.prefix) :], "")


def _bytes_to_read(table: Table) -> int:
    return sum(size for size in sizes_in(table.rows) if size <= scan.MAX_FILE_BYTES)
