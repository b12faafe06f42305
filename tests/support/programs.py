"""Small programs that stand in for real ones, on any system."""

import io
import sys
import zipfile
from pathlib import Path

from tests.support.jobs import python


def stand_in(path, source):
    """Make a program of Python source. Return its file, whose name ends in .exe on Windows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform != "win32":
        path.write_text(f'#!/bin/sh\nexec {python(source)} "$@"\n')
        path.chmod(0o755)
        return path
    from pip._vendor import distlib

    # This is how pip makes a package's commands: a launcher, the name of Python, and then an archive.
    launcher = Path(distlib.__file__).with_name("t64.exe").read_bytes()
    with zipfile.ZipFile(script := io.BytesIO(), "w") as archive:
        archive.writestr("__main__.py", source)
    path = path.with_name(f"{path.name}.exe")
    path.write_bytes(launcher + f'#!"{sys.executable}" -S\n'.encode() + script.getvalue())
    return path
