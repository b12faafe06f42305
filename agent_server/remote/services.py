"""A detached server's settings: the desktop's, with what the remote's own config.toml says of its machine."""

from collections.abc import Callable
from functools import cached_property, lru_cache

from agent_server.config import Config
from agent_server.config.load import config_from, read_text, settings_in
from agent_server.remote.hosts import Hosts
from agent_server.sessions.services import Services
from protocol.wording import Sentence, say

_OF_THIS_MACHINE = {"network", "mcp", "sandbox", "pass_env"}


class RemoteServices(Services):
    host: Hosts

    def config(self) -> Config:
        return self._combined(self.host.settings.toml, read_text(self.paths.config_file))

    def config_warnings(self, config: Config) -> list[Sentence]:
        withheld, warnings = self.host.settings.withheld, []
        # The remote's own config.toml may supply a server of the same name.
        if missing := [name for name in withheld.servers if name not in config.settings.mcp]:
            warnings.append(
                say(
                    "This remote was not given these MCP servers, as they may hold a secret or listen only "
                    "on your computer: {names}. To send one, name it in share_mcp under {table} in your "
                    "config.toml.",
                    names=", ".join(missing),
                    table=withheld.table,
                )
            )
        if withheld.hooks:
            warnings.append(
                say(
                    "This remote was not given these hooks of your config.toml, as they may hold a secret: "
                    "{hooks}. They fail here. To send them, set share_hooks = true under {table} in that "
                    "file.",
                    hooks=", ".join(f"#{number} ({event})" for number, event in withheld.hooks.items()),
                    table=withheld.table,
                )
            )
        return warnings

    @cached_property
    def _combined(self) -> Callable[[str, str], Config]:
        @lru_cache(1)
        def combined(desktops: str, own: str) -> Config:
            if own:
                import tomlkit

                document = tomlkit.parse(desktops).unwrap()
                local = settings_in(own, self.paths.config_file).model_dump(
                    mode="json", include=_OF_THIS_MACHINE, exclude_unset=True, exclude_none=True
                )
                local["mcp"] = document.get("mcp", {}) | local.get("mcp", {})
                desktops = tomlkit.dumps(document | local)
            return config_from(desktops, self.paths, self.environ)

        return combined
