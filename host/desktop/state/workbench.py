"""Everything the window shows: the server, the conversations and which one is current. No widgets."""

import asyncio
import contextlib
from collections import defaultdict
from contextlib import suppress
from pathlib import PurePath

from PySide6.QtCore import QObject, QTimer, Signal

from host.client.client import ServerStatus
from host.client.machines import MachinesClient
from host.desktop.state import stranded_drafts
from host.desktop.state.conversation_controller import ConversationController
from host.desktop.state.draft_restorer import DraftRestorer
from host.desktop.state.draft_sync import DraftSync
from host.desktop.state.server_words import translate_code
from host.desktop.state.tasks import Tasks
from host.desktop.warmup import prepare_first_prompt
from protocol import methods
from protocol.errors import Code, RpcError
from protocol.forms import Form, FormAnswer
from protocol.messages import (
    Empty,
    HostCapabilities,
    ListModels,
    ListSessions,
    ModelList,
    PermissionAnswer,
    SessionRef,
)
from protocol.state import Question, SessionInfo, TurnResult

PAGE = 60
KEPT_OPEN = 3  # This many recent conversations keep their rows, so that going back is instant.
_LAST_SAVE_S = 5
_PREPARE_TO_QUIT_S = 12  # A locked database takes 5 s to report, and an earlier try may be under way.
_SANDBOX_CHECK_MS = 1000


