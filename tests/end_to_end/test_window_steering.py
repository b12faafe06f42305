"""Watching and directing a turn in the real window."""

import json
from unittest import mock

from PIL import Image

from tests.support.home import write_config
from tests.support.provider import Broken
from tests.support.replies import Call, Reply
from tests.support.stored import store_conversation
from tests.support.window import (
    application,
    choose_in_menu,
    click,
    click_text,
    open_window,
    point_of,
    press,
    settle,
    type_text,
    window_test,
)

# isort: split
from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication

from host.client import client
from host.desktop.look import tokens
from host.desktop.look.controls import Label
from host.desktop.look.menu import Menu
from host.desktop.transcript.content.blocks import PICTURE


def last_request(provider):
    return json.dumps(provider.requests[-1].body)


def press_button(ui, label):
    click(next(button for button in ui.dialog.buttons if button.text() == label))


@window_test
async def test_a_folded_turn_shows_colours_counts_code_and_images(home, provider, workspace):
    def ink_of(text):
        return ui.transcript.document().find(text).charFormat().foreground().color()

    def thumbnail(number):
        found = ui.transcript.document().find(PICTURE)
        for _ in range(number):
            found = ui.transcript.document().find(PICTURE, found)
        point = ui.transcript.cursorRect(found).center()
        point.setX(point.x() - 30)
        return point

    write_config(home, provider, model='inputs = ["text", "image"]')
    (workspace / "a.py").write_text("import needle\n")
    Image.new("RGB", (400, 300), "blue").save(workspace / "blue.png")
    (workspace / "paint").write_text("\x1b[31mcrimson\x1b[0m\n")
    reads = [Call("read", path=name) for name in ("a.py", "paint", "blue.png")]
    commands = Call("bash", command="cat paint"), Call("bash", command="seq 1 20000")
    provider.script(Reply(*reads), Reply(*commands), Reply("All done."))
    async with open_window(workspace, size=(1000, 1300)) as ui:
        await ui.pick(ui.composer.mode, "Auto")
        red = QImage(60, 40, QImage.Format.Format_RGB32)
        red.fill(QColor("red"))
        QApplication.clipboard().setImage(red)
        press("Ctrl+V")
        QApplication.clipboard().clear()
        await ui.ask("Look")
        await ui.sees("Worked for")
        assert "Run" not in ui.text and ui.text.endswith("  ·  model")
        assert (
            "crimson\\n" in last_request(provider) and last_request(provider).count("[31m") == 1
        )  # the read

        press("Ctrl+F")
        type_text("needle")
        await ui.sees("1  import needle")
        press("Esc")
        assert ink_of("import") == QColor(tokens.LIGHT.keyword)
        click_text(ui.transcript, "seq 1")
        await ui.sees("20000\nOpen the whole output  ·  lines not shown: 19,940")
        click_text(ui.transcript, "cat paint")
        assert ink_of("crimson") == QColor(tokens.LIGHT.danger)

        page = ui.transcript.viewport()
        for number, (colour, name, width) in enumerate(
            (("red", "image-1.png", 60), ("blue", "blue.png", 400))
        ):
            await ui.until(
                lambda n=number, c=colour: page.grab().toImage().pixelColor(thumbnail(n)) == QColor(c)
            )
            click(page, thumbnail(number))
            viewer = await ui.until(lambda: ui.dialog)
            assert (viewer.accessibleName(), viewer.picture.width()) == (name, width)
            press("Esc")


