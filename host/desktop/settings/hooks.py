"""The hooks of the current workspace, and the trust in all that its own files declare."""

from functools import partial
from itertools import groupby

from host.desktop.look import tokens as t
from host.desktop.look.controls import Caption, Label
from host.desktop.look.file_dialog import folder_name
from host.desktop.look.form import Sheet
from host.desktop.look.theme import font
from host.desktop.settings.config_store import ConfigStore
from host.desktop.settings.section import Section
from host.desktop.settings.setting_rows import SettingGroup, add_nothing_yet, button
from host.desktop.transcript.content.code import revealed_text, source_lines
from host.desktop.transcript.drawing.rich_text import Excerpt
from protocol import methods
from protocol.git import FolderRef
from protocol.trust import SetTrust, WorkspaceTrust

_ALL_OF_IT = 1 << 23  # This height, in pixels, is never reached.


class HooksSection(Section):
    def __init__(self, store: ConfigStore, name: str) -> None:
        super().__init__(store, name)
        self._folder = store.workbench.current.info.cwd
        self._found = WorkspaceTrust()

    async def fetch(self) -> object:
        if self._folder:
            self._found = await self.store.call(methods.TRUST_READ, FolderRef(cwd=self._folder))
        return self._found

    def draw(self, sheet: Sheet) -> None:
        sheet.add_text(
            self.tr("Commands that run at fixed points of a turn, such as a guard or a formatter.")
        )
        sheet.add_button(self.tr("Open config.toml"), self.open_file)
        if not self._folder:
            add_nothing_yet(sheet, self.tr("Hooks run in a workspace. Open a folder first."))
            return
        if self._found.files:
            self._draw_trust(sheet)
        for source, hooks in groupby(self._found.hooks, lambda hook: hook.source):
            group = SettingGroup(sheet, source)
            for hook in hooks:
                name = " · ".join(filter(None, (hook.event, hook.matcher)))
                group.add(name, revealed_text(hook.command), ink="good" if hook.trusted else "warning")
        if not self._found.hooks:
            add_nothing_yet(sheet, self.tr("No hooks yet. Add one under [[hooks]] in config.toml."))

    def _draw_trust(self, sheet: Sheet) -> None:
        found = self._found
        heading = self.tr("From the folder {folder}").format(folder=folder_name(self._folder))
        group, name = SettingGroup(sheet, heading), self.tr("Its hooks and MCP servers")
        if found.is_trusted:
            untrust = button(self.tr("Untrust"), lambda: self.run(partial(self._trust, None)))
            look = button(self.tr("Show…"), self._show_files)
            row = group.add(name, self.tr("Trusted, until they change"), look, untrust)
        elif found.fingerprint:
            row = group.add(name, "", button(self.tr("Review and trust…"), self._show_files))
            row.add_detail(self.tr("Waits for your trust"), "warning")
        else:
            row = group.add(name)
        for file in found.files:
            row.add_detail(file.problem or "", "danger")
        for note in found.notes:
            row.add_detail(note)

    def _show_files(self) -> None:
        async def trust() -> None:
            self.close_form(page)  # If a file has changed meanwhile, the user must open the page again.
            await self._trust(found.fingerprint)

        found = self._found
        page = DeclarationsPage(found)
        if not found.is_trusted:
            page.add_button(self.tr("Not now"), lambda: self.close_form(page))
            page.add_button(self.tr("Trust"), lambda: self.run(trust), "danger")
        self.open_form(page)

    async def _trust(self, fingerprint: str | None) -> None:
        await self.store.call(methods.TRUST_SET, SetTrust(cwd=self._folder, fingerprint=fingerprint))
        self.store.workbench.refresh()


class DeclarationsPage(Sheet):
    """Shows all that one trust covers."""

    def __init__(self, found: WorkspaceTrust) -> None:
        super().__init__(
            self.tr("What this folder runs") if found.is_trusted else self.tr("Trust this folder?")
        )
        self.add_text(self.tr("These run with all your rights, and can read your variables."))
        more = Label(
            self.tr("There is more than fits: scroll to read it all."), "warning", font(t.TEXT_SMALL)
        )
        self.contents: list[Excerpt] = []
        for file in (each for each in found.files if not each.problem):
            self.column.addWidget(Caption("faint", font(t.TEXT_SMALL), "file", file.path))
            self.contents.append(content := Excerpt(file.path, tallest=_ALL_OF_IT))
            content.show_lines(source_lines(file.content.strip(), "json"))
            content.verticalScrollBar().rangeChanged.connect(
                lambda *_: more.setVisible(any(each.verticalScrollBar().maximum() for each in self.contents))
            )
            self.column.addWidget(content, 1000)
        self.first = self.contents[0]
        self.column.addWidget(more)
        more.hide()
        self.column.addStretch(1)
