"""Quitting while the disk refuses what a turn wrote, or what the user typed."""

import asyncio
import contextlib
import sqlite3
import time
from unittest import mock

from protocol import methods
from protocol.messages import Empty
from tests.support.commands import holdfast
from tests.support.home import write_config
from tests.support.model_bench import error
from tests.support.replies import Reply
from tests.support.window import click, open_window, press, type_text, window_test

# isort: split
from host.desktop.startup.single_instance import SingleInstance


def sql(home, statement):
    with contextlib.closing(sqlite3.connect(home / "holdfast.db", isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def refuse_writes_to(home, table):
    sql(home, f"CREATE TRIGGER broken BEFORE INSERT ON {table} BEGIN SELECT RAISE(FAIL, 'no room'); END")


def answer_on_a_full_disk(home):
    def answer(_):
        refuse_writes_to(home, "parts")
        return Reply("A precious answer.")

    return answer


async def asked(ui, words):
    await ui.until(lambda: ui.window.isVisible() and ui.dialog and words in ui.dialog.text.text())
    await ui.activate()
    return {button.text(): button for button in ui.dialog.buttons}


def test_run_says_that_the_end_of_the_turn_is_lost(home, provider, workspace):
    write_config(home, provider)
    provider.script(answer_on_a_full_disk(home))
    run = holdfast("run", "Go.", cwd=workspace)
    assert (run.returncode, run.stdout) == (1, "A precious answer.\n")
    assert "could not be saved, and is lost" in run.stderr


@window_test
async def test_the_window_asks_until_the_turn_is_saved(home, provider, workspace):
    write_config(home, provider)
    provider.script(answer_on_a_full_disk(home))
    async with open_window(workspace) as ui:
        exiting = asyncio.create_task(ui.close_guard.wait_until_closed())
        await ui.ask("Go.")
        press("Ctrl+Q")
        click((await asked(ui, "no room"))["Cancel"])
        assert ui.window.isVisible() and not ui.dialog and "A precious answer." in ui.text

        ui.window.go_to_background()
        ui.close_guard.linger.start(0)  # Holdfast would now quit by itself.
        click((await asked(ui, "no room"))["Try again"])
        buttons = await asked(ui, "no room")
        assert not exiting.done()
        sql(home, "DROP TRIGGER broken")
        click(buttons["Try again"])
        await exiting
        assert not ui.window.isVisible() and "A precious answer." in str(sql(home, "SELECT body FROM parts"))


@window_test
async def test_the_window_asks_about_a_draft_and_may_quit_without_it(home, provider, workspace):
    write_config(home, provider)
    (home / "unsent.json").mkdir()  # A draft that the database refuses would go into this file.
    async with open_window(workspace) as ui:
        exiting = asyncio.create_task(ui.close_guard.wait_until_closed())
        await ui.workbench.client.call(methods.DRAFT_LIST, Empty())  # The database exists after this.
        refuse_writes_to(home, "drafts")
        type_text("Unsent.")
        press("Ctrl+Q")
        click((await asked(ui, "typed and not sent"))["Quit without saving"])
        await exiting
        assert not ui.window.isVisible()


@window_test
async def test_nothing_starts_by_itself_until_the_user_decides_to_stay(home, provider, workspace):
    write_config(home, provider)
    (home / "unsent.json").mkdir()
    provider.script(error(429, "The usage limit has been reached", resets_in_seconds=7200), Reply("Went on."))
    async with open_window(workspace) as ui:
        exiting = asyncio.create_task(ui.close_guard.wait_until_closed())
        instance, resumes, opened = SingleInstance(), ui.banner.resumes, []
        assert not instance.hand_over(None)
        # A launch that comes while the window is closed is not taken then, so the watcher is left out.
        with mock.patch("host.desktop.startup.single_instance.QFileSystemWatcher"):
            instance.serve(ui.window, opened.append)
        await ui.ask("Go.")
        click(ui.banner.action)
        await ui.until(resumes.timer.isActive)
        refuse_writes_to(home, "drafts")
        type_text("Unsent.")
        press("Ctrl+Q")
        click((await asked(ui, "in the background"))["Stop and quit"])
        (next(home.glob("launches/*")) / "launch.json").write_text('["elsewhere", null]')
        await asked(ui, "typed and not sent")
        await ui.until(lambda: opened == ["elsewhere"])
        instance.release()

        resumes.clock = lambda: time.time() + 8 * 3600
        resumes.timer.timeout.emit()
        await asyncio.gather(*resumes._resuming.values())
        assert sql(home, "SELECT count(resume_at) FROM conversations") == [(1,)]
        press("Ctrl+Q")
        assert not ui.window.isVisible()  # The work that is set to go on is not asked about again.
        click((await asked(ui, "typed and not sent"))["Cancel"])
        assert not ui.dialog
        resumes.timer.timeout.emit()
        await ui.sees("Went on.")
        ui.window.quit()
        await exiting