@window_test
async def test_an_approval_takes_a_reason_a_steer_or_a_change_of_mode(home, provider, workspace):
    write_config(home, provider)
    calls = [Call("write", path=name, content=name) for name in ("one", "two")]
    touches = [Call("bash", command=f"touch {name}") for name in ("three", "four")]
    provider.script(*map(Reply, (*calls, *touches)), Reply("Done."))
    async with open_window(workspace) as ui:
        await ui.send("Go")
        await ui.asked("one")
        assert not ui.approval.note.isVisible()
        type_text("Call it two")
        assert ui.approval.note.isVisible()
        press("Ctrl+Shift+D")
        await ui.asked("two")
        assert "the user denied it, and said: Call it two" in last_request(provider)
        await ui.sees("not run\nCall it two\n")
        assert not ui.draft and not ui.approval.note.isVisible()

        type_text("Be quick")
        press("Ctrl+Return")
        await ui.until(ui.queue.isVisible)
        assert ui.queue.heading.text() == "1 steering · joins this turn at its next step"

        await ui.pick(ui.composer.mode, "Edit")
        await ui.asked("touch three")
        assert [path.name for path in workspace.iterdir()] == ["two"]
        waiting = ui.workbench.current.asked[0]
        await ui.pick(ui.composer.mode, "Ask")
        assert ui.workbench.current.asked == [waiting]
        await ui.pick(ui.composer.mode, "Plan")
        await ui.sees("Done.")
        assert [path.name for path in workspace.iterdir()] == ["two"] and not ui.approval.isVisible()


@window_test
async def test_a_plan_is_implemented_and_prompts_are_recalled_at_640_px(home, provider, workspace):
    async def recall(key, text):
        press(key)
        await ui.until(lambda: ui.draft == text)

    write_config(home, provider)
    provider.script(
        Reply("Hi."), Reply("1. Write it."), Reply(Call("write", path="a", content="a")), Reply("Ok.")
    )
    async with open_window(workspace, size=(640, 520)) as ui:
        await ui.ask("Hello")
        await ui.pick(ui.composer.mode, "Plan")
        assert not ui.plan_offer.isVisible()
        await ui.ask("Plan it")
        await ui.until(ui.plan_offer.isVisible)
        type_text("Keep it short")
        press("Ctrl+Shift+Return")
        await ui.sees("1 file changed")
        await ui.idle()
        assert ui.composer.mode.text() == "Edit" and not ui.plan_offer.isVisible()
        assert "Implement this plan\\n\\nKeep it short" in last_request(provider)

        await recall("Up", "Implement this plan\n\nKeep it short")
        press("Up")  # through its lines first
        press("Up")
        await recall("Up", "Plan it")
        await recall("Up", "Hello")
        await recall("Down", "Plan it")
        type_text("!")
        press("Up")
        await settle()
        assert ui.draft == "Plan it!"

        editor = ui.composer.editor
        QApplication.sendEvent(
            editor.viewport(),
            QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point_of(editor, "Plan"), editor.pos()),
        )
        assert isinstance(QApplication.activePopupWidget(), Menu)
        choose_in_menu("Select All")
        assert editor.textCursor().selectedText() == "Plan it!"
        await ui.activate()

        click_text(ui.transcript, "1 file changed")
        await ui.until(ui.panels.isVisible)
        await settle()
        assert ui.window.width() == ui.panels.width() == 640 and editor.isVisible()
        assert not ui.transcript.isVisible()
        assert all(
            each.mapTo(ui.window, each.contentsRect().topLeft()).x() > 1
            for each in ui.panels.findChildren(Label)
            if each.isVisible()
        )
        ui.window.resize(1100, 600)
        await ui.until(ui.transcript.isVisible)
        assert ui.panels.isVisible() and ui.panels.width() < 700


