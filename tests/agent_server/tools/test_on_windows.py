"""What only Windows does with names, open files, code pages and batch files."""

import json
import os
import sys
import threading

import pytest

from agent_server.processes.environment import environment_without
from agent_server.processes.start import ProcessPolicy, run_program, start_process
from agent_server.tools.tool import ToolError
from tests.support.agent import until
from tests.support.jobs import python

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def as_git_bash(path):
    return f"/{path.drive[0].lower()}{path.as_posix()[2:]}"


async def test_every_spelling_leads_to_the_same_file(agent, workspace):
    spellings = (
        as_git_bash,
        lambda path: f"\\\\?\\{path}",
        lambda path: f"{path}. ",
        lambda path: str(path).upper(),
    )
    for number, spell in enumerate(spellings):
        file = workspace / f"{number}.txt"
        assert not await agent.approval("write", "edit", path=spell(file), content="new")
        await agent.call("write", path=spell(file), content="new")
        assert file.read_text() == "new"


async def test_guarded_files_ask_in_every_spelling(agent, workspace):
    outside = as_git_bash(workspace.parent / "a.txt")
    for path in ("prod.env ", ".ENV.", ".env::$DATA", ".git./config", ".claude /settings.json.", outside):
        assert await agent.approval("write", "edit", path=path, content="new"), path


async def test_a_device_or_a_stream_is_not_written(agent, workspace):
    for path in ("nul", "src/con.txt", "notes.txt:hidden"):
        with pytest.raises(ToolError, match="Windows cannot have a file"):
            await agent.call("write", path=path, content="new")
    assert not list(workspace.iterdir())


async def test_an_edit_waits_for_an_open_file_and_then_says_why_not(agent, put, workspace):
    file = put("a.txt", "one")
    await agent.call("read", path="a.txt")
    with file.open() as held:
        with pytest.raises(ToolError, match="another program has it open"):
            await agent.call("edit", path="a.txt", old_text="one", new_text="two")
        assert list(workspace.iterdir()) == [file]
        threading.Timer(0.3, held.close).start()
        await agent.call("edit", path="a.txt", old_text="one", new_text="two")
    assert file.read_text() == "two"


async def test_python_prints_any_character(agent):
    command = f"exec '{sys.executable}' -c 'print(chr(233), chr(10003))'"
    assert (await agent.text("bash", command=command)).splitlines()[-1] == "é ✓"


async def test_a_console_program_is_asked_for_utf_8(agent):
    command = "exec " + python("import ctypes; print(ctypes.windll.kernel32.GetConsoleOutputCP())")
    assert (await agent.text("bash", command=command)).splitlines()[-1] == "65001"


async def test_a_command_has_no_console_window(agent):
    command = "exec " + python("import ctypes; print(ctypes.windll.kernel32.GetConsoleWindow())")
    assert (await agent.text("bash", command=command)).splitlines()[-1] == "0"


async def test_ctrl_c_for_a_job_is_refused(agent):
    await agent.call("bash", command="echo ready; read -r line", background=True)
    with pytest.raises(ToolError, match="Stop the job instead"):
        await agent.call("job", id=1, input="\x03")
    await agent.jobs.stop_all("by the test")


async def test_a_consoles_host_is_no_part_of_a_command(agent, workspace):
    source = "import os, sys; print(os.getpid(), flush=True); sys.stdin.read()"
    output, policy = [], ProcessPolicy(cwd=workspace, env=os.environ, owner=agent.children)
    child = start_process([sys._base_executable, "-Sc", source], policy, output.append)
    await until(lambda: output)
    assert await child._members() == [int(output[0])]
    await child.stop()


async def test_a_share_asks_and_then_works(agent, workspace):
    shared = f"//localhost/{workspace.drive[0]}${workspace.as_posix()[2:]}/a.txt"
    assert await agent.approval("write", "edit", path=shared, content="one")
    await agent.call("write", path=shared, content="one")
    assert await agent.approval("read", "edit", path=shared)
    await agent.call("edit", path=shared, old_text="one", new_text="two")
    assert (workspace / "a.txt").read_text() == "two"


async def test_a_path_of_more_than_260_characters(agent, workspace):
    path = "/".join(["a-folder-with-a-long-name"] * 12 + ["a.txt"])
    assert not await agent.approval("write", "edit", path=path, content="one")
    await agent.call("write", path=path, content="one")
    await agent.call("edit", path=path, old_text="one", new_text="two")
    assert "two" in await agent.text("read", path=f"\\\\?\\{workspace / path}")
    assert path in await agent.text("glob", pattern="**/*.txt")
    assert path in await agent.text("grep", pattern="two")


@pytest.mark.parametrize("argument", ["http://h/?a=1&b=2", "a | b > c", "50% of %PATH%", "a b\\", "é^!"])
async def test_a_batch_file_gets_its_arguments_as_text(put, workspace, argument):
    shim = put("my tools/show.cmd", '@"%PYTHON%" "%~dp0show.py" %*\r\n')
    put("my tools/show.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    environment = environment_without(frozenset()) | {"PYTHON": sys.executable}
    ran = await run_program(
        [os.fspath(shim), argument], ProcessPolicy(cwd=workspace, env=environment, owner=None)
    )
    assert json.loads(ran.output) == [argument]
