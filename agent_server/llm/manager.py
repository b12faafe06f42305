"""The entry to the model layer: binds models for turns, and owns the connections that they share."""

from collections.abc import Mapping
from typing import Literal

from agent_server.config import Config
from agent_server.llm.admission import Admission
from agent_server.llm.binding import Binding, check_supported, describe
from agent_server.llm.catalog.index import Catalog
from agent_server.llm.client import BoundModel
from agent_server.llm.http.transport import Transport
from agent_server.llm.local.local_models import LocalModels
from agent_server.llm.mending.memory import AdjustmentMemory
from agent_server.llm.model import Model
from agent_server.llm.request.headers import AskHost, Installation
from agent_server.llm.runtime import ModelRuntime
from agent_server.paths import Paths
from protocol.messages import Diagnosis, ListModels, ModelList
from protocol.setup import Offer


class ModelManager:
    """A server has one of these."""

    def __init__(self, paths: Paths, environ: Mapping[str, str], transport: Transport | None = None) -> None:
        self.client_label: Literal["desktop", "cli"] = "cli"
        self.ask_host: AskHost | None = None  # This asks the host for credentials outside a turn.
        self._paths = paths
        self._environ = environ
        self._catalog = Catalog(paths.data_dir)
        self._transport = transport or Transport(environ)
        self._admission = Admission()
        self._adjustments = AdjustmentMemory(paths.data_dir)
        # The latest binding is cached, as each turn usually asks for the same one.
        self._latest_binding: tuple[Config, object, Binding] | None = None
        self._windows_asked: set[tuple[str, str]] = set()
        self.local = LocalModels(self._transport, environ)

    def bind(self, config: Config, ref: str | None, effort: str | None) -> Model:
        """Return the model named PROVIDER/MODEL by `ref`, or the default model.

        Raises ConfigError if there is no such model, and ModelFailure if it does not support the settings.
        """
        provider, model = config.find(ref or config.default_model())
        effort = (effort or "").strip().lower() or None
        asked, last = (provider.id, model, effort, self._catalog.version()), self._latest_binding
        # Configs are compared by identity, because equal ones may still differ, as 0 does from false. A
        # built-in model is never cached, because its file may have changed.
        if not last or last[0] is not config or last[1] != asked or provider.is_built_in:
            described = describe(config, provider, model, self._catalog.open(provider), effort)
            last = self._latest_binding = config, asked, described
        binding = last[2]
        check_supported(binding)
        return BoundModel(binding, self.runtime())

    def must_learn_window(self, config: Config, ref: str) -> bool:
        """Whether this is a model of Ollama's with no known window. Ollama would cut a long history silently.

        Raises ConfigError.
        """
        provider, model = config.find(ref)
        is_ollama = provider.preset and provider.preset.name == "ollama"
        if not is_ollama or (provider.base_url, model) in self._windows_asked:
            return False
        return not self.describe(config, ref).traits.context_window

    async def learn_window(self, config: Config, ref: str) -> None:
        """Ask for a model's window and abilities. This can wait minutes for the model to load."""
        from agent_server.llm.setup.listing import learn_window

        provider, model = config.find(ref)
        if await learn_window(config, provider, model, self._catalog, self.runtime()):
            self._windows_asked.add((provider.base_url, model))

    def describe(self, config: Config, ref: str) -> Binding:
        """Raises ConfigError."""
        provider, model = config.find(ref)
        return describe(config, provider, model, self._catalog.open(provider))

    async def load_ahead(self, config: Config) -> None:
        """What a request for the default model would load. Nothing is contacted. Raises ConfigError."""
        provider, _ = config.find(config.default_model())
        await self._transport.load_ahead(provider.base_url, config.settings.network)

    async def list(self, config: Config, params: ListModels) -> ModelList:
        from agent_server.llm.setup.listing import list_models

        return await list_models(config, params, self._catalog, self.runtime())

    async def try_provider(self, config: Config, name: str, headers: Mapping[str, str]) -> Offer:
        """Check a provider's credential, and return the models that it offers. Raises ModelFailure."""
        from agent_server.llm.setup.provider_check import try_provider

        return await try_provider(config, name, headers, self._catalog, self.runtime())

    async def diagnose(self) -> Diagnosis:
        from agent_server.llm.setup.doctor import diagnose

        return await diagnose(self._paths, self._catalog, self.runtime())

    async def aclose(self) -> None:
        await self.local.aclose()
        await self._transport.aclose()

    def runtime(self) -> ModelRuntime:
        installation = Installation(self.client_label, self._paths.data_dir, self._environ)
        return ModelRuntime(
            installation,
            self._transport,
            self._admission,
            self.local,
            self.ask_host,
            self._adjustments,
        )
