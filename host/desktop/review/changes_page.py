"""The review's main page: a scope, its changed files and their diffs. It follows the disk while it shows."""

import asyncio
import time
from contextlib import suppress

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from host.desktop.look import tokens as t
from host.desktop.look.choices import Choice
from host.desktop.look.controls import Button, Caption, IconButton, Label, tooltip
from host.desktop.look.picker import Picker
from host.desktop.look.theme import font, px
from host.desktop.review.comments import Commenting
from host.desktop.review.diff.diff_painting import DiffAction, tags_of
from host.desktop.review.diff.diff_rows import DiffRow, FileDiff
from host.desktop.review.diff.diff_view import DiffView
from host.desktop.review.entry_list import EntryList, ListEntry
from host.desktop.review.lines.searched_viewer import ready_language
from host.desktop.review.notice_bar import NoticeBar
from host.desktop.review.pictures import decode_image
from host.desktop.review.viewed_marks import ViewedMarks
from host.desktop.state.workbench import Workbench
from host.desktop.transcript.content.code import revealed_text
from protocol import methods
from protocol.changes import (
    Comparison,
    FileInScope,
    InScope,
    PhraseInScope,
    Revert,
    RevertRef,
    ReviewList,
    Scope,
)
from protocol.errors import RpcError
from protocol.memory import give_back_memory

POLL_S = 1.5
_LISTING_SHARE = 0.1  # A large review is listed less often, so that this takes no more of the time.
_FILES_AT_ONCE = 200
_LARGE_CHARS = 500_000
_WIDE = 860  # From this width on, the list of files stands beside the diffs.


