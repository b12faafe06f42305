"""Lists what an undo or a redo would do, and lets the user choose the files."""

from typing import Literal

from PySide6.QtWidgets import QHBoxLayout, QWidget

from host.desktop.look import tokens as t
from host.desktop.look.controls import Button, Caption, Label
from host.desktop.look.dialog import Dialog
from host.desktop.look.theme import font
from host.desktop.review.entry_list import ListEntry
from host.desktop.review.tick_list import TickList
from host.desktop.transcript.content.code import revealed_text
from protocol.review import UndoFile, UndoPlan

Purpose = Literal["undo", "edit", "redo"]
_LONGEST_NOTE = 500
_NOT_OURS = ("other_conversation", "not_this_conversation")


class UndoDialog(Dialog):
    """`list` has the conversation's own changes, and `others` what else changed during its turns."""

    def __init__(self, parent: QWidget, plan: UndoPlan, purpose: Purpose, warning: str = "") -> None:
        super().__init__(parent, "", width=560)
        self._purpose = purpose
        title, verb = {
            "undo": (self.tr("Undo from here?"), self.tr("Undo")),
            "edit": (self.tr("Edit and resend?"), self.tr("Undo and edit")),
            "redo": (self.tr("Redo?"), self.tr("Redo")),
        }[purpose]
        self.title.setText(title)
        self.setAccessibleName(title)
        self.text.setText(self._summary(plan))
        self.text.show()

        # Those that need a decision come first.
        files = sorted(plan.files, key=lambda file: (file.ticked, file.concern is None, file.concern or ""))
        ours = [file for file in files if file.concern not in _NOT_OURS]
        others = [file for file in files if file.concern in _NOT_OURS]
        self.warning = Label(warning, "warning")
        self.count = Caption(face=font(bold=True))
        self.all = Button(self.tr("Tick all"))
        self.list = TickList(self.tr("Files to change"), 3.5 if others else 5.5, self._entry)
        heading = Caption(face=font(bold=True))
        heading.setText(self.tr("Changed meanwhile by others: {count}").format(count=len(others)))
        self.others = TickList(self.tr("Files changed by others"), 2.5, self._entry)
        notes = list(plan.not_covered)
        if any(file.concern and file.action != "recreate" for file in files):
            notes.insert(0, self.tr("A file with a note is saved first: see “Restore overwritten files”."))
        note = " ".join(notes)
        self.not_covered = Label(
            note[:_LONGEST_NOTE] + "…" * (len(note) > _LONGEST_NOTE), "faint", font(t.TEXT_SMALL)
        )

        head = QHBoxLayout()
        head.addWidget(self.count, 1)
        head.addWidget(self.all)
        self.body.addWidget(self.warning)
        self.body.addLayout(head)
        for part in (self.list, heading, self.others, self.not_covered):
            self.body.addWidget(part)
        self.warning.setVisible(bool(warning))
        self.not_covered.setVisible(bool(note))
        for of_ours in (self.count, self.all, self.list):
            of_ours.setVisible(bool(ours))
        for of_others in (heading, self.others):
            of_others.setVisible(bool(others))
        self.cancel = self.add_button(self.tr("Cancel"), "")
        self.confirm = self.add_button(verb, "yes", "primary")
        self.all.clicked.connect(self._tick_all)
        self.list.changed.connect(self._show_count)
        self.list.show_items(ours, lambda file: file.ticked)
        self.others.show_items(others, lambda file: file.ticked)

    async def agreed(self) -> tuple[UndoFile, ...] | None:
        """The files that are ticked at the end, or None if the user cancelled."""
        if not await self.ask(self.list if self.list.entries else self.confirm):
            return None
        return (*self.list.ticked, *self.others.ticked)

    def _summary(self, plan: UndoPlan) -> str:
        if self._purpose == "redo":
            text = self.tr("This brings back %n prompt(s) and what followed.", "", plan.prompts)
        else:
            text = self.tr("This takes back %n prompt(s) and what followed.", "", plan.prompts)
            text += " " + self.tr("You can redo it until you send again.")
        return text if plan.files else text + " " + self.tr("No file changes.")

    def _tick_all(self) -> None:
        self.list.toggle_all()
        if not self.all.hasFocus():  # It was a click, so the keys should stay with the list.
            self.list.setFocus()

    def _show_count(self) -> None:
        count = self.tr("Files to change: {ticked} of {total}")
        self.count.setText(count.format(ticked=len(self.list.ticked), total=len(self.list.entries)))
        self.all.set_label(self.tr("Untick all") if self.list.is_all_ticked else self.tr("Tick all"))

    def _entry(self, file: UndoFile, is_ticked: bool) -> ListEntry:
        actions: dict[str, tuple[str, t.Ink]] = {
            "restore": (self.tr("restore"), "muted"),
            "remove": (self.tr("delete"), "danger"),
            "recreate": (self.tr("bring back"), "good"),
        }
        tag: tuple[str, t.Ink] = actions[file.action] if is_ticked else (self.tr("leave as it is"), "faint")
        ink: t.Ink = "muted" if file.ticked or file.concern in _NOT_OURS else "warning"
        return ListEntry(revealed_text(file.path), (tag,), self._note(file), ink)

    def _note(self, file: UndoFile) -> str:
        words = {
            None: "",
            "outside_tools": self.tr("Changed while this ran: {command}"),
            "merged": self.tr("Others have changed other lines of it. Their changes are kept."),
            "changed_since": self.tr("It has changed since. Ticking it overwrites that change."),
            "moved_in": self.tr("It may be the only copy, moved here by: {command}"),
            "contested": self.tr("“{other}” also had a command running during: {command}"),
            "other_conversation": self.tr("Changed by the conversation “{other}”."),
            "not_this_conversation": self.tr("It changed while none of this conversation's commands ran."),
        }[file.concern]
        command = revealed_text(" ".join((file.command or "").split()))
        return words.format(command=command, other=revealed_text(file.other_title or self.tr("deleted")))
