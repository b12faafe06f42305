import sys

import pytest

from tests.support.home import write_config
from tests.support.replies import Call, Reply
from tests.support.window import click, open_window, press, settle, type_text, window_test

# isort: split
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest


@pytest.fixture(autouse=True)
def configured(home, provider):
    write_config(home, provider)


@window_test
async def test_typing_cannot_answer_and_deny_runs_nothing(provider, workspace):
    provider.script(Reply(Call("bash", command="touch made")), Reply("As you wish."))
    provider.default = Reply("Noted.")
    async with open_window(workspace) as ui:
        await ui.send("Go")
        await ui.asked("touch made")
        type_text("y Y a A n d D l L 1 2 3 ")
        for keys in ("Return", "Ctrl+Return", "Shift+Return", "Ctrl+A", "Ctrl+Y", "Alt+Y"):
            press(keys)
        QTest.mouseDClick(ui.approval.allow, Qt.MouseButton.LeftButton)  # a second click, with no first
        await ui.until(ui.queue.isVisible)
        press("Ctrl+A")
        type_text("/allow")
        assert not ui.composer.completer.shown
        assert ui.approval.isVisible() and ui.state == "Waiting for you"
        press("Ctrl+Shift+D")
        await ui.sees("As you wish.")
        assert not (workspace / "made").exists() and not ui.approval.isVisible()


@window_test
async def test_always_shows_its_rule_and_is_not_asked_again(provider, workspace):
    (workspace / ".env").write_text("A=1\n")
    provider.script(
        Reply(Call("bash", command="touch one")),
        Reply(Call("bash", command="touch one")),
        Reply(Call("read", path=".env")),
    )
    async with open_window(workspace) as ui:
        await ui.send("Go")
        await ui.asked("touch one")
        rule = "Run “touch”, with any arguments, in the sandbox"
        if sys.platform == "win32":  # It has no sandbox.
            rule = "Run exactly this command line"
        assert ui.approval.rule.isVisible() and rule in ui.approval.rule.text()
        press("Ctrl+Shift+L")
        await ui.asked(".env")
        assert not ui.approval.always.isVisible() and not ui.approval.rule.isVisible()
        press("Ctrl+Shift+L")
        await settle()
        assert ui.approval.isVisible()
        press("Esc")
        await ui.until(lambda: not ui.approval.isVisible())
        assert len(provider.requests) == 3


@window_test
async def test_a_second_answer_in_quick_succession_does_not_allow_the_next_call(provider, workspace):
    provider.script(
        Reply(Call("bash", command="touch one"), Call("bash", command="touch two")), Reply("Both.")
    )
    async with open_window(workspace) as ui:
        now = 0
        ui.approval.clock = lambda: now
        await ui.send("Go")
        await ui.asked("touch one")
        now = 5
        press("Ctrl+Shift+Y")
        await ui.asked("touch two")
        now = 5.15
        press("Ctrl+Shift+Y")
        click(ui.approval.allow)
        assert not ui.workbench.current.asked[0].answer.done()
        now = 5.5
        press("Ctrl+Shift+Y")
        await ui.sees("Both.")


@window_test
async def test_hidden_characters_and_overflow_are_made_plain(provider, workspace):
    markup = "&lt;a.txt" if sys.platform == "win32" else "<b>a.txt"  # Windows allows no < in a name.
    provider.script(
        Reply(Call("bash", command="echo safe\r\x1b[2K\u202etxt.exe" + "\n" * 60 + "echo last")),
        Reply(Call("write", path=markup, content="admin\u200b = \u2066True\n")),
    )
    async with open_window(workspace, size=(900, 600)) as ui:
        await ui.send("Go")
        await ui.asked("echo safe<U+000D><U+001B>[2K<U+202E>txt.exe")
        await ui.until(ui.approval.more.isVisible)
        assert ui.window.height() == 600
        click(ui.approval.deny)
        await ui.asked("+admin<U+200B> = <U+2066>True")
        await ui.until(lambda: not ui.approval.more.isVisible())
        assert markup in ui.approval.reason.text()


@window_test
async def test_two_conversations_wait_at_once(provider, workspace):
    provider.script(Reply(Call("bash", command="touch one")), Reply(Call("bash", command="touch two")))
    provider.default = Reply("Over.")
    async with open_window(workspace) as ui:
        await ui.send("First")
        await ui.asked("touch one")
        press("Ctrl+N")
        assert not ui.approval.isVisible()
        press("Ctrl+Shift+Y")
        await ui.send("Second")
        await ui.asked("touch two")
        assert ui.marks == {"First": "needs_you", "Second": "needs_you"}
        click(ui.approval.allow)
        await ui.sees("Over.")
        assert [each.name for each in workspace.iterdir()] == ["two"]
        ui.click_entry("First")
        await ui.asked("touch one")
