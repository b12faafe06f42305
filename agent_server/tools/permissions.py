"""Decides whether a call needs the user's approval. It does no I/O: the tools bring the facts.

Each `to_…` method returns the question to ask, or None if the call may run unasked. A `concern` is a sentence
that says why a path is guarded (see `workspace/guards.py`). Only `auto` mode waives it, and no rule does.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple

from agent_server.conversation import Effects, Rule
from protocol.rules import NETWORK
from protocol.state import Mode
from protocol.wording import Sentence, say

_ANY = "*"
_EDIT_RULES = (Rule(tool="edit", pattern=_ANY), Rule(tool="write", pattern=_ANY))


class Approval(NamedTuple):
    """A question for the user. `rules` are what "always" would save, and `rule_text` says so in words."""

    reason: Sentence
    command: str | None = None
    diff: str | None = None
    rules: tuple[Rule, ...] = ()
    rule_text: Sentence | None = None

    def outside_sandbox(self) -> "Approval":
        return self._replace(
            rule_text=self.rule_text and say("{rule_text}, outside the sandbox", rule_text=self.rule_text)
        )


class User(NamedTuple):
    """How a call that is already running reaches the user."""

    ask: Callable[[Approval], Awaitable[str | None]]  # It returns why the answer is no, or None for yes.
    saved_rules: Callable[[], Awaitable[Sequence[Rule]]]


class Permissions(NamedTuple):
    mode: Mode
    rules: Sequence[Rule]
    user: User | None = None

    async def refreshed(self) -> "Permissions":
        """Take in the rules that have been saved or removed since the call was prepared."""
        return self._replace(rules=await self.user.saved_rules()) if self.user else self

    @property
    def allow_all(self) -> bool:
        return self.mode == "auto"

    def forbid(self, effects: Effects) -> bool:
        return self.mode == "plan" and effects.has_side_effects and not effects.delegates

    def to_read(self, concern: Sentence | None) -> Approval | None:
        return Approval(concern) if concern and not self.allow_all else None

    def to_change(self, reason: Sentence, concern: Sentence | None, diff: str) -> Approval | None:
        if self.allow_all:
            return None
        if concern:
            return Approval(concern, diff=diff)
        if self.mode in ("edit", "sandbox") or not self._missing(_EDIT_RULES):
            return None
        return Approval(reason, diff=diff, rules=_EDIT_RULES, rule_text=say("Change files in this workspace"))

    def to_run(self, line: str, concern: Sentence | None, needed: Sequence[Rule]) -> Approval | None:
        """The line runs unasked if all the `needed` rules are saved. If there are none, it always asks."""
        if self.allow_all:
            return None
        if concern or not needed:
            return Approval(concern or say("Run this command?"), command=line)
        if not (missing := self._missing(needed)):
            return None
        named = _quoted(missing)
        text = (
            say("Run exactly this command line")
            if missing[0].exact
            else say("Run {named} in this workspace", named=named)
        )
        return Approval(say("Run this command?"), command=line, rules=missing, rule_text=text)

    def to_run_in_sandbox(self, line: str, missing: tuple[Rule, ...]) -> Approval:
        named = _quoted(missing)
        if missing[0].exact:
            text = say("Run exactly this command line in the sandbox")
        else:
            text = say("Run {named}, with any arguments, in the sandbox", named=named)
        return Approval(say("Run this command?"), command=line, rules=missing, rule_text=text)

    def to_connect(self, site: str, line: str) -> Approval | None:
        """A sandboxed command wants to reach `site`."""
        if self.allow_all or not (
            missing := self._missing([Rule(tool=NETWORK, pattern=site, sandboxed=True)])
        ):
            return None
        text = say("Let sandboxed commands connect to {site} in this workspace", site=site)
        return Approval(
            say("Let sandboxed commands connect to {site}?", site=site),
            command=line,
            rules=missing,
            rule_text=text,
        )

    def to_use(self, tool: str, effects: Effects) -> Approval | None:
        if self.allow_all or not (effects.needs_approval or effects.has_side_effects):
            return None
        if not (missing := self._missing([Rule(tool=tool, pattern=_ANY)])):
            return None
        reason = (
            say("Let {tool} use the network?", tool=tool)
            if effects.reach == "network"
            else say("Use {tool}?", tool=tool)
        )
        return Approval(reason, rules=missing, rule_text=say("Use {tool} in this workspace", tool=tool))

    def to_fetch(self, reason: Sentence, site: str) -> Approval | None:
        if self.allow_all or not (missing := self._missing([Rule(tool="web_fetch", pattern=site)])):
            return None
        return Approval(
            reason, rules=missing, rule_text=say("Fetch pages from {site} in this workspace", site=site)
        )

    def _missing(self, needed: Sequence[Rule]) -> tuple[Rule, ...]:
        return tuple(rule for rule in needed if rule not in self.rules)


def _quoted(rules: Iterable[Rule]) -> str:
    """Hosts show a rule as plain text, so its commands are set off with quotation marks."""
    return ", ".join(f"“{rule.pattern}”" for rule in rules)
