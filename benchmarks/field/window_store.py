"""Stores of 100 and of 10,000 conversations, 100 messages each. The small one is the large one's latest 100.

Words follow Zipf's law over a vocabulary of 300,000. One conversation in five is in Chinese, and one in
ten is archived.
"""

import asyncio
import hashlib
import shutil
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from random import Random

from agent_server.conversation import Conversation, Message, Text, TurnRecord
from agent_server.store import search, writes
from agent_server.store.database import Connection, Database
from agent_server.store.schema import MIGRATIONS

MESSAGES = 100
USED_ONCE = "flakyretry"
_LATEST = 100  # these are written as a turn writes them, which leaves the index in pieces as real use does
_NOW_MS = 1_790_000_000_000
_COMMON = """the to a and is of in it that this for with you file not be on test I as are now code so if can
    from error but will when or have function by which we should then at an there all tests line value change
    run does use one what each because return new only no before after type call name same configuration"""
_SYLLABLES = """con re de in ex pro com per ter ing tion er al en es st ma se pa lo ca ti ra ne di mo ble ment
    th wh sh ch un ad be fi go hu ja ke ly or qu ru ve wi ze at"""
_COMMON_CHINESE = "的 是 在 了 这个 文件 我 不 测试 可以 函数 错误 需要 代码 修改 一个 没有 数据库 问题 如果"


@cache
def english() -> list[str]:
    """The commonest first. Rarer words are longer."""
    words, syllables, random = dict.fromkeys(_COMMON.split()), _SYLLABLES.split(), Random(0)
    while len(words) < 300_000:
        length = random.randint(2, max(len(str(len(words))) - 1, 2))
        words["".join(random.choices(syllables, k=length))] = None
    return list(words)


@cache
def chinese() -> list[str]:
    words, random = dict.fromkeys(_COMMON_CHINESE.split()), Random(0)
    characters = [*dict.fromkeys("".join(words)), *map(chr, range(0x4E00, 0x4E00 + 3500))]
    while len(words) < 30_000:
        words["".join(_draw(characters, random.randint(2, 3), random))] = None
    return list(words)


def texts_of(age: int) -> list[str]:
    """A title, then prompts and answers in turn. The latest conversation has age 0."""
    random = Random(age)
    words, space = (chinese(), "") if age % 5 == 4 else (english(), " ")
    lengths = [5, *(random.randint(5, 90 if n % 2 else 30) for n in range(MESSAGES))]
    texts = [space.join(_draw(words, length, random)) for length in lengths]
    texts[7] += f" {USED_ONCE}" * (age == 42)
    return texts


def is_archived(age: int) -> bool:
    return age % 10 == 9


def store_of(conversations: int, cache_folder: Path) -> Path:
    """The database's path. It is made again when this file or the schema changes."""
    recipe = hashlib.sha256(Path(__file__).read_bytes() + repr(MIGRATIONS).encode()).hexdigest()[:12]
    store = cache_folder / "stores" / str(conversations) / f"{recipe}.db"
    if not store.exists():
        shutil.rmtree(store.parent, ignore_errors=True)
        asyncio.run(_fill(store.with_name("unfinished.db"), conversations))
        store.with_name("unfinished.db").rename(store)
    return store


def _draw(ranked: list[str], count: int, random: Random) -> list[str]:
    return [ranked[int(len(ranked) ** random.random()) - 1] for _ in range(count)]


async def _fill(path: Path, conversations: int) -> None:
    database = Database(path)
    for oldest in range(conversations, 0, -_LATEST):
        await database.write(partial(_write_batch, range(oldest - 1, oldest - 1 - _LATEST, -1)))
    await database.close()


def _write_batch(ages: range, db: Connection) -> None:
    db.execute("PRAGMA cache_size = -200000")  # KB
    unindexed: list[tuple[str, int, str]] = []
    for age in ages:
        name, at = hashlib.md5(b"%d" % age).hexdigest(), _NOW_MS - age * 3_600_000
        title, *texts = texts_of(age)
        folder = f"/projects/project-{age // 8 % 40}"
        writes.create_conversation(
            db, Conversation(id=name, title=title, cwd=folder, mode="ask", created_at=at, updated_at=at)
        )
        writes.set_archived(db, name, is_archived(age))
        places = enumerate([title, *texts], search.TITLE)
        for message in _messages(name, texts):
            if message.is_prompt:
                turn = TurnRecord(id=message.turn_id, kind="prompt", status="completed", started_at=at)
                writes.put_turn(db, name, turn)
            writes.put_message(db, name, message)
            writes.put_part(db, name, message.position, 0, message.parts[0])
        unindexed += [(name, position, text) for position, text in places]
    if ages[0] < _LATEST:
        for place in unindexed:
            search.index_text(db, *place)
    else:
        first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM search_places").fetchone()[0]
        rows = list(enumerate(unindexed, first))
        db.executemany("INSERT INTO search_places VALUES (?, ?, ?)", [(n, *row[:2]) for n, row in rows])
        spaced = [(n, search.spaced(row[2])) for n, row in rows]
        db.executemany("INSERT INTO prefix_search (rowid, text) VALUES (?, ?)", spaced)


def _messages(name: str, texts: list[str]) -> Iterator[Message]:
    for position, text in enumerate(texts):
        yield Message(
            position=position,
            turn_id=f"{name}-{position // 2}",
            role="assistant" if position % 2 else "user",
            parts=(Text(text=text),),
        )
