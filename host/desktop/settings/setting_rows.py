"""Rows of settings, in groups."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from host.desktop.look import tokens as t
from host.desktop.look.choices import Choice
from host.desktop.look.controls import Button, Caption, Card, IconButton, Label, tooltip
from host.desktop.look.form import Sheet
from host.desktop.look.picker import Picker
from host.desktop.look.theme import colour, font, px
from host.desktop.transcript.content.code import revealed_text

_LONGEST_DETAIL = 1000


class SettingRow(QWidget):
    """A name, a line about it, and controls on the right. With an `ink`, a dot of that colour leads it."""

    def __init__(self, name: str, detail: str = "", *controls: QWidget, ink: t.Ink | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.name = Caption(icon="dot" if ink else "", text=revealed_text(name))
        self.name.icon_ink = ink or "text"
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.name.setToolTip(tooltip(self.name.text()))
        self.controls = controls
        self._words = QVBoxLayout()
        self._words.setSpacing(0)
        self._words.addWidget(self.name)
        line = QHBoxLayout(self)
        line.setContentsMargins(t.SPACE_M + 2, t.SPACE_S, 10, t.SPACE_S + 2 * bool(detail))
        line.setSpacing(t.SPACE_XS)
        line.addLayout(self._words, 1)
        line.addSpacing(t.SPACE_S)
        self.add_detail(detail)
        for number, control in enumerate(controls):
            control.setObjectName(f"{name} {number}")
            control.setAccessibleDescription(control.accessibleDescription() or name)
            line.addWidget(control)

    def add_detail(self, text: str, ink: t.Ink = "muted") -> None:
        if text:
            shown = text if len(text) <= _LONGEST_DETAIL else text[:_LONGEST_DETAIL] + "…"
            label = Label(shown, ink, font(t.TEXT_SMALL))
            label.setIndent(px(t.ICON) + 6 if self.name.icon else 0)
            self._words.addWidget(label)


class SettingGroup(Card):
    """A card of rows that adds itself to a page, under an optional heading."""

    def __init__(self, sheet: Sheet, heading: str = "") -> None:
        super().__init__("sunken", "border", t.RADIUS_PANEL)
        self._rows: list[SettingRow] = []
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        whole = QVBoxLayout()
        whole.setSpacing(2)
        if heading:
            whole.addWidget(Caption("muted", font(t.TEXT_SMALL, bold=True), text=heading))
        whole.addWidget(self)
        sheet.column.addLayout(whole)

    def add(self, name: str, detail: str = "", *controls: QWidget, ink: t.Ink | None = None) -> SettingRow:
        row = SettingRow(name, detail, *controls, ink=ink)
        self._rows.append(row)
        self._column.addWidget(row)
        return row

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            for row in self._rows[1:]:
                painter.fillRect(1, row.y(), self.width() - 2, 1, colour("border"))


def add_nothing_yet(sheet: Sheet, text: str) -> None:
    card, label = Card("sunken", "border", t.RADIUS_PANEL), Label(text, "muted")
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    inside = QVBoxLayout(card)
    inside.setContentsMargins(*[t.SPACE_XL] * 4)
    inside.addWidget(label)
    sheet.column.addWidget(card)


def picker(
    name: str, choices: list[Choice], value: str, pick: Callable[[str], object] | None = None
) -> Picker:
    control = Picker(name, kind="outline")
    control.offer(choices, value)
    control.picked.connect(lambda picked: control.offer(choices, picked))
    if pick:
        control.picked.connect(pick)
    return control


def button(text: str, act: Callable[[], object]) -> Button:
    control = Button(text, kind="outline")
    control.clicked.connect(lambda: act())
    return control


def icon_button(icon: str, name: str, act: Callable[[], object]) -> Button:
    control = IconButton(icon, name)
    control.clicked.connect(lambda: act())
    return control
