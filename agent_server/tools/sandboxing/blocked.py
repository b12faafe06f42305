"""Tells the model what the sandbox blocked. It does no I/O.

The proxy knows each site that it refused. The system tells only the command about the rest, so that is read
from the command's output.
"""

import re
from collections.abc import Sequence
from pathlib import PurePath

from agent_server.conversation import ToolResult
from agent_server.lazy_regex import lazy_regex
from agent_server.processes.sandbox.base import Confinement
from agent_server.workspace.private_keys import has_private_key, without_key_lines

_WRITE = lazy_regex(r"read-only file system|resource busy|EROFS|EBUSY|is a directory|EISDIR", re.IGNORECASE)
_READ = lazy_regex(r"permission denied|EACCES", re.IGNORECASE)
_SOCKET = lazy_regex(r"operation not permitted|EPERM", re.IGNORECASE)
_NETWORK = lazy_regex(
    r"network is unreachable|could not resolve|name resolution|ENETUNREACH|EAI_AGAIN|connection refused"
    r"|ECONNREFUSED|couldn't connect|failed to connect",
    re.IGNORECASE,
)
_MISSING = lazy_regex(r"(?:no such file|ENOENT).*|.*no such (?:file|process)", re.IGNORECASE)
_KEY_MATERIAL = lazy_regex(r"[\w+/=-]{16,}", re.ASCII)
_HIDDEN = "[hidden]"
_MOST_NAMED = 5
_SEARCHED_CHARS = 20_000


def with_what_was_blocked(result: ToolResult, confinement: Confinement, sites: Sequence[str]) -> ToolResult:
    blocked = [f"connecting to {site}" for site in sites]
    blocked += _seen_in(result.text[-_SEARCHED_CHARS:], confinement, has_failed=result.is_error)
    notes = []
    if blocked:
        notes.append(
            f"[The sandbox blocked {'; '.join(blocked)}. If the task needs that, call bash with "
            "outside_sandbox and a justification, and the user will be asked.]"
        )
    for port in confinement.sandbox.take_unbridged_ports():
        notes.append(f"[Port {port} is in use outside the sandbox, so the user's browser needs another one.]")
    return result.model_copy(update={"text": "\n".join([result.text, *notes])}) if notes else result


def without_private_keys(result: ToolResult) -> ToolResult:
    """The sandbox cannot hide a key that is in git's data, a large file or an installed package."""
    if has_private_key(result.text.encode(errors="replace")):
        text = _KEY_MATERIAL.sub(lambda run: run[0] if run[0].islower() else _HIDDEN, result.text)
        note = "The output has a private key, which is hidden."
    elif (text := without_key_lines(result.text, _HIDDEN)) != result.text:
        note = "The output has what may be lines of a private key, which are hidden."
    else:
        return result
    return result.model_copy(update={"text": f"{text}\n[{note}]"})


def _seen_in(output: str, confinement: Confinement, *, has_failed: bool) -> list[str]:
    policy, guards = confinement.sandbox.policy, confinement.guards
    lines = [line[:500] for line in output.splitlines()]
    blocked = []
    if hidden := _named(guards.hidden, [line for line in lines if _READ.search(line) or _WRITE.search(line)]):
        blocked.append(f"{hidden}, which may hold secrets")
    if protected := _named(guards.read_only, list(filter(_WRITE.search, lines))):
        blocked.append(f"writing to {protected}, from which git or Holdfast would run something")
    elif not hidden and "read-only file system" in output.lower() and (has_failed or policy.writable):
        blocked.append(
            "writing outside the workspace" if policy.writable else "writing, since this command only looks"
        )
    if not has_failed:
        return blocked
    if _SOCKET.search(output):
        blocked.append("what was not permitted, such as a Unix socket or a change of user")
    elif not hidden and _READ.search(output) and re.search(r"sock|connect", output, re.IGNORECASE):
        blocked.append("any Unix socket of a server outside it")
    if _NETWORK.search(output):
        blocked.append(
            "any connection to the outside that does not use its HTTP proxy"
            if policy.scratch
            else "the network"
        )
    missing = (
        path for line in lines if _MISSING.search(line) for path in re.findall(r"(?<![\w.])/[^\s'\":]+", line)
    )
    shown = (*policy.readable, *policy.writable)
    if unseen := [path for path in missing if not any(map(PurePath(path).is_relative_to, shown))]:
        blocked.append(f"the sight of {unseen[0]}, if that exists outside it")
    if "no such process" in output.lower():
        blocked.append("signals to any process outside it")
    return blocked


def _named(paths: Sequence[str], lines: Sequence[str]) -> str:
    text = "\n".join(lines)
    named = (
        path for path in paths if re.search(rf"(?<![\w.-]){re.escape(PurePath(path).name)}(?![\w-])", text)
    )
    return ", ".join(sorted(named, key=len)[:_MOST_NAMED]) if text else ""
