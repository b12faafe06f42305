"""Drives the real window, on the real server, with keys and clicks.

    @window_test
    async def test_it(home, provider, workspace):
        write_config(home, provider)
        provider.script(Reply("Hello."))
        async with open_window(workspace) as ui:
            await ui.ask("Hi")
            assert "Hello." in ui.text

A test fails on a Qt warning, an exception in a slot or a task, or a window that it leaves behind.
The platform is offscreen, unless HOLDFAST_TEST_QT_PLATFORM names another.
"""

import asyncio
import contextlib
import functools
import gc
import itertools
import os
import sys
import time
import traceback
from unittest import mock

import psutil
import pytest

from host.client.server_process import ServerProcess
from host.desktop.startup.system_libraries import missing_packages
from tests.support.needs import need
from tests.support.polling import poll

if missing := missing_packages():
    if os.environ.get("CI"):
        need(False, f"needs the packages {missing}")
    pytest.skip(f"needs the packages {missing}", allow_module_level=True)

from PySide6.QtCore import QEvent, QLocale, Qt, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QFileDialog,
    QLineEdit,
    QWidget,
)
from qasync import QEventLoop

from host.desktop.look import language, theme
from host.desktop.look.dialog import Overlay
from host.desktop.panels.subagent_panel import SubagentPanel
from host.desktop.startup.application import Application, show_window
from host.desktop.startup.window_frame import WindowFrame
from host.desktop.state.preferences import Preferences
from host.desktop.transcript.drawing.row_column import RowColumn

PATIENCE_S = float(os.environ.get("HOLDFAST_TEST_PATIENCE_S", 60))
# What the offscreen platform cannot do is no fault of the window.
_OFFSCREEN_LIMIT = "This plugin does not support"


@functools.cache
def application():
    platform = os.environ.get("HOLDFAST_TEST_QT_PLATFORM", "offscreen")
    if sys.platform == "win32":  # There, the offscreen platform finds no fonts by itself.
        os.environ["QT_QPA_FONTDIR"] = f"{os.environ['SYSTEMROOT']}/Fonts"
    with mock.patch.dict(os.environ, QT_QPA_PLATFORM=platform):
        return Application()


def window_test(test):
    """Run an async test on Qt's event loop. To pytest it is plain, so other loops are untouched."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        faults = []

        def on_message(kind, _, message):
            if kind != QtMsgType.QtDebugMsg and not message.startswith(_OFFSCREEN_LIMIT):
                faults.append(message)

        def on_exception(_, error, __):
            faults.append("".join(traceback.format_exception(error)))

        app = application()
        QLocale.setDefault(QLocale("en_US"))  # whatever the developer's is
        language.install("en")
        qInstallMessageHandler(on_message)
        try:
            with (
                mock.patch.object(sys, "excepthook", on_exception),
                asyncio.Runner(loop_factory=lambda: QEventLoop(app)) as runner,
            ):
                loop = runner.get_loop()
                loop.set_exception_handler(lambda _, context: faults.append(repr(context)))
                loop.call_later(2.5 * PATIENCE_S, _give_up, loop)
                runner.run(test(*args, **kwargs))
        finally:
            qInstallMessageHandler(None)
            app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            leaked = [repr(widget) for widget in app.topLevelWidgets() if widget.isVisible()]
            app.closeAllWindows()
            theme.choose("system", 100)
            set_dark(False)
            language.install("en")
            gc.collect()  # here, or another test's thread might be the one to free Qt's objects
            print(*faults, sep="\n")
        assert not faults
        assert not leaked

    return run


def _give_up(loop):
    """Fail a test that hangs, and show what it waits for. pytest's alarm cannot interrupt Qt's loop."""
    for task in asyncio.all_tasks(loop):
        print(task)
        waiting = task.get_coro()
        while frame := getattr(waiting, "cr_frame", None) or getattr(waiting, "ag_frame", None):
            traceback.print_stack(frame, limit=1, file=sys.stdout)
            waiting = getattr(waiting, "cr_await", None) or getattr(waiting, "ag_await", None)
        task.cancel()
    loop.call_later(5, _give_up, loop)


def set_dark(dark):
    """Announce a change of the system's theme."""
    scheme = Qt.ColorScheme.Dark if dark else Qt.ColorScheme.Light
    application().styleHints().colorSchemeChanged.emit(scheme)


async def until(condition, describe=str):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := poll(condition)):
        assert time.monotonic() < deadline, f"it never happened\n{describe()}"
        await asyncio.sleep(0.005)
    return result


async def settle():
    """Let pending layout and painting happen."""
    for _ in range(3):
        await asyncio.sleep(0.005)
        await until(_is_all_drawn)


def _is_all_drawn():
    """Rows are drawn in slices, and a busy machine needs more of them."""
    windows = QApplication.topLevelWidgets()
    columns = [each for window in windows for each in (window, *window.findChildren(RowColumn))]
    return not any(each.rows.behind for each in columns if isinstance(each, RowColumn))


def press(keys):
    """A key or chord, such as "Ctrl+N", to whatever has the focus."""
    chord = QKeySequence(keys)[0]
    QTest.keyClick(QApplication.focusWidget(), chord.key(), chord.keyboardModifiers())


def type_text(text):
    for character in text:
        if character.isascii():
            QTest.keyClicks(QApplication.focusWidget(), character)
        else:
            event = QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, character)
            QApplication.sendEvent(QApplication.focusWidget(), event)


def click(widget, point=None):
    assert widget.isVisible() and widget.isEnabled()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point or widget.rect().center())


def choose_in_menu(*labels):
    """In the menu that is open, and on into its submenus."""
    for label in labels:
        menu = QApplication.activePopupWidget()
        item = next(each for each in menu.actions() if each.text().partition("\t")[0] == label)
        menu.setActiveAction(item)
        if not item.menu():
            QTest.keyClick(menu, Qt.Key.Key_Return)


