"""Makes `grep` faster by having ripgrep rule out the files that have no match.

Ripgrep decides nothing else. It is given the folders of our own walk, and names the files that it has read to
their end without a match. Every other file is searched as it would be without ripgrep: one that may match,
and also one that is binary, huge, a link or unreadable. So if ripgrep fails, only time is lost.
"""

import asyncio
import os
import sys
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from pathlib import Path

from agent_server.blocking import Checkpoint
from agent_server.processes.environment import environment_without
from agent_server.processes.start import ProcessPolicy, run_program
from agent_server.tools.builtin.ripgrep_pattern import ripgrep_pattern
from agent_server.workspace.git.program import find_program
from agent_server.workspace.walk import SearchedFolder
from protocol.programs import bundled_folders

_OPTIONS = (
    *("--no-config", "--no-ignore", "--hidden", "--max-depth=1", "--files-without-match", "--null"),
    "--path-separator=/",
    # Ripgrep holds a whole line in memory, and a file can be one line.
    *("--max-filesize=32M", "--no-mmap"),
)
_DOCUMENTS = (".ipynb", ".pdf")  # Their text is not in the bytes that ripgrep sees.
# A search that soon has enough matches ends after a small batch. Later batches are larger, to save starts.
_FIRST_BATCH_FILES, _LARGEST_BATCH_FILES = 500, 30_000
_BATCH_CHARS = 20_000 if sys.platform == "win32" else 100_000
_BATCHES_AT_ONCE = 2
_CHECK_EVERY_S = 0.05

_Batch = tuple[list[SearchedFolder], Future[set[str]]]


def find_ripgrep(workspace: Path) -> str | None:
    """An installer's own copy comes first."""
    return find_program("rg", workspace, bundled_folders())


class Ripgrep:
    """Searches below the folder `start`. This is used from a thread, and starts its processes on `loop`."""

    def __init__(
        self, program: str, start: Path, secret_variables: frozenset[str], loop: asyncio.AbstractEventLoop
    ) -> None:
        self._program = program
        self._policy = ProcessPolicy(cwd=start, env=environment_without(secret_variables), owner=None)
        self._loop = loop

    def rule_out(
        self, folders: Iterator[SearchedFolder], pattern: str, glob: str, checkpoint: Checkpoint
    ) -> Generator[tuple[SearchedFolder, list[str]], None, None]:
        """Each folder in turn, with the names of the files that may match. Close this to stop ripgrep."""
        if (loosened := ripgrep_pattern(pattern)) is None:
            yield from ((folder, folder.files) for folder in folders)
            return
        command = [self._program, *_OPTIONS, *_name_filter(glob), f"--regexp={loosened}", "--"]
        running: deque[_Batch] = deque()
        try:
            for batch in _batches(folders):
                asking = self._without_match(command, [f"./{each.prefix}" for each in batch if each.files])
                running.append((batch, asyncio.run_coroutine_threadsafe(asking, self._loop)))
                while running and (len(running) > _BATCHES_AT_ONCE or running[0][1].done()):
                    yield from _first_answer(running, checkpoint)
            while running:
                yield from _first_answer(running, checkpoint)
        finally:
            for _, answer in running:
                answer.cancel()

    async def _without_match(self, command: Sequence[str], folders: Sequence[str]) -> set[str]:
        if not folders:  # Ripgrep would search the working directory.
            return set()
        try:
            result = await run_program([*command, *folders], self._policy)
            listed = os.fsdecode(result.output)
        except (OSError, ValueError):
            return set()
        paths = listed.split("\0")[:-1]
        lowered = result.output.lower()
        if any(f"{ending}\0".encode() in lowered for ending in _DOCUMENTS):
            return {path for path in paths if not path.lower().endswith(_DOCUMENTS)}
        return set(paths)


def _name_filter(glob: str) -> list[str]:
    """This spares ripgrep files that are not wanted. If it reads the glob otherwise, it rules out fewer."""
    name = glob.rpartition("/")[2]
    is_clear = name == glob or not (glob.startswith("!") or "{" in glob.removesuffix(name))
    return [f"--glob={name}"] if name.strip("*") and is_clear else []


def _batches(folders: Iterator[SearchedFolder]) -> Iterator[list[SearchedFolder]]:
    batch: list[SearchedFolder] = []
    files, chars, most_files = 0, 0, _FIRST_BATCH_FILES
    for folder in folders:
        batch.append(folder)
        files += len(folder.files)
        chars += len(folder.prefix) + len(' "./"')
        if files >= most_files or chars >= _BATCH_CHARS:
            yield batch
            batch, files, chars, most_files = [], 0, 0, min(3 * most_files, _LARGEST_BATCH_FILES)
    yield batch


def _first_answer(
    running: deque[_Batch], checkpoint: Checkpoint
) -> Iterator[tuple[SearchedFolder, list[str]]]:
    batch, answer = running[0]
    while not wait([answer], _CHECK_EVERY_S).done:
        checkpoint()
    running.popleft()
    ruled_out = answer.result()
    for folder in batch:
        prefix = f"./{folder.prefix}"
        # Most folders have no match, which is quicker to find out for all their files at once.
        if ruled_out.issuperset((prefix + f"\0{prefix}".join(folder.files)).split("\0")):
            yield folder, []
        else:
            yield folder, [name for name in folder.files if prefix + name not in ruled_out]
