"""Writes the settings that a remote is given: the desktop's, less credentials and network settings."""

from typing import Any
from urllib.parse import urlsplit

import tomlkit

from agent_server.config import Config
from agent_server.config.addresses import is_loopback, origin_of
from agent_server.config.providers import ENDPOINTS, Provider
from agent_server.config.settings import McpServerSettings, RemoteMachine, Table
from agent_server.llm.manager import ModelManager
from agent_server.remote.desktop.grants import granted
from agent_server.remote.desktop.private_settings import hook_may_hold_secret, server_may_hold_secret
from protocol.remote import RemoteSettings, Withheld

# A remote knows the desktop's built-in model by this address.
_BUILT_IN_URL = "http://desktop-model.localhost/v1"
_NEVER_MS = 1e12
_NOT_SHARED = {"model", "providers", "accounts", "remotes", "network", "mcp", "gateways"}
_CREDENTIAL_KEYS = {"api_key_env", "api_key_command", "keyring", "headers", "region", "project", "resource"}
# With this status a hook counts as one that could not run, so a guard blocks its calls.
_WITHHELD_HOOK = (
    "echo 'Hook {number} of your config.toml may hold a secret, so this remote was not given it. "
    "Move it into a script there, or set share_hooks = true in the table of this remote.' >&2; exit 126"
)


def machine_named(config: Config, name: str) -> RemoteMachine:
    return config.settings.remotes.get(_table_key(config, name)) or RemoteMachine.model_construct()


def _table_key(config: Config, name: str) -> str:
    """Return a remote's name as its table spells it, which may be in another letter case."""
    tables = config.settings.remotes
    return name if name in tables else next((each for each in tables if each.lower() == name.lower()), name)


def address_on_remote(provider: Provider) -> str:
    return _BUILT_IN_URL if provider.is_built_in else provider.base_url


def shared_settings(config: Config, name: str, models: ModelManager) -> RemoteSettings:
    settings, machine, providers = config.settings, machine_named(config, name), granted(config, name)
    document = _written(settings, _NOT_SHARED)
    # The environment may have changed these, and the desktop times the wait for credentials itself.
    document["retry"] = _written(settings.retry)
    document["limits"] = _written(settings.limits) | {"runtime_headers_timeout_ms": _NEVER_MS}
    if not providers:
        document.pop("fallback", None)
        document.pop("agents", None)
    elif config.model and config.find(config.model)[0].id in providers:
        document["model"] = config.model
    document["providers"] = {id_: _provider_table(each, config, models) for id_, each in providers.items()}
    accounts = {each.settings.account for each in providers.values()}
    document["accounts"] = {id_: _written(each) for id_, each in settings.accounts.items() if id_ in accounts}
    document["mcp"] = {
        id_: _written(each, {"oauth"})
        for id_, each in settings.mcp.items()
        if id_ in machine.share_mcp or not _is_tied_to_desktop(each)
    }
    hooks = dict(enumerate(settings.hooks, 1))
    withheld = Withheld(
        servers=tuple(
            id_ for id_, each in settings.mcp.items() if each.enabled and id_ not in document["mcp"]
        ),
        hooks={
            n: each.event
            for n, each in hooks.items()
            if not machine.share_hooks and hook_may_hold_secret(each)
        },
        table=f"[remotes.{tomlkit.key(_table_key(config, name)).as_string()}]",
    )
    document["hooks"] = [
        _written(each) | ({"command": _WITHHELD_HOOK.format(number=n)} if n in withheld.hooks else {})
        for n, each in hooks.items()
    ]
    origins = {origin_of(address_on_remote(each)) for each in providers.values()}
    near = {origin_of(each.source) for each in settings.gateways if _is_on_loopback(each.to)}
    relayed = {each for each in origins if machine.no_route or _is_on_loopback(each) or each in near}
    direct = origins - relayed
    document["gateways"] = [_written(each) for each in settings.gateways if origin_of(each.source) in direct]
    return RemoteSettings(
        toml=tomlkit.dumps(document), relayed_origins=tuple(sorted(relayed)), withheld=withheld
    )


def _provider_table(provider: Provider, config: Config, models: ModelManager) -> dict[str, Any]:
    """Spell out all that the desktop's environment had a part in."""
    table: dict[str, Any] = _written(provider.settings, _CREDENTIAL_KEYS) | {"api": provider.api}
    if provider.preset:
        table["preset"] = provider.preset.name
    # An address that ends in its endpoint is taken as it stands.
    has_own_paths = provider.preset and provider.preset.stream_path
    table["base_url"] = provider.base_url if has_own_paths else provider.url(ENDPOINTS[provider.api])
    if provider.is_built_in:
        table["base_url"] = _BUILT_IN_URL
        for model, written in table["models"].items():
            binding = models.describe(config, f"{provider.id}/{model}")
            del written["gguf"]
            written.update(
                context_window=binding.traits.context_window, max_output_tokens=binding.output_limit
            )
    has_credential = provider.asks_host or provider.key_variables or provider.settings.headers
    if has_credential and not provider.settings.account:
        table["keyring"] = True  # This makes the remote ask its host before each request.
    elif not has_credential:
        table["api_key_env"] = ""
    return table


def _is_tied_to_desktop(server: McpServerSettings) -> bool:
    has_credential = server.env_file or server.oauth or server_may_hold_secret(server)
    return bool(has_credential) or _is_on_loopback(server.url or "")


def _is_on_loopback(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url if "://" in url else f"//{url}").hostname or "")
    except ValueError:
        return False


def _written(table: Table, without: set[str] | None = None) -> dict[str, Any]:
    return table.model_dump(
        mode="json", by_alias=True, exclude=without, exclude_unset=True, exclude_none=True
    )
