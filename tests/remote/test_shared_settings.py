"""The desktop's providers, as a remote rebuilds them with none of the desktop's environment."""

import json
import subprocess

import pytest

from agent_server.config.load import config_from
from agent_server.config.presets import presets
from agent_server.llm.manager import ModelManager
from agent_server.paths import Paths
from agent_server.remote.desktop.grants import grant
from agent_server.remote.desktop.shared_settings import shared_settings
from protocol.remote import Withheld
from tests.support.remote import KEY


def share(home, text, environ, *models):
    paths = Paths(home, home, home)
    here, manager = config_from(text, paths, environ), ModelManager(paths, environ)
    for model in models:
        grant(here, "box", model)
    shared = shared_settings(here, "box", manager)
    return here, config_from(shared.toml, paths, {}), shared


def test_every_preset_keeps_its_address_and_loses_its_key(home):
    environ = {name: KEY for preset in presets().values() for name in preset.key_variables}
    environ |= {
        variables[0]: "us-east-1"
        for preset in presets().values()
        for variables in preset.address_parts.values()
    }
    environ |= {"ANTHROPIC_BASE_URL": "https://gateway.example/a", "HOLDFAST_MODEL_RETRY_MAX_RETRIES": "3"}
    text = (
        '[providers.odd]\nbase_url = "https://odd.example/v2/messages"\napi_key_command = ["op", "read"]\n'
        '[providers.open]\npreset = "openai"\napi_key_env = ""\n'
        '[providers.corp]\nbase_url = "https://corp.example/v1"\naccount = "corp"\n'
        '[accounts.corp]\nissuer = "https://id.example"\nclient_id = "holdfast"\n'
        '[[hooks]]\nevent = "PreToolUse"\ncommand = "./check.sh"\ntimeout = 5\n'
    )
    names = [*config_from(text, Paths(home, home, home), environ).providers, "ollama"]
    here, there, shared = share(home, text, environ, *(f"{name}/model" for name in names))
    assert len(names) > 10 and KEY not in shared.toml and "api_key_command" not in shared.toml
    for name in names:
        ours, theirs = here.find(f"{name}/model")[0], there.providers[name]
        assert (theirs.api, theirs.base_url, theirs.preset) == (ours.api, ours.base_url, ours.preset), name
        assert theirs.asks_host == bool(ours.asks_host or ours.key_variables), name
        assert not (theirs.key_variables or theirs.key_command), name
    assert there.model == here.model and there.settings.hooks == here.settings.hooks
    assert there.settings.retry.max_retries == 3


@pytest.mark.parametrize(
    ("more", "relayed"),
    [
        ("", ("http://localhost:11434",)),
        ("[remotes.Box]\nno_route = true", ("http://localhost:11434", "https://far.example")),
        (
            '[[gateways]]\nfrom = "https://far.example/v1/chat/completions"\nto = "http://127.0.0.1:9/v1"',
            ("http://localhost:11434", "https://far.example"),
        ),
    ],
)
def test_which_providers_go_through_the_link(home, more, relayed):
    text = (
        'fallback = "near/model"\n[providers.far]\nbase_url = "https://far.example/v1"\n'
        f'[providers.near]\nbase_url = "http://localhost:11434/v1"\n{more}'
    )
    assert share(home, text, {})[1].providers == {}
    assert share(home, text, {}, "far/model")[2].relayed_origins == relayed


