"""The real window of a server that the user runs, from stand-ins for its own endpoints."""

import base64
import io
import threading

import pytest
from PIL import Image

from agent_server.conversation import Repairs
from protocol.messages import Attachment, ListModels
from tests.support.agent import until
from tests.support.provider import Status
from tests.support.replies import Call, Reply

TRAINED = {"general.architecture": "qwen3", "qwen3.context_length": 262_144}


async def connect(bench, preset, answers):
    def answer(request):
        found = answers.get(request.path.partition("?")[0])
        return Status(404) if found is None else Status(200, found(request) if callable(found) else found)

    bench.provider.default = answer
    config = bench.config(f'[providers.{preset}]\nbase_url = "{bench.provider.url}"')
    return config, await bench.models.try_provider(config, preset, {})


async def test_ollama_is_asked_to_load_the_model_whose_window_it_hides(bench):
    running = []

    def load(request):
        running.append({"name": request.body["model"], "context_length": 4096})
        return {"done": True}

    def show(request):
        can = ["completion", "tools"] if request.body["model"] == "qwen3:latest" else ["completion"]
        return {"model_info": TRAINED, "capabilities": can}

    answers = {
        "/v1/models": {"data": [{"id": "chatter:1b"}, {"id": "qwen3:latest"}]},
        "/api/ps": lambda _: {"models": running},
        "/api/show": show,
        "/api/generate": load,
    }
    config, offer = await connect(bench, "ollama", answers)
    assert offer.suggested == "ollama/qwen3:latest" and len(running) == 1
    assert "only 4,096 tokens" in (warning := offer.warnings[offer.suggested])
    assert "OLLAMA_CONTEXT_LENGTH" in warning and "has not said" in offer.warnings["ollama/chatter:1b"]
    running.clear()
    await bench.models.list(config, ListModels(ask_providers=True))
    assert bench.models.bind(config, "ollama/qwen3", None).context_window(Repairs()) == 4096 and not running


@pytest.mark.parametrize("window", [8192, 65_536])
@pytest.mark.parametrize(
    ("preset", "setting"),
    [
        ("ollama", "OLLAMA_CONTEXT_LENGTH"),
        ("lmstudio", "Context Length"),
        ("llamacpp", "--ctx-size"),
        ("vllm", "--max-model-len"),
    ],
)
async def test_each_server_gives_its_own_window_and_not_the_trained_one(bench, preset, setting, window):
    entry = {"id": "m", "meta": {"n_ctx_train": 262_144}} | (
        {"max_model_len": window} if preset == "vllm" else {}
    )
    answers = {
        "/v1/models": {"data": [entry]},
        "/api/show": {"model_info": TRAINED, "parameters": f'stop   "x"\nnum_ctx    {window}'},
        "/api/v0/models": {
            "data": [{"id": "m", "max_context_length": 262_144, "loaded_context_length": window}]
        },
        "/props": {"default_generation_settings": {"n_ctx": window}},
    }
    _, offer = await connect(bench, preset, answers)
    assert offer.models[0].context_window == window
    assert setting in offer.warnings[f"{preset}/m"] if window == 8192 else not offer.warnings


@pytest.mark.parametrize("answer", [None, b"<html>", [], {"models": 3, "data": "x", "parameters": 1}])
@pytest.mark.parametrize("preset", ["ollama", "lmstudio", "llamacpp"])
async def test_a_server_without_those_endpoints_still_connects(bench, preset, answer):
    others = dict.fromkeys(("/api/ps", "/api/show", "/api/generate", "/api/v0/models", "/props"), answer)
    _, offer = await connect(bench, preset, {"/v1/models": {"data": [{"id": "m"}]}} | others)
    assert offer.models[0].context_window is None and "has not said" in offer.warnings[offer.suggested]


async def test_the_first_turn_learns_the_window_of_an_ollama_that_was_never_connected(agent, home, provider):
    running = []

    def answer(request):
        if request.path == "/api/generate":
            running.append({"name": request.body["model"], "context_length": 40_000})
        lists = {"data": [{"id": "qwen3:latest"}], "models": running}
        return Reply("Hello.") if request.api else Status(200, lists)

    provider.default = answer
    (home / "config.toml").write_text(
        f'model = "ollama/qwen3"\n[providers.ollama]\nbase_url = "{provider.url}"'
    )
    chat = await agent.chat()
    await chat.say("Hi")
    assert chat.mirror.snapshot.usage.context_window == 40_000
    provider.requests.clear()
    await agent.restart_server()
    await chat.say("Again")
    assert len(running) == 1 and all(each.api for each in provider.requests)


class Ollama:
    """Every model can see, and states its window once it is loaded. Loading waits for `loaded`."""

    def __init__(self, home, provider, settings):
        self.loading, self.loaded, self.replies = [], threading.Event(), []
        provider.default = self._answer
        (home / "config.toml").write_text(
            f'model = "ollama/main"\n{settings}\n[providers.ollama]\nbase_url = "{provider.url}"'
        )

    def _answer(self, request):
        if request.api:
            return self.replies.pop(0) if self.replies else Reply("Hello.")
        if request.path == "/api/generate":
            self.loading.append(request.body["model"])
            self.loaded.wait(60)
        running = [{"name": name, "context_length": 40_000} for name in self.loading if self.loaded.is_set()]
        listed = [{"id": name} for name in ("main", "helper", "spare")]
        return Status(200, {"data": listed, "models": running, "capabilities": ["tools", "vision"]})


async def test_the_prompt_is_stored_before_ollama_loads_and_stop_ends_the_wait(agent, home, provider):
    ollama, chat = Ollama(home, provider, ""), await agent.chat()
    Image.new("RGB", (8, 8)).save(png := io.BytesIO(), "PNG")
    picture = Attachment(path="a.png", data=base64.b64encode(png.getvalue()).decode())
    try:
        turn = await chat.start("What is this?", attachments=[picture])
        await until(lambda: ollama.loading)
        assert (await chat.export())["messages"][0]["parts"][0]["text"] == "What is this?"
        assert (await chat.stop(turn)).status == "cancelled"
        assert not any(each.api for each in provider.requests)
    finally:
        ollama.loaded.set()
    assert (await chat.resume()).text == "Hello."
    assert chat.mirror.snapshot.usage.context_window == 40_000
    assert picture.data in str(next(each for each in provider.requests if each.api).body)


async def test_ollama_is_also_asked_about_a_subagents_model_and_a_fallback(agent, home, provider):
    settings = 'fallback = "ollama/spare"\nretry.max_retries = 0\nagents.subagent.model = "ollama/helper"'
    ollama, chat = Ollama(home, provider, settings), await agent.chat()
    ollama.loaded.set()
    ollama.replies = [Reply(Call("task", description="Look", prompt="Look.")), Reply("Seen."), Status(503)]
    assert (await chat.say()).text == "Hello."
    assert ollama.loading == ["main", "helper", "spare"]
    assert chat.mirror.snapshot.usage.context_window == 40_000
