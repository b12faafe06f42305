"""The peak memory of a process tree, read from /proc: psutil would scan every process on each look."""

import re
import threading
from contextlib import suppress
from pathlib import Path


class PeakMemory:
    """The highest sum, in MiB, of the peak resident sets of the processes that are alive at one time."""

    def __init__(self, pid: int, every_s: float) -> None:
        self._mib = 0.0
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, args=(pid, every_s))
        self._watcher.start()

    def finish(self) -> float:
        self._stop.set()
        self._watcher.join()
        return self._mib

    def _watch(self, pid: int, every_s: float) -> None:
        while not self._stop.wait(every_s):
            self._mib = max(self._mib, _tree_kib(str(pid), b"") / 1024)


def _tree_kib(pid: str, parents_command: bytes) -> int:
    total, process = 0, Path("/proc", pid)
    with suppress(OSError):  # it has just ended
        command = (process / "cmdline").read_bytes()
        peak = re.search(rb"VmHWM:\s*(\d+)", (process / "status").read_bytes())
        if peak and command != parents_command:  # between fork and exec, a child shows its parent's memory
            total = int(peak[1])
        for children in process.glob("task/*/children"):
            total += sum(_tree_kib(child, command) for child in children.read_text().split())
    return total
