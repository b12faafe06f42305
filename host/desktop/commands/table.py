"""Every command of the window, in the order in which the palette and the menu list them."""

import sys
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from host.desktop.approval.card import KEYS
from host.desktop.approval.form_card import FOCUS_KEYS
from host.desktop.commands.features import Features
from host.desktop.commands.menu import show_menu
from host.desktop.commands.palette import Palette, show_palette
from host.desktop.commands.registry import Command
from host.desktop.composer.plan_offer import IMPLEMENT_KEYS
from host.desktop.look.choices import theme_choices
from host.desktop.look.dialog import QUIT_KEYS, Overlay
from host.desktop.panels.system_terminal import open_terminal
from host.desktop.state.conversation_controller import ConversationController

# On macOS, Qt's Ctrl is Cmd, and Cmd+` switches between an app's windows. Qt calls the Control key Meta.
_TERMINAL_KEYS = "Meta+`" if sys.platform == "darwin" else "Ctrl+`"


class CommandTable(QObject):
    """Registers the commands. No shortcut uses Alt, because Ctrl with Alt types a letter on many layouts."""

    def __init__(self, frame: QWidget, window: Features) -> None:
        super().__init__(frame)
        self._frame, self._window = frame, window
        self._workbench = window.workbench
        for group in (
            self._go,
            self._conversation,
            self._message,
            self._turn,
            self._git,
            self._view,
            self._app,
        ):
            window.commands.add(*group())
        if sys.platform == "darwin":
            from host.desktop.commands.menu_bar import MenuBar

            MenuBar(frame, window.commands, lambda: Overlay.covering(frame))

    @property
    def _current(self) -> ConversationController:
        return self._workbench.current

    def _has_rows(self) -> bool:
        return bool(self._current.snapshot and self._current.snapshot.rows)

    def _at_rest(self) -> bool:
        ready = self._workbench.server_state == "ready"
        return ready and self._has_rows() and self._current.control.status == "idle"

    # fmt: off
    def _go(self) -> list[Command]:
        w, sidebar, go = self._window, self._window.sidebar, partial(Command, group="go")
        return [
            go("new", self.tr("New conversation"), "Ctrl+N", "plus", self._workbench.new_conversation),
            go("open", self.tr("Open folder…"), "Ctrl+O", "folder", w.choose_folder),
            go("remote", self.tr("Open remote folder…"), "Ctrl+Shift+F2", "server", w.remotes.choose_folder),
            go("disconnect", self.tr("Disconnect from this machine"), "Ctrl+Shift+F4", "close",
               w.remotes.disconnect_current, lambda: self._current.machine),
            go("search", self.tr("Search all conversations"), "Ctrl+P", "search", sidebar.begin_search,
               other_keys=("Ctrl+Shift+F",)),
            go("next", self.tr("Next conversation"), "Ctrl+PgDown", "down", lambda: sidebar.step(1)),
            go("previous", self.tr("Previous conversation"), "Ctrl+PgUp", "up", lambda: sidebar.step(-1)),
            go("archived", self.tr("Show or hide archived conversations"), "Ctrl+Shift+H", "archive",
               sidebar.toggle_archived),
            go("find", self.tr("Find in this conversation"), "Ctrl+F", "search", w.find_bar.open,
               self._has_rows),
            go("find-next", self.tr("Next match"), "F3", "chevron-down", w.find_bar.next, self._has_rows,
               slash=False, repeats=True),
            go("find-previous", self.tr("Previous match"), "Shift+F3", "chevron-up", w.find_bar.previous,
               self._has_rows, slash=False, repeats=True),
            go("read", self.tr("Go to the transcript"), "F6", "chat", w.transcript.enter, self._has_rows),
            go("write", self.tr("Go to the message box"), "Ctrl+L", "pencil", w.composer.editor.setFocus,
               slash=False),
            go("latest", self.tr("Jump to the latest"), "Ctrl+J", "down", w.transcript.follow,
               self._has_rows),
        ]

    def _conversation(self) -> list[Command]:
        w, actions = self._window, self._window.conversation_actions
        stored = partial(Command, group="conversation", enabled=lambda: self._current.info.id)
        return [
            stored("rename", self.tr("Rename…"), "F2", "pencil", lambda: actions.rename(self._current)),
            stored("compact", self.tr("Compact conversation"), "Ctrl+Shift+J", "compact",
                   lambda: self._current.compact(), enabled=self._at_rest),
            stored("usage", self.tr("Usage and cost"), "Ctrl+I", "info", w.status.usage.toggle_details),
            stored("export", self.tr("Export as Markdown…"), "Ctrl+S", "export",
                   lambda: actions.export(self._current, "md")),
            stored("export-json", self.tr("Export as JSON…"), "Ctrl+Shift+S", "export",
                   lambda: actions.export(self._current, "json")),
            stored("locate", self.tr("Locate the folder…"), "Ctrl+Shift+G", "folder", w.locate_folder,
                   enabled=lambda: self._current.folder_gone),
            stored("archive", self.tr("Archive or unarchive"), "Ctrl+Shift+W", "archive",
                   lambda: actions.toggle_archived(self._current)),
            stored("delete", self.tr("Delete…"), "Ctrl+Shift+Del", "trash",
                   lambda: actions.delete(self._current)),
        ]

    def _message(self) -> list[Command]:
        w, composer, message = self._window, self._window.composer, partial(Command, group="message")
        written = partial(message, enabled=lambda: self._current.can_send, slash=False)
        queued = partial(message, enabled=lambda: self._current.queue)
        return [
            written("send", self.tr("Send, or add to the queue"), "Return", "up", composer.send, local=True),
            written("steer", self.tr("Steer the running turn"), "Ctrl+Return", "steer", composer.steer,
                    local=True),
            message("attach", self.tr("Attach files…"), "Ctrl+U", "attach", composer.choose_files),
            message("detach", self.tr("Remove the last attachment"), "Ctrl+Shift+T", "close",
                    lambda: composer.detach(self._current.attachments[-1]),
                    lambda: self._current.attachments),
            message("mode", self.tr("Choose the mode"), "Ctrl+1", "shield", composer.mode.click),
            message("model", self.tr("Choose the model"), "Ctrl+2", "tool", composer.model.click),
            message("effort", self.tr("Choose the effort"), "Ctrl+3", "spark", composer.effort.click,
                    composer.effort.isVisible),
            queued("queue-send", self.tr("Send the first queued message now"), "Ctrl+Shift+N", "steer",
                   lambda: self._current.send_queued(self._current.queue[0])),
            queued("queue-edit", self.tr("Edit the last queued message…"), "Ctrl+E", "pencil",
                   lambda: w.queue.edit(self._current.queue[-1])),
            queued("queue-remove", self.tr("Remove the last queued message"), "Ctrl+Shift+B", "close",
                   lambda: self._current.remove_queued(self._current.queue[-1])),
        ]

    def _turn(self) -> list[Command]:
        w, review, card = self._window, self._window.review, self._window.approval
        turn = partial(Command, group="turn")
        answer = partial(turn, slash=False)  # Typing must never answer an approval.
        return [
            turn("stop", self.tr("Stop"), "Esc", "stopped", lambda: self._current.stop(),
                 lambda: self._current.running, local=True),
            turn("go-on", self.tr("Go on"), "Ctrl+G", "play", lambda: self._current.go_on(),
                 lambda: self._current.can_go_on),
            turn("implement", self.tr("Implement this plan"), IMPLEMENT_KEYS, "plan",
                 w.plan_offer.implement.click, w.plan_offer.isVisible),
            turn("retry", self.tr("Retry now"), "Ctrl+R", "retry", w.status.retry.click,
                 w.status.retry.isVisible),
            answer("allow", self.tr("Allow"), KEYS["allow"], "check", card.allow.click, card.allow.isVisible),
            answer("always", self.tr("Always allow"), KEYS["always"], "shield", card.always.click,
                   card.always.isVisible),
            answer("deny", self.tr("Deny"), KEYS["deny"], "close", card.deny.click, card.deny.isVisible),
            answer("answer", self.tr("Answer the question"), FOCUS_KEYS, "question", w.form.setFocus,
                   w.form.isVisible),
            turn("copy", self.tr("Copy the last answer"), "Ctrl+Shift+C", "copy", w.transcript.copy_answer,
                 self._has_rows),
            turn("changes", self.tr("Review the changes"), "Ctrl+Shift+R", "diff", review.toggle,
                 self._has_rows),
            turn("requests", self.tr("Show the last turn's requests"), "Ctrl+Shift+I", "activity",
                 review.show_requests, self._has_rows),
            turn("undo", self.tr("Undo the last turn…"), "Ctrl+Shift+X", "undo", review.undo_last,
                 self._has_rows),
            turn("redo", self.tr("Redo the turn"), "Ctrl+Shift+O", "redo", review.redo,
                 lambda: self._current.control.can_redo),
            turn("restore", self.tr("Restore overwritten files…"), "Ctrl+Shift+F9", "undo",
                 review.restore_saved),
            turn("edit", self.tr("Edit and resend the last prompt"), "Ctrl+Shift+M", "pencil",
                 review.edit_last, self._has_rows),
            turn("fork", self.tr("Fork from the last prompt"), "Ctrl+Shift+K", "fork", review.fork_last,
                 self._has_rows),
        ]

    def _git(self) -> list[Command]:
        w, actions, git = self._window, self._window.git, partial(Command, group="git")
        return [
            git("uncommitted", self.tr("Review what is uncommitted"), "Shift+F7", "diff",
                w.review.show_uncommitted, self._has_rows),
            git("commit", self.tr("Commit…"), "F7", "commit", actions.commit, actions.is_possible),
            git("branch", self.tr("Create a branch…"), "Ctrl+Shift+F6", "branch", actions.create_branch,
                actions.is_possible),
            git("push", self.tr("Push"), "Ctrl+Shift+F7", "up", actions.push, actions.can_push),
            git("pull-request", self.tr("Open a pull request…"), "Ctrl+Shift+F5", "external",
                actions.open_pull_request, actions.can_open_pull_request),
            git("worktree", self.tr("Start in a new worktree"), "F8", "worktree", w.worktree_offer.toggle,
                w.worktree_offer.can_toggle),
            git("bring-in", self.tr("Bring into the main checkout"), "Ctrl+Shift+F8", "branch",
                actions.bring_in, actions.is_in_worktree),
            git("worktrees", self.tr("Worktrees…"), "Shift+F8", "worktree", actions.manage_worktrees),
        ]

    def _view(self) -> list[Command]:
        w, preferences, view = self._window, self._window.preferences, partial(Command, group="view")
        return [
            view("unfold", self.tr("Open or close all rows"), "Ctrl+Shift+E", "expand",
                 w.transcript.toggle_all, self._has_rows),
            view("plan", self.tr("Fold or unfold the plan"), "Ctrl+D", "plan", w.plan.toggle,
                 w.plan.isVisible, slash=False),
            view("jobs", self.tr("Show or hide jobs"), "Ctrl+4", "terminal", self._toggle_jobs),
            view("terminal", self.tr("Open terminal here"), _TERMINAL_KEYS, "external",
                 lambda: open_terminal(self._current), lambda: self._current.info.cwd),
            view("sidebar", self.tr("Show or hide the sidebar"), "Ctrl+B", "sidebar", w.toggle_sidebar),
            view("theme", self.tr("Choose the theme"), "Ctrl+T", "theme", self._choose_theme),
            view("zoom-in", self.tr("Zoom in"), "Ctrl++", "plus", lambda: preferences.step_zoom(1),
                 other_keys=("Ctrl+=",)),
            view("zoom-out", self.tr("Zoom out"), "Ctrl+-", "minus", lambda: preferences.step_zoom(-1)),
            view("zoom-reset", self.tr("Reset the zoom"), "Ctrl+0", "search",
                 lambda: preferences.set_zoom(100)),
        ]

    def _app(self) -> list[Command]:
        w, app = self._window, partial(Command, group="app")
        return [
            app("palette", self.tr("Command palette"), "Ctrl+K", "terminal",
                lambda: show_palette(self._frame, w.commands, self.tr("Type a command")),
                other_keys=("Ctrl+Shift+P",)),
            app("menu", self.tr("Menu"), "F10", "menu", lambda: show_menu(w.header.menu, w.commands)),
            app("settings", self.tr("Settings…"), "Ctrl+,", "settings", w.open_settings),
            app("mcp", self.tr("MCP servers…"), "Ctrl+.", "plug", lambda: w.open_settings("mcp")),
            app("hooks", self.tr("Hooks…"), "Ctrl+;", "terminal", lambda: w.open_settings("hooks")),
            app("accounts", self.tr("Accounts and models…"), "Ctrl+Shift+A", "user", w.login.open),
            app("restart", self.tr("Restart the agent server"), "F5", "retry", self._workbench.client.start,
                lambda: self._workbench.server_state == "down"),
            app("quit", self.tr("Quit"), QUIT_KEYS, "close", self._frame.close),
        ]
    # fmt: on

    def _toggle_jobs(self) -> None:
        from host.desktop.panels.jobs_panel import toggle_jobs_panel

        toggle_jobs_panel(self._window.panels)

    def _choose_theme(self) -> None:
        preferences = self._window.preferences
        palette = Palette(self._frame, self.tr("Choose the theme"), theme_choices(), preferences.theme)
        palette.answered.connect(preferences.set_theme)
