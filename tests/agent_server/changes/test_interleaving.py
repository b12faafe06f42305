"""Two conversations in two processes, and a user, work on one folder in a seeded random order.

Files have a few slots, and every write puts a token that was never used before into one. So the test knows
who wrote each byte, without asking Holdfast.
"""

import asyncio
import itertools
import queue
import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from protocol import methods
from tests.support.agent import Agent, until
from tests.support.history import sent
from tests.support.home import write_config
from tests.support.jobs import python
from tests.support.replies import Call, Reply
from tests.support.undoing import redo, undo

SLOTS = 3
MOVES = 70
WHOLE = "whole"  # the place of a write that makes or removes a file
# Like `sed -i`, this puts a new file in the old one's place.
REPLACE = python("""
import os, sys
name, old, new = sys.argv[1:]
with open(name, "rb") as source, open(name + ".new", "wb") as target:
    target.write(source.read().replace(old.encode(), new.encode()))
os.replace(name + ".new", name)
""")
REMOVE = python("import os, sys; os.remove(sys.argv[1])")
WAIT_FOR = python("import os, sys, time\nwhile not os.path.exists(sys.argv[1]): time.sleep(0.01)")


def text_of(tokens):
    return "".join(f"{token}\nafter {slot}\nstill after {slot}\n" for slot, token in enumerate(tokens))


@dataclass
class Write:
    turn: object  # None for the user's
    name: str
    place: object
    before: object
    is_doubtful: bool  # A command made it while the other conversation's command ran.


@dataclass
class Actor:
    name: str
    agent: Agent
    chat: object = None
    replies: queue.Queue = field(default_factory=queue.Queue)
    asked: int = 0
    turns: list = field(default_factory=list)
    is_running: bool = False
    gate: Path | None = None  # While this is set, a command runs and waits for that file.


