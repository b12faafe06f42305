"""Makes a Windows program of Python source. `packaging/wine` uses this too, and has only pip."""

import io
import zipfile
from pathlib import Path


def launcher(interpreter, source):
    """This is how pip makes a package's commands: a launcher, Python's command line, and then an archive."""
    from pip._vendor import distlib

    with zipfile.ZipFile(script := io.BytesIO(), "w") as archive:
        archive.writestr("__main__.py", source)
    program = Path(distlib.__file__).with_name("t64.exe").read_bytes()
    return program + f"#!{interpreter}\n".encode() + script.getvalue()
