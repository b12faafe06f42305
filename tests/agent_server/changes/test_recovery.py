"""Undo after crashes and failed snapshots, of old turns, and in closed folders."""

import asyncio
import os
import subprocess
import sys

import psutil
import pytest

from agent_server.changes import records
from agent_server.changes.recorder import Recorder
from agent_server.processes.shell import find_shell
from agent_server.store.database import StorageError
from agent_server.store.file_history import history_file, open_history
from agent_server.workspace.identity import first_id
from tests.support.agent import until
from tests.support.replies import Call, Reply
from tests.support.undoing import concerns, redo, take_back, tracked, tree, turn, undo, undo_of

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify or Linux's capabilities")


def shell(command, folder):
    subprocess.run(find_shell().argv, input=f"{command}\0".encode(), cwd=folder, check=True)


@pytest.fixture(autouse=True)
def files(workspace):
    for path in (workspace / name for name in ("a", "b", "d/x", "closed/r")):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(f"{path.name}\n".encode())
    (workspace / "closed").chmod(0o555)


@pytest.fixture
def ordinary_rights():
    """Root ignores modes, so this thread gives up its capabilities for the test."""
    if os.geteuid():
        yield
        return
    import ctypes

    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    effective, sets[0] = sets[0], 0
    assert libc.capset(header, sets) == 0
    yield
    sets[0] = effective
    assert libc.capset(header, sets) == 0


@only_linux
@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p m/n; echo f > m/n/f; chmod -R a-w m",
        "chmod u+w closed; rm closed/r; echo n > closed/n; chmod u-w closed",
        "chmod -R a-w .",
        "chmod 644 d",
        "echo mine > closed/r; echo notes > .holdfast-notes",
    ],
)
async def test_an_ordinary_user_can_undo_in_closed_folders(home, workspace, ordinary_rights, command):
    before = tree(workspace, folders=True)
    _, undoing = await tracked(home, workspace, lambda: shell(command, workspace))
    assert take_back(undoing) == [] and tree(workspace, folders=True) == before


@only_linux
async def test_what_a_command_removed_before_a_crash_comes_back(agent, home, provider, workspace):
    provider.script(Reply(Call("bash", command="rm a; rm -r d; sleep 600")))
    chat = await agent.chat()
    await chat.start()
    await until(lambda: any(b'"d"' in log.read_bytes() for log in home.glob("file-history/activity/*")))
    psutil.Process(agent.client.process.pid).suspend()
    await asyncio.sleep(0.05)  # File times are only as fine as the clock's tick.
    shell("rm b; echo mine > thesis", workspace)
    await agent.restart_server()
    await undo(chat)
    assert set(tree(workspace)) == {"a", "d/x", "closed/r", "thesis"}


async def test_a_turn_left_open_is_closed_before_the_next_changes_anything(home, workspace, monkeypatch):
    def fail(*_):
        raise StorageError("The disk is full.")

    before = tree(workspace)
    with monkeypatch.context() as full:
        full.setattr(Recorder, "look", fail)
        await tracked(home, workspace, lambda: shell("echo 1 >> a; echo 1 > new; rm b", workspace), "first")
    await asyncio.sleep(0.05)
    await tracked(home, workspace, lambda: shell("echo 2 >> a; echo 2 >> new; touch c", workspace), "second")
    for turn_id in ("second", "first"):
        assert take_back(undo_of(home, workspace, turn_id), f"undo of {turn_id}") == []
    assert tree(workspace) == before


async def test_turns_without_authors_are_undone_together_and_again(agent, home, provider, workspace):
    before = tree(workspace)
    chat = await agent.chat()
    provider.script(
        Reply(Call("bash", command="rm b; echo 1 >> a; sort d/x")),
        lambda request: (shell("sleep 0.05; echo mine >> d/x", workspace), Reply("Done."))[1],
        *turn(Call("bash", command="sleep 0.05; echo 2 >> a; cp a copy")),
    )
    await chat.say()
    await chat.say()
    (workspace / "d/x").touch()
    with open_history(history_file(home, first_id(str(workspace)))) as history:
        for row in history.journal():
            entry = records.entry_of(row.body)
            changes = [records.Change(*change[:3], "unknown") for change in entry.changes]
            history.rewrite(row.id, entry._replace(changes=changes))

    for _ in range(2):
        assert concerns(await undo(chat))["d/x"] == ("not_this_conversation", False)
        assert tree(workspace) == before | {"d/x": (before["d/x"][0], b"x\nmine\n")}
        await redo(chat)
