"""Commands for tests of jobs. Most are one Python program, which bash can run even under Wine."""

import shlex
import sys

import psutil

from tests.support.agent import until
from tests.support.needs import UNDER_WINE

# Git Bash would print C:/a as /c/a.
PWD = "pwd -W" if sys.platform == "win32" else "pwd"

# These are Python source.
SLEEP = "import time; time.sleep(300)"
NOTE_ID_AND_SLEEP = f'import os; open("%d.pid" % os.getpid(), "w").close(); {SLEEP}'
WAIT_FOR_GO = 'import os, time\nwhile not os.path.exists("go"): time.sleep(0.02)\n'
# It names its address nowhere, and answers each connection with a traceback in its log.
FAILING_SERVER = """
import socket, traceback
server = socket.create_server(("127.0.0.1", 0))
print("ready")
while True:
    with server.accept()[0]:
        try:
            1 / 0
        except ZeroDivisionError:
            traceback.print_exc()
"""


def flood(megabytes):
    """Python source that prints that many million bytes in short lines, and then "end"."""
    lines = 'b"y\\n" * 50_000'
    return f'import sys\nfor _ in range({megabytes * 10}): sys.stdout.buffer.write({lines})\nprint("end")'


def python(source):
    return f"{shlex.quote(sys.executable)} -Sc {shlex.quote(source)}"


def left_behind(source):
    """The shell exits, and the program runs on. Under Wine `&` hangs, so another program starts it."""
    if UNDER_WINE:
        argv = f'[sys.executable, "-Sc", bytes.fromhex("{source.encode().hex()}").decode()]'
        return python(f"import subprocess, sys; subprocess.Popen({argv}, stdout=1, stderr=2)")
    return f"{python(source)} &"


async def noted_processes(folder, count):
    """Wait for that many processes to note their ids. Each has a file, since appends can race on Windows."""
    await until(lambda: len(list(folder.glob("*.pid"))) == count)
    return [psutil.Process(int(file.stem)) for file in folder.glob("*.pid")]
