"""The card that asks whether a tool call may run. It never takes the focus, so typing cannot answer it."""

import json
import time
from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from host.desktop.look import tokens as t
from host.desktop.look.controls import Button, Caption, Card, Label, keys_in_words
from host.desktop.look.focus import return_focus
from host.desktop.look.theme import font
from host.desktop.review.diff.diff_excerpt import DiffExcerpt
from host.desktop.state.conversation_state import PendingApproval
from host.desktop.transcript.content.code import plain_lines, revealed_text, source_lines
from host.desktop.transcript.drawing.rich_text import Excerpt
from protocol.base import well_formed
from protocol.messages import PermissionAnswer
from protocol.state import DENIED_WITH_REASON, Question

Decision = Literal["allow", "always", "deny"]

# These chords neither type a character, on any keyboard layout, nor edit text.
KEYS: dict[Decision, str] = {"allow": "Ctrl+Shift+Y", "always": "Ctrl+Shift+L", "deny": "Ctrl+Shift+D"}
_LONGEST_REASON = 240
SETTLE_S = 0.4  # An answer that comes sooner than this was meant for the previous call.


class ApprovalCard(Card):
    def __init__(self, take_message: Callable[[], str]) -> None:
        """`take_message` empties the composer, and returns the text that goes with Deny as its reason."""
        super().__init__()
        self._take_message = take_message
        self.setAccessibleName(self.tr("Approval"))
        self.clock = time.monotonic
        self._asked: PendingApproval | None = None
        self._shown_at = 0.0
        self.waiting = Caption("faint", font(t.TEXT_SMALL))
        self.reason = Label(face=font(t.TEXT_BODY, bold=True))
        self.detail = Excerpt(self.tr("What would be done"), tallest=230)
        self.diff = DiffExcerpt(self.tr("What would be changed"), tallest=230)
        self.more = Label(
            self.tr("There is more than fits: scroll to read it all."), "warning", font(t.TEXT_SMALL)
        )
        self.rule = Label(ink="faint", face=font(t.TEXT_SMALL))
        self.note = Label(
            self.tr("Deny sends what you have typed as its reason."), "accent", font(t.TEXT_SMALL)
        )
        self.note.hide()
        self.allow = self._button(self.tr("Allow"), "allow")
        self.always = self._button(self.tr("Always"), "always")
        self.deny = self._button(self.tr("Deny"), "deny")
        for view in (self.detail, self.diff):
            view.verticalScrollBar().rangeChanged.connect(self._note_overflow)
        self.more.hide()

        head = QHBoxLayout()
        head.setSpacing(2)
        head.addWidget(Caption("warning", icon="shield"), alignment=Qt.AlignmentFlag.AlignTop)
        head.addWidget(self.reason, 1)
        head.addWidget(self.waiting, alignment=Qt.AlignmentFlag.AlignTop)
        buttons = QHBoxLayout()
        for button in (self.allow, self.always, self.deny):
            buttons.addWidget(button)
        buttons.addStretch()
        column = QVBoxLayout(self)
        column.setContentsMargins(t.SPACE_L, t.SPACE_M, t.SPACE_L, t.SPACE_M + 2)
        column.setSpacing(t.SPACE_S)
        column.addLayout(head)
        for part in (self.detail, self.diff, self.more, self.rule, self.note):
            column.addWidget(part)
        column.addLayout(buttons)

    def show_first(self, waiting: list[PendingApproval]) -> None:
        asked = waiting[0] if waiting else None
        self.waiting.setText(self.tr("1 of {count}").format(count=len(waiting)) if len(waiting) > 1 else "")
        if asked and asked is not self._asked:
            self._describe(asked.question)
            self._shown_at = self.clock()
        self._asked = asked
        self.setVisible(asked is not None)

    def show_message(self, typed: str) -> None:
        self.note.setVisible(bool(typed.strip()))

    def _describe(self, question: Question) -> None:
        if question.command is not None:
            lines = source_lines(question.command, "bash")
        elif question.diff:
            lines = []
        else:
            inputs = (f"  {name}: {_readable(value)}" for name, value in question.input.items())
            lines = plain_lines("\n".join((question.tool, *inputs)))
        reason = revealed_text(question.reason)
        # A long reason would push the buttons out of the window, so it goes in the part that scrolls.
        if len(reason) > _LONGEST_REASON:
            lines, reason = [*plain_lines(reason + "\n"), *lines], reason[:_LONGEST_REASON] + "…"
        self.reason.setText(reason)
        self.detail.show_lines(lines)
        self.detail.setVisible(bool(lines))
        self.diff.show_excerpt(question.diff if question.command is None else None)
        self._note_overflow()
        self.rule.setText(self.tr("Always allow: {rule}").format(rule=revealed_text(question.rule or "")))
        self.rule.setVisible(question.rule is not None)
        self.always.setVisible(question.rule is not None)

    def _note_overflow(self) -> None:
        shown = (each for each in (self.detail, self.diff) if not each.isHidden())
        self.more.setVisible(any(each.verticalScrollBar().maximum() > 0 for each in shown))

    def _button(self, text: str, decision: Decision) -> Button:
        button = Button(
            text, kind="primary" if decision == "allow" else "outline", hint=keys_in_words(KEYS[decision])
        )
        button.clicked.connect(lambda: self._answer(decision))
        return button

    def _answer(self, decision: Decision) -> None:
        if self._asked and not self._asked.answer.done() and self.clock() - self._shown_at >= SETTLE_S:
            answer = self._asked.answer
            typed = self._take_message().strip() if decision == "deny" else ""
            message = well_formed(DENIED_WITH_REASON + typed) if typed else None
            answer.set_result(PermissionAnswer(decision=decision, message=message))
            return_focus(self)  # The card stays for the next call, which a space must not answer.


def _readable(value: object) -> str:
    """Format an input's value. Later lines are indented, so that none can pass for another input."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    return text.replace("\n", "\n    ")
