import asyncio
import re
import socket
import sys

import pytest

from agent_server.conversation import Rule
from agent_server.processes import command as commands
from agent_server.tools.builtin import bash, job
from agent_server.tools.tool import ToolError
from tests.support.agent import until
from tests.support.commands import is_alive
from tests.support.jobs import (
    FAILING_SERVER,
    NOTE_ID_AND_SLEEP,
    PWD,
    SLEEP,
    WAIT_FOR_GO,
    flood,
    left_behind,
    noted_processes,
    python,
)
from tests.support.needs import need_program, not_on_windows

SLEEPER = python(NOTE_ID_AND_SLEEP)
DAEMON = python(
    "import subprocess as s, sys; s.Popen(sys.argv[1:], creationflags=s.DETACHED_PROCESS)"
    if sys.platform == "win32"
    else "import os, sys; os.setsid(); os.execvp(sys.argv[1], sys.argv[1:])"
)


@pytest.fixture(autouse=True)
async def short_waits(agent, monkeypatch):
    monkeypatch.setattr(bash, "BACKGROUND_WAIT_S", 0.05)
    monkeypatch.setattr(job, "_PAUSE_S", 0.02)
    monkeypatch.setattr(commands, "_UPDATE_INTERVAL_S", 0.02)
    monkeypatch.setattr(commands, "_LEFTOVER_PATIENCE_S", 0.02)
    yield
    await agent.jobs.stop_all("by the test")


async def read_until(agent, wanted, text=""):
    """Poll the latest job as a model would."""
    for _ in range(60):
        if wanted in text:
            break
        text += await agent.text("job", id=agent.jobs.last_id, wait_s=1)
    assert wanted in text
    return text


