"""The top-level window. It holds the startup view at first, and then the main window."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from host.desktop.look import theme
from host.desktop.look.file_dialog import folder_name
from host.desktop.state.preferences import Preferences


class WindowFrame(QFrame):
    activated = Signal()
    shown = Signal()

    def __init__(self, preferences: Preferences) -> None:
        theme.choose(preferences.theme, preferences.zoom)
        super().__init__()
        self.preferences = preferences
        self.closed = asyncio.Event()
        self.may_close: Callable[[], bool] = lambda: True
        self.in_background = False  # If true, the window was closed, and the work goes on.
        self.may_reopen = True  # If false, the window stays closed even if something is unsaved.
        self._content: QWidget | None = None
        self._whole = QVBoxLayout(self)
        self._whole.setContentsMargins(0, 0, 0, 0)
        self.setMinimumSize(640, 520)
        if not self.restoreGeometry(preferences.geometry):
            self.resize(self.screen().availableSize().boundedTo(QSize(1180, 800)))

    def hold(self, content: QWidget) -> None:
        if self._content:
            self._content.hide()
            self._content.deleteLater()
        self._content = content
        self._whole.addWidget(content)
        content.resize(self.size())
        content.show()

    def name_after(self, folder: str) -> None:
        self.setWindowTitle(f"{folder_name(folder)} – Holdfast" if folder else "Holdfast")

    def quit(self) -> None:
        """Close at once and for good, whatever is running or unsaved."""
        self.may_reopen = False
        self.close()

    def go_to_background(self) -> None:
        self.in_background = True
        self.hide()

    def bring_forward(self) -> None:
        if not self.closed.is_set():
            self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
            self.show()
            self.raise_()
            self.activateWindow()

    def showEvent(self, event: QShowEvent) -> None:
        self.in_background = False
        self.shown.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(not self.may_reopen or self.may_close())
        if event.isAccepted():
            self.preferences.set_geometry(self.saveGeometry())
            self.closed.set()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.activated.emit()
