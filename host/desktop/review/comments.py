"""Comments on lines of a diff. Each is an attachment of the draft, so it is stored and sent with that."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from host.desktop.composer.editor import Editor
from host.desktop.look import tokens as t
from host.desktop.look.controls import Button, Caption, Card
from host.desktop.look.theme import font
from host.desktop.review.diff.diff_rows import CommentPlace, DiffRow, FileDiff
from host.desktop.review.diff.diff_view import DiffView
from host.desktop.state.conversation_controller import ConversationController
from host.desktop.state.workbench import Workbench
from protocol.messages import Attachment, LineComment

_MOST_QUOTED_CHARS = 8000


class CommentBox(Card):
    finished = Signal(bool)  # Carries whether to keep what was typed.

    def __init__(self) -> None:
        super().__init__("raised", "accent", t.RADIUS_PANEL)
        self.editor = Editor(fewest_lines=2, takes_files=False)
        self.editor.setAccessibleName(self.tr("Comment"))
        self.editor.setPlaceholderText(self.tr("What should change here?"))
        self.editor.setFont(font())
        self.where = Caption("faint", font(t.TEXT_SMALL))
        cancel, self.add = Button(self.tr("Cancel")), Button(self.tr("Comment"), kind="primary")
        for signal in (self.editor.submitted, self.editor.steered, self.add.clicked):
            signal.connect(lambda: self.finished.emit(True))
        cancel.clicked.connect(lambda: self.finished.emit(False))
        line = QHBoxLayout()
        line.setContentsMargins(t.SPACE_XS, 0, 0, 0)
        line.addWidget(self.where, 1)
        line.addWidget(cancel)
        line.addWidget(self.add)
        column = QVBoxLayout(self)
        column.setContentsMargins(*[t.SPACE_S] * 4)
        column.setSpacing(0)
        column.addWidget(self.editor)
        column.addLayout(line)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No key goes on to the diff underneath."""
        if event.key() == Qt.Key.Key_Escape:
            self.finished.emit(False)


class Commenting(QObject):
    """Keeps the comments in a diff view the same as those in the current draft."""

    def __init__(self, view: DiffView, workbench: Workbench) -> None:
        super().__init__(view)
        self._view, self._workbench = view, workbench
        self._open: tuple[ConversationController, FileDiff, LineComment] | None = None
        self._shown: list[Attachment] = []
        self.box = view.editor = CommentBox()
        self.box.setParent(view.viewport())
        self.box.hide()
        self.box.finished.connect(self.finish)
        self.box.editor.textChanged.connect(self._fit, Qt.ConnectionType.QueuedConnection)
        workbench.changed.connect(self._follow_draft)

    def comments_on(self, path: str) -> list[Attachment]:
        return [each for each in self._workbench.current.attachments if each.comment and each.path == path]

    def begin(self, file: FileDiff, row: DiffRow) -> None:
        edited = file.comments[row.value].comment if row.kind == "comment" else None
        place = _place_of(edited) if edited else self._view.comment_place(file, row)
        self.finish(True)
        code = (file.old if place.removed else file.new)[place.first_line - 1 : place.last_line]
        quoted = "\n".join(line.removesuffix("\r") for line in code)[:_MOST_QUOTED_CHARS]
        earlier = (
            each.comment for each in file.comments if each.comment and _place_of(each.comment) == place
        )
        comment = next(earlier, LineComment(**place._asdict(), code=quoted, text=""))
        self._open, file.editing = (self._workbench.current, file, comment), place
        words = self.tr("Line {first}") if place[0] == place[1] else self.tr("Lines {first}–{last}")
        self.box.where.setText(words.format(first=place.first_line, last=place.last_line))
        self.box.editor.set_text(comment.text)
        self.box.show()
        self._view.open_editor(file)
        self.box.editor.setFocus()

    def finish(self, keep: bool) -> None:
        """Close the box, if it is open. Keeping an empty text deletes the comment."""
        if not self._open:
            return
        (conversation, file, comment), self._open = self._open, None
        if self.box.isAncestorOf(self.box.window().focusWidget() or self._view):
            self._view.setFocus()
        self.box.hide()
        file.editing = None
        self._view.rebuild(file)
        if keep:
            text, path = self.box.editor.text().strip(), file.file.path
            others = [
                each for each in conversation.attachments if (each.path, each.comment) != (path, comment)
            ]
            added = [Attachment(path=path, comment=comment.model_copy(update={"text": text}))] if text else []
            conversation.set_draft(conversation.draft, [*others, *added])

    def delete(self, file: FileDiff, row: DiffRow) -> None:
        conversation, comment = self._workbench.current, file.comments[row.value]
        conversation.set_draft(
            conversation.draft, [each for each in conversation.attachments if each != comment]
        )

    def _fit(self) -> None:
        if self._open and self.box.sizeHint().height() != self.box.height():
            self._view.open_editor(self._open[1])

    def _follow_draft(self) -> None:
        comments = [each for each in self._workbench.current.attachments if each.comment]
        if comments != self._shown:
            paths, self._shown = {each.path for each in (*comments, *self._shown)}, comments
            for file in self._view.document.files:
                if file.file.path in paths:
                    file.comments = self.comments_on(file.file.path)
                    self._view.rebuild(file)


def _place_of(comment: LineComment) -> CommentPlace:
    return CommentPlace(comment.first_line, comment.last_line, comment.removed)
