"""Jobs across turns, restarts and undo, and the warning about going in circles."""

from types import SimpleNamespace

import pytest

from agent_server.conversation import Effects, ToolCall, ToolResult
from agent_server.processes.children import Children
from agent_server.tools.builtin import bash
from agent_server.turn.call_watch import CallWatch
from protocol import methods
from tests.support.agent import until
from tests.support.commands import is_alive
from tests.support.history import results, sent
from tests.support.home import write_config
from tests.support.jobs import (
    FAILING_SERVER,
    NOTE_ID_AND_SLEEP,
    SLEEP,
    WAIT_FOR_GO,
    left_behind,
    noted_processes,
    python,
)
from tests.support.replies import Call, Reply
from tests.support.tools import ToolCaller
from tests.support.undoing import tracker_of, turn, undo, undo_of

SERVER = python(FAILING_SERVER)
BUILD = WAIT_FOR_GO + 'with open("changed", "w") as file: file.write("1")\n'


async def test_the_model_and_the_host_know_which_jobs_run(agent, home, provider, workspace):
    write_config(home, provider)
    sleeper = f": sleeper; {left_behind(NOTE_ID_AND_SLEEP)}"
    provider.script(
        *turn(
            Call("bash", command=left_behind(WAIT_FOR_GO + 'print("built")')), Call("bash", command=sleeper)
        )
    )
    chat = await agent.chat()
    await chat.say()

    def states():
        return [(job.id, job.state) for job in chat.mirror.snapshot.jobs]

    assert states() == [(1, "running"), (2, "running")]
    (workspace / "go").touch()
    await until(lambda: states() == [(1, "ended"), (2, "running")])
    provider.default = Reply("Fine.")
    await chat.say("And? " + "word " * 3000)
    await chat.say()
    assert sent(provider.requests[-1]).count("has ended. `job` has its last output.") == 1

    await agent.result(await chat.call(methods.SESSION_COMPACT))
    await chat.say()
    assert "Still running: job 2 (`: sleeper" in sent(provider.requests[-1])
    await undo(chat, agree=lambda file: False)
    await chat.say()
    assert sent(provider.requests[-1]).count("Still running: job 2") == 1
    assert states()[1] == (2, "running")

    [process] = await noted_processes(workspace, 1)
    (workspace / f"{process.pid}.pid").unlink()
    await agent.restart_server()
    await until(lambda: not is_alive(process))
    assert states() == []
    provider.script(*turn(Call("job", raw='{"id": 2}'), Call("bash", command=sleeper)))
    await chat.say()
    assert "is gone: jobs end when Holdfast" in sent(provider.requests[-2])
    gone, started = results(provider.requests[-1])[-2:]
    assert "Job 2 no longer runs" in gone and "job 3" in started

    [process] = await noted_processes(workspace, 1)
    await chat.call(methods.SESSION_DELETE)
    assert not is_alive(process)


async def test_a_save_during_a_wait_and_the_users_own_command_are_not_undone(
    agent, home, provider, workspace
):
    write_config(home, provider)
    watcher = left_behind(f'{WAIT_FOR_GO}print("reloaded"); {SLEEP}')
    start = Call("bash", command=f"echo 1 >ours; {watcher}")
    provider.script(*turn(start, Call("job", raw='{"id": 1, "wait_s": 60}')))
    chat = await agent.chat()
    started = await chat.start()
    await until(lambda: [row.state for row in chat.rows("tool")] == ["done", "running"])
    (workspace / "go").touch()
    await agent.result(started)
    await agent.result(await chat.call(methods.COMMAND_RUN, command="touch mine"))
    await undo(chat)
    assert sorted(path.name for path in workspace.iterdir()) == ["go", "mine"]


@pytest.fixture
async def caller(workspace):
    caller = ToolCaller(workspace, Children())
    yield caller
    await caller.jobs.stop_all("by the test")
    await caller.children.aclose()


