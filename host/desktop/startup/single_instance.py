"""One window for each user, HOLDFAST_HOME and display. A later launch hands its folder over and ends.

The first launch holds a lock. A later one leaves a request beside it, and whoever deletes that file deals
with it: the window, or its writer when the window has gone or hangs. So a launch always ends in a window.
"""

import hashlib
import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QLockFile, QSysInfo, QTimer

from host.desktop.startup.window_frame import WindowFrame
from host.desktop.state.preferences import preferences_file

_PATIENCE_S = 10
_ACTIVATION = "XDG_ACTIVATION_TOKEN"  # On Wayland, this token lets a launched program take the focus.


class SingleInstance:
    def __init__(self, patience_s: float = _PATIENCE_S) -> None:
        # A home folder can be shared by machines, and a window on another display is of no use here.
        display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY", "")
        screen = hashlib.sha256(os.fsencode(f"{QSysInfo.machineHostName()} {display}")).hexdigest()[:16]
        self._folder = preferences_file().with_name("launches") / screen
        self._patience_s = patience_s
        self._lock = QLockFile(str(self._folder / "lock"))
        self._lock.setStaleLockTime(0)  # The lock is stale when its process has gone, and never by age.

    def hand_over(self, folder: str | None) -> bool:
        """Offer the folder to a running window. If this returns False, this process should open its own."""
        request = self._folder / f"{time.time_ns()}-{os.getpid()}.json"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._is_held_elsewhere():
                return False
            draft = request.with_suffix(".draft")
            draft.write_text(json.dumps([folder, os.environ.get(_ACTIVATION)]), "ascii")
            draft.replace(request)
        except OSError:
            return False
        _let_the_window_take_the_focus()
        deadline = time.monotonic() + self._patience_s
        while request.exists() and time.monotonic() < deadline and self._is_held_elsewhere():
            time.sleep(0.02)
        return not _claim(request)

    def serve(self, window: WindowFrame, open_folder: Callable[[str], None]) -> None:
        """Take later launches until the window has closed for good."""
        if not self._lock.isLocked():
            return

        def take_requests() -> None:
            for request in () if window.closed.is_set() else sorted(self._folder.glob("*.json")):
                with suppress(OSError, ValueError):
                    folder, token = json.loads(request.read_bytes())
                    is_awaited = time.time() - request.stat().st_mtime < 2 * _PATIENCE_S
                    if _claim(request) and is_awaited:
                        if folder:
                            open_folder(folder)
                        if token:
                            os.putenv(_ACTIVATION, token)  # Qt reads the variable and removes it.
                        window.bring_forward()

        QFileSystemWatcher([str(self._folder)], window).directoryChanged.connect(take_requests)
        QTimer.singleShot(0, window, take_requests)
        # A window that could not save comes back after it has closed, and a launch may be waiting by then.
        window.shown.connect(lambda: QTimer.singleShot(0, window, take_requests))

    def release(self) -> None:
        self._lock.unlock()

    def _is_held_elsewhere(self) -> bool:
        return not self._lock.tryLock(0) and self._lock.error() == QLockFile.LockError.LockFailedError


def _claim(request: Path) -> bool:
    try:
        request.unlink()
    except OSError as error:  # Windows refuses while the other side reads the file.
        return not isinstance(error, FileNotFoundError)
    return True


def _let_the_window_take_the_focus() -> None:
    if sys.platform == "win32":
        import ctypes

        any_process = -1
        ctypes.windll.user32.AllowSetForegroundWindow(any_process)
