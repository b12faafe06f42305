import asyncio
import contextlib
import os
import shutil
import sqlite3
import stat
import threading

import pytest

from agent_server.conversation import Conversation, Message, Text
from agent_server.store import reads, writes
from agent_server.store.database import Database, StorageError
from agent_server.store.write_queue import MAX_PENDING, WriteQueue
from tests.support.agent import until


@pytest.fixture
async def database(home):
    database = Database(home / "holdfast.db", lock_patience_s=0.05)
    yield database
    await database.close()


@pytest.fixture
async def queue(database):
    """With an open text part, and so patient that only a drain or a backlog makes it write."""
    conversation = Conversation(id="c", cwd="/", mode="ask", created_at=0, updated_at=0)
    await database.write(lambda db: writes.create_conversation(db, conversation))
    queue = WriteQueue(database, "c", linger_s=1000)
    queue.put(writes.put_message, Message(position=0, turn_id="t", role="assistant"))
    queue.put(writes.put_part, 0, 0, Text(text=""))
    await queue.drain()
    return queue


async def stored_text(database):
    return (await database.read(lambda db: reads.messages(db, "c")))[0].text


def pragma(text):
    return lambda db: db.execute(f"PRAGMA {text}").fetchone()[0]


async def test_it_is_in_wal_mode_versioned_and_private(database, queue, home):
    assert await database.read(pragma("journal_mode")) == "wal"
    assert await database.read(pragma("user_version")) >= 1
    if os.name == "posix":
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in home.glob("holdfast.db*")}
        assert "holdfast.db-wal" in modes and set(modes.values()) == {0o600}


async def test_only_a_durable_write_waits_for_the_disk(database):
    assert await database.write(pragma("synchronous"), durable=True) == 2
    assert await database.write(pragma("synchronous")) == 1


def newer(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE future (x); PRAGMA user_version = 999")


def foreign(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript("CREATE TABLE recipes (x)")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (newer, "newer version"),
        (foreign, "another program"),
        (lambda p: p.write_bytes(b"junk" * 999), "damaged"),
    ],
)
async def test_a_file_that_cannot_be_used_is_left_untouched(database, make, words):
    make(database.path)
    before = database.path.read_bytes()
    with pytest.raises(StorageError, match=words) as refusal:
        await database.write(reads.conversations)
    assert str(database.path) in str(refusal.value)
    assert database.path.read_bytes() == before


async def test_it_opens_after_a_crash_while_it_was_being_made(database, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "new")) as db:
        # The row outgrows the cache, so the file and its journal are on the disk before any commit.
        db.executescript("PRAGMA cache_size = 1; BEGIN; CREATE TABLE half AS SELECT zeroblob(500000)")
        for ending in ("", "-journal"):
            shutil.copy(tmp_path / f"new{ending}", f"{database.path}{ending}")
    assert database.path.stat().st_size

    assert await database.write(reads.conversations) == []
    assert await database.read(pragma("journal_mode")) == "wal"


async def test_a_full_disk_is_named_and_loses_nothing(database, queue):
    await database.read(pragma("max_page_count = 1"))
    queue.put_text(0, 0, "x" * 100_000)
    with pytest.raises(StorageError, match="disk is full"):
        await queue.drain()
    with pytest.raises(StorageError):
        await queue.make_room()
    queue.put_text(0, 0, "y")
    await database.read(pragma("max_page_count = 100000"))
    await queue.try_again()
    assert await stored_text(database) == "x" * 100_000 + "y"


async def test_a_retry_does_not_hide_a_failure_from_another_waiter(database, queue):
    await database.read(pragma("max_page_count = 1"))
    queue.put(writes.put_title, "long " * 20_000)

    async def keep_retrying():
        for _ in range(2):
            with pytest.raises(StorageError):
                await queue.try_again()

    outcomes = await asyncio.gather(keep_retrying(), queue.try_again(), return_exceptions=True)
    assert [type(each) for each in outcomes] == [type(None), StorageError]


async def test_a_locked_database_is_named(database, queue):
    with contextlib.closing(sqlite3.connect(database.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        queue.put_text(0, 0, "x")
        with pytest.raises(StorageError, match="Another program has locked it"):
            await queue.drain()


async def test_the_reader_waits_only_when_the_disk_is_far_behind(database, queue):
    slow_disk = threading.Event()
    blocked = database.write(lambda db: slow_disk.wait())
    for number in range(MAX_PENDING - 1):
        queue.put_text(0, 0, f"{number} ")
        await queue.make_room()
    queue.put_text(0, 0, "last")
    waiting = asyncio.create_task(queue.make_room())
    await asyncio.sleep(0.02)
    assert not waiting.done()
    slow_disk.set()
    await asyncio.gather(blocked, waiting)
    assert await stored_text(database) == "".join(f"{n} " for n in range(MAX_PENDING - 1)) + "last"


async def test_streamed_text_reaches_the_disk_unasked(database, queue):
    WriteQueue(database, "c").put_text(0, 0, "soon")
    with contextlib.closing(sqlite3.connect(database.path)) as other:
        await until(lambda: other.execute("SELECT text FROM deltas").fetchall() == [("soon",)])


async def test_many_can_create_it_at_once(home):
    databases = [Database(home / "holdfast.db") for _ in range(8)]
    assert await asyncio.gather(*(each.read(reads.conversations) for each in databases)) == [[]] * 8
    await asyncio.gather(*(each.close() for each in databases))


async def test_a_write_that_is_wanted_soon_does_not_linger(database, queue):
    queue.put_text(0, 0, "Soon.")
    queue.write_soon()
    while await stored_text(database) != "Soon.":
        await asyncio.sleep(0.005)


async def test_a_write_that_nobody_waits_for_keeps_its_place_and_logs_its_failure(database, queue, caplog):
    database.write_or_log(lambda db: db.execute("DELETE FROM nowhere"), "Usage")
    database.write_or_log(lambda db: writes.append_text(db, "c", 0, 0, ["Kept."]), "Text")
    assert await stored_text(database) == "Kept."
    assert "Usage was not recorded" in caplog.text and "Text was not" not in caplog.text


async def test_a_sync_reaches_past_the_drives_cache_on_macos(database):
    assert await database.read(lambda db: db.execute("PRAGMA fullfsync").fetchone()[0]) == 1
