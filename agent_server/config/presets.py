"""The services that Holdfast knows by name."""

import tomllib
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from agent_server.config.settings import Api


class Preset(NamedTuple):
    name: str
    title: str
    api: Api = "openai-chat-completions"
    base_url: str | None = None
    base_url_env: str | None = None  # the variable by which the vendor's own tools move it
    base_path: str = ""  # for an address typed without a path, if not that of `base_url`
    sites: Sequence[str] = ()  # patterns for the vendor's other hosts
    shares_host: bool = False  # other services live at other paths of this host
    key_variables: Sequence[str] = ()
    catalog: str | None = None  # its id at models.dev
    family: str | None = None  # shared by the addresses that accept each other's signatures
    default_model: str | None = None
    self_hosted: bool = False  # so what a model's maker says of its window and price does not hold
    sign_in: Literal["chatgpt", "openrouter"] | None = None
    key_check: str | None = None  # a path that needs the key, where the list of models does not
    models_by_account: bool = False  # each account has a list of its own, which outranks the catalog

    def runs(self, url: str) -> bool:
        """Whether the address is the vendor's own."""
        asked = urlsplit(url)
        if self.base_url and not self.self_hosted:
            own = urlsplit(self.base_url)
            if own.hostname == asked.hostname:
                return not self.shares_host or asked.path.startswith(own.path.removesuffix("/v1"))
        return any(fnmatchcase(asked.hostname or "", site) for site in self.sites)


@cache
def presets() -> Mapping[str, Preset]:
    tables = tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))
    return {name: Preset(name, **table) for name, table in tables.items()}