async def test_a_long_build_goes_on_as_a_job_with_its_output_so_far(agent, put, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    build = f'print("step 1")\n{WAIT_FOR_GO}print("step 2"); 1/0'
    call = asyncio.create_task(agent.call("bash", command=python(build)))
    await until(lambda: "step 1\n" in "".join(agent.updates))
    loop = asyncio.get_running_loop()
    now = loop.time
    monkeypatch.setattr(loop, "time", lambda: now() + 120)
    first = await call
    assert (first.text, first.is_error) == ("step 1\n[Not finished after 120 s. It goes on as job 1.]", False)
    assert await agent.text("job", id=1, wait_s=0) == "[No new output. Job 1 is still running.]"
    with pytest.raises(ToolError, match="takes no input"):
        await agent.call("job", id=1, input="y")
    put("go")
    last = await agent.call("job", id=1, wait_s=60, to_end=True)
    assert last.is_error
    assert re.fullmatch(r"step 2\n.*\[Job 1 ended with exit status 1.\]", last.text, re.DOTALL)


@pytest.mark.parametrize(
    ("line", "background"),
    [
        (left_behind(FAILING_SERVER), False),
        (f"({python(FAILING_SERVER)} &)", False),
        (python(FAILING_SERVER), True),
        (f"({python(FAILING_SERVER)} &)", True),
    ],
    ids=["left behind", "by a subshell", "background", "by a subshell in the background"],
)
async def test_a_server_is_a_job_with_a_log_and_an_address(agent, line, background):
    text = await agent.text("bash", command=line, background=background)
    assert "job 1" in text
    port = int(re.search(r"localhost:(\d+)", await read_until(agent, "http://", text))[1])
    socket.create_connection(("127.0.0.1", port)).close()
    await read_until(agent, "ZeroDivisionError")
    assert (await agent.text("job", id=1, stop=True)).endswith("[Job 1 was stopped as asked.]")
    assert not agent.jobs.running


@pytest.mark.parametrize(
    ("line", "background"),
    [
        (f"({SLEEPER}; true) & until [ -e *.pid ]; do sleep 0.01; done; kill $!", False),
        (f"nohup {SLEEPER} >log 2>&1 &", False),
        (f"({DAEMON} {SLEEPER} >/dev/null 2>&1 &)", False),
        (f"set -m; {SLEEPER} >/dev/null 2>&1 &", False),
        (f"trap '' TERM HUP; {DAEMON} {SLEEPER} & wait", True),
        (SLEEPER, True),
    ],
    ids=["with & orphaned", "with & nohup", "with & setsid", "with & set -m", "with & deaf", "background"],
)
async def test_stop_ends_the_whole_tree(agent, workspace, monkeypatch, line, background):
    monkeypatch.setattr("agent_server.processes.jobs.STOP_GRACE_S", 0.05)
    assert "job 1" in await agent.text("bash", command=line, background=background)
    [sleeper] = await noted_processes(workspace, 1)
    assert not (await agent.call("job", id=1, stop=True)).is_error
    assert not is_alive(sleeper)


@not_on_windows("signals")
async def test_a_stopped_job_has_time_to_tidy_up(agent, workspace):
    line = "trap 'sleep 0.2; touch tidy; exit' TERM; echo up; sleep 300 & wait"
    await read_until(agent, "up\n", await agent.text("bash", command=line, background=True))
    await agent.call("job", id=1, stop=True)
    assert (workspace / "tidy").exists()


async def test_a_background_program_reads_what_is_typed(agent):
    line = python('print("ready"); print(input()[::-1]); raise SystemExit(3)')
    await read_until(agent, "ready", await agent.text("bash", command=line, background=True))
    text = await agent.text("job", id=1, input="é 中", wait_s=60, to_end=True)
    assert text.endswith("中 é\n[Job 1 ended with exit status 3.]")


@not_on_windows("pseudo-terminals")
async def test_a_repl_a_password_prompt_and_ctrl_c_work(agent):
    repl = f"{sys.executable} -Sq"
    await read_until(agent, ">>>", await agent.text("bash", command=repl, background=True))
    for typed, answer in [
        ("6 * 7", "42"),
        ("import getpass; print(len(getpass.getpass('Pass' + 'word:')) * 111)", "Password:"),
        ("secret", "666"),
        ("import time; print('a' + 'sleep'); time.sleep(300)", "asleep"),
        ("\x03", "KeyboardInterrupt"),
        ("raise SystemExit(3)\n", "Job 1 ended with exit status 3"),
    ]:
        assert "secret" not in await read_until(agent, answer, await agent.text("job", id=1, input=typed))


async def test_input_asks_and_waiting_or_stopping_does_not(agent):
    await agent.call("bash", command="cat", background=True)
    rules = [Rule(tool="bash", pattern="ls"), Rule(tool="job", pattern="*")]
    for mode in ("ask", "edit"):
        approval = await agent.approval("job", mode, rules, id=1, input="ls\x04")
        assert (approval.command, approval.reason) == ("ls^D", "Type this into job 1 (“cat”)?")
    assert await agent.approval("job", id=1) is await agent.approval("job", id=1, stop=True) is None
    for input, problem in [
        ({"id": 7}, r"no job 7. Still running: job 1 \(`cat`\)"),
        ({"id": 1, "input": "x" * 5000}, "lines of up to"),
        ({"id": 1, "input": "x", "stop": True}, "either"),
    ]:
        with pytest.raises(ToolError, match=problem):
            await agent.call("job", **input)


async def test_a_timeout_ends_a_background_job_and_a_cancelled_wait_does_not(agent, monkeypatch):
    await agent.call("bash", command=python(SLEEP), background=True, timeout_s=200)
    waiting = asyncio.create_task(agent.call("job", id=1, wait_s=100))
    await asyncio.sleep(0.02)
    waiting.cancel()
    await asyncio.wait([waiting])
    assert agent.jobs.running
    loop = asyncio.get_running_loop()
    now = loop.time
    monkeypatch.setattr(loop, "time", lambda: now() + 200)
    await read_until(agent, "was stopped after 200 s")


async def test_a_background_command_that_fails_at_once_is_no_job(agent, monkeypatch):
    monkeypatch.setattr(bash, "BACKGROUND_WAIT_S", 60)
    monkeypatch.setattr(job, "_PAUSE_S", 60)
    assert await agent.text("bash", command="echo no; exit 2", background=True) == "no\n[Exit status 2.]"


async def test_a_flooding_job_has_a_bounded_log(agent, put, home, monkeypatch):
    monkeypatch.setattr("agent_server.processes.command_log._JOB_FILE_BYTES", 1 << 20)
    await agent.call("bash", command=left_behind(WAIT_FOR_GO + flood(20)))
    put("go")
    await agent.jobs.find(1).command.ended
    text = await agent.text("job", id=1)
    assert len(text) < 31_000 and text.endswith("end\n[Job 1 has ended.]")
    assert [file.stat().st_size for file in home.glob("outputs/*/*")] == [1 << 20]


async def test_no_editor_or_pager_waits(agent, monkeypatch):
    need_program("git")
    for name in ("EDITOR", "VISUAL", "GIT_EDITOR", "PAGER", "GIT_PAGER"):
        monkeypatch.setenv(name, "sleep 300 #")
    script = """set -e; git init -qb main; git config user.name A; git config user.email a@example.com
        git config sequence.editor 'sleep 300 #'; git config pager.log 'sleep 300 #'
        echo 1 >a; git add a; git commit -qm one; git commit -q --amend
        git checkout -qb side; echo 2 >a; git commit -qam two
        git checkout -q main; echo 3 >a; git commit -qam three; git checkout -q side
        git rebase main || true; echo 4 >a; git add a; git rebase --continue; git rebase -i main"""
    assert not (await agent.call("bash", command=script, timeout_s=60)).is_error
    text = await agent.text("bash", command="git log --format=%s; sleep 300", background=True)
    await read_until(agent, "one\n", text)
    assert agent.jobs.find(1).command.log.text_after(0) == "two\nthree\none\n"


async def test_a_warning_between_progress_bars_is_kept(agent):
    bar = r"for i in {1..3000}; do printf '\r[####    ] %d/3000' $i; done; echo"
    text = await agent.text("bash", command=f"{bar}; echo 'warning: low'; {bar}")
    assert text == "[####    ] 3000/3000\nwarning: low\n[####    ] 3000/3000\n"


async def test_workdir_is_used_shown_and_judged_like_a_cd(agent, put, workspace):
    put("my web/.env", "KEY=1")
    put("my web/a.txt")
    assert await agent.text("bash", command=PWD, workdir="my web/") == f"{workspace.as_posix()}/my web\n"
    with pytest.raises(ToolError, match="not a folder"):
        await agent.call("bash", command="pwd", workdir="missing")
    asked = await agent.approval("bash", command="mkdir b", workdir="my web")
    assert asked.command == "cd 'my web' && mkdir b"
    assert not await agent.approval("bash", rules=asked.rules, command="mkdir b", workdir="my web")
    for workdir, line in [
        ("..", "cat a.txt"),
        ("my web", "cat .en*"),
        (str(workspace.parent), "true; cat a"),
    ]:
        assert await agent.approval("bash", rules=asked.rules, command=line, workdir=workdir)


async def test_a_wait_on_a_long_build_ends_with_its_new_output(agent, put, monkeypatch):
    monkeypatch.setattr("agent_server.tools.builtin.bash.DEFAULT_WAIT_S", 0.05)
    await agent.call("bash", command=python(f'{WAIT_FOR_GO}print("linking"); {SLEEP}'))
    put("go")
    assert await agent.text("job", id=1, wait_s=600) == "linking\n[Job 1 is still running.]"