class Workbench(QObject):
    """The client's `Host`. Before a folder is opened, the current conversation's `cwd` is empty."""

    changed = Signal()
    switched = Signal()
    wants_attention = Signal()
    dropped = Signal()
    remote_connected = Signal(str)  # Carries its name.
    settings_read = Signal()  # `models` has just been fetched.
    # Carries a ConversationController, and "needs_you", "has_question" or the final status of its turn.
    news = Signal(object, str)

    def __init__(self, folder: str | None) -> None:
        super().__init__()
        capabilities = HostCapabilities(shows_queue=True, shows_titles=True, shows_colours=True)
        self.client = MachinesClient(self, "desktop", capabilities)
        self.client.link_listeners.append(self._link_changed)
        self.client.translate = translate_code
        self.client.fill_form = self.fill_form
        self.tasks = Tasks()
        self.server_state: ServerStatus = "starting"
        self.log_end = ""
        self.is_quitting = False  # If true, no turn may start by itself.
        self.models: ModelList | None = None
        self.sandbox_problem: str | None = None  # This says why no sandbox works on the server's machine.
        # The check starts a process, so it waits until the window has opened and a first prompt has left.
        self._sandbox_check = QTimer(self, singleShot=True, interval=_SANDBOX_CHECK_MS)
        self._sandbox_check.timeout.connect(lambda: self.tasks.start(self.check_sandbox()))
        self.conversations: list[ConversationController] = []
        # The key of these two is a machine, and whether the list is of its archived conversations.
        self._has_more: dict[tuple[str | None, bool], bool] = {}
        self._paged: defaultdict[tuple[str | None, bool], set[str]] = defaultdict(set)
        self._remote_sandbox_problems: dict[str, str | None] = {}
        self.drafts = DraftSync(self.client, self.tasks, lambda: self.conversations)
        self.drafts.failed.connect(self._show_failure)
        self._restorer = DraftRestorer(self.client, self.tasks, self, self.drafts, self._show_failure)
        self.current = self.add_unsent(folder or "")
        self._recent = [self.current]

    @property
    def has_more(self) -> dict[bool, bool]:
        """Whether any machine has older conversations. The key says whether they are archived."""
        return {
            kind: any(more for (_, of), more in self._has_more.items() if of == kind)
            for kind in (False, True)
        }

    @property
    def current_sandbox_problem(self) -> str | None:
        machine = self.current.machine
        return self._remote_sandbox_problems.get(machine) if machine else self.sandbox_problem

    @property
    def recent_folder(self) -> str | None:
        stored = [each.info for each in self.conversations if each.info.id]
        latest = max(stored, key=lambda info: info.updated_at, default=None)
        return (latest.main_cwd or latest.cwd) if latest else None

    @property
    def working(self) -> list[ConversationController]:
        """The conversations with work that quitting would end. A remote goes on by itself."""
        local = (each for each in self.conversations if not each.machine)
        return [each for each in local if each.is_working and self.server_state == "ready"]

    def find(self, session_id: str) -> ConversationController | None:
        return next((each for each in self.conversations if each.info.id == session_id), None)

    def adopt(self, info: SessionInfo) -> ConversationController:
        """Return the controller of a stored conversation, and make one if it is not listed yet."""
        return self.find(info.id) or self._add(info)

    def add_unsent(self, folder: str) -> ConversationController:
        return self._add(ConversationController.blank_info(folder))

    def find_unsent(self, folder: str) -> ConversationController | None:
        return next((c for c in self.conversations if not c.info.id and c.info.cwd == folder), None)

    async def sends_settled(self) -> None:
        for conversation in list(self.conversations):
            if conversation.machine in (None, *self.client.connected_remotes):
                await conversation.send_settled()

    def switch_to(self, conversation: ConversationController) -> None:
        if conversation is not self.current:
            left, self.current = self.current, conversation
            if not (left.info.id or left.has_draft):
                self.conversations.remove(left)
            conversation.load()
            others = (each for each in self._recent if each is not conversation)
            self._recent = [conversation, *others][:KEPT_OPEN]
            self._release_idle()
        conversation.unseen = False
        self.switched.emit()
        self.changed.emit()

    async def open_stored(self, session_id: str) -> ConversationController:
        """Go to a conversation that may not be listed yet. Raises RpcError."""
        conversation = self.adopt((await self.client.open(session_id)).snapshot.info)
        self.switch_to(conversation)
        return conversation

    def new_conversation(self, folder: str | None = None) -> None:
        """Go to an unsent conversation in `folder`, or else in the current folder.

        A workspace has one at most.
        """
        info = self.current.blank_successor(folder)
        conversation, without_folder = self.find_unsent(info.cwd), self.find_unsent("")
        if without_folder and conversation and without_folder is not conversation:
            conversation.put_draft(without_folder.draft, without_folder.attachments)
            without_folder.set_draft("")
        if conversation := conversation or without_folder:
            conversation.info = conversation.info.model_copy(update={"cwd": info.cwd})
            conversation.refusal = None
            self.drafts.save_soon()
        self.switch_to(conversation or self._add(info))

    def open_folder(self, folder: str, *, resume: bool) -> None:
        """Go to a new conversation in a folder or, with `resume`, to the one that was last there."""
        if not (resume and folder == self.current.info.cwd):
            self.new_conversation(folder)
            if resume:
                self.reopen_last()

    def reopen_last(self) -> None:
        """Go from an empty conversation to its workspace's latest, unless the user does something first."""
        if self.current.info.cwd:
            self.tasks.start(self._reopen_last(self.current))

    def go_to_work_in(self, folder: str) -> None:
        """Go to the latest listed conversation that works within `folder`, or else to a new one there."""
        within = (each for each in self.conversations if PurePath(each.info.cwd).is_relative_to(folder))
        if latest := max(within, key=lambda each: each.info.updated_at, default=None):
            self.switch_to(latest)
        else:
            self.new_conversation(folder)

    async def delete(self, conversation: ConversationController) -> None:
        """Raises RpcError."""
        await self.client.call(methods.SESSION_DELETE, SessionRef(session_id=conversation.info.id))
        if conversation is self.current:
            self.new_conversation()
        self._drop(conversation)
        self.drafts.save_now()
        self.changed.emit()

    def refresh(self) -> None:
        """Fetch the conversations and models again, because other processes and the user may change them."""
        if self.server_state == "ready":
            self.list_conversations()
            self.tasks.start(self._list_models())

    def list_conversations(self, *, archived: bool = False, older: bool = False) -> None:
        """Fetch the latest page of conversations or, with `older`, the next one."""
        for machine in (None, *self.client.connected_remotes):
            if not older or self._has_more.get((machine, archived), True):
                self.tasks.start(self._list_page(archived, older, machine))

    async def disconnect_from(self, machine: str) -> None:
        """Leave a remote, whose work goes on. Only its conversations that have drafts stay listed."""
        if self.current.machine == machine:
            local = (each for each in (*self._recent, *self.conversations) if not each.machine)
            self.switch_to(next(local, None) or self.add_unsent(""))
        for each in [each for each in self.conversations if each.machine == machine]:
            each.release()
            if not each.has_draft:
                self._drop(each)
        self._has_more = {key: more for key, more in self._has_more.items() if key[0] != machine}
        self.changed.emit()
        await self.client.disconnect(machine)

    async def prepare_to_quit(self) -> str | None:
        """End the local work, and save everything. If something is still unsaved, return why."""
        self.is_quitting = True
        await self._save_drafts()
        try:
            if self.server_state == "ready":
                async with asyncio.timeout(_PREPARE_TO_QUIT_S):
                    await self.client.call(methods.PREPARE_TO_QUIT, Empty())
        except TimeoutError:
            return self.tr("The agent server is not answering, so the end of a turn may be unsaved.")
        except RpcError as error:
            if error.code == Code.STORAGE:
                return error.message
        if not stranded_drafts.keep(self.drafts.unsaved()):
            return self.tr("What you have typed and not sent cannot be saved. Check that the disk has space.")
        return None

    async def _save_drafts(self) -> None:
        with contextlib.suppress(TimeoutError):  # A server that hangs must not keep the window open.
            async with asyncio.timeout(_LAST_SAVE_S):
                await self.sends_settled()  # Otherwise, what was just sent would stay a draft.
                if any(each.draft or each.attachments for each in self.conversations):
                    await asyncio.shield(self._restorer.restore_once())
                await self.drafts.save()

    async def close(self) -> None:
        self.is_quitting = True
        await self._save_drafts()
        stranded_drafts.keep(self.drafts.unsaved())
        await self.tasks.cancel()
        await self.client.close()
        await self.tasks.close()  # A server that came up meanwhile may have started more tasks.

    async def approve(self, question: Question) -> PermissionAnswer:
        conversation = await self._asking(question.session_id)
        self.wants_attention.emit()
        self.news.emit(conversation, "needs_you")
        return await conversation.ask(question)

    async def fill_form(self, form: Form) -> FormAnswer:
        conversation = await self._asking(form.session_id)
        self.wants_attention.emit()
        self.news.emit(conversation, "has_question")
        return await conversation.fill_form(form)

    def turn_completed(self, result: TurnResult) -> None:
        self.wants_attention.emit()
        self._release_idle()
        conversation = self.find(result.session_id)
        goes_on = conversation and conversation.queue and result.status == "completed"
        if conversation and not goes_on and result.status != "cancelled":
            conversation.unseen = conversation is not self.current
            self.news.emit(conversation, result.status)
            self.changed.emit()

    def server_changed(self, state: ServerStatus, log_end: str) -> None:
        if self.server_state == "down":
            for conversation in self.conversations:
                conversation.refusal = None
        self.server_state, self.log_end = state, log_end
        self.refresh()
        if state == "ready":
            if self.current.snapshot is None:  # The client renews only the mirrors that it has.
                self.current.load()
            self._restorer.restore_once()
            self.drafts.save_now()  # The previous server may have missed some changes.
            prepare_first_prompt()
            self._sandbox_check.start()
        self.changed.emit()

    async def _asking(self, session_id: str) -> ConversationController:
        """A remote's waiting question can arrive before the snapshot of its conversation."""
        return self.find(session_id) or self.adopt((await self.client.open(session_id)).snapshot.info)

    def _link_changed(self, machine: str) -> None:
        if machine in self.client.connected_remotes:
            for each in self.conversations:
                if each.machine == machine and each.refusal and each.refusal.code == Code.DISCONNECTED:
                    each.refusal = None
            if self.current.machine == machine and self.current.snapshot is None:
                self.current.load()
            self.refresh()
            self.tasks.start(self._check_remote_sandbox(machine))
            self.remote_connected.emit(machine)
        self.changed.emit()

    async def _check_remote_sandbox(self, machine: str) -> None:
        with suppress(RpcError):
            status = await self.client.of(machine).call(methods.SANDBOX_STATUS, Empty())
            self._remote_sandbox_problems[machine] = status.problem
            self.changed.emit()

    def _add(self, info: SessionInfo) -> ConversationController:
        conversation = ConversationController(self.client, self.tasks, info)
        conversation.changed.connect(self.changed)
        conversation.draft_changed.connect(self.drafts.save_soon)
        conversation.sent.connect(self._note_sent)
        if self.models:
            conversation.use_default_mode(self.models.default_mode)
        self.conversations.append(conversation)
        self._restorer.place_waiting(conversation)
        return conversation

    def _drop(self, conversation: ConversationController) -> None:
        if conversation in self.conversations:
            self.conversations.remove(conversation)
            self._recent = [each for each in self._recent if each is not conversation]
            conversation.release()
            self.dropped.emit()

    def _release_idle(self) -> None:
        for each in self.conversations:
            if each not in self._recent and not each.is_busy:
                each.release()

    def _note_sent(self) -> None:
        self.drafts.save_now()
        # A send worked without a default model, so the settings must have changed.
        if self.models and not self.models.default:
            self.refresh()

    def _show_failure(self, error: RpcError) -> None:
        # A lost server is shown elsewhere, and the next one is asked again.
        if error.code != Code.DISCONNECTED:
            self.current.refuse(error)

    async def _reopen_last(self, blank: ConversationController) -> None:
        wanted = ListSessions(limit=1, archived=False, cwd=blank.info.cwd)
        with contextlib.suppress(RpcError):  # Listing the conversations meets the same error, and shows it.
            page = await self.client.call(methods.SESSION_LIST, wanted)
            # An unsent draft is later than any conversation.
            await asyncio.wait([self._restorer.restore_once()])
            is_untouched = blank is self.current and blank.info.cwd == wanted.cwd
            if page.sessions and is_untouched and not (blank.info.id or blank.has_draft):
                self.switch_to(self.adopt(page.sessions[0]))

    async def _list_page(self, archived: bool, older: bool, machine: str | None) -> None:
        paged = self._paged[machine, archived]
        here = [c for c in self.conversations if c.info.id in paged and c.info.archived == archived]
        after = min(_place(each.info) for each in here)[1] if older and here else None
        try:
            page = await self.client.of(machine).call(
                methods.SESSION_LIST, ListSessions(limit=PAGE, after=after, archived=archived)
            )
        except RpcError as error:
            self._show_failure(error)
            return
        # A conversation that is being created may be listed before it knows its own id.
        for each in [each for each in self.conversations if not each.info.id and each.machine == machine]:
            await each.send_settled()
        for info in page.sessions:
            conversation = self.adopt(info)
            conversation.info = conversation.info if conversation.snapshot else info
            if machine and info.last_turn is None and not conversation.snapshot:
                conversation.load()  # Its turn has gone on without us, and may be waiting for an answer.
        listed = {info.id for info in page.sessions}
        if older or not listed & paged or not page.has_more:
            self._has_more[machine, archived] = page.has_more
        if not (older or listed & paged):
            paged.clear()  # There may be a gap between this page and the earlier ones.
        paged |= listed
        end = _place(page.sessions[-1]) if page.has_more else (0, "")
        for each in () if older else here:
            in_use = each.snapshot or each.has_draft or each is self.current
            if each.info.id not in listed and _place(each.info) > end and not in_use:
                self._drop(each)  # Another process deleted or archived it.
        self.changed.emit()

    async def check_sandbox(self) -> None:
        with suppress(RpcError):
            problem = (await self.client.call(methods.SANDBOX_STATUS, Empty())).problem
            if problem != self.sandbox_problem:
                self.sandbox_problem = problem
                self.changed.emit()

    async def _list_models(self) -> None:
        try:
            self.models = await self.client.call(methods.MODEL_LIST, ListModels())
            for conversation in self.conversations:
                conversation.use_default_mode(self.models.default_mode)
        except RpcError as error:
            if error.code != Code.DISCONNECTED:
                self.models = ModelList(models=(), problems=(error.message,))
        self.changed.emit()
        self.settings_read.emit()


def _place(info: SessionInfo) -> tuple[int, str]:
    return info.updated_at, info.id
