"""Adds MCP servers and providers from other agents' settings. They are read only once this page is opened."""

from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QWidget

from host.desktop.look.form import Sheet, Switch
from host.desktop.settings.config_store import ConfigStore
from host.desktop.settings.section import Section
from host.desktop.settings.setting_rows import SettingGroup, add_nothing_yet
from host.desktop.transcript.content.code import revealed_text
from protocol import methods
from protocol.importing import AddImports, FindImports, ImportItem, ImportList


class ImportSection(Section):
    def __init__(self, store: ConfigStore, name: str) -> None:
        super().__init__(store, name)
        self._folder = store.workbench.current.info.cwd or None
        self._found = ImportList()
        self._ticked: set[str] = set()

    async def fetch(self) -> object:
        self._found = await self.store.call(methods.IMPORT_LIST, FindImports(cwd=self._folder))
        return self._found

    def draw(self, sheet: Sheet) -> None:
        sheet.add_text(
            self.tr(
                "MCP servers and custom providers from Claude Code, Codex, OpenCode and Cursor. "
                "Their files are not changed, and no sign-in is taken."
            )
        )
        self._ticked &= {item.id for item in self._found.items if item.can_be_added}
        self._add_button = sheet.add_button(
            self.tr("Add the chosen ones"), lambda: self.run(self._add, self.tr("Saving…")), "primary"
        )
        self._add_button.setEnabled(bool(self._ticked))
        for app, items in groupby(self._found.items, lambda item: item.app):
            group = SettingGroup(sheet, app)
            for item in items:
                self._draw_item(group, item)
        for problem in self._found.problems:
            SettingGroup(sheet).add(self.tr("A file cannot be read")).add_detail(problem, "danger")
        if not self._found.items:
            add_nothing_yet(sheet, self.tr("None were found. Add yours under Providers or MCP servers."))

    def _draw_item(self, group: SettingGroup, item: ImportItem) -> None:
        controls: list[QWidget] = []
        if item.can_be_added:
            controls.append(switch := Switch(self.tr("Import"), item.id in self._ticked))
            switch.toggled.connect(partial(self._tick, item.id))
        kind = self.tr("MCP server") if item.kind == "mcp" else self.tr("Provider")
        row = group.add(item.name, " · ".join(filter(None, (kind, revealed_text(item.target)))), *controls)
        row.add_detail(" ".join(item.notes))
        row.add_detail(item.problem or "", "danger")
        if item.is_present:
            row.add_detail(self.tr("In your settings"), "good")

    def _tick(self, item_id: str, is_ticked: bool) -> None:
        (self._ticked.add if is_ticked else self._ticked.discard)(item_id)
        self._add_button.setEnabled(bool(self._ticked))

    async def _add(self) -> None:
        notes = [
            note
            for item in self._found.items
            if item.id in self._ticked and item.kind == "provider"
            for note in item.notes
        ]
        await self.store.call(methods.IMPORT_ADD, AddImports(cwd=self._folder, ids=tuple(self._ticked)))
        self.note.say(" ".join([self.tr("Added to config.toml."), *dict.fromkeys(notes)]))
        self.store.workbench.refresh()
