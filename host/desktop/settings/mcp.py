"""The MCP servers of the current workspace: the user's own, and those of its `.mcp.json`."""

import asyncio
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from host.accounts.browser import BrowserVisit, open_in_browser
from host.accounts.errors import NoKeyring
from host.desktop.login.browser_page import BrowserPage
from host.desktop.look import tokens as t
from host.desktop.look.file_dialog import folder_name
from host.desktop.look.form import Sheet, Switch
from host.desktop.settings.config_store import ConfigStore
from host.desktop.settings.mcp_forms import PasteForm, ToolsPage, TrustPage
from host.desktop.settings.section import Section
from host.desktop.settings.setting_rows import SettingGroup, add_nothing_yet, button, icon_button
from host.desktop.transcript.content.code import revealed_text
from protocol import methods
from protocol.mcp import (
    ListServers,
    McpServer,
    PastedServers,
    ServerList,
    ServerRef,
    TrustServers,
    WorkspaceFile,
)
from protocol.setup import Edit

_LOOK_EVERY_MS = 1000  # The list is polled, because the server does not announce changes of state.


class McpSection(Section):
    def __init__(self, store: ConfigStore, name: str) -> None:
        super().__init__(store, name)
        self._folder = store.workbench.current.info.cwd
        self._found = ServerList(servers=())
        self._signing_in: asyncio.Task[None] | None = None
        timer = QTimer(self, interval=_LOOK_EVERY_MS)
        timer.timeout.connect(self._look_again)
        timer.start()

    async def fetch(self) -> object:
        if self._folder:
            self._found = await self.store.call(methods.MCP_LIST, ListServers(cwd=self._folder))
        return self._found

    def draw(self, sheet: Sheet) -> None:
        sheet.add_text(
            self.tr("They give the model more tools. Each starts with the first turn that needs it.")
        )
        if not self._folder:
            add_nothing_yet(sheet, self.tr("Servers run in a workspace. Open a folder first."))
            return
        sheet.add_button(self.tr("Add servers…"), self._paste, "primary")
        if file := self._found.file:
            group = SettingGroup(
                sheet, self.tr("From the folder {folder}").format(folder=folder_name(self._folder))
            )
            self._draw_file(group, file)
            self._draw_servers(group, "workspace")
        if any(each.source == "config" for each in self._found.servers):
            self._draw_servers(SettingGroup(sheet, self.tr("Yours, in every workspace")), "config")
        elif not file:
            add_nothing_yet(sheet, self.tr("No servers yet. Add one by pasting the JSON from its manual."))

    def _look_again(self) -> None:
        if self.isVisible() and not self.error.isVisible():
            self.load()

    def _draw_file(self, group: SettingGroup, file: WorkspaceFile) -> None:
        if file.problem:
            group.add(".mcp.json").add_detail(file.problem, "danger")
        elif file.trusted:
            look = button(self.tr("Show…"), partial(self._show_file, file))
            untrust = button(self.tr("Untrust"), lambda: self.run(partial(self._trust, None)))
            group.add(".mcp.json", self.tr("Trusted, until it changes"), look, untrust)
        else:
            look = button(self.tr("Review and trust…"), partial(self._show_file, file))
            group.add(".mcp.json", "", look).add_detail(
                self.tr("Not trusted, so nothing in it runs"), "warning"
            )

    def _draw_servers(self, group: SettingGroup, source: str) -> None:
        states: dict[str, tuple[str, t.Ink]] = {
            "disabled": (self.tr("Off"), "faint"),
            "untrusted": (self.tr("Waits for your trust"), "warning"),
            "stopped": (self.tr("Not started"), "faint"),
            "starting": (self.tr("Starting…"), "accent"),
            "ready": (self.tr("Ready"), "good"),
            "failed": (self.tr("Failed"), "danger"),
        }
        for server in (each for each in self._found.servers if each.source == source):
            words, ink = states[server.state]
            if needs_sign_in := server.sign_in == "needed":
                words, ink = self.tr("Needs a sign-in"), "warning"
            row = group.add(
                server.name, f"{words} · {revealed_text(server.target)}", *self._controls(server), ink=ink
            )
            row.add_detail("" if needs_sign_in else server.error or "", "danger")

    def _controls(self, server: McpServer) -> list[QWidget]:
        controls: list[QWidget] = []
        if server.tools:
            label = self.tr("%n tool(s)", "", len(server.tools))
            controls.append(button(label, lambda: self.open_form(ToolsPage(server))))
        if server.sign_in == "needed":
            controls.append(button(self.tr("Sign in…"), partial(self._start_sign_in, server.name)))
        elif server.sign_in == "done":
            controls.append(
                button(self.tr("Sign out"), lambda: self.run(partial(self._sign_out, server.name)))
            )
        if server.state not in ("disabled", "untrusted"):
            icon, name = (
                ("play", self.tr("Start")) if server.state == "stopped" else ("retry", self.tr("Restart"))
            )
            controls.append(icon_button(icon, name, lambda: self.run(partial(self._restart, server.name))))
        if server.source == "config":
            switch = Switch(self.tr("Enabled"), server.state != "disabled")
            switch.toggled.connect(lambda on: self.save("mcp", server.name, "enabled", value=on and None))
            controls += [
                icon_button("trash", self.tr("Remove…"), lambda: self._ask_to_remove(server.name)),
                switch,
            ]
        return controls

    async def _restart(self, name: str) -> None:
        await self.store.call(methods.MCP_RESTART, ServerRef(cwd=self._folder, name=name))

    def close_form(self, form: Sheet | None) -> None:
        if isinstance(form, BrowserPage):
            self._stop_signing_in()
        super().close_form(form)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # The user may well minimize the window while they are in the browser.
            self._stop_signing_in()
        super().hideEvent(event)

    def _stop_signing_in(self) -> None:
        if self._signing_in:
            self._signing_in.cancel()

    def _start_sign_in(self, name: str) -> None:
        self.run(partial(self._sign_in, name), self.tr("Signing in…"))

    async def _sign_in(self, name: str) -> None:
        def show(visit: BrowserVisit) -> None:
            page = BrowserPage(visit)
            page.add_button(self.tr("Cancel"), lambda: self.close_form(page))
            self.open_form(page)
            open_in_browser(visit.url)

        self._signing_in = asyncio.current_task()
        try:
            await self.store.workbench.client.mcp_accounts.sign_in(
                ServerRef(cwd=self._folder, name=name), show
            )
        except NoKeyring:
            raise NoKeyring(
                self.tr("There is no keyring, so this sign-in lasts until Holdfast closes.")
            ) from None
        finally:
            self._signing_in = None
            if isinstance(self.form, BrowserPage):
                self.close_form(self.form)

    async def _sign_out(self, name: str) -> None:
        ref = ServerRef(cwd=self._folder, name=name)
        self.error.say(await self.store.workbench.client.mcp_accounts.sign_out(ref) or "")

    def _ask_to_remove(self, name: str) -> None:
        text = self.tr("It is stopped, and deleted from config.toml with its variables and headers.")
        remove = partial(self._remove, name)
        self.confirm(self.tr("Remove {name}?").format(name=name), text, self.tr("Remove"), remove)

    async def _remove(self, name: str) -> None:
        """Its sign-in goes with it, unless another server has the same address."""
        servers, warning = self._found.servers, None
        own = {each.target for each in servers if each.name == name and each.source == "config"}
        if not any(each.target in own and each.name != name for each in servers):
            ref = ServerRef(cwd=self._folder, name=name)
            warning = await self.store.workbench.client.mcp_accounts.forget(ref)
        await self.store.save(Edit(path=("mcp", name)))
        self.error.say(warning or "")

    def _show_file(self, file: WorkspaceFile) -> None:
        async def trust() -> None:
            self.close_form(page)  # If the file has changed meanwhile, the user must open it again.
            await self._trust(file.fingerprint)

        page = TrustPage(file, [each for each in self._found.servers if each.source == "workspace"])
        if not file.trusted:
            page.add_button(self.tr("Not now"), lambda: self.close_form(page))
            page.add_button(self.tr("Trust"), lambda: self.run(trust), "danger")
        self.open_form(page)

    async def _trust(self, fingerprint: str | None) -> None:
        await self.store.call(methods.MCP_TRUST, TrustServers(cwd=self._folder, fingerprint=fingerprint))
        self.store.workbench.refresh()

    def _paste(self) -> None:
        form = PasteForm()
        add = form.add_button(
            self.tr("Add and start"),
            lambda: self.run(partial(self._add, form), self.tr("Saving…")),
            "primary",
        )
        form.editor.steered.connect(add.click)
        self.open_form(form)

    async def _add(self, form: PasteForm) -> None:
        async def save() -> None:
            await self.store.save(*edits)
            self.close_form(form)
            for name in names:
                self.run(partial(self._restart, name))

        form.editor.setFocus()
        edits = (await self.store.call(methods.MCP_PARSE, PastedServers(text=form.text()))).edits
        names = list(dict.fromkeys(edit.path[1] for edit in edits))
        if (taken := [name for name in names if self.store.written("mcp", name)]) and self.isVisible():
            question = self.tr("Replace {names}?").format(names=", ".join(taken))
            self.confirm(
                question, self.tr("What config.toml holds under that name is lost."), self.tr("Replace"), save
            )
        elif not taken:
            await save()
