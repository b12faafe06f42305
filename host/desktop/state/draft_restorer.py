"""Gives the stored drafts back to their conversations, once, after the window has opened. No widgets."""

import asyncio
from collections.abc import Callable
from pathlib import PurePath
from typing import Protocol

from host.client.client import Client
from host.client.places import machine_of
from host.desktop.state import stranded_drafts
from host.desktop.state.conversation_controller import ConversationController
from host.desktop.state.draft_sync import DraftSync
from host.desktop.state.tasks import Tasks
from protocol import methods
from protocol.errors import Code, RpcError
from protocol.messages import Empty
from protocol.state import SessionInfo
from protocol.writing import Draft


class DraftOwners(Protocol):
    """The window's conversations, as far as restoring needs them."""

    def find(self, session_id: str) -> ConversationController | None: ...

    def find_unsent(self, folder: str) -> ConversationController | None: ...

    def adopt(self, info: SessionInfo) -> ConversationController: ...

    def add_unsent(self, folder: str) -> ConversationController: ...

    async def sends_settled(self) -> None: ...


class DraftRestorer:
    def __init__(
        self,
        client: Client,
        tasks: Tasks,
        owners: DraftOwners,
        sync: DraftSync,
        on_failure: Callable[[RpcError], None],
    ) -> None:
        self._client = client
        self._tasks = tasks
        self._owners = owners
        self._sync = sync
        self._on_failure = on_failure
        self._unplaced: dict[str, Draft] = {}  # These wait until a remote lists their conversations.
        self._restoring: asyncio.Task[None] | None = None

    def restore_once(self) -> asyncio.Task[None]:
        """Return the task that restores the drafts. After a failure, the next call starts another."""
        self._restoring = self._restoring or self._tasks.start(self._restore())
        return self._restoring

    def place_waiting(self, conversation: ConversationController) -> None:
        """Give a newly listed conversation the draft that was waiting for it, if there is one."""
        if draft := self._unplaced.pop(conversation.info.id, None):
            conversation.put_draft(draft.text, draft.attachments or ())

    async def _restore(self) -> None:
        owners = self._owners
        try:
            await stranded_drafts.hand_to(self._client)
            drafts = (await self._client.call(methods.DRAFT_LIST, Empty())).drafts
            stored = {each.key: await self._stored_owner(each.key) for each in drafts}
        except RpcError as error:
            self._restoring = None
            self._on_failure(error)
            return
        await owners.sends_settled()  # A stored draft must not be mixed into a prompt that is on its way.
        placed = []
        for draft in drafts:
            owner = (
                stored[draft.key] or (draft.key and owners.find(draft.key)) or owners.find_unsent(draft.key)
            )
            if not owner and _is_folder(draft.key):
                owner = owners.add_unsent(draft.key)
            if owner:
                owner.put_draft(draft.text, draft.attachments or ())
                placed.append(draft)
            elif machine_of(draft.key):
                self._unplaced[draft.key] = draft
        self._sync.begin(placed)
        self._sync.save_now()

    async def _stored_owner(self, key: str) -> ConversationController | None:
        """Return the stored conversation that a draft belongs to. It is listed however old it is."""
        if not key or _is_folder(key) or machine_of(key):
            return None
        try:
            return self._owners.find(key) or self._owners.adopt((await self._client.open(key)).snapshot.info)
        except RpcError as error:
            if error.code == Code.DISCONNECTED:
                raise
            return None  # A conversation that cannot be read must not hold back the other drafts.


def _is_folder(draft_key: str) -> bool:
    return "/" in draft_key if machine_of(draft_key) else PurePath(draft_key).is_absolute()
