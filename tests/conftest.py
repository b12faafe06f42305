import compileall
import ctypes
import itertools
import os
import signal
import sys

import pytest
from hypothesis import settings

from agent_server.config.presets import presets
from tests.support.agent import Agent
from tests.support.home import write_config
from tests.support.llama import LlamaServer
from tests.support.needs import ROOT
from tests.support.provider import APIS, ScriptedProvider

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# These tests make this machine a remote, which Windows cannot be.
collect_ignore = ["remote"] if sys.platform == "win32" else []


def pytest_configure(config):
    # A run in a script's background ignores Ctrl+C, and would pass that on to the commands under test.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    # With PYTHONDONTWRITEBYTECODE set, each of the suite's many processes would compile Holdfast anew.
    if not hasattr(config, "workerinput"):
        for package in ("agent_server", "host", "protocol"):
            compileall.compile_dir(ROOT / package, quiet=2)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch HOLDFAST_HOME and quick retries, with none of the developer's keys, skills or settings."""
    for name in list(os.environ):
        upper = name.upper()
        if upper.endswith(
            ("_API_KEY", "_PROXY", "_BASE_URL", "_OPENAI_ENDPOINT", "_CA_FILE")
        ) or upper.startswith(("HOLDFAST_MODEL_", "HOLDFAST_OUTPUT_")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("DBUS_SESSION_BUS_ADDRESS", raising=False)  # or a turn would reach the desktop
    for preset in presets().values():
        for name in (*preset.key_variables, *itertools.chain(*preset.address_parts.values())):
            monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOLDFAST_REFRESH_CATALOG", "false")
    folder = tmp_path / "holdfast-home"
    folder.mkdir()
    monkeypatch.setenv("HOLDFAST_HOME", str(folder))
    monkeypatch.setenv("HOLDFAST_SHARED_SKILLS", str(tmp_path / "shared-skills"))
    monkeypatch.setenv("HOLDFAST_SHARED_INSTRUCTIONS", "")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg-config"))  # has git's default ignore file
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    monkeypatch.setenv("TERM", "xterm")  # or a server would ask the login shell for its PATH
    monkeypatch.setenv("HOLDFAST_MODEL_RETRY_BASE_DELAY_MS", "1")
    monkeypatch.setenv("HOLDFAST_MODEL_RETRY_MAX_DELAY_MS", "5")
    return folder


@pytest.fixture
def workspace(tmp_path):
    folder = tmp_path / "workspace"
    folder.mkdir()
    return folder.resolve()


@pytest.fixture
def provider():
    provider = ScriptedProvider()
    yield provider
    provider.close()


@pytest.fixture(params=APIS)
def api(request):
    return request.param


@pytest.fixture
async def agent(home, provider, workspace):
    """A host with a real server, which starts at its first call. The scripted provider is its model."""
    write_config(home, provider)
    agent = Agent(workspace)
    yield agent
    await agent.close()


@pytest.fixture(scope="session")
def llama():
    """A real model. Mark its tests `xdist_group("llama")`, so that one server serves them all."""
    with LlamaServer() as server:
        yield server


@pytest.fixture
def put(workspace):
    """Make a file, and its folders, with exactly this content."""

    def put(name, content="needle\n"):
        path = workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return put
