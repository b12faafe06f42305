"""The files of a snapshot that have not changed since it was taken, with no object for each of them.

A file leaves its table when it changes. From then on, the snapshot has a `Version` for it.
"""

import json
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from agent_server.changes.snapshot.listing import Row, each_row, sizes_in, split
from agent_server.workspace.git.index import split_path

_FINGERPRINT_DIGITS = 32


class PackedFile(NamedTuple):
    row: bytes
    # It is the fingerprint of a copy in the file history. If git has the content instead, it is the id of
    # the blob that the file was compared with, or is empty if the index vouched for the file.
    source: str

    @property
    def is_copied(self) -> bool:
        return len(self.source) == _FINGERPRINT_DIGITS


class Table(NamedTuple):
    """The packed files of one folder. Names and sources are joined with slashes."""

    names: str
    rows: bytes
    sources: str  # It is empty if all of them are.

    @classmethod
    def of(cls, files: dict[str, PackedFile]) -> "Table":
        sources = "/".join(each.source for each in files.values())
        rows = b"".join(each.row for each in files.values())
        return cls("/".join(files), rows, sources if sources.strip("/") else "")

    def files(self) -> dict[str, PackedFile]:
        names = split(self.names)
        sources = split(self.sources) or [""] * len(names)
        return dict(zip(names, map(PackedFile, each_row(self.rows), sources), strict=True))

    @property
    def is_all_copied(self) -> bool:
        return set(map(len, split(self.sources))) == {_FINGERPRINT_DIGITS}


class PackedFiles(NamedTuple):
    tables: dict[str, Table]  # by the prefix of the folder
    # For the prefix of each repository's folder: the name of its loan, and that folder's prefix in git's
    # paths. A file belongs to the innermost.
    loans: dict[str, tuple[str, str]]

    def among(self, paths: Iterable[str]) -> Iterator[tuple[str, PackedFile]]:
        for prefix, names in by_folder(paths).items():
            if table := self.tables.get(prefix):
                files = table.files()
                yield from ((prefix + name, files[name]) for name in names & files.keys())

    def drop(self, paths: Iterable[str]) -> None:
        for prefix, names in by_folder(paths).items():
            if (table := self.tables.get(prefix)) and not names.isdisjoint(split(table.names)):
                self.put(prefix, {name: file for name, file in table.files().items() if name not in names})

    def put(self, prefix: str, files: dict[str, PackedFile]) -> None:
        if files:
            self.tables[prefix] = Table.of(files)
        else:
            self.tables.pop(prefix, None)

    def copies(self) -> Iterator[str]:
        sources = (source for table in self.tables.values() for source in split(table.sources))
        return (source for source in sources if len(source) == _FINGERPRINT_DIGITS)

    def borrowed_like(self, wanted: set[tuple[int, int]]) -> Iterator[tuple[str, PackedFile]]:
        """The files in git's keeping that have one of these pairs of a size and a time of change."""
        sizes = {size for size, _ in wanted}
        for prefix, table in self.tables.items() if self.loans else ():
            if not sizes.isdisjoint(sizes_in(table.rows)):
                for name, file in table.files().items():
                    if not file.is_copied and Row.of(file.row)[:2] in wanted:
                        yield prefix + name, file

    def to_bytes(self) -> bytes:
        """One line of JSON, and then all the rows."""
        tables = [
            (prefix, names, len(rows), sources) for prefix, (names, rows, sources) in self.tables.items()
        ]
        header = json.dumps([tables, self.loans]).encode()
        return b"".join([header, b"\n", *(table.rows for table in self.tables.values())])

    @classmethod
    def from_bytes(cls, stored: bytes) -> "PackedFiles":
        at = stored.index(b"\n") + 1
        tables, loans = json.loads(stored[:at])
        packed = cls({}, {prefix: tuple(loan) for prefix, loan in loans.items()})
        for prefix, names, length, sources in tables:
            packed.tables[prefix] = Table(names, stored[at : at + length], sources)
            at += length
        return packed


def by_folder(paths: Iterable[str]) -> dict[str, set[str]]:
    """The names in each folder, by its prefix."""
    found: dict[str, set[str]] = {}
    for prefix, name in map(split_path, paths):
        found.setdefault(prefix, set()).add(name)
    return found


def innermost(prefix: str, among: Container[str]) -> str:
    """The nearest of these folders at or above a prefix, or else the workspace's own."""
    while prefix and prefix not in among:
        prefix = split_path(prefix[:-1])[0]
    return prefix
