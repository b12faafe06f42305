"""Prints a hash of all that decides the packaging. CI checks the installers once for each value.

With `--wine`, the hash also covers the code and the tests that are particular to Windows.
"""

import ast
import hashlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

_PACKAGING = (
    *(".ci", "packaging", "tests/installers", "pyproject.toml", "holdfast_entry.py", "protocol/programs.py"),
    *(
        "agent_server/llm/local/child.py",
        "agent_server/processes/login_environment.py",
        "agent_server/processes/start.py",
        "host/client/server_process.py",
    ),
    *(
        f"host/desktop/startup/{name}.py"
        for name in ("entry", "application", "single_instance", "system_libraries")
    ),
)
_SOURCE = ("agent_server", "host", "protocol")
_FOR_WINDOWS = re.compile(rb"win32|[Ww]indows|Wine|WINE|sys\.platform|os\.name")
_ALWAYS_FOR_WINDOWS = ("agent_server/processes/", "tests/support/")


def fingerprint(root: Path) -> str:
    """Of other source, only what can be missed in freezing counts: outside modules, and data files."""
    contents = [(name, (root / name).read_bytes()) for name in _files(root, _PACKAGING)]
    source = _files(root, _SOURCE)
    modules = {module for name in source if name.endswith(".py") for module in _imports(root / name)}
    outside = sorted(module for module in modules if module.partition(".")[0] not in _SOURCE)
    data = [name for name in source if not name.endswith(".py")]
    return hashlib.sha256(repr((sys.version, contents, outside, data)).encode()).hexdigest()


def wine_fingerprint(root: Path) -> str:
    code = (name for name in _files(root, (*_SOURCE, "tests")) if name.endswith((".py", ".sh")))
    contents = [
        (name, text)
        for name in code
        if _FOR_WINDOWS.search(text := (root / name).read_bytes()) or name.startswith(_ALWAYS_FOR_WINDOWS)
    ]
    return hashlib.sha256(repr((fingerprint(root), contents)).encode()).hexdigest()


def _files(root: Path, places: tuple[str, ...]) -> list[str]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *places]
    names = subprocess.check_output(command, cwd=root, encoding="utf-8").split("\0")
    return sorted(name for name in names if (root / name).is_file())


def _imports(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


if __name__ == "__main__":
    chosen = wine_fingerprint if sys.argv[1:] == ["--wine"] else fingerprint
    print(chosen(Path(__file__).resolve().parents[1]))
