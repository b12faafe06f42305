"""One SQLite connection, on a thread of its own.

Work runs in the order given, each piece in one transaction. A file that is damaged, foreign or from a newer
version is reported and left exactly as it is.
"""

import asyncio
import contextlib
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from agent_server.store.schema import APPLICATION_ID, MIGRATIONS
from protocol.wording import joined, say

log = logging.getLogger(__name__)

T = TypeVar("T")
Connection = sqlite3.Connection

LOCK_PATIENCE_S = 5.0
_LONG_WRITE_PATIENCE_S = 300.0
_BRIEF_WAIT_MS = 20

_DAMAGED = say(
    "It is damaged; Holdfast never replaces it. Restore a backup, or move it aside to start afresh."
)
_ADVICE = {
    sqlite3.SQLITE_FULL: say("The disk is full. Free some space, then go on."),
    sqlite3.SQLITE_IOERR: say("Check that the disk has space and is connected, then go on."),
    sqlite3.SQLITE_BUSY: say("Another program has locked it. Close that program, then go on."),
    sqlite3.SQLITE_READONLY: say("Check that you may write to it and to its folder."),
    sqlite3.SQLITE_CANTOPEN: say("Check that you may write to it and to its folder."),
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class StorageError(Exception):
    """The message is for the user."""


class Database:
    def __init__(self, path: Path, lock_patience_s: float = LOCK_PATIENCE_S) -> None:
        self.path = path
        # A writer that is kept waiting makes this file, and a long vacuum in any process then gives way.
        self.waiting_mark = Path(f"{path}.waiting")
        self._cannot_use = say("Holdfast cannot use its database {path}", path=path)
        self._lock_patience_s = lock_patience_s
        self._thread = ThreadPoolExecutor(1, "database")
        self._connection: Connection | None = None
        self._pragmas: dict[str, str | int] = {}

    def read(self, work: Callable[[Connection], T]) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._thread.submit(self._run, work, self._begin_reading, False))

    def write(
        self, work: Callable[[Connection], T], *, durable: bool = False, long: bool = False
    ) -> asyncio.Future[T]:
        """Every write survives a crash of the process. A durable one also survives a loss of power.

        A long one may take many seconds, so writers in other processes are told not to give up.
        """
        run = self._run_long if long else self._run
        return asyncio.wrap_future(self._thread.submit(run, work, self._begin_writing, durable))

    def write_or_log(self, work: Callable[[Connection], None], what: str) -> None:
        """Write something that nobody waits for. It keeps its place in the order, and a failure is logged."""

        def run() -> None:
            try:
                self._run(work, self._begin_writing, False)
            except Exception as error:
                log.warning("%s was not recorded: %s", what, error)

        self._thread.submit(run)

    def outside_transaction(self, work: Callable[[Connection], T]) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._thread.submit(self._run, work, self._be_patient, False))

    def be_impatient(self, connection: Connection) -> None:
        """For the rest of this piece of work, a locked database is reported almost at once."""
        self._set(connection, "busy_timeout", _BRIEF_WAIT_MS)

    def long_write_lock(self) -> FileLock:
        """While this is held, writers know that the wait will end, and do not give up."""
        return FileLock(f"{self.path}.long-write.lock", mode=0o600)

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._close))
        self._thread.shutdown()

    def _close(self) -> None:
        if self._connection:
            self._connection.close()

    def _run(self, work: Callable[[Connection], T], begin: Callable[[Connection], None], durable: bool) -> T:
        with self._explaining_errors():
            connection = self._connection = self._connection or self._open()
            self._set(connection, "synchronous", "FULL" if durable else "NORMAL")
            with connection:
                begin(connection)
                return work(connection)

    def _run_long(
        self, work: Callable[[Connection], T], begin: Callable[[Connection], None], durable: bool
    ) -> T:
        with contextlib.ExitStack() as held:

            def begin_and_lock(connection: Connection) -> None:
                begin(connection)  # first, since it takes a held lock for another's
                held.enter_context(self.long_write_lock().acquire(timeout=_LONG_WRITE_PATIENCE_S))

            return self._run(work, begin_and_lock, durable)

    def _begin_writing(self, connection: Connection) -> None:
        started = time.monotonic()
        deadline = started + self._lock_patience_s
        self.be_impatient(connection)
        while True:
            # A process that was itself held up must not give up on the strength of an old attempt.
            tried_at = time.monotonic()
            try:
                connection.execute("BEGIN IMMEDIATE")
                break
            except sqlite3.OperationalError as error:
                if is_busy(error) and self._is_long_write_running():
                    deadline = time.monotonic() + self._lock_patience_s
                    self.waiting_mark.touch(mode=0o600)
                if not is_busy(error) or tried_at > min(deadline, started + _LONG_WRITE_PATIENCE_S):
                    raise
        _refresh_schema(connection)

    def _is_long_write_running(self) -> bool:
        try:
            with self.long_write_lock().acquire(blocking=False):
                return False
        except Timeout:
            return True

    def _begin_reading(self, connection: Connection) -> None:
        self._be_patient(connection)
        connection.execute("BEGIN")
        _refresh_schema(connection)

    def _be_patient(self, connection: Connection) -> None:
        self._set(connection, "busy_timeout", round(self._lock_patience_s * 1000))

    def _set(self, connection: Connection, pragma: str, value: str | int) -> None:
        """Skip a pragma that is set already, because SQLite compiles one anew each time."""
        if self._pragmas.get(pragma) != value:
            connection.execute(f"PRAGMA {pragma} = {value}")
            self._pragmas[pragma] = value

    def _open(self) -> Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite does not wait for another process that is switching a new file to WAL.
        with FileLock(f"{self.path}.lock", timeout=self._lock_patience_s, mode=0o600):
            if not self.path.exists():
                self.path.touch(mode=0o600)  # SQLite gives its side files the same mode
            version = self._read_version()
            connection = self._connect("rw")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA fullfsync = ON")  # On macOS, a plain sync stops at the drive's cache.
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")  # Only some builds of SQLite default to it.
            # The size is in KB. It is small because the system caches the file too.
            connection.execute("PRAGMA cache_size = -256")
            if version < len(MIGRATIONS):
                _migrate(connection, version)
        return connection

    def _connect(self, mode: str) -> Connection:
        address = f"{self.path.absolute().as_uri()}?mode={mode}"
        connection = sqlite3.connect(address, self._lock_patience_s, isolation_level=None, uri=True)
        connection.row_factory = sqlite3.Row
        return connection

    def _read_version(self) -> int:
        """Open the file read-only if possible, so that one that is refused stays as it is."""
        try:
            with contextlib.closing(self._connect("ro")) as untouched:
                return self._check_version(untouched)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                raise
        # A crash while a new file is switched to WAL leaves a journal, which only a writer can roll back.
        with contextlib.closing(self._connect("rw")) as rolled_back:
            return self._check_version(rolled_back)

    def _check_version(self, connection: Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise StorageError(
                say(
                    "{path} was written by a newer version of Holdfast, and has been left as it "
                    "is. Upgrade Holdfast to open it.",
                    path=self.path,
                )
            )
        is_ours = connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
        if not is_ours and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise StorageError(say("{path} is another program's database. Move it aside.", path=self.path))
        return version

    @contextlib.contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        problem = self._cannot_use
        try:
            yield
        except sqlite3.Error as error:
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
            raise StorageError(
                joined([say("{problem}: {error}.", problem=problem, error=error), advice])
            ) from error
        except Timeout as error:
            raise StorageError(
                say("{problem}: another Holdfast is opening it. Try again.", problem=problem)
            ) from error
        except OSError as error:
            raise StorageError(
                say("{problem}: {cause}.", problem=problem, cause=error.strerror or error)
            ) from error


def is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY


def _refresh_schema(connection: Connection) -> None:
    """Another connection may have replaced the search index. If FTS5 is the first to notice, it fails."""
    connection.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()


def _migrate(connection: Connection, version: int) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for migration in MIGRATIONS[version:]:
            for statement in migration:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
