"""What a server loads on the way to its first request. Every start pays for all of it."""

import json
import subprocess

from protocol.programs import own_command
from protocol.version import PROTOCOL_VERSION
from tests.support.home import write_config
from tests.support.replies import Reply

LIBRARIES = """
    authlib bs4 chardetng_py click dotenv httpx2 jsonschema keyring markdownify mcp mcp_types PIL psutil
    pygments pypdf PySide6 re2 rich tomlkit tree_sitter xllamacpp yaml
"""
OWN_MODULES = """
    changes.review changes.undo config.edit importing llm.setup llm.wire.anthropic_messages
    llm.wire.openai_responses processes.sandbox.linux remote sessions.committing sessions.fork
    sessions.reviewing sessions.rewind sessions.views.export sessions.views.review sessions.worktrees
    tools.mcp.http tools.mcp.sdk_client tools.mcp.stdio tools.sandboxing.proxy tools.web
"""


def test_a_first_turn_loads_nothing_that_it_does_not_use(home, provider, workspace, tmp_path):
    write_config(home, provider, "openai-chat-completions")
    provider.script(Reply("Done."))
    python, *arguments = own_command("agent-server")
    with (
        (tmp_path / "imports").open("wb") as report,
        subprocess.Popen(
            [python, "-v", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=report
        ) as server,
    ):
        messages = map(json.loads, server.stdout)

        def call(method, **params):
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            return next(message for message in messages if "id" in message)["result"]

        call("initialize", protocolVersion=PROTOCOL_VERSION, client="cli")
        call("turn/start", text="Go.", **call("session/create", cwd=str(workspace)))
        ended = next(message for message in messages if message.get("method") == "turn/completed")
        server.communicate()

    assert ended["params"]["text"] == "Done."
    lines = (tmp_path / "imports").read_text(errors="replace").splitlines()
    loaded = {line.split("'")[1] for line in lines if line.startswith("import '")}
    assert {"httpx", "jsonrpcserver.dispatcher", "pydantic", "agent_server.llm.wire.openai_chat"} <= loaded
    assert not loaded & {*LIBRARIES.split(), *(f"agent_server.{name}" for name in OWN_MODULES.split())}
