"""Starts, tracks and ends child processes on Windows. `posix.py` has the same interface.

The server joins a job object that kills its members when the server's handle to it closes, so whatever it
starts is a member from the first instant. Each tracked process also gets a job object of its own, by which it
can be ended alone.
"""

import asyncio
import ctypes
import errno
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from ctypes import wintypes
from functools import cache
from pathlib import Path

from protocol.batch_files import windows_command

assert sys.platform == "win32"

Process = subprocess.Popen[bytes]

_CREATE_SUSPENDED = 0x4
_PROCESS_TERMINATE_AND_SET_QUOTA = 0x101
_PROCESS_QUERY_LIMITED_INFORMATION = 0x1000
_PROCESS_ID_LIST = 3
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_END_PATIENCE_S = 2

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
for _function in (_kernel.CreateJobObjectW, _kernel.OpenProcess, _kernel.GetCurrentProcess):
    _function.restype = wintypes.HANDLE


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_sizes", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priority_and_scheduling", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_limits_and_peaks", ctypes.c_size_t * 4),
    )


class _ProcessIds(ctypes.Structure):
    _fields_ = (("assigned", wintypes.DWORD), ("listed", wintypes.DWORD), ("ids", ctypes.c_size_t * 1024))


def spawn(
    argv: Sequence[str], cwd: Path | None, env: Mapping[str, str], output: int, errors: int, flags: int = 0
) -> Process:
    if cwd and not cwd.exists():  # Windows would say only that some folder's name is invalid.
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(cwd))
    flags |= subprocess.CREATE_NO_WINDOW
    command = windows_command(argv)
    return subprocess.Popen(
        command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=output, stderr=errors, creationflags=flags
    )


def kill(process: Process) -> None:
    """Kill an untracked process."""
    process.kill()


def open_terminal() -> tuple[int, int] | None:
    """Windows has no pseudo-terminal of this kind, so the process gets pipes."""
    return None


class ProcessTracker:
    def __init__(self) -> None:
        self._jobs: dict[Process, wintypes.HANDLE] = {}
        self._lock = threading.Lock()  # One thread must not close a handle that another is using.

    def start(
        self, argv: Sequence[str], cwd: Path | None, env: Mapping[str, str], output: int, errors: int
    ) -> Process:
        import psutil

        _join_job_that_dies_with_us()
        # It starts suspended, as Git's bash.exe at once starts the real shell, which must join the job too.
        process = spawn(argv, cwd, env, output, errors, _CREATE_SUSPENDED)
        try:
            handle = _handle(_kernel.OpenProcess(_PROCESS_TERMINATE_AND_SET_QUOTA, False, process.pid))
            try:
                self._jobs[process] = _job_with(handle)
            finally:
                _kernel.CloseHandle(handle)
            psutil.Process(process.pid).resume()
        except BaseException:
            process.kill()
            raise
        return process

    def release(self, process: Process) -> None:
        """The job object stays open while it has members, so that they can be ended later."""
        self.members(process)

    def has_surely_ended(self, process: Process) -> bool:
        return process not in self._jobs

    def members(self, process: Process) -> list[int]:
        """A job object that is found empty is closed."""
        with self._lock:
            if not (job := self._jobs.get(process)):
                return []
            if not (found := _members_of(job)):
                _kernel.CloseHandle(self._jobs.pop(process))
            return found

    def end(self, processes: Sequence[Process], grace_s: float = 0) -> None:
        """Windows cannot ask a process to end, so there is no grace."""
        with self._lock:
            for job in filter(None, map(self._jobs.get, processes)):
                _kernel.TerminateJobObject(job, 1)
        # That only begins to end them. Until they have gone, they hold their files and ports.
        deadline = time.monotonic() + _END_PATIENCE_S
        for process in processes:
            while self.members(process) and time.monotonic() < deadline:
                time.sleep(0.005)

    async def aclose(self) -> None:
        if self._jobs:
            await asyncio.to_thread(self.end, list(self._jobs))


def _members_of(job: wintypes.HANDLE) -> list[int]:
    """The host of a hidden console is left out. It outlives the console's last program for a moment."""
    found = _ProcessIds()
    listed = _kernel.QueryInformationJobObject(
        job, _PROCESS_ID_LIST, ctypes.byref(found), ctypes.sizeof(found), None
    )
    if not (listed or found.listed):  # A list that is too long fails too, but is still filled in.
        raise ctypes.WinError(ctypes.get_last_error())
    return [pid for pid in found.ids[: found.listed] if not _is_console_host(pid)]


def _is_console_host(pid: int) -> bool:
    process = wintypes.HANDLE(_kernel.OpenProcess(_PROCESS_QUERY_LIMITED_INFORMATION, False, pid))
    if not process:
        return False
    name = ctypes.create_unicode_buffer(wintypes.MAX_PATH)
    _kernel.QueryFullProcessImageNameW(process, 0, name, ctypes.byref(wintypes.DWORD(len(name))))
    _kernel.CloseHandle(process)
    return name.value.lower().endswith("\\system32\\conhost.exe")


@cache
def _join_job_that_dies_with_us() -> None:
    job = _job_with(_handle(_kernel.GetCurrentProcess()))
    limits = _ExtendedLimits(flags=_KILL_ON_JOB_CLOSE)
    size = ctypes.sizeof(limits)
    _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size))


def _job_with(process: wintypes.HANDLE) -> wintypes.HANDLE:
    job = _handle(_kernel.CreateJobObjectW(None, None))
    _checked(_kernel.AssignProcessToJobObject(job, process))
    return job


def _handle(result: int | None) -> wintypes.HANDLE:
    return wintypes.HANDLE(_checked(result))


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
