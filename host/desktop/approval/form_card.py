"""The card that puts a form to the user, one field at a time.

Its text box holds the focus: Up and Down move through the choices, and Enter answers. No choice is marked at
first, so an Enter that was meant for something else answers nothing.
"""

import sys
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent, QShortcut
from PySide6.QtWidgets import (
    QAbstractButton,
    QFrame,
    QHBoxLayout,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from host.desktop.look import tokens as t
from host.desktop.look.controls import (
    ENTER_KEYS,
    Button,
    Caption,
    Card,
    Input,
    Label,
    keys_in_words,
    paint_box,
)
from host.desktop.look.dialog import Overlay
from host.desktop.look.theme import font, px
from host.desktop.state.conversation_state import PendingForm
from host.desktop.transcript.content.code import revealed_text
from protocol.forms import Choice, FormAnswer, FormField
from protocol.wording import in_english

FOCUS_KEYS = "Ctrl+Shift+Space"
# On macOS, Option with a digit types a character, and Qt calls the Control key Meta.
_NUMBER_KEY = "Meta" if sys.platform == "darwin" else "Alt"
_NUMBERED_CHOICES = 9
_TALLEST = 260


class FormCard(Card):
    def __init__(self, composer: QWidget) -> None:
        super().__init__()
        self.setAccessibleName(self.tr("Question"))
        self._composer = composer
        self._pending: PendingForm | None = None
        self._marked = -1
        self.choices: list[_ChoiceRow] = []
        self.progress = Caption("faint", font(t.TEXT_SMALL))
        self.message = Label(ink="muted", face=font(t.TEXT_SMALL))
        self.prompt = Label(face=font(t.TEXT_BODY, bold=True))
        self.text = Input(self.tr("Type your answer"))
        self.send = Button(self.tr("Answer"), kind="primary", hint=keys_in_words("Return"))
        self.skip = Button(self.tr("Skip"), kind="outline", hint=keys_in_words(f"{_NUMBER_KEY}+0"))
        self._body = _FittedScrollArea()

        head = QHBoxLayout()
        head.addWidget(self.prompt, 1)
        head.addWidget(self.progress, alignment=Qt.AlignmentFlag.AlignTop)
        self._body.column.addWidget(self.message)
        self._body.column.addLayout(head)
        self._body.column.addSpacing(t.SPACE_XS)
        foot = QHBoxLayout()
        foot.addWidget(self.text, 1)
        foot.addWidget(self.send)
        foot.addWidget(self.skip)
        column = QVBoxLayout(self)
        column.setContentsMargins(t.SPACE_L, t.SPACE_M, t.SPACE_L, t.SPACE_M + 2)
        column.setSpacing(t.SPACE_S)
        column.addWidget(self._body)
        column.addLayout(foot)

        self.setFocusProxy(self.text)
        self.text.installEventFilter(self)
        self.text.textEdited.connect(self._typed)
        self.send.clicked.connect(self._send)
        self.skip.clicked.connect(lambda: self._finish_field(()))
        for number in range(_NUMBERED_CHOICES + 1):
            shortcut = QShortcut(QKeySequence(f"{_NUMBER_KEY}+{number}"), self)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(partial(self._number_pressed, number))
        self.hide()

    def show_form(self, pending: PendingForm | None, *, may_take_focus: bool) -> None:
        if pending and pending.answer.done():
            pending = None
        is_new, self._pending = pending is not self._pending, pending
        self.setVisible(pending is not None)
        if pending and is_new:
            self._show_field()
            if may_take_focus and self.window().focusWidget() is self._composer:
                self.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent)):
            return False
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.choices:
            moved = self._marked + 1 if event.key() == Qt.Key.Key_Down else max(self._marked, 0) - 1
            self._mark(moved % len(self.choices))
        elif event.key() == Qt.Key.Key_Space and self._marked >= 0 and self._field.multiple:
            self.choices[self._marked].click()
        elif event.key() in ENTER_KEYS:
            if not event.isAutoRepeat():
                self._send()
        else:
            return False
        return True

    @property
    def _field(self) -> FormField:
        assert self._pending
        return self._pending.form.fields[len(self._pending.values)]

    def _show_field(self) -> None:
        assert self._pending
        form, field = self._pending.form, self._field
        place = self.tr("{number} of {count}").format(
            number=len(self._pending.values) + 1, count=len(form.fields)
        )
        self.progress.setText(place if len(form.fields) > 1 else "")
        self.message.setText(revealed_text(form.message))
        self.message.setVisible(bool(form.message))
        self.prompt.setText(revealed_text(field.prompt))
        for row in self.choices:
            row.hide()
            row.deleteLater()
        self.choices = [
            _ChoiceRow(choice, number, field.multiple) for number, choice in enumerate(field.choices, 1)
        ]
        for row in self.choices:
            row.clicked.connect(partial(self._picked, row))
            self._body.column.addWidget(row)
            row.show()
        self._marked = -1
        self.text.setText(self._pending.typed)
        self.text.setReadOnly(not field.free_text)
        self.text.setPlaceholderText(self._hint(field))
        self._body.updateGeometry()

    def _hint(self, field: FormField) -> str:
        if not field.choices:
            return self.tr("Type your answer")
        if field.multiple:
            return self.tr("Pick any with ↑ ↓ and Space")
        return self.tr("Pick with ↑ ↓, or type your own") if field.free_text else self.tr("Pick with ↑ ↓")

    def _mark(self, index: int) -> None:
        self._marked = index
        for number, row in enumerate(self.choices):
            row.is_marked = number == index
            row.update()
        if index >= 0:
            self._body.ensureWidgetVisible(self.choices[index], 0, 0)

    def _typed(self, text: str) -> None:
        assert self._pending
        self._pending.typed = text
        self._mark(-1)

    def _number_pressed(self, number: int) -> None:
        if number <= len(self.choices) and not Overlay.covering(self.window()):
            (self.choices[number - 1] if number else self.skip).click()

    def _picked(self, row: "_ChoiceRow") -> None:
        self._mark(self.choices.index(row))
        if self._field.multiple:
            self.setFocus()
        else:
            self._send()

    def _send(self) -> None:
        picked = [row for row in self.choices if row.isChecked()]
        if not picked and self._marked >= 0:
            picked = [self.choices[self._marked]]
        if values := tuple(
            filter(None, (*(in_english(row.choice.label) for row in picked), self.text.text().strip()))
        ):
            self._finish_field(values)

    def _finish_field(self, values: tuple[str, ...]) -> None:
        if not (pending := self._pending) or pending.answer.done():
            return
        pending.values[self._field.name], pending.typed = values, ""
        if len(pending.values) < len(pending.form.fields):
            self._show_field()
            return
        given = {name: values for name, values in pending.values.items() if values}
        pending.answer.set_result(FormAnswer(action="accept" if given else "decline", values=given))
        self.show_form(None, may_take_focus=False)


