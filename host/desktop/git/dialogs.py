"""The dialog that commits, and the base of the dialogs that show what git has said."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from host.desktop.composer.editor import Editor
from host.desktop.look import tokens as t
from host.desktop.look.controls import Button, Caption, Card, keys_in_words
from host.desktop.look.dialog import Dialog
from host.desktop.look.theme import font
from host.desktop.review.diff.diff_painting import tags_of
from host.desktop.review.entry_list import ListEntry
from host.desktop.review.tick_list import TickList
from host.desktop.state.workbench import Workbench
from host.desktop.transcript.content.code import plain_lines, revealed_text
from host.desktop.transcript.drawing.rich_text import Excerpt
from protocol import methods
from protocol.changes import ReviewFile
from protocol.errors import RpcError
from protocol.git import ChosenFiles, Commit, GitOutput

_MOST_OUTPUT_LINES = 300


class GitDialog(Dialog):
    """A dialog with a place for git's own words."""

    def __init__(self, parent: QWidget, title: str, text: str = "", width: int = 560) -> None:
        super().__init__(parent, title, text, width)
        self.output = Excerpt(title, tallest=150)
        self.body.addWidget(self.output)
        self.output.hide()

    def show_output(self, words: str) -> None:
        self.output.show_lines(plain_lines(words)[-_MOST_OUTPUT_LINES:])
        self.output.setVisible(bool(words))


class _MessageEditor(Editor):
    def __init__(self) -> None:
        super().__init__(fewest_lines=3, takes_files=False)
        self.submitted.connect(lambda: self.insertPlainText("\n"))


class CommitDialog(GitDialog):
    """It stays open, with its message, until the commit has succeeded or the user closes it."""

    def __init__(
        self,
        parent: QWidget,
        workbench: Workbench,
        branch: str,
        files: Sequence[ReviewFile],
        ticked: set[str],
    ) -> None:
        super().__init__(parent, "")
        self._workbench, self._session_id = workbench, workbench.current.info.id
        self._waiting: asyncio.Task[None] | None = None  # This waits for a draft, or for `attempt`.
        self.attempt: asyncio.Future[GitOutput] | None = None  # This is the commit that is under way.
        self.title.setText(self.tr("Commit to {branch}").format(branch=branch))
        self.setAccessibleName(self.title.text())
        self.message = _MessageEditor()
        self.message.setAccessibleName(self.tr("Commit message"))
        self.message.setPlaceholderText(self.tr("Commit message"))
        self.draft = Button(self.tr("Draft with the model"), "spark")
        self.count = Caption("muted")
        self.all = Button(self.tr("All or none"))
        self.files = TickList[ReviewFile](
            self.tr("Files to commit"),
            6.5,
            lambda file, _: ListEntry(revealed_text(file.path), tags_of(file)),
        )
        self.cancel = self.add_button(self.tr("Cancel"), "")
        self.commit = self.add_button(self.tr("Commit"), kind="primary")
        self.commit.hint = keys_in_words("Ctrl+Return")
        self._arrange()
        self.draft.clicked.connect(lambda: self._wait_for(self._draft))
        self.all.clicked.connect(self.files.toggle_all)
        self.commit.clicked.connect(self._start_commit)
        self.message.steered.connect(self.commit.click)
        self.message.textChanged.connect(self._refresh)
        self.files.changed.connect(self._refresh)
        self.files.show_items(files, lambda file: file.path in ticked)

    def finish(self, answer: str = "") -> None:
        """A commit that is under way goes on, since a slow hook must not hold up the whole window."""
        if self._waiting:
            self._waiting.cancel()
        super().finish(answer)

    def _arrange(self) -> None:
        box = Card("sunken", "strong_border", t.RADIUS_PANEL)
        inside = QVBoxLayout(box)
        inside.setContentsMargins(t.SPACE_S, t.SPACE_S, t.SPACE_S, t.SPACE_XS)
        inside.setSpacing(0)
        inside.addWidget(self.message)
        inside.addWidget(self.draft)
        self.count.setFont(font(bold=True))
        heading = QHBoxLayout()
        heading.addWidget(self.count, 1)
        heading.addWidget(self.all)
        self.body.insertWidget(0, box)
        self.body.insertLayout(1, heading)
        self.body.insertWidget(2, self.files)

    def _paths(self) -> tuple[str, ...]:
        return tuple(file.path for file in self.files.ticked)

    def _refresh(self) -> None:
        chosen, is_drafting = len(self.files.ticked), self._waiting and not self.attempt
        words = self.tr("{chosen} of %n file(s)", "", len(self.files.entries))
        self.count.setText(words.format(chosen=chosen))
        self.draft.set_label(self.tr("Drafting…") if is_drafting else self.tr("Draft with the model"))
        self.draft.setEnabled(bool(chosen) and not self._waiting)
        self.commit.set_label(self.tr("Committing…") if self.attempt else self.tr("Commit"))
        self.commit.setEnabled(bool(chosen and self.message.text().strip()) and not self.attempt)
        self.cancel.set_label(self.tr("Close") if self.attempt else self.tr("Cancel"))

    def _wait_for(self, work: Callable[[], Awaitable[None]]) -> None:
        async def showing_refusal() -> None:
            try:
                await work()
            except RpcError as error:
                self.attempt = None
                self.show_output(error.message)
            self._waiting = None
            self._refresh()

        if self._waiting:
            self._waiting.cancel()
        self.show_output("")
        self.message.setFocus()
        self._waiting = self._workbench.tasks.start(showing_refusal())
        self._refresh()

    async def _draft(self) -> None:
        chosen = ChosenFiles(session_id=self._session_id, paths=self._paths())
        drafted = await self._workbench.client.call(methods.GIT_DRAFT_MESSAGE, chosen)
        self.message.selectAll()  # Replacing it this way lets Ctrl+Z bring back what was typed.
        self.message.insertPlainText(drafted.message)

    def _start_commit(self) -> None:
        wanted = Commit(session_id=self._session_id, message=self.message.text(), paths=self._paths())
        attempt = self.attempt = asyncio.ensure_future(
            self._workbench.client.call(methods.GIT_COMMIT, wanted)
        )

        async def close_when_done() -> None:
            await asyncio.shield(attempt)
            self._waiting = None
            self.finish()

        self._wait_for(close_when_done)
