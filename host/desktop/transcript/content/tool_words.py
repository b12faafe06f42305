"""What each tool's row is called."""

from pathlib import PureWindowsPath
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication

from protocol.state import ToolDetail

translate = QCoreApplication.translate


class Wording(NamedTuple):
    icon: str
    verb: str
    subject: str
    is_prose: bool = False  # If true, the subject is set as prose and not as code.


def is_lookup(tool: ToolDetail) -> bool:
    """Say whether a call only reads or searches the workspace."""
    return tool.kind in ("read", "find_files", "search_text") and not _skill_read_by(tool)


def _skill_read_by(tool: ToolDetail) -> str:
    if tool.kind != "read" or not tool.subject.endswith("SKILL.md"):
        return ""
    path = PureWindowsPath(tool.subject)  # This class takes either kind of slash.
    return path.parent.name if path.name == "SKILL.md" else ""


def wording_of(tool: ToolDetail) -> Wording:
    if skill := _skill_read_by(tool):
        return Wording("book", translate("Rows", "Skill"), skill)
    name = tool.title or tool.name
    icon, verb = {
        "read": ("file", translate("Rows", "Read")),
        "find_files": ("search", translate("Rows", "Find")),
        "search_text": ("search", translate("Rows", "Search")),
        "write": ("pencil", translate("Rows", "Write")),
        "edit": ("pencil", translate("Rows", "Edit")),
        "command": ("terminal", translate("Rows", "Run")),
        "web_fetch": ("globe", translate("Rows", "Fetch")),
        "web_search": ("globe", translate("Rows", "Search the web")),
        "subagent": ("subagent", translate("Rows", "Subagent")),
        "plan": ("plan", translate("Rows", "Update the plan")),
        "question": ("question", translate("Rows", "Ask")),
        "mcp": ("plug", name),
    }.get(tool.kind, ("tool", name))
    return Wording(icon, verb, tool.subject, tool.kind in ("web_search", "subagent", "plan", "question"))
