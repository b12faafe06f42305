"""From a diff to a commit, with keys and clicks."""

import os
import threading
from pathlib import Path

from tests.support.history import sent
from tests.support.home import write_config
from tests.support.provider import Broken
from tests.support.replies import Call, Reply
from tests.support.repository import bare_remote, commit_all, git, numbered, repository, script, write
from tests.support.window import (
    choose_in_menu,
    click,
    click_text,
    nameless,
    open_window,
    press,
    settle,
    type_text,
    window_test,
)

# isort: split
from PySide6.QtGui import QImage

from host.desktop.panels.file_panel import FilePanel


async def click_in_diff(ui, action, wanted=lambda file, row: True):
    view = ui.review.panel.diff

    def found():
        buttons = (each for at, each in view.buttons() if wanted(*view.document.at(at)))
        return next((each for each in buttons if each.action == action), None)

    click(view.viewport(), (await ui.until(found)).box.center())


async def shows(ui, *texts, without="\0"):
    view = ui.review.panel.diff
    await ui.until(lambda: all(each in view.text() for each in texts) and without not in view.text())


async def dialog_named(ui, title):
    return await ui.until(lambda: ui.dialog and title in ui.dialog.accessibleName() and ui.dialog)


async def told(ui, text):
    await ui.until(lambda: ui.git.notice.isVisible() and text in ui.git.notice.text.text())


def edit(path, old, new):
    return Call("edit", path=path, old_text=f"{old}\n", new_text=f"{new}\n")


@window_test
async def test_two_tasks_in_worktrees_are_reviewed_committed_brought_in_and_pushed(
    home, provider, workspace, tmp_path
):
    write_config(home, provider, top='mode = "edit"')
    repository(workspace, {"a.txt": numbered(40)})
    remote, gate = bare_remote(workspace, tmp_path / "remote.git"), threading.Event()
    provider.script(
        Reply(Call("read", path="a.txt")),
        Reply(edit("a.txt", "line 2", "too"), edit("a.txt", "line 30", "needless")),
        Broken(Reply("Still working. First done."), "Still", "stall", gate),
        Reply(Call("write", path="b.txt", content="second\n")),
        Reply("Second done."),
        Reply("Add b"),
        Reply(Call("read", path="a.txt")),
        Reply(edit("a.txt", "too", "two")),
        Reply("Spelt right."),
    )
    async with open_window(workspace, size=(1400, 800)) as ui:
        await ui.until(ui.header.branch.isVisible)
        click(ui.header.branch)
        choose_in_menu("Start in a new worktree")
        await ui.activate()
        await ui.send("First task")
        await ui.sees("Still")
        first = ui.workbench.current
        press("Ctrl+N")
        await ui.until(lambda: press("F8") or ui.worktree_offer.isVisible())
        await ui.send("Second task")
        await ui.sees("Second done.")
        assert first.running and len({first.info.cwd, ui.workbench.current.info.cwd, str(workspace)}) == 3
        gate.set()
        await ui.until(lambda: "1 changed" in ui.header.branch.hint)

        press("F7")
        dialog = await dialog_named(ui, "Commit to holdfast/")
        assert not nameless(ui.window)
        click(dialog.draft)
        await ui.until(lambda: dialog.message.text() == "Add b")
        press("Ctrl+Return")
        await told(ui, "Committed “Add b”")
        click(ui.git.notice.button)
        await told(ui, "Brought 1 commit into main")

        ui.click_entry("First task")
        await ui.sees("First done.")
        await ui.idle()
        click(ui.header.review)
        await shows(ui, "+too", "+needless")
        await click_in_diff(ui, "revert", lambda file, row: row.hunk == 1)
        await shows(ui, "+too", without="needless")
        await click_in_diff(ui, "comment", lambda file, row: row.kind == "added")
        type_text("Spell it right")
        press("Return")
        await ui.until(lambda: [chip.name.text() for chip in ui.composer.chips.chips] == ["a.txt:2"])
        click(ui.composer.action)
        await ui.sees("Spelt right.")
        assert "Comment on a.txt:2\\n> too\\nSpell it right" in sent(provider.requests[-1])
        assert "reverted the change at line 30 of a.txt" in sent(provider.requests[-1])
        await shows(ui, "+two", without="+too")
        line = await ui.until(
            lambda: next((e for e in ui.sidebar.entries.lines if e.current and e.details.added == "+1"), None)
        )
        assert line.folder == str(workspace) and line.details.words.startswith("now holdfast/")

        press("Ctrl+Shift+F8")
        await dialog_named(ui, "Commit to")
        type_text("Spell out two")
        press("Ctrl+Return")
        await told(ui, "Brought 1 commit into main")
        click(ui.git.notice.button)
        await told(ui, "Pushed main")
        assert git(remote, "show", "main:a.txt") + "\n" == numbered(40, l2="two")
        assert git(remote, "show", "main:b.txt") == "second" and not git(workspace, "status", "-s")

        folder = Path(first.info.cwd)
        write(folder, {"a.txt": numbered(40, l2="two", l3="mine")})
        commit_all(workspace, {"a.txt": numbered(40, l2="two", l3="theirs")})
        press("Shift+F8")
        click((await dialog_named(ui, "Worktrees")).toggle)
        await ui.until(lambda: ui.dialog and ui.dialog.chosen.removed)
        ui.git.watch.refresh()  # as a return to the window does
        await ui.until(ui.worktree_offer.isVisible)
        assert not folder.exists()
        press("Esc")
        click(ui.worktree_offer.button)  # The dialog's action has not ended yet.
        await ui.until(lambda: "1 changed" in ui.header.branch.hint and not ui.worktree_offer.isVisible())
        press("Ctrl+Shift+F8")
        await dialog_named(ui, "Commit to")
        type_text("Mine")
        press("Ctrl+Return")
        assert "a.txt" in (await dialog_named(ui, "conflicts")).output.toPlainText()
        provider.script(Reply("Merging."))
        press("Return")
        await ui.sees("Merging.")
        assert "Merge main into" in sent(provider.requests[-1])


