"""The side panel that shows changes and a turn's requests, or the full text of a row."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QVBoxLayout, QWidget

from host.desktop.look import tokens as t
from host.desktop.look.controls import Button, Caption, Label
from host.desktop.look.theme import colour, font
from host.desktop.panels.holder import PanelHolder, SidePanel
from host.desktop.review import request_words
from host.desktop.review.changes_page import ChangesPage
from host.desktop.review.entry_list import EntryList
from host.desktop.review.full_text import FullTextPage
from host.desktop.transcript.content.code import revealed_text
from protocol import methods
from protocol.changes import InScope, Scope
from protocol.errors import RpcError
from protocol.review import RequestReport, TurnInSession
from protocol.state import Row

Tab = Literal["changes", "requests"]
_LONGEST_NOTE = 400


class _Tab(Button):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setCheckable(True)
        self.setAutoExclusive(True)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.kind, self.ink = "quiet", "text" if self.isChecked() else "faint"
        super().paintEvent(event)
        if self.isChecked():
            with QPainter(self) as painter:
                painter.fillRect(
                    t.SPACE_S, self.height() - 2, self.width() - 2 * t.SPACE_S, 2, colour("accent")
                )


class ReviewPanel(SidePanel):
    reusable = True

    def __init__(self, holder: PanelHolder) -> None:
        super().__init__(holder, QCoreApplication.translate("ReviewPanel", "Review"))
        workbench = holder.workbench
        self.turn: TurnInSession | None = None
        self._workbench = workbench
        self._about = ""
        self._loading: dict[str, asyncio.Task[None]] = {}
        self.tabs: dict[Tab, Button] = {
            "changes": _Tab(self.tr("Changes")),
            "requests": _Tab(self.tr("Requests")),
        }
        self.title = Caption(face=font(bold=True))
        self.about = Caption("faint", font(t.TEXT_SMALL))
        self.problem = Label(ink="danger")
        self.changes = ChangesPage(workbench)
        self.files, self.diff = self.changes.files, self.changes.diff
        self.headline = Label(face=font(t.TEXT_BODY, bold=True))
        self.tokens = Label(ink="muted")
        self.requests = EntryList(self.tr("Requests"), most_rows=100)
        self.full_text = FullTextPage(workbench.client, workbench.tasks)
        self._pages = QStackedWidget()
        self._arrange()
        for name, tab in self.tabs.items():
            tab.clicked.connect(lambda _=False, name=name: self._show_tab(name))
        self.changes.scope_changed.connect(self._show_about)

    def show_turn(
        self,
        turn: TurnInSession,
        about: str,
        tab: Tab = "changes",
        scope: Scope = "conversation",
        path: str = "",
    ) -> None:
        """Open the panel. `turn` is the one whose requests it lists, and that the scope "turn" means."""
        self._clear()
        self.turn = turn
        self.changes.show_scope(InScope(**dict(turn), scope=scope), path)
        self._show_tab(tab)
        self._open(about, "")

    def show_full_text(self, session_id: str, row: Row) -> None:
        self._clear()
        self._pages.setCurrentWidget(self.full_text)
        if row.tool:
            self._open(row.tool.subject, self.tr("Diff") if row.tool.diff else self.tr("Output"))
        else:
            self._open("", self.tr("Prompt") if row.kind == "user" else self.tr("Text"))
        self.full_text.viewer.setFocus()
        self._load("whole", partial(self.full_text.load, session_id, row))

    def reload(self) -> None:
        self.changes.refresh()
        if self.turn and self.tabs["requests"].isChecked():
            self._load("requests", partial(self._load_requests, self.turn))

    def release(self) -> None:
        self._clear()

    def _arrange(self) -> None:
        head = self.head
        self.title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.title.setMinimumWidth(1)
        for part in (*self.tabs.values(), self.title):
            head.addWidget(part)
        head.addSpacing(t.SPACE_S)
        head.addWidget(self.about, 1)
        self.problem.setContentsMargins(t.SPACE_L, t.SPACE_S, t.SPACE_L, t.SPACE_M)
        self._pages.addWidget(self.changes)
        timings = self._add_page(t.SPACE_S)
        for label in (self.headline, self.tokens):
            label.setContentsMargins(t.SPACE_S, 0, t.SPACE_S, t.SPACE_XS)
            timings.addWidget(label)
        timings.addSpacing(t.SPACE_S)
        timings.addWidget(self.requests, 1)
        timings.addStretch()
        self._pages.addWidget(self.full_text)
        self.column.addWidget(self.problem)
        self.column.addWidget(self._pages, 1)

    def _add_page(self, margin: int) -> QVBoxLayout:
        self._pages.addWidget(page := QWidget())
        column = QVBoxLayout(page)
        column.setContentsMargins(*[margin] * 4)
        column.setSpacing(0)
        return column

    def _open(self, about: str, title: str) -> None:
        for tab in self.tabs.values():
            tab.setVisible(not title)
        self.title.setText(title)
        self.title.setVisible(bool(title))
        self.head.setContentsMargins(t.SPACE_L if title else t.SPACE_S, 0, 0, 0)
        self._about = revealed_text(" ".join(about[:_LONGEST_NOTE].split()))
        self._show_about()
        self.holder.open_panel(self)
        (self.tabs["requests"] if self._pages.currentIndex() == 1 else self.changes.scope).setFocus()

    def _clear(self) -> None:
        for task in self._loading.values():
            task.cancel()
        self.turn = None
        self.full_text.clear()
        self.changes.clear()
        self._show_requests(())
        self.problem.hide()
        self.headline.clear()

    def _show_tab(self, tab: Tab) -> None:
        self.tabs[tab].setChecked(True)
        self._pages.setCurrentIndex(tab == "requests")
        self._show_about()
        self.reload()

    def _show_about(self) -> None:
        """The prompt is named only where the panel shows one turn."""
        where = self.changes.where
        is_of_one = not where or where.scope == "turn" or self.tabs["requests"].isChecked()
        self.about.setText(self._about if is_of_one else "")

    def _load(self, what: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        async def showing_refusal() -> None:
            self.problem.hide()
            try:
                await work()
            except RpcError as error:
                self.problem.setText(error.message[:_LONGEST_NOTE])
                self.problem.show()

        if what in self._loading:
            self._loading[what].cancel()
        self._loading[what] = self._workbench.tasks.start(showing_refusal())

    async def _load_requests(self, turn: TurnInSession) -> None:
        self._show_requests((await self._workbench.client.call(methods.TURN_REPORT, turn)).requests)

    def _show_requests(self, requests: Sequence[RequestReport]) -> None:
        headline, tokens = request_words.summary(requests)
        self.headline.setText(headline)
        self.tokens.setText(tokens)
        self.requests.show_entries([request_words.entry_of(each) for each in requests])