class _ChoiceRow(QAbstractButton):
    """A choice whose words wrap, as one that was cut could not be judged."""

    def __init__(self, choice: Choice, number: int, can_be_ticked: bool) -> None:
        super().__init__()
        self.choice, self.is_marked = choice, False
        self.setAccessibleName(choice.label)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setCheckable(can_be_ticked)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        keys = keys_in_words(f"{_NUMBER_KEY}+{number}") if number <= _NUMBERED_CHOICES else ""
        words = Label(revealed_text("\n".join(filter(None, (choice.label, choice.description)))))
        words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        tick = Caption("accent", icon="check")
        line = QHBoxLayout(self)
        line.setContentsMargins(t.SPACE_M, t.SPACE_XS, t.SPACE_M, t.SPACE_XS)
        line.addWidget(words, 1)
        line.addWidget(tick)
        line.addWidget(Caption("faint", font(t.TEXT_SMALL), text=keys))
        tick.hide()
        self.toggled.connect(tick.setVisible)

    def paintEvent(self, event: QPaintEvent) -> None:
        fill = "selected" if self.is_marked else "hover" if self.underMouse() else ""
        with QPainter(self) as painter:
            border = "accent" if self.isChecked() else "border"
            paint_box(painter, self.rect(), fill, t.RADIUS_CONTROL, border)


class _FittedScrollArea(QScrollArea):
    """As tall as what it holds, up to a limit, so that a long question leaves the buttons in the window."""

    def __init__(self) -> None:
        super().__init__()
        self._content = QWidget()
        self.column = QVBoxLayout(self._content)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(t.SPACE_XS)
        self.setWidget(self._content)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._content.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)

    def sizeHint(self) -> QSize:
        return QSize(0, min(self._content.heightForWidth(self.width()), px(_TALLEST)))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self.sizeHint().height(), px(_TALLEST) // 3))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()