@pytest.mark.parametrize(
    ("line", "background", "is_ticked"),
    [
        (python(BUILD + SLEEP), False, True),
        (python(BUILD), True, True),
        (SERVER, True, False),
        (SERVER, False, False),
        (python(SLEEP), True, False),
        (left_behind(SLEEP), False, False),
        (f": tsc --watch; {python(SLEEP)}", False, False),
    ],
    ids=["build", "background build", "server", "server in front", "unknown", "left behind", "watcher"],
)
async def test_undo_ticks_a_builds_files_and_never_the_users_saves(
    caller, home, workspace, monkeypatch, line, background, is_ticked
):
    monkeypatch.setattr(bash, "DEFAULT_WAIT_S", 60 if line == left_behind(SLEEP) else 0.02)
    monkeypatch.setattr(bash, "BACKGROUND_WAIT_S", 0.02)
    await caller.call("bash", command=line, background=background)
    command = caller.jobs.find(1).command
    if line == SERVER:
        await until(lambda: command.log.size)
    tracker, changed = tracker_of(home, workspace), workspace / "changed"
    action = await caller.prepare("job", id=1, wait_s=0)
    async with tracker.command(
        action.command or "", print, lambda: action.rewrites is None and action.is_author()
    ):
        (workspace / ("go" if is_ticked else "changed")).touch()
        await until(changed.exists)
        if is_ticked and background:
            await command.ended
        await caller.run(action)
    await tracker.finish()
    ticked = {file.path for file in undo_of(home, workspace).plan()[0] if file.ticked}
    assert ("changed" in ticked) == is_ticked


@pytest.mark.parametrize(("line", "wait_s", "is_ticked"), [(python(SLEEP), 0.02, False), ("true", 60, True)])
async def test_a_save_while_a_background_job_starts_is_not_ticked(
    caller, home, workspace, monkeypatch, line, wait_s, is_ticked
):
    monkeypatch.setattr(bash, "BACKGROUND_WAIT_S", wait_s)
    tracker, action = tracker_of(home, workspace), await caller.prepare("bash", command=line, background=True)
    async with tracker.command(line, print, action.is_author):
        (workspace / "saved").touch()
        await caller.run(action)
    await tracker.finish()
    assert [(file.path, file.ticked) for file in undo_of(home, workspace).plan()[0]] == [("saved", is_ticked)]


def call(name, text, *, failed=False, took=0, **input):
    return ToolCall(
        id="c",
        name=name,
        arguments=Call(name, **input).arguments,
        effects=Effects(read_only=name == "read"),
        ledger={"started": 0, "committed": took},
        result=ToolResult(text=text, is_error=failed),
    )


BAD_EDIT = call("edit", "not found", failed=True, path="a")


@pytest.mark.parametrize(
    ("calls", "warning"),
    [
        ([call("bash", f"{n}%", command="status") for n in range(3)], None),
        ([call("job", "No new output.", took=30_000, id=1)] * 5, None),
        (
            [
                each
                for n in range(5)
                for each in (call("bash", "1 failed", failed=True), call("edit", "ok", n=n))
            ],
            None,
        ),
        ([call("bash", "same", command="status")] * 7, "bash call was made 3 times"),
        ([call("read", "text", path="a"), BAD_EDIT] * 8, "2 calls were made 3 times"),
        (
            [each for n in range(8) for each in (call("read", "text", offset=n), BAD_EDIT)],
            "has failed 3 times",
        ),
        (
            [call("edit", "ok", to=1), call("bash", "no", failed=True), call("edit", "ok", to=2)] * 4,
            "3 calls",
        ),
    ],
)
def test_only_going_in_circles_is_warned_of_and_only_once(calls, warning):
    warnings = []
    state = SimpleNamespace(
        config=SimpleNamespace(tool_call_budget=None),
        warn=warnings.append,
        transcript=SimpleNamespace(add=lambda *_: None),
        record=SimpleNamespace(id="t"),
    )
    CallWatch(state).count(calls)
    assert [warning in each for each in warnings] == ([True] if warning else [])
