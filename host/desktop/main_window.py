"""Puts the features together. Each reads the workbench and redraws itself in `refresh`."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QHBoxLayout, QSplitter, QVBoxLayout, QWidget

from host.desktop.approval.card import ApprovalCard
from host.desktop.approval.form_card import FormCard
from host.desktop.closing import CloseGuard
from host.desktop.commands.registry import CommandRegistry
from host.desktop.commands.table import CommandTable
from host.desktop.composer.box import Dock
from host.desktop.composer.composer import Composer
from host.desktop.composer.editor import Editor, can_attach
from host.desktop.composer.plan_offer import PlanOffer
from host.desktop.composer.queue import QueueCard
from host.desktop.git.actions import GitActions
from host.desktop.git.worktree_offer import WorktreeOffer
from host.desktop.header import Header
from host.desktop.login.controller import LoginController
from host.desktop.look import theme
from host.desktop.look.dialog import Overlay
from host.desktop.look.file_dialog import file_dialog
from host.desktop.look.focus import FocusKeeper
from host.desktop.panels.holder import PanelHolder
from host.desktop.panels.subagent_panel import SubagentPanel
from host.desktop.remote.actions import RemoteActions
from host.desktop.review.review import ReviewActions
from host.desktop.sidebar.conversation_actions import ConversationActions
from host.desktop.sidebar.sidebar import Sidebar
from host.desktop.startup.window_frame import WindowFrame
from host.desktop.state.git_watch import GitWatch
from host.desktop.state.keep_awake import KeepAwake
from host.desktop.state.workbench import Workbench
from host.desktop.status.banner import Banner
from host.desktop.status.bar import StatusBar
from host.desktop.status.notifications import Notifier
from host.desktop.status.plan import PlanCard
from host.desktop.status.welcome import Welcome
from host.desktop.transcript.find.find_bar import FindBar
from host.desktop.transcript.pager import TranscriptPager
from host.desktop.transcript.view import TranscriptView
from protocol.state import Row

_NARROWEST_MIDDLE = 380
_NARROWEST_WITH_PANEL = 820


class MainWindow(QWidget):
    def __init__(self, frame: WindowFrame, workbench: Workbench, editor: Editor, welcome: Welcome) -> None:
        """Replace the startup view in `frame`, and take over its `editor` and `welcome`."""
        super().__init__(frame)
        self.frame = frame
        self.workbench = workbench
        self.preferences = preferences = frame.preferences
        self._sidebar_wanted: bool | None = None  # With None, the sidebar shows if there is room.
        self.commands = CommandRegistry(frame)
        self.conversation_actions = ConversationActions(self, workbench)
        self.notifier = Notifier(frame, workbench)
        self.close_guard = CloseGuard(frame, workbench, self.notifier)
        KeepAwake(workbench)
        self.remotes = RemoteActions(self, workbench, preferences)
        self.git = GitActions(self, workbench, GitWatch(workbench))
        self.worktree_offer = WorktreeOffer(workbench, self.git)
        self.sidebar = Sidebar(workbench, self.commands, self.conversation_actions, self.git.watch)
        self.header = Header(workbench, self.commands, self.git.watch)
        self.welcome = welcome
        self.transcript = TranscriptView()
        self.form = FormCard(editor)
        self.approval = ApprovalCard(lambda: workbench.current.take_text())
        self.banner = Banner(workbench, self.commands)
        self.plan = PlanCard(workbench)
        self.plan_offer = PlanOffer(workbench)
        self.queue = QueueCard(workbench)
        self.composer = Composer(workbench, self.commands, editor)
        self.status = StatusBar(workbench)
        self.pager = TranscriptPager(self.transcript, workbench.tasks)
        self.find_bar = FindBar(self.transcript, self.pager)
        self.panels = PanelHolder(workbench)
        self.review = ReviewActions(workbench, self.transcript, self.panels)
        self.login = LoginController(workbench, self)
        self._focus = FocusKeeper(self, editor, lambda: Overlay.covering(self))
        self._arrange()
        CommandTable(frame, self)
        for feature in (self.sidebar, self.header, self.composer):
            feature.bind_commands()

        self.welcome.wants_folder.connect(self.choose_folder)
        self.welcome.wants_recent.connect(lambda: workbench.new_conversation(workbench.recent_folder))
        self.sidebar.wants_room.connect(self._reveal_sidebar)
        self.sidebar.found_row.connect(self.pager.reveal)
        self.transcript.link_hovered.connect(self.status.show_link)
        self.transcript.chosen.connect(self._open_subagent)
        self.status.usage.wants_requests.connect(self.review.show_requests)
        self.status.jobs.clicked.connect(lambda: self.commands.run("jobs"))
        self.review.panel.changes.wants_commit.connect(self.git.commit)
        self.review.panel.changes.files_changed.connect(self.git.watch.refresh)
        self.git.acted.connect(self.review.panel.reload)
        self.git.watch.changed.connect(self._refresh_git)
        frame.activated.connect(self.git.watch.refresh)
        workbench.remote_connected.connect(self.git.watch.refresh)
        self.panels.toggled.connect(self._share_width)
        preferences.theme_changed.connect(self._restyle)
        preferences.zoom_changed.connect(self._restyle)
        workbench.changed.connect(self._refresh)
        workbench.switched.connect(self._switched)
        workbench.wants_attention.connect(lambda: QApplication.alert(self))
        editor.textChanged.connect(lambda: self.approval.show_message(editor.text()))
        frame.activated.connect(workbench.refresh)
        self.pager.attach(workbench.current)
        self._refresh()
        frame.hold(self)
        editor.setFocus()
        editor.typed.emit()  # The text may already start a command or a file's name.

    def choose_folder(self) -> None:
        start = "" if self.workbench.current.machine else self.workbench.current.info.cwd
        self._ask_for_folder(self.tr("Open folder"), start, self.workbench.new_conversation)

    def locate_folder(self) -> None:
        conversation = self.workbench.current
        if conversation.machine:
            self.remotes.choose_folder(conversation.move_to, conversation.machine)
            return
        start = str(Path(conversation.info.cwd).parent)
        self._ask_for_folder(self.tr("Locate the folder"), start, conversation.move_to)

    def open_settings(self, section: str = "general") -> None:
        from host.desktop.settings.dialog import SettingsDialog

        SettingsDialog(self, self.workbench, self.preferences, self.login, section)

    def toggle_sidebar(self) -> None:
        self._want_sidebar(self.sidebar.isHidden())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_sidebar()
        self._place_panels()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Esc is not a shortcut, so that the focused widget can use it first.
        if event.key() == Qt.Key.Key_Escape:
            self.workbench.current.stop()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt calls this for Tab, but also when the focused widget is hidden or disabled."""
        return self._focus.rescue_focus() or super().focusNextPrevChild(forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if can_attach(event.mimeData()) and not Overlay.covering(self):
            event.setDropAction(Qt.DropAction.CopyAction)  # After a move, the source would delete its file.
            event.accept()
            self.composer.show_drop_target(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.composer.show_drop_target(False)

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.composer.show_drop_target(False)
        self.composer.attach_from(event.mimeData())

    def _arrange(self) -> None:
        cards = (
            self.approval,
            self.form,
            self.banner,
            self.review.redo_bar,
            self.git.notice,
            self.worktree_offer,
            self.plan,
            self.plan_offer,
            self.queue,
        )
        middle = QWidget()
        middle.setMinimumWidth(_NARROWEST_MIDDLE)
        main = self._middle = QVBoxLayout(middle)
        main.setContentsMargins(0, 0, 0, 0)
        main.setSpacing(0)
        main.addWidget(self.header)
        main.addWidget(self.welcome, 1)
        main.addWidget(self.transcript, 1)
        main.addWidget(Dock(cards, self.composer, self.status))
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(middle)
        self._splitter.addWidget(self.panels)
        whole = QHBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.setSpacing(0)
        whole.addWidget(self.sidebar)
        whole.addWidget(self._splitter, 1)
        self.setAcceptDrops(True)

    def _restyle(self) -> None:
        theme.choose(self.preferences.theme, self.preferences.zoom)
        self._fit_sidebar()
        self._refresh()

    def _place_panels(self) -> None:
        """Put the panels beside the conversation or, in a narrow window, in the transcript's place."""
        is_narrow, focused = self.width() < _NARROWEST_WITH_PANEL, self.frame.focusWidget()
        if is_narrow == (self.panels.parent() is self._splitter):
            if is_narrow:
                self._middle.insertWidget(self._middle.indexOf(self.transcript), self.panels, 1)
            else:
                self._splitter.addWidget(self.panels)
                self._splitter.setSizes([self.width()] * self._splitter.count())
            self.panels.setVisible(bool(self.panels.current))
            if focused:
                focused.setFocus()
        self._show_page()

    def _show_page(self) -> None:
        started = self.workbench.current.started
        is_covered = bool(self.panels.current) and self.panels.parent() is not self._splitter
        (self.welcome if started else self.transcript).hide()
        (self.transcript if started else self.welcome).setVisible(not is_covered)

    def _share_width(self) -> None:
        self._fit_sidebar()
        self._show_page()
        if self.panels.current:
            self._splitter.setSizes([self.width()] * self._splitter.count())

    def _open_subagent(self, action: str, row: Row) -> None:
        if action == "subagent" and row.tool and row.tool.subagent:
            panel = SubagentPanel(self.panels, row.tool.subagent, row.tool.subject)
            panel.wants_full_text.connect(self.review.panel.show_full_text)
            panel.transcript.wants_file.connect(self.review.open_file)
            panel.transcript.link_hovered.connect(self.status.show_link)
            self.panels.open_panel(panel)

    def _reveal_sidebar(self) -> None:
        if self.sidebar.isHidden():
            self._want_sidebar(True)

    def _want_sidebar(self, wanted: bool) -> None:
        if wanted and not self._has_room_for_sidebar():
            self.panels.close_panel()
        self._sidebar_wanted = wanted
        self._fit_sidebar()

    def _has_room_for_sidebar(self) -> bool:
        return self.sidebar.fits(self.width(), with_panel=bool(self.panels.current))

    def _fit_sidebar(self) -> None:
        left_to_room = self._sidebar_wanted is None or (self._sidebar_wanted and self.panels.current)
        shown = self._has_room_for_sidebar() if left_to_room else bool(self._sidebar_wanted)
        self.sidebar.setVisible(shown)
        self.header.sidebar.setVisible(not shown)

    def _switched(self) -> None:
        self.pager.attach(self.workbench.current)
        # This also ends the previous draft's undo history.
        self.composer.editor.set_text(self.workbench.current.draft)
        self._focus.return_focus()

    def _refresh(self) -> None:
        conversation = self.workbench.current
        folder = conversation.info.cwd
        self.frame.name_after(folder)
        self.welcome.show_folder(folder, None if folder else self.workbench.recent_folder)
        self._show_page()
        self.approval.show_first(conversation.asked)
        self.form.show_form(conversation.form, may_take_focus=not conversation.has_draft)
        self.approval.show_message(conversation.draft)
        for each in (
            self.sidebar,
            self.header,
            self.banner,
            self.worktree_offer,
            self.plan,
            self.plan_offer,
            self.queue,
            self.composer,
            self.status,
        ):
            each.refresh()

    def _refresh_git(self) -> None:
        for each in (self.sidebar, self.header, self.worktree_offer):
            each.refresh()
        self.review.panel.changes.commit.setVisible(self.git.is_possible())

    def _ask_for_folder(self, title: str, start: str, use: Callable[[str], None]) -> None:
        dialog = file_dialog(self, title, start or str(Path.home()), QFileDialog.FileMode.Directory)
        dialog.setOption(QFileDialog.Option.ShowDirsOnly)
        dialog.fileSelected.connect(lambda path: use(str(Path(path).resolve())))
        dialog.open()
