"""Large workspaces and files. They are made once and kept: about 3.5 GB in all."""

import shutil
from collections.abc import Callable
from pathlib import Path

NEEDLE = "needle_7f3a"
LINE_BYTES = 100
_FILES_IN_A_FOLDER = 20
_FOLDERS_IN_A_PACKAGE = 50
_IGNORED = "node_modules/\n__pycache__/\n*.py[co]\n/build\n/dist\n*.log\n!keep.log\n.venv/\n.DS_Store\n"
_LINES_IN_A_WRITE = 10_000


def source_name(number: int) -> str:
    folder = number // _FILES_IN_A_FOLDER
    return f"packages/part_{folder // _FOLDERS_IN_A_PACKAGE:03}/src/topic_{folder:05}/module_{number:06}.py"


def source_tree(cache: Path, files: int) -> Path:
    """Sources of 2 KB under a .gitignore. The last one ends with the needle, on line 61."""

    def make(folder: Path) -> None:
        (folder / ".gitignore").write_text(_IGNORED)
        for number in range(files - 1):
            path = folder / source_name(number)
            path.parent.mkdir(parents=True, exist_ok=True)
            text = "".join(
                f"def handle_{number}_{n}(event):\n    return event.next({n}) or None\n" for n in range(30)
            )
            path.write_text(text + f"{NEEDLE} = 1\n" * (number == files - 2))

    return _kept(cache / f"tree-{files}", make)


def log_line(number: int) -> str:
    return f"{number:09} INFO request handled in good time, nothing needs attention".ljust(
        LINE_BYTES - 1, "."
    )


def big_files(cache: Path, size: int) -> Path:
    """A folder with lines.log, and with the same text as one-line.log. Both end with the needle."""

    def make(folder: Path) -> None:
        with (folder / "lines.log").open("w") as lines, (folder / "one-line.log").open("w") as one_line:
            for first in range(1, size // LINE_BYTES, _LINES_IN_A_WRITE):
                text = "".join(f"{log_line(first + n)}\n" for n in range(_LINES_IN_A_WRITE))
                lines.write(text)
                one_line.write(text.replace("\n", " "))
            lines.write(NEEDLE)
            one_line.write(NEEDLE)

    return _kept(cache / f"files-{size}", make)


def _kept(folder: Path, make: Callable[[Path], None]) -> Path:
    if not folder.exists():
        unfinished = folder.with_name(f"{folder.name}-unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        # A repository of its own, or the checkout's .gitignore would hide it.
        (unfinished / ".git").mkdir(parents=True)
        make(unfinished)
        unfinished.rename(folder)
    return folder