@window_test
async def test_the_review_follows_the_disk_and_answers_to_keys(
    home, provider, workspace, tmp_path, monkeypatch
):
    if os.name == "nt":
        write(tmp_path, {"bin/zed.cmd": '@>"%~dp0..\\opened" echo %~1\r\n'})
    else:
        script(tmp_path / "bin/zed", f'echo "$@" > {tmp_path}/opened')
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("VISUAL", "zed --wait")
    write_config(home, provider, top='mode = "edit"')
    picture = QImage(8, 4, QImage.Format.Format_RGB32)
    picture.fill(0)
    picture.save(str(workspace / "p.png"))
    repository(workspace, {"a.txt": numbered(200), "z.txt": "z\n"})
    gate = threading.Event()
    provider.script(
        Reply(Call("read", path="a.txt")),
        Reply(edit("a.txt", "line 100", "hundred")),
        Broken(Reply("Still working. Done. See a.txt:100."), "Still", "stall", gate),
    )
    async with open_window(workspace, size=(1200, 800)) as ui:
        panel, page = ui.review.panel, ui.review.panel.changes
        await ui.send("Go")
        await ui.sees("Still")
        press("Ctrl+N")
        await ui.until(lambda: ui.worktree_offer.isVisible() and "Another" in ui.worktree_offer.text.text())
        gate.set()
        ui.click_entry("Go")
        await ui.sees("Done.")
        await ui.idle()
        await settle()
        click_text(ui.transcript, "a.txt:100")
        await ui.until(lambda: ui.panels.current and ui.panels.current.viewer.marked == 99)
        assert ui.panels.current.viewer.lines.raw(99) == "hundred\n"
        press("Ctrl+Shift+R")
        await shows(ui, "+hundred", without="line 90")
        await click_in_diff(ui, "expand")
        await shows(ui, "line 90")
        click(page.split_toggle)
        document = panel.diff.document
        pair = next(at for at in range(len(document)) if document.at(at)[1].kind == "pair")
        assert (document.old_side(pair).sign, document.shown(pair).sign) == ("-", "+")
        click(page.split_toggle)

        panel.diff.setFocus()
        for keys in ("Ctrl+Down", "Ctrl+Up", "Del"):  # to the last gap, back to the hunk's own, and revert
            press(keys)
        await ui.until(page.no_files.isVisible)
        assert (workspace / "a.txt").read_text() == numbered(200)
        click(page.notice.button)
        await shows(ui, "+hundred")
        panel.diff.setFocus()
        for keys in ("Down", "Down", "Shift+Down", "Return"):
            press(keys)
        type_text("Both")
        press("Return")
        await click_in_diff(ui, "viewed")
        assert panel.files.entries[0].icon == "check" and "hundred" not in panel.diff.text()
        write(workspace, {"a.txt": numbered(200, l100="100"), "z.txt": "mine\n"})
        await shows(ui, "+100")
        assert panel.files.entries[0].icon == "file"

        await click_in_diff(ui, "open")
        viewer = await ui.until(lambda: isinstance(ui.panels.current, FilePanel) and ui.panels.current)
        await ui.until(lambda: viewer.viewer.marked == 99)
        click(viewer.edit)
        await ui.until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
        assert Path((tmp_path / "opened").read_text()) == workspace / "a.txt:100\n"
        click(viewer.back)
        picture.scaled(16, 4).save(str(workspace / "p.png"))
        await settle()
        await ui.pick(page.scope, "Uncommitted")
        images = await ui.until(lambda: len(files := panel.diff.document.files) == 3 and files[1].images)
        assert [each.width() for each in images] == [8, 16]

        hook = script(workspace / ".git/hooks/pre-commit", "echo Lint failed; exit 1")
        click(page.commit)
        dialog = await dialog_named(ui, "Commit to main")
        assert [file.path for file in dialog.files.ticked] == ["a.txt"]
        type_text("Use digits")
        press("Ctrl+Return")
        await ui.until(lambda: "Lint failed" in dialog.output.toPlainText())
        press("Esc")
        hook.unlink()
        await ui.until(lambda: press("F7") or ui.dialog)
        assert ui.dialog.message.text() == "Use digits"
        press("Ctrl+Return")
        await told(ui, "Committed")
        assert git(workspace, "status", "-s") == " M p.png\n M z.txt"
        assert not ui.git.notice.button.isVisible() and ui.git.is_possible() and not ui.git.can_push()
        bare_remote(workspace, tmp_path / "remote.git")
        press("Ctrl+Shift+F6")
        await dialog_named(ui, "Create a branch")
        type_text("topic")
        press("Return")
        await ui.until(lambda: ui.header.branch.text() == "topic" and ui.git.can_push())
    async with open_window(workspace) as ui:
        (kept,) = await ui.until(
            lambda: [file for each in ui.workbench.conversations for file in each.attachments]
        )
        assert (kept.path, kept.comment.code, kept.comment.text) == ("a.txt", "line 97\nline 98", "Both")


