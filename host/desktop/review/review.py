"""What the user can do with a past turn: look at it, undo it, redo it, edit its prompt, or fork from it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QHBoxLayout

from host.desktop.look import tokens as t
from host.desktop.look.controls import Button, Caption, Card
from host.desktop.look.focus import return_focus
from host.desktop.panels.file_panel import FilePanel
from host.desktop.panels.holder import PanelHolder
from host.desktop.panels.review_panel import ReviewPanel, Tab
from host.desktop.review.undo_dialog import Purpose, UndoDialog
from host.desktop.state.conversation_controller import ConversationController
from host.desktop.state.tasks import ActionQueue, AsyncWork
from host.desktop.state.workbench import Workbench
from host.desktop.transcript.view import TranscriptView
from protocol import methods
from protocol.changes import Scope
from protocol.errors import RpcError
from protocol.messages import PromptContent, SessionRef
from protocol.review import PromptRef, Redo, TurnInSession, Undo, UndoFile, UndoPlan
from protocol.state import Row, RowId


class RedoBar(Card):
    def __init__(self) -> None:
        super().__init__("sunken", "border")
        self.setAccessibleName(self.tr("Undone"))
        text = Caption("muted", icon="undo")
        text.setText(self.tr("Undone. You can redo until you send again."))
        self.button = Button(self.tr("Redo"), "redo", "outline")
        line = QHBoxLayout(self)
        line.setContentsMargins(t.SPACE_L, 6, t.SPACE_S, 6)
        line.addWidget(text, 1)
        line.addWidget(self.button)
        self.hide()


class ReviewActions(QObject):
    def __init__(self, workbench: Workbench, transcript: TranscriptView, panels: PanelHolder) -> None:
        super().__init__(transcript)
        self.panel = ReviewPanel(panels)
        self.redo_bar = RedoBar()
        self._workbench = workbench
        self._call = workbench.client.call
        self._transcript = transcript
        self._progress: object = None
        self._queue = ActionQueue(workbench.tasks)
        self._returned: dict[str, PromptContent] = {}  # by conversation: what an undo put in the composer
        self.redo_bar.button.clicked.connect(self.redo)
        transcript.chosen.connect(self._chosen)
        transcript.wants_diff.connect(lambda row, path: self._show_turn(row, "changes", "turn", path))
        transcript.wants_file.connect(self.open_file)
        self.panel.changes.wants_file.connect(self._open_from_diff)
        workbench.changed.connect(self._refresh)
        workbench.switched.connect(lambda: self._queue.keep_only(workbench.current))

    def toggle(self) -> None:
        if self.panel.isHidden():
            self._show_last("changes")
        else:
            self.panel.close_panel()

    def show_uncommitted(self) -> None:
        self._show_last("changes", "uncommitted")

    def open_file(self, path: str, line: int) -> FilePanel:
        self.panel.holder.open_panel(viewer := FilePanel(self.panel.holder, path, line))
        return viewer

    def show_requests(self) -> None:
        self._show_last("requests")

    def undo_last(self) -> None:
        self._act("undo")

    def edit_last(self) -> None:
        self._act("edit")

    def fork_last(self) -> None:
        self._act("fork")

    def redo(self) -> None:
        conversation = self._workbench.current
        if conversation.control.can_redo:
            self._start("redo", partial(self._redo, conversation))

    def restore_saved(self) -> None:
        from host.desktop.review.saved_dialog import offer_saved_copies

        self._start("restore", partial(offer_saved_copies, self._transcript, self._workbench.client))

    def _chosen(self, action: str, row: Row) -> None:
        match action:
            case "whole":
                self.panel.show_full_text(self._workbench.current.info.id, row)
            case "review":
                self._show_turn(row, "changes", "turn")
            case "undo" | "edit" | "fork":
                self._act(action, row)

    def _refresh(self) -> None:
        conversation = self._workbench.current
        control = conversation.control
        if self.redo_bar.parent():
            self.redo_bar.setVisible(control.can_redo)
        progress = (control.status == "idle", control.api_retry, conversation.usage)
        if progress != self._progress:
            self.panel.reload()
        self._progress = progress

    def _open_from_diff(self, path: str, line: int) -> None:
        turn, where, about = self.panel.turn, self.panel.changes.where, self.panel.about.text()
        viewer = self.open_file(path, line)
        if turn and where:
            viewer.back.show()
            viewer.back.clicked.connect(
                lambda: self.panel.show_turn(turn, about, "changes", where.scope, path)
            )

    def _show_last(self, tab: Tab, scope: Scope = "conversation") -> None:
        if (snapshot := self._workbench.current.snapshot) and snapshot.rows:
            self._show_turn(snapshot.rows[-1], tab, scope)

    def _show_turn(self, row: Row, tab: Tab, scope: Scope = "conversation", path: str = "") -> None:
        held = map(self._transcript.rows.row, self._transcript.rows.ids)
        prompts = (each.text for each in held if each and each.turn_id == row.turn_id and each.kind == "user")
        turn = TurnInSession(session_id=self._workbench.current.info.id, turn_id=row.turn_id)
        self.panel.show_turn(turn, next(prompts, ""), tab, scope, path)

    def _act(self, action: Literal["undo", "edit", "fork"], row: Row | None = None) -> None:
        """Run an action on the given prompt, or else on the last one."""
        conversation = self._workbench.current

        async def run() -> None:
            if chosen := row or await self._last_prompt(conversation):
                prompt = PromptRef(session_id=conversation.info.id, row_id=chosen.id)
                if action == "fork":
                    await self._fork(conversation, prompt)
                else:
                    await self._undo(conversation, prompt, action)

        self._start(action, run)

    def _start(self, name: str, work: AsyncWork) -> None:
        conversation = self._workbench.current

        async def showing_refusal() -> None:
            conversation.refuse(None)
            try:
                await work()
            except RpcError as error:
                self._queue.drop_waiting(conversation)
                conversation.refuse(error)

        self._queue.add(conversation, name, showing_refusal)

    async def _last_prompt(self, conversation: ConversationController) -> Row | None:
        """Ask the server, because just after an undo the window still shows the prompt that was undone."""
        snapshot = await self._call(methods.SESSION_SNAPSHOT, SessionRef(session_id=conversation.info.id))
        rows, has_older = snapshot.rows, snapshot.has_older
        while not (prompts := [row for row in rows if row.kind == "user"]):
            if not (has_older and (page := await conversation.older_rows(rows[0].id))):
                return None
            rows, has_older = page.rows, page.has_older
        return prompts[-1]

    async def _undo(self, conversation: ConversationController, prompt: PromptRef, purpose: Purpose) -> None:
        contents = [
            await self._call(methods.SESSION_PROMPT, prompt.model_copy(update={"row_id": row_id}))
            for row_id in await _prompts_up_to(conversation, prompt.row_id)
        ]
        content = PromptContent(
            text="\n\n".join(each.text for each in contents if each.text),
            attachments=tuple(dict.fromkeys(file for each in contents for file in each.attachments)),
        )
        if await self._carry_out(
            conversation,
            purpose,
            lambda: self._call(methods.UNDO_PLAN, prompt),
            lambda files: self._call(methods.UNDO_APPLY, Undo(**dict(prompt), files=files)),
        ):
            self._take_back_draft(conversation)
            self._returned[conversation.info.id] = content
            self._put_draft(conversation, content)

    async def _redo(self, conversation: ConversationController) -> None:
        session = SessionRef(session_id=conversation.info.id)
        if await self._carry_out(
            conversation,
            "redo",
            lambda: self._call(methods.REDO_PLAN, session),
            lambda files: self._call(methods.REDO_APPLY, Redo(**dict(session), files=files)),
        ):
            self._take_back_draft(conversation)

    async def _fork(self, conversation: ConversationController, prompt: PromptRef) -> None:
        content = await self._call(methods.SESSION_PROMPT, prompt)
        fork = await self._call(methods.SESSION_FORK, prompt)
        self._put_draft(await self._workbench.open_stored(fork.session_id), content)

    async def _carry_out(
        self,
        conversation: ConversationController,
        purpose: Purpose,
        make_plan: Callable[[], Awaitable[UndoPlan]],
        apply: Callable[[tuple[UndoFile, ...]], Awaitable[object]],
    ) -> bool:
        plan, warning = await make_plan(), ""
        while True:
            needs_asking = plan.files or purpose == "undo" or (purpose == "edit" and plan.prompts > 1)
            files: tuple[UndoFile, ...] | None = ()
            if needs_asking:
                if conversation is not self._workbench.current:  # It would seem to ask about the other one.
                    return False
                files = await UndoDialog(self._transcript, plan, purpose, warning).agreed()
                self._queue.allow_repeat()
            if files is None:
                return False
            try:
                await apply(files)
            except RpcError:
                asked, plan = plan, await make_plan()
                if plan.files == asked.files:
                    raise
                warning = self.tr(
                    "A file changed while this was open, so nothing was done. Check the list again."
                )
            else:
                self.panel.close_panel()
                self._transcript.follow()
                return True

    def _put_draft(self, conversation: ConversationController, content: PromptContent) -> None:
        conversation.put_draft(content.text, content.attachments)
        if conversation is self._workbench.current:
            return_focus(self._transcript)

    def _take_back_draft(self, conversation: ConversationController) -> None:
        """Only if the user has not touched it."""
        returned = self._returned.pop(conversation.info.id, None)
        if returned and (conversation.draft, conversation.attachments) == (
            returned.text,
            returned.attachments,
        ):
            conversation.set_draft("")


async def _prompts_up_to(conversation: ConversationController, prompt: RowId) -> list[RowId]:
    """In its turn, all of which an undo takes back: a prompt that steered has others before it."""
    rows: list[Row] = []
    before = (prompt[0], prompt[1] + 1)
    while (page := await conversation.older_rows(before)) and page.rows:
        rows[:0] = page.rows
        before = rows[0].id
        if not page.has_older or rows[0].turn_id != rows[-1].turn_id:
            break
    earlier = (row.id for row in rows if row.kind == "user" and row.turn_id == rows[-1].turn_id)
    return sorted({*earlier, prompt})