class ChangesPage(QWidget):
    wants_file = Signal(str, int)  # Carries a path and a line.
    wants_commit = Signal()
    files_changed = Signal()  # The files on the disk have changed while the page was open.
    scope_changed = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.where: InScope | None = None
        self._workbench, self._call = workbench, workbench.client.call
        self._listed: ReviewList | None = None
        self._viewed = ViewedMarks()
        self._found: tuple[str, ReviewList | None, set[str]] = "", None, set()
        self._following: asyncio.Task[None] | None = None
        self._loading: asyncio.Task[None] | None = None
        self._reverting: asyncio.Task[None] | None = None
        self._is_stale = asyncio.Event()
        self._is_syncing = False
        self.scope = Picker(self.tr("What to review"))
        self.scope.ink = "text"
        self.added, self.removed = Caption("good"), Caption("danger")
        self.list_toggle = IconButton("list", self.tr("Show or hide the list of files"))
        self.split_toggle = IconButton("columns", self.tr("Show side by side, or unified"))
        self.commit = Button(self.tr("Commit…"), "commit", "outline")
        self.files = EntryList(self.tr("Changed files"), most_rows=4.5, selects=True)
        self.diff = DiffView(self.tr("Diff"), workbench.tasks)
        self.comments = Commenting(self.diff, workbench)
        self.no_files = Label(ink="muted")
        self.not_covered = Caption("faint", font(t.TEXT_SMALL), "info")
        self.notice = NoticeBar()
        self._list_holder = QWidget()
        self._body = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self._wants_list = True
        self._arrange()
        self.scope.picked.connect(self._pick_scope)
        self.list_toggle.clicked.connect(self._toggle_list)
        self.split_toggle.clicked.connect(self._toggle_split)
        self.commit.clicked.connect(self.wants_commit)
        self.files.selectionModel().currentChanged.connect(self._go_to_file)
        self.files.clicked.connect(self._go_to_file)
        self.diff.verticalScrollBar().actionTriggered.connect(
            self._follow_scroll, Qt.ConnectionType.QueuedConnection
        )
        self.diff.wants_content.connect(self._load_soon)
        self.diff.acted.connect(self._act)
        self.diff.load_if_it_has = self._load_if_it_has

    def show_scope(self, where: InScope, path: str = "") -> None:
        self.clear()
        self.where = where
        self.scope.offer(self._scopes(), where.scope)
        self._following = self._workbench.tasks.start(self._follow(where, path))
        self.scope_changed.emit()

    def refresh(self) -> None:
        """List the changes now, and not at the next poll."""
        self._is_stale.set()

    def clear(self) -> None:
        self.comments.finish(True)
        for task in filter(None, (self._following, self._loading)):
            task.cancel()
        self.where = self._listed = self._loading = None
        self.diff.show_files([])
        self.files.show_entries([])
        self._show_totals(ReviewList(), "")
        self.notice.hide()

    def showEvent(self, event: QShowEvent) -> None:
        """Nothing is polled while the page is out of sight."""
        if self._listed:
            self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide = self.width() >= px(_WIDE)
        self._body.setDirection(
            QBoxLayout.Direction.RightToLeft if is_wide else QBoxLayout.Direction.TopToBottom
        )
        self._list_holder.setMaximumWidth(px(270) if is_wide else self.maximumWidth())
        self._list_holder.setMinimumWidth(px(270) * is_wide)
        self.files.most_rows = 1000 if is_wide else 4.5
        self.commit.set_label(self.tr("Commit…") if self.width() > px(470) else "")

    def _arrange(self) -> None:
        tools = QHBoxLayout()
        tools.setContentsMargins(t.SPACE_S, 0, t.SPACE_S, t.SPACE_S)
        tools.setSpacing(t.SPACE_XS)
        for part in (self.scope, self.added, self.removed):
            tools.addWidget(part)
        tools.addStretch()
        for button in (self.list_toggle, self.split_toggle, self.commit):
            tools.addWidget(button)
        self.commit.setAccessibleName(self.tr("Commit…"))
        around_list = QVBoxLayout(self._list_holder)
        around_list.setContentsMargins(t.SPACE_S, 0, t.SPACE_S, t.SPACE_S)
        around_list.addWidget(self.files, 1)
        around_list.addStretch()
        self.no_files.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.no_files.setContentsMargins(*[t.SPACE_XL] * 4)
        self._body.addWidget(self._list_holder)
        self._body.addWidget(self.diff, 1)
        self._body.addWidget(self.no_files, 1)
        self.not_covered.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        foot = QVBoxLayout()
        foot.setContentsMargins(t.SPACE_M, t.SPACE_XS, t.SPACE_M, t.SPACE_XS)
        foot.setSpacing(t.SPACE_XS)
        foot.addWidget(self.notice)
        foot.addWidget(self.not_covered)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(tools)
        column.addLayout(self._body, 1)
        column.addLayout(foot)

    def _scopes(self, base: str | None = None) -> list[Choice]:
        branch = self.tr("Branch against {base}").format(base=base) if base else self.tr("Branch")
        return [
            Choice("turn", self.tr("This turn"), self.tr("What one prompt changed")),
            Choice("conversation", self.tr("Conversation"), self.tr("All that this conversation changed")),
            Choice("uncommitted", self.tr("Uncommitted"), self.tr("All that differs from the last commit")),
            Choice("branch", branch, self.tr("All that differs from the branch's base")),
        ]

    def _pick_scope(self, scope: Scope) -> None:
        if self.where:
            self.show_scope(self.where.model_copy(update={"scope": scope}))

    async def _follow(self, where: InScope, path: str) -> None:
        while True:
            self._is_stale.clear()
            started, is_first = time.monotonic(), self._listed is None
            try:
                listed, nothing = await self._call(methods.REVIEW_LIST, where), self._nothing_in(where.scope)
            except RpcError as error:
                listed, nothing = ReviewList(), error.message
            if listed != self._listed and not is_first:
                self.files_changed.emit()
            if listed != self._listed or not listed.files:
                await self._show_list(where, listed, nothing)
            if is_first and listed.files:
                number = next((at for at, file in enumerate(listed.files) if file.path == path), 0)
                self.files.setCurrentIndex(self.files.model().index(number, 0))
                if self.scope.hasFocus():
                    (self.files if self.files.isVisible() else self.diff).setFocus()
            pause = max(POLL_S, (time.monotonic() - started) / _LISTING_SHARE)
            with suppress(TimeoutError):
                async with asyncio.timeout(pause if self.isVisible() else None):
                    await self._is_stale.wait()

    def _nothing_in(self, scope: Scope) -> str:
        return {
            "turn": self.tr("This turn changed no files."),
            "conversation": self.tr("This conversation has changed no files."),
            "uncommitted": self.tr("Everything is committed."),
            "branch": self.tr("This branch does not differ from its base."),
        }[scope]

    async def _show_list(self, where: InScope, listed: ReviewList, nothing: str) -> None:
        known = {each.file.path: each for each in self.diff.document.files}
        commented = {each.path for each in self._workbench.current.attachments if each.comment}
        diffs, entries, refolded = [], [], []
        for count, file in enumerate(listed.files, 1):
            diff = known.pop(file.path, None) or FileDiff(file)
            diff.file, is_viewed = file, self._viewed.has(where.session_id, file)
            if diff.viewed != is_viewed:  # A file that has changed is no longer viewed.
                diff.viewed = diff.folded = is_viewed
                refolded.append(diff)
            if file.path in commented:
                diff.comments = self.comments.comments_on(file.path)
            diffs.append(diff)
            entries.append(_entry_of(diff))
            if not count % _FILES_AT_ONCE:
                await asyncio.sleep(0.001)
        if any(gone.editing for gone in known.values()):
            self.comments.finish(True)
        self._listed = listed
        self.diff.show_files(diffs)
        for diff in refolded:
            self.diff.rebuild(diff)
        self.files.show_entries(entries)
        self.scope.offer(self._scopes(listed.base), where.scope)
        self._show_totals(listed, nothing)

    def _show_totals(self, listed: ReviewList, nothing: str) -> None:
        added, removed = sum(f.added_lines for f in listed.files), sum(f.removed_lines for f in listed.files)
        self.added.setText(f"+{added:,}" * bool(added))
        self.removed.setText(f"-{removed:,}" * bool(removed))
        self.no_files.setText(nothing)
        self.no_files.setVisible(not listed.files)
        self._list_holder.setVisible(bool(listed.files) and self._wants_list)
        for part in (self.diff, self.list_toggle, self.split_toggle):
            part.setVisible(bool(listed.files))
        self.not_covered.setText(" ".join(listed.notes))
        self.not_covered.setToolTip(tooltip("\n".join(listed.notes)))
        self.not_covered.setVisible(bool(listed.notes))

    def _toggle_list(self) -> None:
        self._wants_list = not self._wants_list
        self._list_holder.setVisible(self._wants_list)

    def _toggle_split(self) -> None:
        self.diff.set_split(not self.diff.document.split)
        self.split_toggle.glyph = "rows" if self.diff.document.split else "columns"
        self.split_toggle.update()

    def _go_to_file(self) -> None:
        if self.files.currentIndex().isValid() and not self._is_syncing:
            self.diff.scroll_to_file(self.files.currentIndex().row())

    def _follow_scroll(self) -> None:
        self._is_syncing = True
        number = self.diff.document.number_at(self.diff.verticalScrollBar().value())
        self.files.setCurrentIndex(self.files.model().index(number, 0))
        self._is_syncing = False

    def _load_soon(self) -> None:
        if self.where and not (self._loading and not self._loading.done()):
            self._loading = self._workbench.tasks.start(self._load_in_sight(self.where))

    async def _load_in_sight(self, where: InScope) -> None:
        while diff := self.diff.file_to_load():
            await self._load(where, diff)

    async def _load_if_it_has(self, diff: FileDiff, phrase: str) -> None:
        """The server says which files are worth loading, so a search need not fetch them all."""
        if not (where := self.where):
            return
        if self._found[0] != phrase or self._found[1] is not self._listed:
            listed, paths = self._listed, set[str]()
            try:
                paths = {
                    *(
                        await self._call(methods.REVIEW_FIND, PhraseInScope(**dict(where), phrase=phrase))
                    ).paths
                }
            except RpcError as error:
                self.notice.say(error.message, is_problem=True)
            self._found = phrase, listed, paths
        if diff.file.path in self._found[2]:
            await self._load(where, diff)

    async def _load(self, where: InScope, diff: FileDiff) -> None:
        asked, problem = diff.file, None
        language = await asyncio.to_thread(ready_language, asked.path)
        try:
            found = await self._call(methods.REVIEW_DIFF, FileInScope(**dict(where), path=asked.path))
        except RpcError as error:
            found, problem = Comparison(file=asked), error.message
        if is_large := len(found.old) + len(found.new) > _LARGE_CHARS:
            await asyncio.sleep(0.001)  # Receiving it has taken this frame's time.
        diff.load(found)
        diff.file, diff.language = found.file, language
        diff.notes = [problem] if problem else diff.notes
        is_image = found.file.kind == "image" and not problem
        diff.images = (decode_image(found.old), decode_image(found.new)) if is_image else None
        self.diff.rebuild(diff)
        if is_large:
            asyncio.get_running_loop().call_later(0.1, give_back_memory)

    def _act(self, action: DiffAction, diff: FileDiff, row: DiffRow) -> None:
        match action:
            case "comment":
                self.comments.begin(diff, row)
            case "uncomment":
                self.comments.delete(diff, row)
            case "open":
                first = diff.hunks[max(0, min(row.hunk, len(diff.hunks) - 1))][2] if diff.hunks else 0
                self.wants_file.emit(diff.file.path, 1 + (row.new if row.new >= 0 else first))
            case "revert" if self.where and not (self._reverting and not self._reverting.done()):
                shown = diff.loaded if diff.loaded and not diff.folded else diff.file
                hunk = row.hunk if row.hunk >= 0 else None
                wanted = Revert(**dict(self.where), path=shown.path, fingerprint=shown.fingerprint, hunk=hunk)
                self._reverting = self._workbench.tasks.start(self._revert(wanted))
            case "expand":
                diff.expand(row)
                self.diff.rebuild(diff)
            case "fold" | "viewed" if self.where:
                self.comments.finish(True)
                if action == "viewed":
                    diff.viewed = not diff.viewed
                    self._viewed.set(self.where.session_id, diff.file, diff.viewed)
                    self.files.show_entries([_entry_of(each) for each in self.diff.document.files])
                diff.folded = diff.viewed if action == "viewed" else not diff.folded
                self.diff.rebuild(diff)

    async def _revert(self, wanted: Revert) -> None:
        try:
            done = await self._call(methods.REVIEW_REVERT, wanted)
        except RpcError as error:
            self.notice.say(error.message, is_problem=True)
        else:
            words = (
                self.tr("Reverted {path}") if wanted.hunk is None else self.tr("Reverted a hunk of {path}")
            )
            self.notice.say(words.format(path=revealed_text(wanted.path)))
            self.notice.offer(
                self.tr("Take back"), lambda: self._workbench.tasks.start(self._take_back(done))
            )
        self.refresh()

    async def _take_back(self, revert: RevertRef) -> None:
        self.notice.hide()
        try:
            await self._call(methods.REVIEW_TAKE_BACK, revert)
        except RpcError as error:
            self.notice.say(error.message, is_problem=True)
        self.refresh()


def _entry_of(diff: FileDiff) -> ListEntry:
    icon = "check" if diff.viewed else "image" if diff.file.kind == "image" else "file"
    return ListEntry(
        revealed_text(diff.file.path),
        tags_of(diff.file),
        icon=icon,
        icon_ink="accent" if diff.viewed else "faint",
    )
