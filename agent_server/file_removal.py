"""Removes files that may be read-only, which Windows refuses to do. All of it blocks.

On Windows all hard links to a file share one read-only flag. Clearing it in order to remove one link would
change the others, which may be the objects of the user's repository.
"""

import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

_DELETE_ACCESS = 0x10000
_SHARE_ALL = 0x7
_OPEN_EXISTING = 3
_OPEN_LINK_ITSELF = 0x200000
_DISPOSITION_INFO_EX = 21
_DELETE_AT_ONCE_THOUGH_READ_ONLY = 0x13


def has_read_only_flag(path: Path) -> bool:
    """Whether Windows would refuse to remove or replace this file because it is read-only."""
    with suppress(FileNotFoundError):
        if sys.platform == "win32" and stat.S_ISREG(mode := path.lstat().st_mode):
            return not mode & stat.S_IWRITE
    return False


def remove_file(path: Path) -> None:
    if has_read_only_flag(path):
        if path.lstat().st_nlink > 1:
            _remove_ignoring_flag(path)
            return
        path.chmod(stat.S_IWRITE)
        try:
            path.unlink()
        except OSError:
            path.chmod(stat.S_IREAD)
            raise
    else:
        path.unlink()


def remove_tree(folder: Path) -> None:
    """What cannot be removed is left."""

    def try_again(_: object, path: str, __: object) -> None:
        with suppress(OSError):
            if has_read_only_flag(Path(path)):
                remove_file(Path(path))

    shutil.rmtree(folder, onerror=try_again)


def _remove_ignoring_flag(path: Path) -> None:
    """This needs Windows 10 of 2018, and a file system such as NTFS."""
    if sys.platform == "win32":
        import ctypes
        from ctypes import wintypes

        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateFileW.restype = wintypes.HANDLE
        flags = wintypes.DWORD(_DELETE_AT_ONCE_THOUGH_READ_ONLY)
        file = wintypes.HANDLE(
            kernel.CreateFileW(
                str(path), _DELETE_ACCESS, _SHARE_ALL, None, _OPEN_EXISTING, _OPEN_LINK_ITSELF, None
            )
        )
        if file.value == wintypes.HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        try:
            size = ctypes.sizeof(flags)
            if not kernel.SetFileInformationByHandle(file, _DISPOSITION_INFO_EX, ctypes.byref(flags), size):
                raise ctypes.WinError(ctypes.get_last_error())
        finally:
            kernel.CloseHandle(file)
