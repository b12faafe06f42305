import asyncio
import os
import re
import stat
import sys
import tracemalloc
from pathlib import Path

import pytest

from agent_server.processes import output
from agent_server.tools.tool import ToolError
from tests.support.agent import until
from tests.support.jobs import PWD, WAIT_FOR_GO, flood, left_behind, python
from tests.support.needs import not_on_windows


def count_to(last):
    return f'print("\\n".join(map(str, range(1, {last} + 1))))'


async def test_output_status_and_folder(agent, workspace):
    text = await agent.text("bash", command=f"{PWD}; echo é >&2; echo 'a\\b'")
    assert text == f"{workspace.as_posix()}\né\na\\b\n"
    assert await agent.text("bash", command="true") == "[No output.]"
    failed = await agent.call("bash", command="echo no; exit 3")
    assert (failed.is_error, failed.text) == (True, "no\n[Exit status 3.]")


@not_on_windows("signals")
async def test_a_signal_is_named(agent):
    assert await agent.text("bash", command="kill -9 $$") == "[Ended by signal 9.]"


async def test_there_is_no_input(agent):
    assert await agent.text("bash", command="cat; read -r x || echo eof") == "eof\n"


@not_on_windows("pseudo-terminals")
async def test_there_is_no_terminal(agent):
    assert await agent.text("bash", command="(: </dev/tty) 2>/dev/null || echo none") == "none\n"


async def test_a_command_may_be_longer_than_an_argument_may(agent):
    size = 40_000 if sys.platform == "win32" else 140_000  # Their limits are 32 K and 128 K.
    assert int(await agent.text("bash", command=f"long='{'x' * size}'; echo ${{#long}}")) == size


async def test_provider_keys_are_removed_and_the_rest_is_kept(agent, monkeypatch):
    monkeypatch.setenv("WORK_KEY", "hidden-value")
    monkeypatch.setenv("MINE", "kept-value")
    source = 'import os; print([v for v in os.environ.items() if "hidden-v" in v[1] or "kept-v" in v[1]])'
    assert await agent.text("bash", command=python(source)) == "[('MINE', 'kept-value')]\n"


async def test_terminal_codes_and_stray_bytes_become_plain_text(agent):
    command = r"printf '\033[31mred\033[0m\0\377\r\n\033]0;title\a1%%\r2%%'"
    assert await agent.text("bash", command=command) == "red\ufffd\n2%"


async def test_output_streams_while_the_command_runs(agent, put):
    command = r"printf 'one\344\270'; " + python(WAIT_FOR_GO + "os.write(1, bytes([0o255]))")
    task = asyncio.create_task(agent.call("bash", command=command))
    await until(lambda: agent.updates)
    assert agent.updates == ["one"]
    put("go")
    assert (await task).text == "".join(agent.updates) == "one中"


@pytest.mark.parametrize("size", [9_999, 10_001, 25_000, 30_000])
async def test_output_up_to_the_limit_is_whole(agent, put, home, size):
    content = "".join(f"{number}é" for number in range(size)).encode()[:size].decode(errors="ignore")
    put("a", content)
    assert await agent.text("bash", command="cat a") == content
    assert not (home / "outputs").exists()


async def test_long_output_keeps_its_ends_and_names_a_file_that_may_be_read(agent):
    text = await agent.text("bash", command=python(count_to(200_000)))
    assert text.startswith("1\n2\n")
    assert text.endswith("199999\n200000\n")
    assert len(text) < 31_000
    file = Path(re.search(r"whole output is in (.+)\]", text)[1])
    assert file.read_text().split() == [str(number) for number in range(1, 200_001)]
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (file, file.parent)]
    assert sys.platform == "win32" or modes == [0o600, 0o700]
    assert await agent.approval("read", path=str(file)) is None
    assert await agent.approval("grep", path=str(file), pattern="1") is None
    assert await agent.approval("read", path=f"{file.parent}/../config.toml")
    assert await agent.approval("grep", path=f"{file.parent}/../another-conversation", pattern="1")


async def test_a_flood_is_bounded_in_memory_on_screen_and_on_disk(agent, put, home, monkeypatch):
    monkeypatch.setattr(output, "_MAX_FILE_BYTES", 2 * output.MB)
    old = put(home / "outputs/other/output-old.txt")
    os.utime(old, (1000, 1000))
    tracemalloc.start()
    try:
        text = await agent.text("bash", command=python(flood(100)))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert "The first 2 MB are in" in text
    assert text.endswith("y\nend\n")
    assert [file.stat().st_size for file in home.glob("outputs/*/*")] == [2 * output.MB]
    assert peak < 3_000_000
    assert len("".join(agent.updates)) < 150_000


async def test_output_that_cannot_be_saved_does_not_fail_the_command(agent, put, home):
    put(home / "outputs", "in the way")
    result = await agent.call("bash", command=python(count_to(20_000)))
    assert not result.is_error
    assert "could not be saved" in result.text


async def test_a_missing_workspace_is_an_error_for_the_model(agent, workspace):
    workspace.rmdir()
    with pytest.raises(ToolError, match=r"No such file.*workspace"):
        await agent.call("bash", command="true")


async def test_a_background_job_may_go_on_printing(agent, put, workspace):
    await agent.call("bash", command=left_behind(f'{WAIT_FOR_GO}{count_to(100_000)}; open("done", "w")'))
    put("go")
    await until((workspace / "done").exists)


async def test_the_model_is_told_the_shell(agent):
    name = "Git Bash on Windows" if sys.platform == "win32" else "bash"
    assert f"Run a command in {name}," in agent.toolbox.definitions()[-2].description
