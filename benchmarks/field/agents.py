"""The four agents: how each is installed, pointed at the provider and run, with its own traffic off."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CACHE = Path(__file__).resolve().parents[2] / ".cache" / "field"
PACKAGES = ("opencode-ai@1.19.5", "@openai/codex@0.177.4", "@mariozechner/pi-coding-agent@0.73.1")
WINDOW, OUTPUT_LIMIT = 10_000_000, 1_000_000  # tokens: nobody compacts or is cut off

_MODULES = CACHE / "node_modules"


@dataclass(frozen=True)
class Agent:
    name: str
    command: list[str]  # the prompt follows
    environ: dict[str, str]
    shell_call: Callable[[str], tuple[str, dict[str, Any]]]  # from a command line to a tool and its arguments


def install() -> None:
    done = CACHE / "installed.txt"
    if not done.exists() or done.read_text() != " ".join(PACKAGES):
        CACHE.mkdir(parents=True, exist_ok=True)
        quietly = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock")
        subprocess.run(["npm", "install", "--prefix", CACHE, *quietly, *PACKAGES], check=True)
        done.write_text(" ".join(PACKAGES))


def holdfast(home: Path, url: str) -> Agent:
    config = f"""
model = "mock/scripted"

[providers.mock]
api = "openai-responses"
base_url = "{url}"
api_key_env = "MOCK_KEY"

[providers.mock.models.scripted]
context_window = {WINDOW}
max_output_tokens = {OUTPUT_LIMIT}
"""
    _write(home / "holdfast/config.toml", config)
    return Agent(
        "Holdfast",
        [str(Path(sys.executable).with_name("holdfast")), "run", "--mode", "auto"],
        _environ(home, HOLDFAST_HOME=str(home / "holdfast")),
        lambda line: ("bash", {"command": line}),
    )


def opencode(home: Path, url: str) -> Agent:
    folder = home / ".config/opencode"
    provider = {
        "npm": "@ai-sdk/openai",
        "options": {"baseURL": url, "apiKey": "key"},
        "models": {"scripted": {"limit": {"context": WINDOW, "output": OUTPUT_LIMIT}}},
    }
    config = {"model": "mock/scripted", "autoupdate": False, "share": "disabled", "permission": "allow"}
    _write(folder / "opencode.json", json.dumps(config | {"provider": {"mock": provider}}))
    # Without these two it installs its plugin package at every start.
    (folder / "node_modules").mkdir(exist_ok=True)
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    _write(folder / "package-lock.json", json.dumps(lock))
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return Agent(
        "OpenCode",
        [_program("opencode-linux-*/bin/opencode"), "run", "--format", "json", "--title", "t"],
        _environ(home, OPENCODE_PURE="1", **{f"OPENCODE_DISABLE_{name}": "1" for name in off}),
        lambda line: ("bash", {"command": line, "description": "Run it"}),
    )


def codex(home: Path, url: str) -> Agent:
    config = f"""
model = "scripted"
model_provider = "mock"
model_context_window = {WINDOW}
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
apps = false
plugins = false

[model_providers.mock]
name = "mock"
base_url = "{url}"
wire_api = "responses"
env_key = "MOCK_KEY"
"""
    _write(home / ".codex/config.toml", config)
    return Agent(
        "Codex",
        [_program("@openai/codex-linux-*/vendor/*/bin/codex"), "exec", "--json", "--skip-git-repo-check"],
        _environ(home, CODEX_HOME=str(home / ".codex")),
        lambda line: ("exec_command", {"cmd": line, "login": False}),
    )


def pi(home: Path, url: str) -> Agent:
    models = [{"id": "scripted", "contextWindow": WINDOW, "maxTokens": OUTPUT_LIMIT}]
    provider = {"api": "openai-responses", "baseUrl": url, "apiKey": "key", "models": models}
    _write(home / ".pi/agent/models.json", json.dumps({"providers": {"mock": provider}}))
    defaults = {"defaultProvider": "mock", "defaultModel": "scripted"}
    _write(home / ".pi/agent/settings.json", json.dumps(defaults))
    return Agent(
        "pi",
        [_program(".bin/pi"), "--no-extensions", "--no-skills", "-p"],
        _environ(home, PI_OFFLINE="1", PI_SKIP_VERSION_CHECK="1", PI_TELEMETRY="0"),
        lambda line: ("bash", {"command": line}),
    )


def _program(pattern: str) -> str:
    """The shortest match: not a "baseline" or "musl" variant."""
    return min(map(str, _MODULES.glob(pattern)), key=len)


def _environ(home: Path, **more: str) -> dict[str, str]:
    terminal = {"TERM": "xterm", "SHELL": "/bin/bash", "LANG": "C.UTF-8", "PATH": os.environ["PATH"]}
    return {**terminal, "HOME": str(home), "MOCK_KEY": "key", **more}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
