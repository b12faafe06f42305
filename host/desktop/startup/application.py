"""The application, its event loop and its orderly end."""

import asyncio
import contextlib
import signal
import sys
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication
from qasync import QEventLoop  # type: ignore[import-untyped]

from host.client.server_process import ServerProcess
from host.desktop.look import language, theme
from host.desktop.look.icons import app_icon
from host.desktop.startup.single_instance import SingleInstance
from host.desktop.startup.startup_view import StartupView
from host.desktop.startup.window_frame import WindowFrame
from host.desktop.state.preferences import Preferences
from host.desktop.warmup import load_main_window_modules
from protocol.memory import allocate_sparingly, loading

if TYPE_CHECKING:
    from host.desktop.main_window import MainWindow

_FIRST_FRAME_S = 0.1  # The wait is limited, because a window that starts minimised is never drawn.


class Application(QApplication):
    def __init__(self) -> None:
        allocate_sparingly()
        super().__init__(["holdfast"])
        self.setApplicationName("Holdfast")
        self.setDesktopFileName("holdfast")  # This is Wayland's app id.
        self.setQuitOnLastWindowClosed(False)
        self.setWindowIcon(app_icon())
        theme.follow_system(self)

    def event(self, event: QEvent) -> bool:
        # Quit comes from the dock, but the event loop must last until the server has ended.
        if event.type() == QEvent.Type.Quit:
            for frame in self._frames():
                # A question would hold up logging out.
                (frame.quit if self.isSavingSession() else frame.close)()
            return True
        # On macOS, starting a program that already runs only activates it.
        if event.type() == QEvent.Type.ApplicationActivate and sys.platform == "darwin":
            for frame in self._frames():
                if frame.in_background:
                    frame.bring_forward()
        return super().event(event)

    def _frames(self) -> list[WindowFrame]:
        return [each for each in self.topLevelWidgets() if isinstance(each, WindowFrame)]


def run_application(folder: str | None, process: ServerProcess) -> int:
    instance = SingleInstance()
    if instance.hand_over(folder):
        process.input.close()
        process.reap()
        return 0
    application = Application()
    with asyncio.Runner(loop_factory=lambda: QEventLoop(application)) as runner:
        runner.run(_run(folder, process, instance))
    instance.release()
    return 0


async def show_window(frame: WindowFrame, folder: str | None, process: ServerProcess) -> "MainWindow":
    """Show the frame with the startup view, and put the main window in its place once that has loaded."""
    startup_view = StartupView(folder or "")
    editor = startup_view.editor

    @cache
    def main_window() -> "MainWindow":
        from host.desktop.main_window import MainWindow
        from host.desktop.state.workbench import Workbench

        workbench = Workbench(folder)
        workbench.client.start(process)
        return MainWindow(frame, workbench, *startup_view.hand_over())

    startup_view.needs_main_window.connect(lambda: main_window())
    frame.name_after(folder or "")
    frame.hold(startup_view)
    editor.setFocus()
    frame.show()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_FIRST_FRAME_S):
            await startup_view.drawn.wait()
    await load_main_window_modules()
    while editor.composing and frame.isVisible():  # noqa: ASYNC110 - moving the box would cut the word short
        await asyncio.sleep(_FIRST_FRAME_S)
    return main_window()


async def _run(folder: str | None, process: ServerProcess, instance: SingleInstance) -> None:
    preferences = Preferences()
    language.install(preferences.language)
    frame = WindowFrame(preferences)
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, frame.quit)
    with loading():
        window = await show_window(frame, folder, process)
    workbench = window.workbench
    try:
        workbench.reopen_last()
        instance.serve(frame, lambda folder: workbench.open_folder(folder, resume=frame.in_background))
        await window.close_guard.wait_until_closed()
    finally:
        await workbench.close()
