"""The installed commands, as a user runs them."""

import contextlib
import json
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil

from tests.support.polling import poll

SCRIPTS = Path(sysconfig.get_path("scripts"))
HOLDFAST = str(SCRIPTS / "holdfast")
AGENT_SERVER = str(SCRIPTS / "agent-server")
# On Windows, Ctrl+C goes to all the programs of a console, so its target needs a console of its own.
INTERRUPTIBLE = {"creationflags": subprocess.CREATE_NO_WINDOW} if sys.platform == "win32" else {}
_PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1])) and kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def holdfast(*arguments, cwd=None, input="", command=HOLDFAST, **options):
    return subprocess.run(
        [command, *map(str, arguments)],
        cwd=cwd,
        input=input,
        capture_output=True,
        encoding="utf-8",
        **options,
    )


def start_holdfast(*arguments, cwd=None, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([HOLDFAST, *map(str, arguments)], cwd=cwd, encoding="utf-8", **pipes, **options)


def press_ctrl_c(process):
    """The process must have been started with INTERRUPTIBLE."""
    if sys.platform == "win32":
        subprocess.run([sys.executable, "-Sc", _PRESS_CTRL_C, str(process.pid)], check=True)
    else:
        process.send_signal(signal.SIGINT)


def events(output):
    return [json.loads(line) for line in output.split("\n") if line]


def read_until(process, kind):
    """The events of a running `run --json`, up to the first of a kind."""
    seen = []
    while not seen or seen[-1]["type"] != kind:
        seen.append(json.loads(process.stdout.readline()))
    return seen


def wait_for(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (value := poll(condition)):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.005)
    return value


def children(process):
    """Leave out the host of the hidden console that Windows gives a process."""
    return [each for each in process.children() if "conhost.exe" not in command_line(each)]


def server_of(host):
    """On Windows it is no child of the host's command, which is only a launcher of Python."""
    found = (each for each in host.children(recursive=True) if command_line(each).endswith(" agent-server"))
    return next(found, None)


def command_line(process):
    with contextlib.suppress(psutil.Error, OSError):  # It is starting or ending.
        return " ".join(process.cmdline())
    return ""


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
