"""What a hook is, and which occasions it is for. There is no I/O here."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from agent_server.config.settings import HookSettings
from agent_server.hooks.tool_names import HookCall
from agent_server.lazy_regex import lazy_regex
from agent_server.redaction import redact
from protocol.trust import HookEvent
from protocol.wording import say

_LIST_OF_NAMES = lazy_regex(r"[\w ,|-]*", re.ASCII)
_RULE = lazy_regex(r"\s*([\w-]+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_LONGEST_LABEL = 100
_TIMEOUT_S = 600
_PROMPT_TIMEOUT_S = 30


@dataclass(frozen=True)
class Hook:
    event: HookEvent
    command: str
    matcher: str = ""
    timeout_s: float | None = None
    args: tuple[str, ...] | None = None  # With these, `command` is a program, and no shell is used.
    condition: str = ""  # This is a rule such as `Bash(git *)`, which a call must match as well.
    in_background: bool = False
    problem: str | None = None  # If the hook can never run, this completes the words "cannot run:".
    source: str = field(default="config.toml", compare=False)

    @classmethod
    def from_settings(cls, table: HookSettings) -> "Hook":
        return cls(table.event, table.command, table.matcher, table.timeout_s)

    @property
    def line(self) -> str:
        return redact(" ".join((self.command, *(self.args or ()))))

    @property
    def label(self) -> str:
        line = " ".join(self.line.split())
        return say(
            "{event} hook “{line}”",
            event=self.event,
            line=line[:_LONGEST_LABEL] + "…" * (len(line) > _LONGEST_LABEL),
        )

    @property
    def time_limit_s(self) -> float:
        return self.timeout_s or (_PROMPT_TIMEOUT_S if self.event == "UserPromptSubmit" else _TIMEOUT_S)

    def matches(self, names: Iterable[str]) -> bool:
        """A matcher is a list of whole names or, if it has any other character, a regular expression."""
        if self.matcher in ("", "*"):
            return True
        if _LIST_OF_NAMES.fullmatch(self.matcher):
            listed = {name.strip().lower() for name in re.split("[,|]", self.matcher)}
            return any(name.lower() in listed for name in names)
        return any(re.search(self.matcher, name) for name in names)

    def is_for(self, call: HookCall, workspace: Path) -> bool:
        return self.matches(call.names) and _meets(self.condition, call, workspace)


def _meets(condition: str, call: HookCall, workspace: Path) -> bool:
    """Where it cannot be told whether a call meets the rule, the hook runs, since it may be a guard."""
    if not (rule := _RULE.fullmatch(condition)):
        return True
    tool, pattern = rule[1], rule[2]
    if tool not in call.names and (tool, call.name) != ("Edit", "Write"):
        return call.name.startswith(f"{tool}__")  # This rule names all the tools of an MCP server.
    if pattern and call.name == "Bash":
        return _may_run(pattern, str(call.input.get("command", "")))
    if pattern and (path := call.input.get("file_path")):
        return _is_named(pattern, Path(str(path)), workspace)
    return True


def _may_run(pattern: str, line: str) -> bool:
    pattern = re.sub(r"[: ]\*$", "*", pattern).replace("[", "[[]")
    if re.search(r"[$`\\]", line):
        return True
    # Each word is tried as a command's start, which covers `&&`, `sudo` and variables that come first.
    commands = (" ".join(each.split()) for each in re.split(r"[;&|()\n]", re.sub("['\"]", "", line)))
    return any(fnmatchcase(f" {command}", f"* {pattern}") for command in commands)


def _is_named(pattern: str, path: Path, workspace: Path) -> bool:
    if pattern.startswith(("~", "//")) or "{" in pattern or not path.is_relative_to(workspace):
        return True
    relative = path.relative_to(workspace).as_posix()
    glob = pattern.removeprefix("./").lstrip("/").replace("**/", "*")
    return fnmatchcase(relative, glob) or fnmatchcase(path.name, glob)
