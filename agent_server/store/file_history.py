"""Copies of one workspace's files, and records that refer to them. All of it blocks.

Each workspace has a database of its own, apart from the conversations: it is large, it may be deleted at the
cost of undo alone, and a long snapshot in one workspace must hold up no other.
"""

import contextlib
import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from agent_server.store.database import StorageError

_LOCK_PATIENCE_S = 60
_SET_UP = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS contents (fingerprint TEXT PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, conversation TEXT, body BLOB NOT NULL);
"""


class FileHistory:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def keep(self, fingerprint: str, content: bytes) -> None:
        if not self._db.execute("SELECT 1 FROM contents WHERE fingerprint = ?", (fingerprint,)).fetchone():
            self._db.execute("INSERT INTO contents VALUES (?, ?)", (fingerprint, zlib.compress(content, 1)))

    def content(self, fingerprint: str) -> bytes:
        query = "SELECT data FROM contents WHERE fingerprint = ?"
        return zlib.decompress(self._db.execute(query, (fingerprint,)).fetchone()[0])

    def put(self, key: str, conversation_id: str | None, record: Any) -> None:
        body = zlib.compress(json.dumps(record).encode(), 1)
        self._db.execute("REPLACE INTO records VALUES (?, ?, ?)", (key, conversation_id, body))

    def copy(self, key: str, new_key: str, conversation_id: str) -> None:
        query = "REPLACE INTO records SELECT ?, ?, body FROM records WHERE key = ?"
        self._db.execute(query, (new_key, conversation_id, key))

    def get(self, key: str) -> Any:
        row = self._db.execute("SELECT body FROM records WHERE key = ?", (key,)).fetchone()
        return json.loads(zlib.decompress(row[0])) if row else None

    def remove(self, key: str) -> None:
        self._db.execute("DELETE FROM records WHERE key = ?", (key,))

    def remove_conversation(self, conversation_id: str) -> None:
        """With the last conversation go the records that belong to none."""
        self._db.execute("DELETE FROM records WHERE conversation = ?", (conversation_id,))
        self._db.execute("DELETE FROM records WHERE (SELECT count(conversation) FROM records) = 0")

    def record_keys(self) -> list[str]:
        return [key for (key,) in self._db.execute("SELECT key FROM records")]

    def keep_only(self, fingerprints: Iterable[str]) -> None:
        unused = {each for (each,) in self._db.execute("SELECT fingerprint FROM contents")} - set(
            fingerprints
        )
        self._db.executemany("DELETE FROM contents WHERE fingerprint = ?", zip(unused))


def history_file(data_dir: Path, workspace: Path) -> Path:
    return data_dir / "file-history" / f"{hashlib.sha256(os.fsencode(workspace)).hexdigest()[:32]}.db"


@contextlib.contextmanager
def open_history(path: Path) -> Iterator[FileHistory]:
    """One transaction, which others wait for."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        with contextlib.closing(sqlite3.connect(path, _LOCK_PATIENCE_S, isolation_level=None)) as db, db:
            db.executescript(_SET_UP)
            db.execute("BEGIN IMMEDIATE")
            yield FileHistory(db)
    except (sqlite3.Error, zlib.error, OSError) as error:
        raise StorageError(
            f"The copies of this workspace's files ({path}) cannot be used: {error}."
        ) from error
