"""Removes dead bytes from the database's files, without making other writers fail."""

import shutil
import sqlite3
from collections.abc import Callable

from filelock import Timeout

from agent_server.store.database import Connection, Database, is_busy

_STEPS_BETWEEN_CHECKS = 2000


def vacuum(database: Database, is_closing: Callable[[], bool] | None, db: Connection) -> bool:
    """Returns False if it must be tried again. With `is_closing`, it gives way to any writer that waits."""
    # It needs one copy of the database in a temporary file, and one in the write-ahead log.
    if shutil.disk_usage(database.path.parent).free < 3 * database.path.stat().st_size:
        raise OSError("the disk has too little room to rewrite the database")
    database.be_impatient(db)
    try:
        with database.long_write_lock().acquire(blocking=False):
            database.waiting_mark.unlink(missing_ok=True)
            if is_closing:
                db.set_progress_handler(
                    lambda: is_closing() or database.waiting_mark.exists(), _STEPS_BETWEEN_CHECKS
                )
            db.execute("VACUUM")
    except Timeout:
        return False
    except sqlite3.OperationalError as error:
        if is_busy(error) or error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
            return False
        raise
    finally:
        db.set_progress_handler(None, 0)
    return True


def empty_wal(database: Database, db: Connection) -> bool:
    """Returns False if another connection is still using the write-ahead log."""
    database.be_impatient(db)
    # A passive checkpoint does the copying without the write lock.
    db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
    try:
        # This keeps writers out while it copies what a reader held back, which may be a whole vacuum.
        with database.long_write_lock().acquire(blocking=False):
            return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]
    except Timeout:
        return False
