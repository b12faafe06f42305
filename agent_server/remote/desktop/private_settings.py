"""Which MCP servers and hooks a remote is given only if the user says so.

A password can be any word, so no word is judged by how it looks. A setting is sent only if it has no value at
all: each word names a program, an option, a variable, or a file that exists on the desktop.
"""

import os
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from agent_server.config.settings import HookSettings, McpServerSettings
from agent_server.lazy_regex import lazy_regex

_MCP_VARIABLE = r"\$\{(env:)?\w+\}"
_SHELL_VARIABLE = lazy_regex(r"\$([A-Z_][A-Z\d_]*)(?!\w)")
_PROGRAM = lazy_regex(rf"({_MCP_VARIABLE})?[\w@~./][\w@./-]*")
_OPTION = r"--[a-z]+(-[a-z]+)*"
_NAMING_ARGUMENT = lazy_regex(rf"-[a-zA-Z]|{_OPTION}|({_OPTION}=)?{_MCP_VARIABLE}")
_NAMING_VALUE = lazy_regex(rf"((?i:bearer|basic|token) )?{_MCP_VARIABLE}|(?i:true|false)|[01]?")
_PLAIN_ADDRESS = lazy_regex(rf"{_MCP_VARIABLE}|https?://[\w.-]+(:\d+)?(/(api|mcp|sse|v\d))*/?")
# After one of these programs and these options of theirs, the next word names the program to run.
_LAUNCHER = lazy_regex(r"npx|bunx|uvx|node|python[\d.]*|(ba|z)?sh")
_LAUNCHER_OPTIONS = ("-y", "--yes", "-m", "-u")
_COMMAND_SEPARATOR = lazy_regex(r"&&|\|\|?|;")
# This matches a UUID, or a long run of letters and digits. Some services put a token in a host's name.
_RANDOM_WORD = lazy_regex(r"(?i)[\da-f]{8}(-[\da-f]{4}){3}-|(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}")


def server_may_hold_secret(server: McpServerSettings) -> bool:
    values = (*server.env.values(), *server.headers.values())
    if not all(_NAMING_VALUE.fullmatch(value) or _is_file_here(value) for value in values):
        return True
    if server.url:
        return bool(server.args or _RANDOM_WORD.search(server.url)) or not _PLAIN_ADDRESS.fullmatch(
            server.url
        )
    words = server.command if len(server.command) > 1 else server.command[0].split()
    return not _only_names([*words, *server.args])


def hook_may_hold_secret(hook: HookSettings) -> bool:
    if "'" in hook.command or "\\" in hook.command:  # What looks like a variable may then be plain text.
        return True
    commands = _COMMAND_SEPARATOR.split(_SHELL_VARIABLE.sub(r"${\1}", hook.command))
    try:
        return not all(_only_names(shlex.split(command)) for command in commands)
    except ValueError:  # A separator was inside quotes.
        return True


def _only_names(words: Sequence[str]) -> bool:
    if not words:
        return True
    program, *arguments = words
    if _RANDOM_WORD.search(program) or not (_PROGRAM.fullmatch(program) or _names_something(program)):
        return False
    if _LAUNCHER.fullmatch(PurePosixPath(program).name):
        while arguments and arguments[0] in _LAUNCHER_OPTIONS:
            del arguments[0]
        if arguments and _PROGRAM.fullmatch(arguments[0]) and not _RANDOM_WORD.search(arguments[0]):
            del arguments[0]
    return all(map(_names_something, arguments))


def _names_something(word: str) -> bool:
    return word == "." or bool(_NAMING_ARGUMENT.fullmatch(word)) or _is_file_here(word)


def _is_file_here(word: str) -> bool:
    path = os.path.expanduser(word) if word.startswith("~/") else word  # noqa: PTH111
    # Path's own tests can raise. Two leading slashes would make Windows contact another machine.
    return os.path.isabs(path) and path[1:2] not in ("/", "\\") and os.path.lexists(path)  # noqa: PTH117