@window_test
async def test_find_reaches_files_out_of_sight_and_viewed_marks_outlast_the_window(home, provider, workspace):
    write_config(home, provider)
    files = {f"f{n:02}": numbered(60) for n in range(40)}
    write(repository(workspace), {**files, "f20": numbered(3000, l2900="a Needle"), "f30": "needle\n"})
    provider.script(Reply("Done."))
    async with open_window(workspace, size=(1200, 800)) as ui:
        await ui.send("Go")
        await ui.sees("Done.")
        await ui.idle()
        await ui.until(ui.git.is_possible)
        press("Shift+F7")
        view = ui.review.panel.diff
        await click_in_diff(ui, "viewed")
        view.setFocus()
        press("Ctrl+F")
        type_text("needle")
        await ui.until(lambda: view.selected_text().strip() == "a Needle")
        press("Return")
        await ui.until(lambda: view.selected_text().strip() == "needle")
        assert not view.document.files[10].loaded
    async with open_window(workspace, reopen=True) as ui:
        await ui.sees("Done.")
        await ui.until(ui.git.is_possible)
        press("Shift+F7")
        entries = await ui.until(lambda: ui.review.panel.files.entries)
        assert [each.icon for each in entries[:2]] == ["check", "file"]


@window_test
async def test_a_push_waits_for_the_commit_under_way_and_is_dropped_if_that_fails(
    home, provider, workspace, tmp_path
):
    write_config(home, provider, top='mode = "edit"')
    remote = bare_remote(repository(workspace, {"a.txt": "a\n"}), tmp_path / "remote.git")
    provider.script(Reply(Call("write", path="b.txt", content="b\n")), Reply("Done."))

    async def commit_and_push(message):
        press("F7")
        await dialog_named(ui, "Commit to")
        type_text(message)
        for keys in ("Ctrl+Return", "Esc", "Ctrl+Shift+F7"):
            press(keys)

    async with open_window(workspace) as ui:
        await ui.ask("Go")
        await ui.until(ui.git.can_push)
        (lock := workspace / ".git/index.lock").touch()
        await commit_and_push("Add b")
        await dialog_named(ui, "Nothing was committed")
        await settle()
        assert not ui.git.notice.isVisible()
        press("Esc")
        lock.unlink()
        await commit_and_push("")
        await told(ui, "Pushed main")
        assert git(remote, "log", "-1", "--format=%s", "main") == "Add b"
