"""Lets the user have back the files that an undo overwrote or removed."""

from collections.abc import Sequence
from pathlib import PurePath

from PySide6.QtCore import QDateTime, QLocale, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from host.client.client import Client
from host.desktop.look.controls import ENTER_KEYS, Caption, Label
from host.desktop.look.dialog import Dialog
from host.desktop.look.language import date_locale
from host.desktop.look.theme import font
from host.desktop.review.entry_list import EntryList, ListEntry
from host.desktop.review.tick_list import TickList
from host.desktop.transcript.content.code import revealed_text
from protocol import methods
from protocol.errors import RpcError
from protocol.messages import Empty
from protocol.review import RestoreCopies, SavedCopies, SavedCopiesRef


async def offer_saved_copies(parent: QWidget, client: Client) -> None:
    """Asks again after a failure or a deletion, with the list as it then is."""
    problem = ""
    while True:
        dialog = SavedCopiesDialog(parent, (await client.call(methods.SAVED_LIST, Empty())).saved, problem)
        answer, problem = await dialog.ask(dialog.undos if dialog.undos.entries else dialog.cancel), ""
        try:
            if answer == "delete":
                if await _DeleteDialog(parent).ask():
                    await client.call(methods.SAVED_DELETE, SavedCopiesRef(id=dialog.chosen.id))
                continue
            if answer == "restore":
                await client.call(methods.SAVED_RESTORE, dialog.chosen)
            return
        except RpcError as error:
            problem = str(error)


class _DeleteDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "")
        self.title.setText(self.tr("Delete these copies?"))
        self.setAccessibleName(self.title.text())
        self.text.setText(self.tr("They may be the only ones. This cannot be taken back."))
        self.text.show()
        self.add_button(self.tr("Cancel"), "")
        self.add_button(self.tr("Delete"), "yes", "danger")


class _UndoList(EntryList):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS or event.key() == Qt.Key.Key_Space:
            event.ignore()
        else:
            super().keyPressEvent(event)


class SavedCopiesDialog(Dialog):
    def __init__(self, parent: QWidget, saved: Sequence[SavedCopies], problem: str = "") -> None:
        super().__init__(parent, "", width=560)
        self._saved = saved
        self.chosen = RestoreCopies(id="", paths=())
        self.title.setText(self.tr("Restore overwritten files"))
        self.setAccessibleName(self.title.text())
        self.text.setText(
            self.tr("Undo keeps what it overwrote for 30 days. Restoring a file saves the present one first.")
            if saved
            else self.tr(
                "There is nothing here. Undo keeps what it overwrites for 30 days, if it may be yours."
            )
        )
        self.text.show()
        self.problem = Label(problem, "warning")
        self.undos = _UndoList(self.tr("Saved copies"), 3.5, selects=True)
        heading = Caption(face=font(bold=True))
        heading.setText(self.tr("Files to restore"))
        self.files = TickList[str](heading.text(), 4.5, lambda path, _: ListEntry(revealed_text(path)))
        for part in (self.problem, self.undos, heading, self.files):
            self.body.addWidget(part)
        self.delete = self.add_button(self.tr("Delete copies…"), "delete")
        self.cancel = self.add_button(self.tr("Close"), "")
        self.restore = self.add_button(self.tr("Restore"), "restore", "primary")
        self.problem.setVisible(bool(problem))
        for widget in (self.undos, heading, self.files, self.delete, self.restore):
            widget.setVisible(bool(saved))
        self.files.changed.connect(self._choose)
        self.undos.show_entries(list(map(self._entry, saved)))
        self.undos.selectionModel().currentChanged.connect(self._show_files)
        self.undos.setCurrentIndex(self.undos.model().index(0, 0))

    def _entry(self, saved: SavedCopies) -> ListEntry:
        when = QDateTime.fromMSecsSinceEpoch(saved.saved_at)
        return ListEntry(
            f"{date_locale().toString(when, QLocale.FormatType.ShortFormat)} · {PurePath(saved.folder).name}",
            ((self.tr("%n file(s)", "", len(saved.paths)), "muted"),),
            revealed_text(saved.folder),
            icon="undo",
        )

    def _show_files(self) -> None:
        self.files.show_items(self._saved[self.undos.currentIndex().row()].paths, lambda _: True)

    def _choose(self) -> None:
        saved = self._saved[self.undos.currentIndex().row()]
        self.chosen = RestoreCopies(id=saved.id, paths=tuple(self.files.ticked))
        self.restore.setEnabled(bool(self.chosen.paths))
