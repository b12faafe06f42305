import json
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_server.config import ConfigError
from agent_server.config.edit import save
from agent_server.paths import Paths
from protocol import methods
from protocol.setup import Edit
from tests.support.needs import not_on_windows

WRITTEN = """# Mine.
Model = "work/big"  # the usual

[providers.Work]
Base-URL = "https://gateway.test/v1"  # through the VPN
api_key_env = "WORK_KEY"
"""


@pytest.fixture
def edit(home):
    def edit(changes):
        edits = [Edit(path=tuple(path.split(" ")), value=value) for path, value in changes.items()]
        return save(edits, Paths(home, home, home), {})[1]

    return edit


@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_an_edit_keeps_comments_spelling_line_endings_and_links(edit, home, tmp_path, start, ending):
    real = tmp_path / "dotfiles.toml"
    real.write_bytes((start + WRITTEN.replace("\n", ending)).encode())
    (home / "config.toml").symlink_to(real)
    edit(
        {
            "model": "work/small",
            "providers work base_url": "https://other.test",
            "providers work api_key_env": None,
            "providers work keyring": True,
            "accounts absent issuer": None,
        }
    )
    expected = WRITTEN.replace("big", "small").replace("gateway.test/v1", "other.test")
    expected = expected.replace('api_key_env = "WORK_KEY"', "keyring = true")
    assert real.read_bytes().decode() == start + expected.replace("\n", ending)
    assert (home / "config.toml").is_symlink()


@pytest.mark.parametrize(
    "written",
    [
        "",
        "[providers.ollama]",
        "providers = { ollama = {} }",
        "providers.ollama.stream = true\n[retry]\nmax_retries = 1",
        'providers.ollama.stream = true\nmode = "plan"',
        '[providers.local]\nmodels.a.gguf = "a.gguf"\nstream = false\n[providers.ollama]',
        '[providers]\nlocal.stream = false\nlocal.models.a.gguf = "a.gguf"\nollama.stream = true',
        "[providers.ollama]\n[retry]\nmax_retries = 1\n[providers.vllm]\n[providers.ollama.models.a]",
    ],
)
def test_new_keys_land_in_their_tables_however_the_file_is_laid_out(edit, home, written):
    (home / "config.toml").write_text(written)
    path = 'C:\\models\\"odd"\n[retry].gguf'
    edit({"providers local models q3.5 gguf": path, "model": "local/q3.5", "providers ollama stream": False})
    expected = tomllib.loads(written)
    providers = expected.setdefault("providers", {})
    providers.setdefault("local", {}).setdefault("models", {})["q3.5"] = {"gguf": path}
    providers.setdefault("ollama", {})["stream"] = False
    assert tomllib.loads((home / "config.toml").read_text()) == expected | {"model": "local/q3.5"}


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"mode": "plan", "retry max_retries": "many"}, "retry.max_retries"),
        ({"model name": "a"}, "not a table"),
        ({"fallback": [None]}, "cannot be set"),
        ({"providers work headers": {"X-Key": "[redacted]"}}, "redacted value"),
    ],
)
def test_a_bad_edit_changes_nothing(edit, home, changes, complaint):
    (home / "config.toml").write_text(WRITTEN)
    with pytest.raises(ConfigError, match=complaint):
        edit(changes)
    assert (home / "config.toml").read_text() == WRITTEN


def test_a_dotted_tables_last_key_can_go_and_whole_tables_can_come(edit, home):
    (home / "config.toml").write_text('retry.max_retries = 1\nproviders.vllm.stream = true\nmode = "plan"\n')
    server = {"command": ["a"], "env": {"B": "c"}}
    gateways = [{"from": "https://a.test/v1/messages", "to": "https://b.test"}]
    edit({"retry max_retries": None, "providers ollama": {}, "mcp files": server, "gateways": gateways})
    assert tomllib.loads((home / "config.toml").read_text()) == {
        "providers": {"vllm": {"stream": True}, "ollama": {}},
        "mode": "plan",
        "mcp": {"files": server},
        "gateways": gateways,
    }


def test_edits_at_the_same_time_are_all_kept(edit):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(edit, [{f"providers p{n} base_url": "https://a.test"} for n in range(16)]))
    assert len(edit({}).providers) == 16


async def test_the_settings_are_read_without_their_secrets(agent, home):
    (home / "config.toml").write_text(
        WRITTEN.replace("https://", "https://me:hidden-1@") + 'headers = { X-Team = "hidden-2" }\n'
        '[network]\nproxy = "me:hidden-3@proxy.test"'
    )
    setup = await agent.call(methods.SETTINGS_READ)
    assert "hidden" not in json.dumps(setup.model_dump()) and setup.values["model"] == "work/big"
    assert [(p.origin, p.credential) for p in setup.providers] == [("https://gateway.test", "environment")]
    (home / "config.toml").write_text("model = ")
    assert "not valid TOML" in (await agent.call(methods.SETTINGS_READ)).problem


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("value", [None, {"command": ["other"]}], ids=["removed", "replaced"])
def test_the_comment_above_the_next_table_outlives_a_table(edit, home, ending, value):
    following = '# About b,\n# in two lines.\n[mcp.b]\ncommand = ["b"]\n'.replace("\n", ending)
    first = '[mcp.a]\ncommand = ["a"]\n[mcp.a.env]\nX = "1"\n\n'.replace("\n", ending)
    (home / "config.toml").write_bytes((first + following).encode())
    edit({"mcp a": value})
    written = (home / "config.toml").read_bytes().decode()
    assert written.count(following) == written.count("About b") == 1 and "X = " not in written


@not_on_windows("such modes, owners or names")
def test_the_file_keeps_its_mode_until_it_may_hold_a_token(edit, home):
    (file := home / "config.toml").touch()
    file.chmod(0o644)
    edit({"mode": "plan"})
    assert file.stat().st_mode & 0o777 == 0o644
    edit({"mcp docs": {"command": "docs", "env": {"TOKEN": "secret"}}})
    assert file.stat().st_mode & 0o777 == 0o600
