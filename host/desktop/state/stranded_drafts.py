"""Drafts that no server could store before the window closed. They wait in a file for the next server."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError
from PySide6.QtCore import QDir, QFile, QFileDevice, QIODevice, QSaveFile

from host.client.client import Client
from host.desktop.state.preferences import preferences_file
from protocol import methods
from protocol.errors import RpcError
from protocol.messages import Empty
from protocol.writing import Draft, DraftList


def keep(drafts: Sequence[Draft]) -> bool:
    """Return whether the drafts are on disk."""
    return not drafts or _write(tuple(dict.fromkeys((*_kept(), *drafts))))


async def hand_to(client: Client) -> None:
    """Store the waiting drafts. One that the server refuses goes on waiting. Raises RpcError."""
    if not (waiting := _kept()):
        return
    stored = {each.key: each for each in (await client.call(methods.DRAFT_LIST, Empty())).drafts}
    refused = []
    for draft in waiting:
        stored[draft.key] = _joined(stored.get(draft.key, draft), draft)
        try:
            await client.call(methods.DRAFT_PUT, stored[draft.key])
        except RpcError:
            refused.append(draft)
    _write(refused)


def _joined(earlier: Draft, later: Draft) -> Draft:
    """The later draft usually continues the earlier one. If it does not, neither text is dropped."""
    text = later.text if earlier.text in later.text else f"{earlier.text}\n\n{later.text}".strip()
    only_earlier = (each for each in earlier.attachments or () if each not in (later.attachments or ()))
    return Draft(key=later.key, text=text, attachments=(*only_earlier, *(later.attachments or ())))


def _kept() -> tuple[Draft, ...]:
    try:
        return DraftList.model_validate_json(_file().read_bytes()).drafts
    except (OSError, ValidationError):
        return ()


def _write(drafts: Sequence[Draft]) -> bool:
    if not drafts:
        return QFile.remove(str(_file()))
    QDir().mkpath(str(_file().parent))
    file = QSaveFile(str(_file()))
    if not file.open(QIODevice.OpenModeFlag.WriteOnly):
        return False
    file.setPermissions(QFileDevice.Permission.ReadOwner | QFileDevice.Permission.WriteOwner)
    file.write(DraftList(drafts=tuple(drafts)).model_dump_json().encode())
    return file.commit()


def _file() -> Path:
    return preferences_file().with_name("unsent.json")
