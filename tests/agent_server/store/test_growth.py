"""A page of the list, and a search, read about as much of a large store as of a small one."""

import sys

import psutil
import pytest

from agent_server.conversation import Conversation, TurnRecord
from agent_server.store import reads, search, writes
from agent_server.store.database import Database
from tests.support.needs import UNDER_WINE

pytestmark = pytest.mark.skipif(
    sys.platform == "darwin" or UNDER_WINE, reason="Wine and macOS do not count the bytes that are read"
)


def fill(db, count):
    for number in range(count):
        name = f"{number:032}"
        writes.create_conversation(db, Conversation(id=name, cwd="/", mode="ask", created_at=0, updated_at=0))
        writes.put_turn(db, name, TurnRecord(id=name, kind="prompt", status="completed", started_at=number))
        search.index_text(db, name, 0, " ".join(f"test{n}x{number}" for n in range(30)))
    db.execute("INSERT INTO prefix_search (prefix_search) VALUES ('optimize')")


def bytes_read():
    counters = psutil.Process().io_counters()
    return counters.read_chars if sys.platform == "linux" else counters.read_bytes


def bytes_read_by(db, work):
    db.execute("PRAGMA shrink_memory")
    before = bytes_read()
    assert len(work(db)) == 5
    return bytes_read() - before


async def test_thirty_times_the_conversations_cost_little_more(home):
    works = [lambda db: reads.conversations(db, 5, archived=False)]
    works += [lambda db: reads.conversations(db, 5, after=f"{50:032}", archived=False)]
    works += [lambda db, begun=begun: search.find(db, begun, 5) for begun in ("t", "te", "tes", "test")]
    costs = []
    for count in (100, 3000):
        database = Database(home / f"{count}.db")
        await database.write(lambda db, count=count: fill(db, count))
        costs.append(await database.read(lambda db: [bytes_read_by(db, work) for work in works]))
        await database.close()
    assert all(large < 3 * small for small, large in zip(*costs, strict=True)), costs
