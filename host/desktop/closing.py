"""Closing the window while work goes on or something is unsaved: the questions, and the background."""

from PySide6.QtCore import QObject, QTimer

from host.desktop.look.dialog import Dialog
from host.desktop.startup.window_frame import WindowFrame
from host.desktop.state.workbench import Workbench
from host.desktop.status.notifications import Notifier

_LINGER_MS = (
    10_000  # For this long after the work has ended, its notification can still bring the window back.
)


class CloseGuard(QObject):
    def __init__(self, frame: WindowFrame, workbench: Workbench, notifier: Notifier) -> None:
        super().__init__(frame)
        self._frame, self._workbench, self._notifier = frame, workbench, notifier
        self._question: Dialog | None = None
        self._has_agreed_to_stop = False
        self.linger = QTimer(self, singleShot=True, interval=_LINGER_MS)
        self.linger.timeout.connect(self._quit_if_done)
        frame.may_close = self._may_close
        workbench.changed.connect(self._watch)

    async def wait_until_closed(self) -> None:
        """Return when Holdfast may exit. The window closes at once, and comes back if saving then fails."""
        frame = self._frame
        await frame.closed.wait()
        while frame.may_reopen and (problem := await self._workbench.prepare_to_quit()) and frame.may_reopen:
            if self._question:  # The window was closed again instead of answering.
                self._question.finished.disconnect()
                self._question.finish()
            frame.closed.clear()
            frame.bring_forward()
            self._question = self._ask_about_unsaved(problem)
            await frame.closed.wait()

    def _ask_about_unsaved(self, problem: str) -> Dialog:
        text = self.tr("If you quit now, whatever is unsaved is lost. Changes to your files stay.")
        dialog = Dialog(self._frame, self.tr("Holdfast could not finish saving"), f"{problem}\n\n{text}", 560)
        dialog.add_button(self.tr("Cancel"), "")
        dialog.add_button(self.tr("Quit without saving"), "quit")
        dialog.add_button(self.tr("Try again"), "again", "primary")
        dialog.finished.connect(self._answered_about_unsaved)
        dialog.open()
        return dialog

    def _answered_about_unsaved(self, answer: str) -> None:
        self._question = None
        if answer:
            (self._frame.quit if answer == "quit" else self._frame.close)()
        else:
            self._has_agreed_to_stop = self._workbench.is_quitting = False

    def _may_close(self) -> bool:
        if not self._workbench.working or self._frame.in_background or self._has_agreed_to_stop:
            return True
        if not self._question:
            self._question = self._ask()
        self._frame.bring_forward()
        return False

    def _ask(self) -> Dialog:
        text = self.tr(
            "Holdfast can go on in the background, and quit when all is done. "
            "A notification, or starting it again, brings the window back."
        )
        dialog = Dialog(self._frame, self.tr("Work is still running"), text, width=500)
        dialog.add_button(self.tr("Cancel"), "")
        dialog.add_button(self.tr("Stop and quit"), "stop")
        dialog.add_button(self.tr("Keep working"), "background", "primary")
        dialog.finished.connect(self._answered)
        dialog.open()
        return dialog

    def _answered(self, answer: str) -> None:
        self._question, working = None, self._workbench.working
        if answer == "background" and working:
            self._frame.go_to_background()
            asking = next((each for each in working if each.mark == "needs_you"), None)
            words = self.tr("Waiting for you") if asking else self.tr("Working in the background")
            self._notifier.show(asking or working[0], words)
        elif answer:
            self._has_agreed_to_stop = True
            self._frame.close()

    def _watch(self) -> None:
        if self._frame.in_background and not self._workbench.working:
            self.linger.start()

    def _quit_if_done(self) -> None:
        if self._frame.in_background and not self._workbench.working:
            self._frame.close()
