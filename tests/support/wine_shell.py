"""Runs a test's own script under Wine, where Windows' bash cannot fork and has no programs such as rm.

Wine can start Linux's bash, which has them. The script's `git` is still Windows', so the repository is one
that a user there would have.
"""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.commands import wait_for

NO_SUBMODULES = "git submodule is a script that forks, which hangs under Wine"


def run_in_linux_bash(script, folder):
    import _winapi

    if "submodule" in script:
        pytest.skip(NO_SUBMODULES)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "script").write_bytes(f'git() {{ wine git.exe "$@"; }}\n{script}'.encode())
        whole = (
            f"cd {_on_linux(scratch)}; (cd {_on_linux(folder)} && bash $OLDPWD/script) </dev/null &>output; "
            "echo $? >ending; mv ending status"
        )
        # Wine gives no handle to a Linux program, so a file tells of its end.
        command = subprocess.list2cmdline(["Z:/bin/bash", "-c", whole])
        _winapi.CreateProcess(None, command, None, None, False, 0, None, None, subprocess.STARTUPINFO())
        wait_for(Path(scratch, "status").exists, 120)
        status, output = (Path(scratch, name).read_bytes() for name in ("status", "output"))
    assert int(status) == 0, output


def _on_linux(path):
    return shlex.quote(f"{os.environ['WINEPREFIX']}/dosdevices/c:{Path(path).as_posix()[2:]}")
