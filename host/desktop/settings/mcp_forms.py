"""The pages that the MCP section opens."""

from collections.abc import Sequence

from PySide6.QtWidgets import QVBoxLayout

from host.desktop.composer.editor import Editor
from host.desktop.look import tokens as t
from host.desktop.look.controls import Caption, Card, Label
from host.desktop.look.form import Sheet, mistake_in
from host.desktop.look.theme import font
from host.desktop.settings.setting_rows import SettingGroup
from host.desktop.transcript.content.code import source_lines
from host.desktop.transcript.drawing.rich_text import Excerpt
from protocol.mcp import McpServer, WorkspaceFile

_EXAMPLE = '{"mcpServers": {"docs": {"command": "npx", "args": ["-y", "some-mcp-server"]}}}'
_LONGEST_PASTE = 1_000_000
_LONGEST_DESCRIPTION = 200
_ALL_OF_IT = 1 << 23  # This height, in pixels, is never reached.


class PasteForm(Sheet):
    def __init__(self) -> None:
        super().__init__(self.tr("Add MCP servers"))
        self.add_text(
            self.tr("Paste the JSON from a server's manual. A command in it runs with all your rights.")
        )
        self.first = self.editor = Editor(fewest_lines=8, takes_files=False)
        self.editor.setAccessibleName(self.tr("JSON"))
        self.editor.setFont(font(t.TEXT_CODE, mono=True))
        self.editor.setPlaceholderText(_EXAMPLE)
        self.editor.submitted.connect(lambda: self.editor.insertPlainText("\n"))
        frame = Card(radius=t.RADIUS_PANEL)
        QVBoxLayout(frame).addWidget(self.editor)
        self.column.addWidget(frame)

    def text(self) -> str:
        """Raises RpcError."""
        if not (text := self.editor.text().strip()):
            raise mistake_in(self.editor, self.tr("Paste the JSON first."))
        if len(text) > _LONGEST_PASTE:
            raise mistake_in(
                self.editor, self.tr("That is over a million characters. Paste only the servers.")
            )
        return text


class ToolsPage(Sheet):
    def __init__(self, server: McpServer) -> None:
        super().__init__(self.tr("The tools of {name}").format(name=server.name))
        group = SettingGroup(self)
        for tool in server.tools:
            about = " ".join(tool.description.split())
            group.add(tool.title, about[:_LONGEST_DESCRIPTION] + "…" * (len(about) > _LONGEST_DESCRIPTION))


class TrustPage(Sheet):
    """Shows the whole file, because its variables and folders decide what runs as much as its commands do."""

    def __init__(self, file: WorkspaceFile, servers: Sequence[McpServer]) -> None:
        super().__init__(".mcp.json" if file.trusted else self.tr("Trust this .mcp.json?"))
        words = self.tr("These would run with all your rights, and can read your variables: {names}")
        self.add_text(words.format(names=", ".join(each.name for each in servers)))
        self.column.addWidget(Caption("faint", font(t.TEXT_SMALL), "file", file.path))
        self.first = self.content = Excerpt(file.path, tallest=_ALL_OF_IT)
        self.content.show_lines(source_lines(file.content.replace("\r\n", "\n").strip(), "json"))
        self.column.addWidget(self.content, 1000)
        more = Label(
            self.tr("There is more than fits: scroll to read it all."), "warning", font(t.TEXT_SMALL)
        )
        self.column.addWidget(more)
        more.hide()
        self.content.verticalScrollBar().rangeChanged.connect(lambda _, most: more.setVisible(most > 0))
        self.column.addStretch(1)
