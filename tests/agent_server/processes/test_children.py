"""Whatever a command starts ends with it, or with the server."""

import asyncio
import re
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from agent_server.processes.children import Children
from tests.support.agent import until
from tests.support.commands import is_alive
from tests.support.jobs import NOTE_ID_AND_SLEEP, SLEEP, noted_processes, python
from tests.support.needs import ROOT, not_on_windows
from tests.support.tools import ToolCaller

# STRAYS has each way of leaving the shell behind. Every process notes its id, then sleeps.
if sys.platform == "win32":
    PRELUDE = f"""import os, sys
from subprocess import *
source = {NOTE_ID_AND_SLEEP!r}
sleeper = [sys.executable, "-Sc", source]
orphan = [sys.executable, "-Sc", "import subprocess, sys; subprocess.Popen(sys.argv[1:])", *sleeper]"""
    SLEEPER, ECHO = "exec(source)", 'print("{}")'
    DAEMON = "run(orphan, creationflags=CREATE_NO_WINDOW)"
    WITHOUT_VARIABLES = 'Popen(sleeper, env={"SYSTEMROOT": os.environ["SYSTEMROOT"]})'
    STRAYS = [
        "Popen(sleeper, stdout=1)",
        "Popen(sleeper, creationflags=CREATE_NEW_PROCESS_GROUP)",
        "Popen(sleeper, creationflags=DETACHED_PROCESS)",
        WITHOUT_VARIABLES,
        DAEMON,
    ]
    DISGUISED_CHILD = f"{WITHOUT_VARIABLES[:-1]}, creationflags=DETACHED_PROCESS)"
else:
    SETSID = python("import os, sys; os.setsid(); os.execvp(sys.argv[1], sys.argv[1:])")
    SLEEPER, ECHO = "sh -c ': > $$.pid; exec sleep 300'", "echo {}"
    DAEMON = f"({SETSID} {SLEEPER} >/dev/null 2>&1 &)"
    WITHOUT_VARIABLES = f"(env -i {SLEEPER} &)"
    STRAYS = [
        f"{SLEEPER} &",
        f"(trap '' TERM HUP; {SLEEPER} &)",
        f"{SETSID} {SLEEPER} &",
        f"(set -m; {SLEEPER} &)",
        WITHOUT_VARIABLES,
        DAEMON,
    ]
    DISGUISED_CHILD = f"env -i {SETSID} {SLEEPER} &"


def script(*lines):
    """The lines are in Python on Windows, whose ways of starting a process bash does not offer."""
    return python("\n".join([PRELUDE, *lines])) if sys.platform == "win32" else "\n".join(lines)


@pytest.fixture
async def agent(workspace):
    children = Children()
    yield ToolCaller(workspace, children)
    await children.aclose()


@pytest.fixture
def sleepers(workspace):
    """Wait for that many processes to note their ids. Any that a failing test leaves are ended."""
    found = []

    async def sleepers(count):
        found[:] = await noted_processes(workspace, count)
        return found[:]

    yield sleepers
    for process in filter(is_alive, found):
        process.kill()


async def all_end(processes):
    await until(lambda: not any(map(is_alive, processes)))


async def test_background_jobs_do_not_hold_the_call_and_end_with_the_server(agent, sleepers):
    assert (await agent.text("bash", command=script(*STRAYS, ECHO.format("done")))).startswith("done\n[")
    processes = await sleepers(len(STRAYS))
    assert (await agent.call("bash", command=python(SLEEP), timeout_s=0.05)).is_error
    assert all(map(is_alive, processes))
    await agent.children.aclose()
    await all_end(processes)


async def test_cancel_ends_the_whole_tree(agent, sleepers):
    command = script(*STRAYS, DISGUISED_CHILD, SLEEPER)
    task = asyncio.create_task(agent.call("bash", command=command))
    processes = await sleepers(len(STRAYS) + 2)
    task.cancel()
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    await all_end(processes)


async def test_commands_cancelled_together_all_end_after_one_search(agent, sleepers, monkeypatch):
    pauses, command = [], script(DAEMON, SLEEPER)
    if sys.platform != "win32":  # Windows needs no search, since a job object holds each tree.
        monkeypatch.setattr("agent_server.processes.posix.time", SimpleNamespace(sleep=pauses.append))
    tasks = [asyncio.create_task(agent.call("bash", command=command)) for _ in range(3)]
    processes = await sleepers(6)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    await all_end(processes)
    assert sys.platform == "win32" or len(pauses) == 1


@not_on_windows("signals")
async def test_a_cancelled_command_may_tidy_up_first(agent, workspace, monkeypatch):
    def until_tidy(_):
        asyncio.run(until(lambda: not lock.exists()))

    lock = workspace / "lock"
    monkeypatch.setattr("agent_server.processes.posix.time", SimpleNamespace(sleep=until_tidy))
    task = asyncio.create_task(agent.call("bash", command="trap 'rm lock' TERM; sleep 300 & : > lock; wait"))
    await until(lock.exists)
    task.cancel()
    await asyncio.wait([task])
    assert not lock.exists()


async def test_a_timeout_ends_the_tree_and_keeps_the_output(agent, sleepers, monkeypatch):
    command = script(ECHO.format("begun"), DAEMON, SLEEPER)
    task = asyncio.create_task(agent.call("bash", command=command, timeout_s=200))
    processes = await sleepers(2)
    loop = asyncio.get_running_loop()
    now = loop.time
    monkeypatch.setattr(loop, "time", lambda: now() + 200)
    result = await task
    assert result.is_error
    assert re.match(r"begun\n.*\[Stopped after 200 s", result.text, re.DOTALL)
    await all_end(processes)


async def test_nothing_outlives_a_server_that_is_killed(workspace, sleepers):
    source = """
import asyncio, sys
from agent_server.tools import toolbox
from tests.support.tools import tool_context
async def main():
    box = toolbox.Toolbox(toolbox.offered_tools(tool_context(sys.argv[1])))
    for command in sys.argv[2:]:
        await (await box.prepare("bash", {"command": command}, "auto", [])).run(print)
asyncio.run(main())
"""
    commands = map(script, [*STRAYS, SLEEPER])
    server = subprocess.Popen([sys.executable, "-c", source, workspace, *commands], cwd=ROOT)
    try:
        processes = await sleepers(len(STRAYS) + 1)
        processes += psutil.Process(server.pid).children()
    finally:
        server.kill()
        server.wait()
    await all_end(processes)


async def test_groups_that_have_emptied_are_forgotten(agent):
    await agent.call("bash", command="true")
    tracker = agent.children._tracker
    assert (tracker._jobs if sys.platform == "win32" else tracker._groups) == {}


@not_on_windows("need of a watchdog")
async def test_a_watchdog_that_was_killed_is_replaced(agent, sleepers):
    await agent.call("bash", command=WITHOUT_VARIABLES)
    processes = await sleepers(1)
    watchdog = agent.children._tracker._watchdog
    watchdog.kill()
    watchdog.wait()
    await agent.children.aclose()
    await all_end(processes)
