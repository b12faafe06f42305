"""What the server says reaches the window in Chinese, and everyone else in English."""

import json
import sys

from tests.support.home import write_config
from tests.support.provider import Status
from tests.support.replies import Call, Reply
from tests.support.window import open_window, press, type_text, window_test

# isort: split
from host.desktop.state.preferences import Preferences
from protocol import methods
from protocol.messages import SessionRef
from protocol.review import PromptRef


@window_test
async def test_approvals_notices_and_errors_are_chinese_also_after_a_restart(home, provider, workspace):
    write_config(home, provider)
    Preferences().set_language("zh_CN")
    (workspace / ".env").write_text("A=1\n")
    (workspace / ".mcp.json").write_text("{")
    name = "{path} 说明.txt"
    provider.script(
        Reply(Call("write", path=name, content="x\n")),
        Reply(Call("bash", command="touch made")),
        Reply(Call("read", path=".env")),
        Status(400, {"error": {"message": "Stopped by the user."}}),
    )
    # The service's words stay as they are, even when they happen to be a sentence of ours.
    refused = '服务商“test”返回："Stopped by the user." (HTTP 400)。Holdfast 没有重试。请修改服务指出的内容'
    async with open_window(workspace) as ui:
        card = ui.approval
        await ui.send("Go")
        await ui.until(lambda: card.reason.text() == f"创建 {name}？")
        assert card.rule.text().endswith("修改此工作区中的文件")
        press("Ctrl+Shift+Y")
        await ui.asked("touch made")
        rule = "完全相同的命令行" if sys.platform == "win32" else "运行 “touch”"  # Windows has no sandbox.
        assert "此命令" in card.reason.text() and rule in card.rule.text()
        press("Ctrl+Shift+Y")
        await ui.until(lambda: card.reason.text() == ".env 可能含有机密。")
        press("Ctrl+Shift+D")
        await ui.sees(refused)
        await ui.idle()
        assert not any(
            word in json.dumps(provider.requests[-1].body, ensure_ascii=False) for word in ("机密", "wording")
        )

    async with open_window(workspace, reopen=True) as ui:
        await ui.sees(refused)
        await ui.sees(".mcp.json 不是有效的 JSON：Expecting")
        client, session_id = ui.workbench.client, ui.workbench.current.info.id
        plan = await client.call(
            methods.UNDO_PLAN, PromptRef(session_id=session_id, row_id=ui.transcript.rows.ids[0])
        )
        assert plan.not_covered[0].startswith("不包括：")
        exported = (
            await client.call(methods.SESSION_EXPORT, SessionRef(session_id=session_id))
        ).model_dump_json()
        assert "Holdfast did not try again." in exported and "wording" not in exported

        (home / "config.toml").write_text("[retry]\nmax_retrys = 1\n")
        type_text("Again")
        press("Return")
        await ui.until(lambda: 'retry.max_retrys 不是有效的设置项。你是想写 "max_retries" 吗？' in ui.notice)

        # This reason is the host's own. It goes to the server, and comes back within the turn's error.
        (home / "config.toml").write_text(
            f'model = "work/big"\n[providers.work]\napi = "openai-chat-completions"\n'
            f'base_url = "{provider.url}"\n'
            'api_key_command = ["no-such-key-program"]\n'
        )
        press("Return")
        await ui.sees("未能从其命令获得密钥：“找不到程序 no-such-key-program。")