def nameless(window):
    return [
        widget
        for widget in window.findChildren(QWidget)
        if widget.isVisible()
        and (
            isinstance(widget, QAbstractButton | QLineEdit | QAbstractScrollArea)
            or widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        )
        and not (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))
    ]


def point_of(page, text):
    """Where the first `text` is, in the viewport of a transcript."""
    found = page.document().find(text)
    assert not found.isNull(), f"{text!r} is not in {page.toPlainText()!r}"
    cursor = QTextCursor(page.document())
    cursor.setPosition(found.selectionStart() + 1)
    return page.cursorRect(cursor).center()


def click_text(page, text):
    click(page.viewport(), point_of(page, text))


@contextlib.asynccontextmanager
async def shown(widget, width=800, height=500):
    """One widget as a window of its own."""
    widget.resize(width, height)
    widget.show()
    try:
        await until(widget.isActiveWindow)
        yield widget
    finally:
        widget.close()
        widget.deleteLater()


@contextlib.asynccontextmanager
async def open_window(folder, size=(1000, 700), early=None, reopen=False):
    """Notifications go to `ui.notified`, never to the desktop. An approval can be answered at once.

    `early` is called with the frame while that shows the startup view. With `reopen`, the window goes
    to the workspace's last conversation, as it does at a launch.
    """
    preferences = Preferences()
    language.install(preferences.language)
    frame = WindowFrame(preferences)
    if size:
        frame.resize(*size)
    if early:
        # Qt says that the frame is active before it takes the focus from an earlier window.
        once = Qt.ConnectionType.SingleShotConnection
        frame.activated.connect(lambda: (frame.focusWidget().setFocus(), early(frame)), once)
    window = await show_window(frame, folder and str(folder), ServerProcess())
    window.approval.clock = itertools.count().__next__
    ui = Driver(window)
    if reopen:
        window.workbench.reopen_last()
    try:
        await ui.until(lambda: window.workbench.models)
        await ui.activate()
        yield ui
    finally:
        frame.quit()
        await window.workbench.close()
        frame.deleteLater()


class Driver:
    """The window's features as attributes (`ui.composer`, `ui.approval`...), and what a user does."""

    def __init__(self, window):
        self.main, self.window = window, window.frame
        self.statuses = []  # everything that the status bar has said
        window.workbench.changed.connect(lambda: self.statuses.append(self.state))
        self.notified = []
        window.notifier.show = lambda conversation, body: self.notified.append((conversation.title, body))

    def __getattr__(self, name):
        return getattr(self.main, name)

    @property
    def text(self):
        return self.transcript.toPlainText()

    @property
    def draft(self):
        return self.composer.editor.text()

    @property
    def state(self):
        return self.status.state.text()

    @property
    def notice(self):
        return f"{self.banner.title.text()}\n{self.banner.text.text()}" if self.banner.isVisible() else ""

    @property
    def dialog(self):
        return Overlay.covering(self.window)

    @property
    def subagent(self):
        return self.panels.current if isinstance(self.panels.current, SubagentPanel) else None

    @property
    def marks(self):
        return {line.text: line.mark for line in self.sidebar.entries.lines if line.conversation}

    async def until(self, condition):
        return await until(
            condition, lambda: f"{self.state}\n{self.notice}\n{self.text}\n{self.workbench.log_end}"
        )

    async def activate(self):
        self.window.activateWindow()  # there may be no window manager to do it
        await self.until(self.window.isActiveWindow)

    async def choose_file(self, path):
        """In the file dialog that is open."""
        dialog = next(each for each in self.window.findChildren(QFileDialog) if each.isVisible())
        await self.until(dialog.isActiveWindow)
        press("Ctrl+A")
        type_text(str(path))
        dialog.accept()
        await settle()
        await self.activate()

    async def crash_server(self):
        await self.until(lambda: self.workbench.server_state == "ready")
        client = self.workbench.client
        process = client.process
        psutil.Process(process.pid).kill()
        await self.until(lambda: client.process is not process or self.workbench.server_state == "down")

    async def sees(self, text):
        await self.until(lambda: text in self.text)

    async def idle(self):
        await self.until(lambda: self.workbench.current.control.status == "idle" and _is_all_drawn())

    async def send(self, prompt):
        """Returns when the server has taken the prompt, and shows it."""
        before = self.transcript.rows.ids[-1:]
        type_text(prompt)
        press("Return")
        await self.until(lambda: not self.draft and self.transcript.rows.ids[-1:] != before)

    async def ask(self, prompt):
        """Returns when the turn has ended."""
        ended = []
        workbench = self.workbench
        workbench.wants_attention.connect(note := lambda: ended.append(True))
        await self.send(prompt)
        await self.until(lambda: ended)
        await self.idle()
        workbench.wants_attention.disconnect(note)

    async def asked(self, text):
        """Wait for an approval that shows `text`."""
        card = self.approval
        await self.until(lambda: card.isVisible() and text in card.detail.toPlainText() + card.diff.text())

    def entry_point(self, text):
        index = self.sidebar.entries.index([line.text for line in self.sidebar.entries.lines].index(text))
        self.sidebar.list.scrollTo(index)
        return self.sidebar.list.visualRect(index).center()

    def click_entry(self, text):
        click(self.sidebar.list.viewport(), self.entry_point(text))

    async def pick(self, picker, label):
        click(picker)
        await settle()
        choices = picker.popover.list
        index = choices.model().index([each.label for each in choices.shown].index(label))
        click(choices.viewport(), choices.visualRect(index).center())
        await self.until(lambda: picker.text() == label)
