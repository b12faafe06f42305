"""Real buttons over the transcript: Copy on code, and what can be done from a prompt."""

from PySide6.QtCore import QCoreApplication, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from host.desktop.look import tokens as t
from host.desktop.look.controls import Button, IconButton
from host.desktop.transcript.drawing.document import RowPosition
from protocol.state import Row

CONFIRMS_MS = 1200


def prompt_actions() -> dict[str, tuple[str, str]]:
    """Return each prompt action's icon and label, by the action's name."""
    return {
        "undo": ("undo", QCoreApplication.translate("PromptBar", "Undo from here")),
        "edit": ("pencil", QCoreApplication.translate("PromptBar", "Edit and resend")),
        "fork": ("fork", QCoreApplication.translate("PromptBar", "Fork from here")),
        "review": ("diff", QCoreApplication.translate("PromptBar", "Review this turn")),
    }


class PromptBar(QWidget):
    chosen = Signal(str, object)  # Carries the action's name and the prompt's row.

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.row: Row | None = None
        self.buttons: dict[str, Button] = {}
        self._owner = parent
        self.setAccessibleName(self.tr("Actions for this prompt"))
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(0)
        for name, (icon, label) in prompt_actions().items():
            button = self.buttons[name] = IconButton(icon, label)
            button.ink = "faint"
            button.clicked.connect(lambda _=False, name=name: self.chosen.emit(name, self.row))
            line.addWidget(button)
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._owner.setFocus()
        else:
            super().keyPressEvent(event)


class CopyButton(IconButton):
    def __init__(self, parent: QWidget) -> None:
        super().__init__("copy", QCoreApplication.translate("CopyButton", "Copy code"))
        self.place: RowPosition | None = None
        self.setParent(parent)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keyboard copies code through a FocusStop.
        self._reset = QTimer(self, singleShot=True, interval=CONFIRMS_MS)
        self._reset.timeout.connect(lambda: self._look("copy", "faint"))
        self._look("copy", "faint")

    def put_on(self, place: RowPosition, panel: QRectF) -> None:
        """Move to the code block's top right, or as near to that as is in sight."""
        self.place = place
        size = self.sizeHint()
        top = min(max(panel.top() + 3, t.SPACE_S), panel.bottom() - size.height() - 3)
        self.setGeometry(round(panel.right()) - size.width() - 4, round(top), size.width(), size.height())
        self.show()

    def confirm(self) -> None:
        self._look("check", "good")
        self._reset.start()

    def _look(self, icon: str, ink: t.Ink) -> None:
        self.glyph, self.ink = icon, ink
        self.update()
