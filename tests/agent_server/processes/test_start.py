import ast
import asyncio
import os
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from agent_server.processes.children import Children
from agent_server.processes.start import ProcessPolicy, run_program, start_process
from tests.support.agent import until
from tests.support.commands import is_alive
from tests.support.needs import ROOT

BOTH_STREAMS = "import os, sys; os.write(1, b'out '); os.write(2, b'err '); sys.exit(3)"
SLEEPS = "import os, time; print(os.getpid(), flush=True); time.sleep(300)"


def python(source):
    return [sys.executable, "-S", "-c", source]


@pytest.fixture(params=["owned", "not owned"])
async def policy(request, workspace):
    children = Children()
    owner = children if request.param == "owned" else None
    yield lambda **more: ProcessPolicy(cwd=workspace, env=os.environ, owner=owner, **more)
    await children.aclose()


async def test_a_program_gives_its_status_and_output(policy):
    assert await run_program(python(BOTH_STREAMS), policy()) == (3, b"out ")
    assert await run_program(python(BOTH_STREAMS), policy(merge_errors=True)) == (3, b"out err ")


@pytest.mark.parametrize("ends_at_exit", [True, False])
async def test_input_and_output_larger_than_a_pipe_arrive_whole(policy, ends_at_exit):
    data, echo = (
        os.urandom(3 << 20),
        "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer)",
    )
    assert await run_program(python(echo), policy(output_ends_at_exit=ends_at_exit), data) == (0, data)


async def test_input_that_is_never_read_is_dropped(policy):
    assert await run_program(python("pass"), policy(), bytes(1 << 20)) == (0, b"")


async def test_a_process_can_be_talked_to_and_its_errors_kept_apart(policy):
    output, errors = [], []
    source = "import os; os.write(1, os.read(0, 9).upper()); os.write(2, os.read(0, 9))"
    child = start_process(python(source), policy(), output.append, errors.append)
    child.write(b"one")
    await until(lambda: output)
    child.write(b"two")
    assert await child.wait_for_output() == 0
    child.release()
    assert (output, errors) == ([b"ONE", b""], [b"two", b""])


async def test_stop_ends_a_process(policy):
    output = []
    child = start_process(python(SLEEPS), policy(), output.append)
    await until(lambda: output)
    await child.stop()
    assert await child.wait_for_output() != 0


async def test_a_timeout_gives_no_status(policy):
    assert (await run_program(python(SLEEPS), policy(), timeout_s=0)).status is None


async def test_a_cancel_stops_the_program(policy, workspace):
    file = workspace / "pid"
    source = (
        "import os, time; open('new', 'w').write(str(os.getpid())); os.rename('new', 'pid'); time.sleep(300)"
    )
    running = asyncio.create_task(run_program(python(source), policy()))
    await until(file.exists)
    process = psutil.Process(int(file.read_text()))
    running.cancel()
    await asyncio.wait([running])
    await until(lambda: not is_alive(process))
    assert running.cancelled()


async def test_a_program_that_cannot_start_leaves_no_pipe_open(policy):
    def fiftieth_free_descriptor():
        """Every system gives out the lowest numbers that are free."""
        with ExitStack() as stack:
            return max(stack.enter_context(Path(os.devnull).open()).fileno() for _ in range(50))

    before = fiftieth_free_descriptor()
    for _ in range(20):
        with pytest.raises(FileNotFoundError):
            start_process(["/no/such/program"], policy(), print, print)
    assert fiftieth_free_descriptor() <= before


def test_nothing_else_in_the_server_starts_a_process():
    starters = {"subprocess", "multiprocessing", "create_subprocess_exec", "create_subprocess_shell", "popen"}
    using = {
        file.relative_to(ROOT / "agent_server").as_posix()
        for file in (ROOT / "agent_server").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if starters & {getattr(node, field, None) for field in ("name", "module", "attr")}
    }
    # The relay is a program of its own. It starts the server itself, which must outlive it.
    assert {each for each in using if not each.startswith("processes/")} == {"remote/relay.py"}
