"""What the user can ask of git. One action runs at a time, and the others wait for it."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from host.desktop.look.controls import Input
from host.desktop.look.dialog import Dialog
from host.desktop.review.notice_bar import NoticeBar
from host.desktop.state.conversation_controller import ConversationController
from host.desktop.state.git_watch import GitWatch
from host.desktop.state.tasks import ActionQueue
from host.desktop.state.workbench import Workbench
from protocol import methods
from protocol.changes import InScope
from protocol.errors import RpcError
from protocol.git import BringInResult, FolderRef, GitStatus, NewBranch, Push, WorktreeRef
from protocol.messages import Empty, SessionRef


class GitActions(QObject):
    acted = Signal()  # The files or the repository may have changed.

    def __init__(self, window: QWidget, workbench: Workbench, watch: GitWatch) -> None:
        super().__init__(window)
        self.notice = NoticeBar()
        self._window, self._workbench, self.watch = window, workbench, watch
        self._call = workbench.client.call
        self._queue = ActionQueue(workbench.tasks)
        self._messages: dict[str, str] = {}  # Each conversation keeps a message that was not committed.
        self.acted.connect(watch.refresh)
        workbench.switched.connect(self.notice.hide)
        workbench.switched.connect(lambda: self._queue.keep_only(workbench.current))

    def is_possible(self) -> bool:
        status = self.watch.status
        return bool(status and not status.problem and self._workbench.current.info.id)

    def is_in_worktree(self) -> bool:
        return self.is_possible() and bool(self.watch.status and self.watch.status.worktree)

    def can_push(self) -> bool:
        status = self.watch.status
        return self.is_possible() and bool(status and status.branch and status.has_remote)

    def can_open_pull_request(self) -> bool:
        return self.can_push() and bool(self.watch.status and self.watch.status.has_gh)

    def commit(self) -> None:
        self._start(self.tr("Nothing was committed"), self._commit)

    def create_branch(self) -> None:
        self._start(self.tr("No branch was created"), self._create_branch)

    def push(self) -> None:
        self._start(self.tr("The push failed"), self._push)

    def open_pull_request(self) -> None:
        self._start(self.tr("No pull request was opened"), self._open_pull_request)

    def bring_in(self) -> None:
        self._start(self.tr("Nothing was brought in"), self._bring_in)

    def manage_worktrees(self) -> None:
        self._start(self.tr("The worktrees cannot be listed"), self._manage_worktrees)

    def restore_worktree(self, name: str) -> None:
        ref = WorktreeRef(name=name)
        self._start(
            self.tr("The worktree was not restored"), lambda conversation: self._restore(conversation, ref)
        )

    def _start(self, failure: str, action: Callable[[ConversationController], Awaitable[object]]) -> None:
        from host.desktop.git.dialogs import GitDialog

        conversation = self._workbench.current

        async def run() -> None:
            self.notice.hide()
            try:
                await action(conversation)
            except RpcError as error:
                self._queue.drop_waiting(conversation)
                self.notice.hide()
                dialog = GitDialog(self._window, failure)
                dialog.show_output(error.message)
                dialog.open(dialog.add_button(self.tr("Close"), "", "primary"))
            self.acted.emit()

        self._queue.add(conversation, failure, run)

    async def _status(self, conversation: ConversationController) -> GitStatus:
        return await self._call(methods.GIT_STATUS, FolderRef(cwd=conversation.info.cwd))

    async def _commit(self, conversation: ConversationController, *, everything: bool = False) -> bool:
        """At first the conversation's own files are ticked, so that the user's other work stays out."""
        from host.desktop.git.dialogs import CommitDialog

        session_id = conversation.info.id
        changed, own, status = await asyncio.gather(
            self._call(methods.REVIEW_LIST, InScope(session_id=session_id, scope="uncommitted")),
            self._call(methods.REVIEW_LIST, InScope(session_id=session_id)),
            self._status(conversation),
        )
        if conversation is not self._workbench.current:  # The dialog would commit in the other one's folder.
            return False
        if not (paths := {file.path for file in changed.files}):
            self.notice.say(self.tr("Everything is committed."))
            return True
        ours = paths & {name for file in own.files for name in (file.path, file.old_path)}
        ticked = paths if everything or status.operation or status.worktree else ours
        branch = status.branch or self.tr("a detached head")
        dialog = CommitDialog(self._window, self._workbench, branch, changed.files, ticked)
        dialog.message.set_text(self._messages.get(session_id, ""))
        dialog.message.textChanged.connect(lambda: self._messages.update({session_id: dialog.message.text()}))
        await dialog.ask(dialog.message)
        if not dialog.attempt:
            return False
        self.notice.say(self.tr("Committing…"), icon="running")
        await dialog.attempt
        subject = self._messages.pop(session_id, "").strip().partition("\n")[0]
        self.notice.say(self.tr("Committed “{subject}”").format(subject=subject))
        if status.worktree:
            self.notice.offer(self.tr("Bring in"), self.bring_in)
        elif status.branch and status.has_remote:
            self.notice.offer(self.tr("Push"), self.push)
        return True

    async def _create_branch(self, conversation: ConversationController) -> None:
        from host.desktop.git.dialogs import GitDialog

        name, problem = "", ""
        while True:
            text = self.tr("It starts at the present commit, and your uncommitted changes go along.")
            dialog, field = (
                GitDialog(self._window, self.tr("Create a branch"), text, 460),
                Input(self.tr("Name")),
            )
            field.setText(name)
            dialog.body.insertWidget(0, field)
            dialog.show_output(problem)
            dialog.add_button(self.tr("Cancel"), "")
            dialog.add_button(self.tr("Create"), "create", "primary")
            typed = [name]
            field.textChanged.connect(typed.append)
            if not await dialog.ask(field):
                return
            try:
                await self._call(
                    methods.GIT_BRANCH, NewBranch(session_id=conversation.info.id, name=(name := typed[-1]))
                )
                return
            except RpcError as error:
                problem = error.message

    async def _push(self, conversation: ConversationController, main_folder: str | None = None) -> None:
        self.notice.say(self.tr("Pushing…"), icon="running")
        await self._call(
            methods.GIT_PUSH, Push(session_id=conversation.info.id, main_checkout=bool(main_folder))
        )
        status = await self._call(methods.GIT_STATUS, FolderRef(cwd=main_folder or conversation.info.cwd))
        self.notice.say(self.tr("Pushed {branch}").format(branch=status.branch))
        if status.has_gh and not main_folder:
            self.notice.offer(self.tr("Open a pull request"), self.open_pull_request)

    async def _open_pull_request(self, conversation: ConversationController) -> None:
        text = self.tr("This pushes the branch, and takes the title and the text from its commits.")
        dialog = Dialog(self._window, self.tr("Open a pull request?"), text)
        dialog.add_button(self.tr("Cancel"), "")
        if not await dialog.ask(dialog.add_button(self.tr("Open"), "open", "primary")):
            return
        self.notice.say(self.tr("Opening a pull request…"), icon="running")
        opened = await self._call(methods.GIT_PULL_REQUEST, SessionRef(session_id=conversation.info.id))
        self.notice.say(opened.url or opened.output)
        if url := opened.url:
            self.notice.offer(self.tr("View"), lambda: QDesktopServices.openUrl(QUrl(url)))

    async def _bring_in(self, conversation: ConversationController) -> None:
        if (await self._status(conversation)).changed and not await self._commit(
            conversation, everything=True
        ):
            return
        result = await self._call(methods.WORKTREE_BRING_IN, SessionRef(session_id=conversation.info.id))
        if result.conflicts:
            self.notice.hide()
            await self._offer_conflict(conversation, result)
            return
        folder = conversation.info.main_cwd
        main = await self._call(methods.GIT_STATUS, FolderRef(cwd=folder)) if folder else None
        self.notice.say(
            self.tr("Brought %n commit(s) into {branch}", "", result.commits).format(branch=result.into)
            if result.commits
            else self.tr("{branch} has all of this work already.").format(branch=result.into)
        )
        if main and main.branch and main.has_remote:
            self.notice.offer(
                self.tr("Push {branch}").format(branch=result.into),
                lambda: self._start(self.tr("The push failed"), lambda each: self._push(each, folder)),
            )

    async def _offer_conflict(self, conversation: ConversationController, result: BringInResult) -> None:
        from host.desktop.git.dialogs import GitDialog

        text = self.tr("Nothing was changed. These files were also changed on {branch}:").format(
            branch=result.into
        )
        dialog = GitDialog(self._window, self.tr("This work has conflicts"), text)
        dialog.show_output("\n".join(result.conflicts))
        dialog.add_button(self.tr("Close"), "")
        if await dialog.ask(dialog.add_button(self.tr("Have the model resolve them"), "resolve", "primary")):
            prompt = self.tr(
                "Merge {branch} into this worktree's branch, resolve the conflicts so that both sides' work "
                "is kept, and commit the merge. These files conflict: {files}"
            )
            await conversation.send_apart(
                prompt.format(branch=result.into, files=", ".join(result.conflicts[:50]))
            )

    async def _manage_worktrees(self, conversation: ConversationController) -> None:
        from host.desktop.git.worktree_dialog import WorktreeDialog

        problem, name = "", self.watch.status.worktree if self.watch.status else None
        while True:
            dialog = WorktreeDialog(
                self._window, (await self._call(methods.WORKTREE_LIST, Empty())).worktrees, name
            )
            dialog.show_output(problem)
            answer, problem = await dialog.ask(dialog.list if dialog.list.entries else dialog.cancel), ""
            if not (answer and (chosen := dialog.chosen)):
                return
            if answer == "open":
                self._workbench.go_to_work_in(chosen.folder)
                return
            try:
                ref = WorktreeRef(name=(name := chosen.name))
                await (
                    self._restore(conversation, ref)
                    if chosen.removed
                    else self._call(methods.WORKTREE_REMOVE, ref)
                )
            except RpcError as error:
                problem = error.message

    async def _restore(self, conversation: ConversationController, worktree: WorktreeRef) -> None:
        await self._call(methods.WORKTREE_RESTORE, worktree)
        if conversation.folder_gone:
            conversation.refuse(None)