@window_test
async def test_closing_during_a_turn_asks_and_the_background_ends_with_the_work(home, provider, workspace):
    write_config(home, provider)
    slow = Broken(Reply("Slow work."), "Slow", "stall")
    provider.script(slow, Broken(Reply("Never ends."), "Never", "stall"))
    async with open_window(workspace) as ui:
        await ui.send("Go")
        await ui.sees("Slow")
        press("Ctrl+Q")
        press("Ctrl+Q")
        press_button(ui, "Cancel")
        assert ui.window.isVisible() and not ui.dialog and ui.workbench.current.running
        press("Ctrl+Q")
        press("Return")
        await settle()
        assert not ui.window.isVisible() and not ui.window.closed.is_set()
        slow.gate.set()
        await ui.until(lambda: len(ui.notified) == 2 and ui.close_guard.linger.isActive())
        ui.close_guard.linger.start(0)  # The time in which the notification can be clicked is over.
        await ui.until(ui.window.closed.is_set)
        assert ui.notified == [("Go", "Working in the background"), ("Go", "Finished")]

    async with open_window(workspace, reopen=True) as ui:
        await ui.sees("Slow work.")
        await ui.send("Again")
        await ui.sees("Never")
        press("Ctrl+Q")
        press_button(ui, "Stop and quit")
        assert ui.window.closed.is_set()


@window_test
async def test_a_job_alone_makes_closing_ask_and_keeps_the_background_alive(home, provider, workspace):
    write_config(home, provider)
    waiting = Call("bash", command="until [ -e stop ]; do sleep 0.05; done &")
    provider.script(Reply(waiting), Reply("Started."), Reply("It ended."))
    async with open_window(workspace) as ui:
        ui.close_guard.linger.setInterval(0)
        await ui.pick(ui.composer.mode, "Auto")
        await ui.ask("Serve")
        press("Ctrl+Q")
        press_button(ui, "Keep working")
        await settle()
        assert ui.window.in_background and not ui.window.closed.is_set()
        with mock.patch("sys.platform", "darwin"):  # There, a click in the dock only activates the app.
            application().event(QEvent(QEvent.Type.ApplicationActivate))
        assert ui.window.isVisible() and not ui.window.in_background
        application().event(QEvent(QEvent.Type.Quit))  # The dock's Quit asks too.
        press_button(ui, "Keep working")
        assert ui.window.in_background and not ui.window.closed.is_set()
        (workspace / "stop").touch()
        await ui.until(ui.window.closed.is_set)


@window_test
async def test_a_launch_reopens_its_own_workspace_unless_there_is_a_draft(
    home, provider, workspace, tmp_path
):
    write_config(home, provider)
    await store_conversation(home, workspace, "mine", ["First prompt", *["Same", "Same"] * 80, "Last answer"])
    await store_conversation(home, tmp_path, "other", ["Elsewhere", "Later"])
    async with open_window(workspace, reopen=True) as ui:
        await ui.sees("Last answer")
        press("Up")
        press("Up")  # past the repeats, and past the rows that are loaded
        await ui.until(lambda: ui.draft == "First prompt")
        press("Ctrl+N")
        type_text("Unsent")
    async with open_window(workspace, reopen=True) as ui:
        await ui.until(lambda: ui.draft == "Unsent")
        await settle()
        assert ui.welcome.isVisible()


@window_test
async def test_a_server_of_another_version_is_quoted_and_what_is_typed_meanwhile_is_kept(
    home, provider, workspace, monkeypatch
):
    write_config(home, provider)
    version = client.PROTOCOL_VERSION
    async with open_window(workspace) as ui:
        type_text("Before")
        await ui.until(lambda: not ui.workbench.drafts.unsaved())
        monkeypatch.setattr(client, "PROTOCOL_VERSION", 99)
        starts = []
        start = client.ServerProcess
        monkeypatch.setattr(client, "ServerProcess", lambda: starts.append(True) or start())
        await ui.crash_server()
        await ui.until(lambda: ui.workbench.server_state == "down")
        assert "This server speaks protocol version" in ui.notice and "not 99" in ui.notice
        assert len(starts) == 1
        ui.composer.editor.setFocus()
        type_text(" and after")
    monkeypatch.setattr(client, "PROTOCOL_VERSION", version)
    async with open_window(workspace) as ui:
        await ui.until(lambda: ui.draft == "Before and after")
        assert not (home / "unsent.json").exists()
