"""Small programs that stand in for real ones, on any system."""

import sys

from tests.support.jobs import python
from tests.support.windows_launcher import launcher


def stand_in(path, source):
    """Make a program of Python source. Return its file, whose name ends in .exe on Windows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform != "win32":
        path.write_text(f'#!/bin/sh\nexec {python(source)} "$@"\n')
        path.chmod(0o755)
        return path
    path = path.with_name(f"{path.name}.exe")
    path.write_bytes(launcher(f'"{sys.executable}" -S', source))
    return path
