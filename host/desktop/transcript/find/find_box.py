"""The box that a phrase is typed into, for any text that can be searched."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from host.desktop.look import tokens as t
from host.desktop.look.controls import ENTER_KEYS, Caption, Card, FilterInput, IconButton
from host.desktop.look.theme import font, px

_LONGEST_PHRASE = 200


class FindBox(Card):
    """A search field with its buttons, which floats at the top right of what it searches."""

    stepped = Signal(int)  # Carries 1 for the next match, and -1 for the previous.
    closed = Signal()

    def __init__(self, over: QWidget, purpose: str, *, next_is_up: bool) -> None:
        super().__init__(radius=t.RADIUS_PANEL)
        self._over = over
        self.setParent(over)
        self.setAccessibleName(purpose)
        self.field = FilterInput(purpose)
        self.field.setMaxLength(_LONGEST_PHRASE)
        self.count = Caption("faint", font(t.TEXT_SMALL))
        icons = ("chevron-up", "chevron-down")
        self.to_next = IconButton(
            icons[not next_is_up], QCoreApplication.translate("FindBox", "Next match"), "Return"
        )
        self.to_previous = IconButton(
            icons[next_is_up], QCoreApplication.translate("FindBox", "Previous match"), "Shift+Return"
        )
        self.dismiss = IconButton("close", QCoreApplication.translate("FindBox", "Close find"), "Esc")
        self.to_next.clicked.connect(lambda: self.stepped.emit(1))
        self.to_previous.clicked.connect(lambda: self.stepped.emit(-1))
        self.dismiss.clicked.connect(self._dismiss)
        line = QHBoxLayout(self)
        line.setContentsMargins(*[t.SPACE_XS] * 4)
        line.setSpacing(0)
        line.addWidget(self.field, 1)
        line.addSpacing(t.SPACE_S)
        for part in (self.count, self.to_next, self.to_previous, self.dismiss):
            line.addWidget(part)
        over.installEventFilter(self)
        self.hide()

    def open(self) -> None:
        self._fit()
        self.show()
        self.raise_()
        self.field.setFocus()
        self.field.selectAll()

    def say(self, count: str, *, steps: bool) -> None:
        self.count.setText(count)
        self.count.setMinimumWidth(self.count.sizeHint().width() + t.SPACE_XS)
        self.to_next.setEnabled(steps)
        self.to_previous.setEnabled(steps)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.StyleChange):
            self._fit()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if closes := event.key() == Qt.Key.Key_Escape and self.isVisible():
                self._dismiss()
            return closes
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key goes on to the text underneath."""
        if event.key() in ENTER_KEYS:
            self.stepped.emit(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self._dismiss()

    def _dismiss(self) -> None:
        self._over.setFocus()
        self.hide()
        self.closed.emit()

    def _fit(self) -> None:
        width = min(px(380), self._over.width() - 2 * t.SPACE_L)
        height = px(t.CONTROL_HEIGHT) + 2 * t.SPACE_XS
        self.setGeometry(self._over.width() - width - t.SPACE_L, t.SPACE_XS, width, height)