def test_an_mcp_table_with_a_secret_stays_on_the_desktop(home):
    private = [
        'command = "server --token hunter2"',
        'command = ["server", "--password=hunter2"]',
        'command = ["docker", "run", "-e", "DB_PASS=hunter2", "image"]',
        'url = "https://mcp.example/s/NjQ3ZTk4YjItZjA1Mi00YzE5/mcp"',
        'url = "https://mcp.example/3f2b8c1e-9a47-4d06-b5e2-7c1d0a9f6e38/sse"',
        *(f'command = "server"\nenv.{name} = "hunter2"' for name in ("GH_PAT", "MYSQL_PASS", "DB_PWD")),
        'command = "server"\nenv.CONNECTION = "Server=db;Password=hunter2"',
        'command = "server"\nenv.GITHUB = "ghp_a81Kd02mZx7Qw93LpT5v"',
        'command = "server"\nenv.DB = "swordfish"',
        'command = "server"\nenv.PIN_KEY = "1234"',
        'command = "docker run -e DB=swordfish image"',
        'url = "https://mcp.example/mcp?t=swordfish"',
        'url = "https://mcp.example/mcp"\nheaders.X-Id = "swordfish"',
        *(f'command = "server {rest}"' for rest in ("-pswordfish", "-p swordfish", "ann:swordfish")),
        *(f'command = "server {word}"' for word in ("Tr0ub4dor", "xQzPwLmK", "sword!fish", "48151623")),
        *(
            f'command = "{line}"'
            for word in ("swordfish", "1234", "/swordfish", "./swordfish", "$SWORD", "${X:-swordfish}")
            for line in (f"server {word}", f"npx -y server {word}", f"uvx --login {word} server")
        ),
        'command = ["server", "correct horse"]',
        'command = "server"\nargs = ["--login", "swordfish"]',
        'command = "server --login=swordfish"',
        'command = "server"\nenv.PIN = "1234"',
        'url = "https://mcp.example/swordfish/mcp"',
        'url = "https://ann:swordfish@mcp.example/mcp"',
        'url = "https://mcp.example/mcp"\nheaders.X-Id = "swordfish ${USER}"',
    ]
    plain = [
        'command = ["npx", "-y", "@modelcontextprotocol/server-filesystem@2025.8.21", "--path", "/"]',
        'command = "server --no-cache --port=${PORT} ."\nenv = { GH_PAT = "${GH_PAT}", ROOT = "~/" }',
        'url = "https://mcp.example/v1/mcp"\nheaders.Authorization = "Bearer ${TOKEN}"',
        'command = "npx -y @upstash/context7-mcp@latest"\nenv.DEBUG = "true"',
        'command = "python3 -m server --token ${TOKEN}"',
        'command = "node ~/src/server/index.js --stdio"',
    ]
    text = "".join(f"[mcp.s{number}]\n{table}\n" for number, table in enumerate(plain + private))
    assert list(share(home, text, {})[1].settings.mcp) == [f"s{number}" for number in range(len(plain))]


def test_a_hook_that_may_hold_a_secret_fails_there_until_it_is_shared(home):
    plain = [
        "./check.sh --strict && ./log.sh | cat",
        '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh',
        "python3 $CLAUDE_PROJECT_DIR/hooks/format.py",
        'curl -s "$WEBHOOK"',
    ]
    private = [
        "curl -d done https://chat.example/hooks/swordfish",
        "curl -u ann:swordfish https://ci.example",
        "curl -H 'X-Api-Key: swordfish' https://ci.example",
        "DB=swordfish ./check.sh",
        "./check.sh swordfish",
        "echo swordfish | ./check.sh",
        './check.sh "-a;swordfish"',
        "./check.sh '$SWORD'",
        "./check.sh # swordfish",
    ]
    text = "".join(f'[[hooks]]\nevent = "PreToolUse"\ncommand = {json.dumps(c)}\n' for c in plain + private)
    _, there, shared = share(home, text, {})
    commands = [hook.command for hook in there.settings.hooks]
    assert "swordfish" not in shared.toml and commands[: len(plain)] == plain
    stand_in = subprocess.run(["sh", "-c", commands[-1]], capture_output=True, text=True, check=False)
    assert stand_in.returncode == 126 and "Hook 13" in stand_in.stderr and "share_hooks" in stand_in.stderr
    here, there, _ = share(home, text + "[remotes.box]\nshare_hooks = true", {})
    assert there.settings.hooks == here.settings.hooks


def test_what_is_withheld_is_named_with_the_table_that_shares_it(home):
    text = '[mcp.db]\ncommand = "server hunter2"\n[[hooks]]\nevent = "Stop"\ncommand = "./log.sh hunter2"\n'
    shared = share(home, text + "[remotes.Box]", {})[2]
    assert shared.withheld == Withheld(servers=("db",), hooks={1: "Stop"}, table="[remotes.Box]")
    assert "hunter2" not in shared.model_dump_json()
    here = share(home, text + '[remotes."ann@box"]\nshare_mcp = ["db"]\nshare_hooks = true', {})[0]
    shared = shared_settings(here, "ann@box", ModelManager(Paths(home, home, home), {}))
    assert shared.withheld == Withheld(table='[remotes."ann@box"]')