class World:
    def __init__(self, seed, folder, provider):
        self.random, self.folder, self.writes = random.Random(seed), folder, []
        self.serial = itertools.count()
        self.actors = [Actor(name, Agent(folder)) for name in ("ALPHA", "BRAVO")]
        provider.default = self.answer
        for name in "abc":
            (folder / name).write_bytes(text_of(self.tokens()).encode())

    def answer(self, request):
        actor = next(each for each in self.actors if each.name in sent(request))
        replies = actor.replies
        actor.asked += 1
        return replies.get()

    def tokens(self):
        return [f"t{next(self.serial)}." for _ in range(SLOTS)]

    def files(self):
        return {file.name: file.read_text().splitlines()[::3] for file in self.folder.iterdir()}

    async def play(self):
        try:
            for actor in self.actors:
                actor.chat = await actor.agent.chat()
            for _ in range(MOVES):
                await self.one_move(self.random.choice(self.actors), self.random.random())
            for actor in self.actors:
                await self.end_turn(actor)
                await self.check_undo(actor)
        finally:
            for actor in self.actors:
                actor.replies.put(Reply("Done."))
                await actor.agent.close()

    async def one_move(self, actor, roll):
        if actor.gate:
            await self.open_gate(actor)
        elif roll < 0.22:
            if not any(each.gate for each in self.actors):
                await self.write(None, "user")
        elif roll < 0.72:
            await self.write(actor, self.random.choice(["tool", "command"]))
        elif roll < 0.79:
            await self.start_waiting(actor)
        elif roll < 0.82 and actor.is_running:
            await actor.agent.restart_server()
            actor.replies.put(Reply("Too late."))
            actor.replies, actor.is_running = queue.Queue(), False
        elif roll < 0.85:
            await self.move_folder()
        elif roll < 0.88:
            await self.fork(actor)
        else:
            await self.end_turn(actor)
            await self.check_undo(actor)

    async def start_turn(self, actor):
        if not actor.is_running:
            asked = actor.asked
            actor.turns.append(await actor.chat.start(actor.name))
            actor.is_running = True
            await until(lambda: actor.asked > asked)

    async def end_turn(self, actor):
        if actor.gate:
            await self.open_gate(actor)
        if actor.is_running:
            actor.replies.put(Reply("Done."))
            assert (await actor.agent.result(actor.turns[-1])).status == "completed"
            actor.is_running = False

    async def start_waiting(self, actor):
        await self.start_turn(actor)
        actor.gate = self.folder.parent / f"gate{next(self.serial)}"
        command = f": > ../{actor.gate.name}.waiting; {WAIT_FOR} ../{actor.gate.name}"
        actor.replies.put(Reply(Call("bash", command=command)))
        await until(actor.gate.with_suffix(".waiting").exists)

    async def open_gate(self, actor):
        asked = actor.asked
        actor.gate.touch()
        await until(lambda: actor.asked > asked)
        actor.gate = None
        await self.outlast_look(actor)

    async def call(self, actor, call):
        asked = actor.asked
        actor.replies.put(Reply(call))
        await until(lambda: actor.asked > asked)

    async def outlast_look(self, actor):
        """Without Linux's watcher, the look after a command comes late, and stands for the next 50 ms.

        A tool's write waits for that look.
        """
        if sys.platform != "linux":
            await self.call(actor, Call("write", path=f"other{next(self.serial)}", content="x"))
            await asyncio.sleep(0.08)

    async def write(self, actor, how):
        name, slot, new = self.random.choice("abcde"), self.random.randrange(SLOTS), self.tokens()
        file, old = self.folder / name, self.files().get(name)
        if old is None:
            place, text = WHOLE, text_of(new)
            tool, command = Call("write", path=name, content=text), f"printf %s '{text}' > {name}"
        elif how != "tool" and self.random.random() < 0.2:
            place, text, tool, command = WHOLE, None, None, f"{REMOVE} {name}"
        else:
            place, text = slot, file.read_text().replace(old[slot], new[0])
            tool = Call("edit", path=name, old_text=old[slot], new_text=new[0])
            command = f"{REPLACE} {name} {old[slot]} {new[0]}"
        if actor:
            await self.start_turn(actor)
            await self.call(actor, tool if how == "tool" else Call("bash", command=command))
            if how == "command":
                await self.outlast_look(actor)
        else:
            file.unlink() if text is None else file.write_bytes(text.encode())
        assert (file.read_text() if file.exists() else None) == text
        is_doubtful = how == "command" and any(each.gate for each in self.actors)
        turn = actor.turns[-1].turn_id if actor else None
        self.writes.append(Write(turn, name, place, old if place == WHOLE else old[slot], is_doubtful))

    async def move_folder(self):
        for actor in self.actors:
            await self.end_turn(actor)
        self.folder = self.folder.rename(self.folder.with_name(f"moved{next(self.serial)}"))
        for actor in self.actors:
            await actor.chat.call(methods.SESSION_CONFIGURE, cwd=str(self.folder))

    async def fork(self, actor):
        """The fork takes the original's place."""
        for step in (self.end_turn, self.start_turn, self.end_turn):
            await step(actor)
        fork = await actor.chat.call(methods.SESSION_FORK, row_id=actor.chat.rows("user")[-1].id)
        await actor.chat.call(methods.SESSION_DELETE)
        actor.agent._chats.remove(actor.chat)
        actor.chat = await actor.agent.open(fork.session_id)
        actor.turns.pop()

    async def check_undo(self, actor):
        if not (prompts := actor.chat.rows("user")):
            return
        count = self.random.randint(1, len(prompts))
        undone = {each.turn_id for each in actor.turns[-count:]}
        before = self.files()
        await undo(actor.chat, prompts[-count])
        after = self.files()
        for name in "abcde":
            writes = [each for each in self.writes if each.name == name]
            check_file(before.get(name), after.get(name), writes, undone)
        await redo(actor.chat)
        assert self.files() == before


def check_file(before, after, writes, undone):
    def last_writer_is_undone(*places):
        return next((each.turn in undone for each in reversed(writes) if each.place in places), False)

    if before is None and after is not None:
        # Others may since have made and removed a file of that name. None of their bytes may come back.
        replaced = [each.before for each in writes if each.turn in undone and each.before]
        own = {token for each in replaced for token in (each if isinstance(each, list) else [each])}
        removed_it = any(each.turn in undone and each.place == WHOLE and each.before for each in writes)
        assert removed_it and own.issuperset(after), "undo brought back what someone else removed"
    for slot in range(SLOTS) if before else ():
        is_same = after is not None and after[slot] == before[slot]
        assert is_same or last_writer_is_undone(slot, WHOLE), "undo changed what someone else wrote"

    # Unless someone else has since written the same place, all of the turns' own writes are taken back.
    expected, taken = before and list(before), set()
    for write in reversed(writes):
        if write.turn not in undone:
            taken.add(write.place)
        elif write.is_doubtful or taken & {write.place, WHOLE} or (write.place == WHOLE and taken):
            return
        elif write.place == WHOLE:
            expected = write.before and list(write.before)
        else:
            expected[write.place] = write.before
    assert after == expected, "undo left one of the conversation's own changes"


@pytest.mark.parametrize("seed", [0, 3])
async def test_undo_changes_only_what_the_conversation_wrote(home, provider, workspace, seed):
    write_config(home, provider)
    await World(seed, workspace, provider).play()


async def test_the_check_fails_without_attribution(home, provider, workspace, monkeypatch):
    write_config(home, provider)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("no_attribution")))
    with pytest.raises(AssertionError, match="someone else"):
        await World(0, workspace, provider).play()
