"""Resumes each conversation that the user has told to go on once its quota resets. No widgets.

The times are stored by the server, which also sees to it that only one window resumes a turn. The window
keeps the time, because it must have the conversation open before a call in it can ask for approval.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

from host.desktop.state.conversation_controller import ConversationController
from host.desktop.state.workbench import Workbench
from protocol import methods
from protocol.errors import Code, RpcError
from protocol.messages import Empty, ResumeAt

# One long timer would stand still while the computer sleeps, so the clock is read this often instead.
_CHECK_MS = 10_000


class ScheduledResumes(QObject):
    def __init__(self, workbench: Workbench, parent: QObject) -> None:
        super().__init__(parent)
        self.clock: Callable[[], float] = time.time
        self.timer = QTimer(self, interval=_CHECK_MS)
        self._workbench = workbench
        self._resuming: dict[str, asyncio.Task[None]] = {}
        self.timer.timeout.connect(self._check)
        workbench.changed.connect(self._keep_time)
        workbench.settings_read.connect(lambda: workbench.tasks.start(self._fetch()))

    @property
    def now_ms(self) -> int:
        return int(self.clock() * 1000)

    def schedule(self, conversation: ConversationController, at: int | None) -> None:
        """Go on with the conversation at this Unix time in ms. None cancels that."""
        wanted = ResumeAt(session_id=conversation.info.id, at=at)
        conversation.act(self._workbench.client.call(methods.TURN_SCHEDULE, wanted))

    async def _fetch(self) -> None:
        """Learn what earlier runs and other windows have scheduled, however old the conversation is."""
        with contextlib.suppress(RpcError):  # The list of conversations meets the same error, and shows it.
            for info in (await self._workbench.client.call(methods.TURN_SCHEDULED, Empty())).sessions:
                conversation = self._workbench.adopt(info)
                if conversation.info.resume_at != info.resume_at:
                    conversation.load()
            self._keep_time()
            self._check()

    def _keep_time(self) -> None:
        if not any(each.info.resume_at for each in self._workbench.conversations):
            self.timer.stop()
        elif not self.timer.isActive():
            self.timer.start()

    def _check(self) -> None:
        self._resuming = {key: task for key, task in self._resuming.items() if not task.done()}
        for each in self._workbench.conversations:
            at = each.info.resume_at
            is_due = at is not None and at <= self.now_ms and each.info.id not in self._resuming
            if is_due and self._workbench.server_state == "ready":
                self._resuming[each.info.id] = each.act(self._resume(each, at))

    async def _resume(self, conversation: ConversationController, at: int | None) -> None:
        if loading := conversation.load():
            await loading
        if self._workbench.is_quitting:  # Starting would use up the stored time, for a turn that cannot run.
            return
        try:
            due = ResumeAt(session_id=conversation.info.id, at=at)
            await self._workbench.client.call(methods.TURN_RESUME_SCHEDULED, due)
        except RpcError as error:
            if error.code == Code.NOT_FOUND:  # Another process has deleted the conversation.
                conversation.info = conversation.info.model_copy(update={"resume_at": None})
            if error.code not in (Code.BUSY, Code.DISCONNECTED):  # After these, the next check asks again.
                raise
        if loading := conversation.load():  # Another window may have been first.
            await loading
