"""Reviewing a turn, and taking it back."""

import asyncio
import json
from typing import get_args

from tests.support.history import sent
from tests.support.home import write_config
from tests.support.provider import Status
from tests.support.replies import Call, Reply
from tests.support.repository import repository
from tests.support.window import (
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
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QWidget

from host.desktop.look.dialog import Overlay
from host.desktop.review.undo_dialog import UndoDialog
from protocol import methods
from protocol.messages import SessionRef
from protocol.review import Concern, UndoFile, UndoPlan

OLD, NEW = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"


def script_changes(home, provider, workspace):
    write_config(home, provider, top='mode = "auto"')
    (workspace / "calc.py").write_text(OLD)
    provider.script(
        Status(429),
        Reply(Call("read", path="calc.py"), input_tokens=1000),
        Reply(
            Call("edit", path="calc.py", old_text="a - b", new_text="a + b"),
            Call("write", path="notes.md", content="Notes\n"),
            Call("bash", command="echo built > out.txt"),
            input_tokens=2000,
            cached=1500,
        ),
        Reply("Fixed.", input_tokens=2000, cached=2000),
    )


def files_in(workspace):
    try:
        return {path.name: path.read_text() for path in workspace.iterdir()}
    except OSError:  # Undo is replacing a file at this moment.
        return None


async def dialog_of(ui):
    return await ui.until(lambda: Overlay.covering(ui.window))


def point_at(view, text):
    """Not with `QTest.mouseMove`, which runs the event loop inside this task and so stalls others."""
    point, buttons = point_of(view, text), Qt.MouseButton.NoButton
    move = QMouseEvent(QEvent.Type.MouseMove, point, point, buttons, buttons, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(view.viewport(), move)


def ticks(dialog):
    return {entry.text: entry.ticked for entry in dialog.list.entries}


def diff_in(panel):
    shown = map(panel.diff.lines.shown, range(len(panel.diff.lines)))
    return [(each.number, each.sign, "".join(span.text for span in each.spans)) for each in shown]


@window_test
async def test_a_turn_shows_its_files_diffs_and_requests(home, provider, workspace):
    script_changes(home, provider, workspace)
    provider.script(Reply("Only words."))
    async with open_window(workspace, size=(900, 600)) as ui:
        panel = ui.review.panel
        await ui.ask("Fix it")
        await ui.sees("calc.py  +1  -1\nnotes.md  +1  new\nout.txt  +1  new")
        await settle()
        click_text(ui.transcript, "notes.md  +1  new")
        await ui.until(lambda: (1, "+", "Notes") in diff_in(panel))
        assert [entry.text for entry in panel.files.entries] == ["calc.py", "notes.md", "out.txt"]
        assert panel.changes.not_covered.isVisible() and "ignore" in panel.changes.not_covered.text()
        assert ui.window.width() == 900 and min(panel.width(), ui.transcript.width()) >= 380
        assert panel.diff.document.at(panel.diff.verticalScrollBar().value())[0].file.path == "notes.md"
        press("Up")
        await ui.until(lambda: (2, "-", "    return a - b") in diff_in(panel))
        assert (2, "+", "    return a + b") in diff_in(panel)

        click(panel.tabs["requests"])
        await ui.until(lambda: panel.requests.entries)
        failed, retried, cached, _ = (entry.words for entry in panel.requests.entries)
        assert (
            "rate limited" in failed and "retry 1" in retried and "2,000 in · 75% cached · 10 out" in cached
        )
        assert (
            panel.headline.text().startswith("4 request") and "5,000 in · 70% cached" in panel.tokens.text()
        )
        press("Esc")
        assert not panel.isVisible()

        ui.composer.editor.setFocus()
        await ui.ask("Thanks")
        press("Ctrl+Shift+R")
        await ui.until(lambda: panel.files.isVisible() and len(panel.files.entries) == 3)
        await ui.pick(panel.changes.scope, "This turn")
        await ui.until(lambda: panel.changes.no_files.text() == "This turn changed no files.")
        assert panel.about.text() == "Thanks"
        press("Ctrl+N")
        assert not panel.isVisible()


@window_test
async def test_undo_asks_about_files_and_can_be_redone(home, provider, workspace):
    script_changes(home, provider, workspace)
    async with open_window(workspace) as ui:
        await ui.ask("Fix it")
        (workspace / "notes.md").write_text("Mine\n")
        before = files_in(workspace)
        press("Ctrl+Shift+X")
        dialog = await dialog_of(ui)
        assert ticks(dialog) == {"notes.md": False, "out.txt": True, "calc.py": True}
        assert [bool(entry.note) for entry in dialog.list.entries] == [True, True, False]
        assert "ignore" in dialog.not_covered.text()
        press("Esc")
        await settle()
        assert files_in(workspace) == before and "Fixed." in ui.text

        press("Ctrl+Shift+X")
        await dialog_of(ui)
        press("Return")
        await ui.until(lambda: ui.draft == "Fix it" and ui.review.redo_bar.isVisible())
        assert files_in(workspace) == {"calc.py": OLD, "notes.md": "Mine\n"}
        assert "Fixed." not in ui.text and ui.composer.editor.hasFocus()

        click(ui.review.redo_bar.button)
        await dialog_of(ui)
        press("Return")
        await ui.until(lambda: "Fixed." in ui.text and not ui.draft and not ui.review.redo_bar.isVisible())
        assert files_in(workspace) == before

        await settle()
        click(ui.transcript.prompt_bar.buttons["undo"])
        stale = await dialog_of(ui)
        (workspace / "calc.py").write_text("Mine too\n")
        click(stale.confirm)
        dialog = await ui.until(lambda: (each := Overlay.covering(ui.window)) is not stale and each)
        assert dialog.warning.isVisible() and not ticks(dialog)["calc.py"]
        assert files_in(workspace) == before | {"calc.py": "Mine too\n"}
        click(dialog.all)
        for keys in ("Down", "Down", "Space"):
            press(keys)
        assert ticks(dialog) == {"calc.py": True, "notes.md": True, "out.txt": False}
        click(dialog.confirm)
        await ui.until(lambda: ui.draft == "Fix it")
        assert files_in(workspace) == {"calc.py": OLD, "out.txt": "built\n"}

        await ui.until(ui.review.redo_bar.isVisible)
        click(ui.review.redo_bar.button)
        dialog = await dialog_of(ui)
        for keys in ("Down",) * list(ticks(dialog)).index("calc.py") + ("Space",):
            press(keys)
        assert ticks(dialog) == {"calc.py": False, "notes.md": True}
        click(dialog.confirm)
        await ui.sees("2 files changed")
        assert files_in(workspace)["calc.py"] == OLD and "calc.py  +1" not in ui.text
        provider.script(Reply("I see."))
        await ui.until(lambda: not ui.draft)
        await ui.ask("Well?")
        assert "calc.py" in json.dumps(provider.requests[-1].body["messages"][-2:])


@window_test
async def test_edit_and_resend_and_fork_start_from_any_prompt(home, provider, workspace):
    write_config(home, provider)
    provider.script(*(Reply(f"Answer {n}.") for n in range(1, 6)))
    async with open_window(workspace) as ui:
        for prompt in ("First", "Second", "Third"):
            await ui.ask(prompt)
        original = ui.workbench.current
        press("Ctrl+Shift+M")  # no file changed, so there is nothing to ask
        await ui.until(lambda: ui.draft == "Third" and "Answer 3." not in ui.text)
        await ui.ask(" again")
        assert "Third again" in sent(provider.requests[-1]) and "Answer 3." not in sent(provider.requests[-1])

        point_at(ui.transcript, "Second")
        await ui.until(lambda: ui.transcript.prompt_bar.row.text == "Second")
        click(ui.transcript.prompt_bar.buttons["fork"])
        await ui.until(lambda: ui.workbench.current is not original and ui.draft == "Second")
        await ui.sees("Answer 1.")
        await ui.ask(", forked")
        assert "Answer 1." in sent(provider.requests[-1]) and "Answer 2." not in sent(provider.requests[-1])
        assert original.snapshot.rows[-1].text == "Answer 4."

        type_text("Typed meanwhile")
        point_at(ui.transcript, "First")
        await ui.until(lambda: ui.transcript.prompt_bar.row.text == "First")
        click(ui.transcript.prompt_bar.buttons["edit"])
        assert "2 prompt" in (await dialog_of(ui)).text.text()
        press("Return")
        await ui.until(lambda: ui.draft == "First\n\nTyped meanwhile")


@window_test
async def test_the_server_decides_the_ticks_and_others_files_are_listed_apart():
    files = [
        UndoFile(
            path=each,
            action="remove",
            concern=each,
            fingerprint="",
            ticked=each == "moved_in",
            command="make <b>{x}",
            other_title="B",
        )
        for each in get_args(Concern)
    ]
    parent = QWidget()
    dialog = UndoDialog(parent, UndoPlan(prompts=1, files=files, not_covered=()), "undo")
    assert [path for path, ticked in ticks(dialog).items() if ticked] == ["moved_in"]
    assert [entry.text for entry in dialog.others.entries] == ["not_this_conversation", "other_conversation"]
    notes = {entry.text: entry.note for entry in (*dialog.list.entries, *dialog.others.entries)}
    assert all(notes.values()) and "make <b>{x}" in notes["outside_tools"]
    assert "“B”" in notes["other_conversation"]
    dialog.all.click()
    assert dialog.list.is_all_ticked and not dialog.others.ticked


@window_test
async def test_what_undo_overwrote_can_be_restored_after_the_conversation_is_deleted(
    home, provider, workspace
):
    script_changes(home, provider, workspace)
    async with open_window(workspace) as ui:
        await ui.ask("Fix it")
        (workspace / "notes.md").write_text("Mine\n")
        press("Ctrl+Shift+X")
        click((await dialog_of(ui)).all)
        press("Return")
        await ui.until(lambda: ui.draft == "Fix it")
        assert files_in(workspace) == {"calc.py": OLD}
        await ui.workbench.client.call(
            methods.SESSION_DELETE, SessionRef(session_id=ui.workbench.current.info.id)
        )

        press("Ctrl+Shift+F9")
        dialog = await dialog_of(ui)
        assert [entry.text for entry in dialog.files.entries] == ["notes.md", "out.txt"]
        for keys in ("Tab", "Down", "Space", "Return"):
            press(keys)
        await ui.until(lambda: files_in(workspace) == {"calc.py": OLD, "notes.md": "Mine\n"})

        await ui.until(lambda: press("Ctrl+Shift+F9") or Overlay.covering(ui.window))
        first = await dialog_of(ui)
        click(first.delete)
        click(
            (await ui.until(lambda: (each := Overlay.covering(ui.window)) is not first and each)).buttons[1]
        )
        await ui.until(lambda: not list((home / "undone").iterdir()))
        assert "nothing here" in (await dialog_of(ui)).text.text()


@window_test
async def test_an_undo_that_is_asked_for_during_another_takes_back_the_turn_before(home, provider, workspace):
    write_config(home, provider, top='mode = "edit"')
    for name in "ab":
        provider.script(Reply(Call("write", path=name, content=name)), Reply("Done."))
    async with open_window(workspace) as ui:
        await ui.ask("One")
        await ui.ask("Two")
        press("Ctrl+Shift+X")
        press("Ctrl+Shift+X")  # This counts as a double click.
        dialog = await dialog_of(ui)
        assert ticks(dialog) == {"b": True}
        press("Return")
        while ui.review._queue._running:  # This ends as the undo leaves for the server.
            await asyncio.sleep(0)
        press("Ctrl+Shift+X")
        assert ticks(await dialog_of(ui)) == {"a": True}
        press("Return")
        await ui.until(lambda: ui.draft == "One")
        assert files_in(workspace) == {}


@window_test
async def test_no_dialog_opens_for_a_conversation_that_the_user_has_left(home, provider, workspace):
    write_config(home, provider, top='mode = "edit"')
    repository(workspace, {"a": "a"})
    provider.script(Reply(Call("write", path="b", content="b")), Reply("Done."))
    async with open_window(workspace) as ui:
        await ui.ask("Go")
        await ui.until(ui.git.is_possible)
        press("F7")
        press("Ctrl+Shift+X")
        queues = ui.git._queue, ui.review._queue
        assert all(each._is_busy for each in queues)
        ui.workbench.new_conversation()
        await ui.until(lambda: ui.dialog or not any(each._is_busy for each in queues))
        assert not ui.dialog
