"""The jobs panel, and the user's own commands."""

import sys

import pytest

from tests.support.history import sent
from tests.support.home import write_config
from tests.support.jobs import FAILING_SERVER, SLEEP, left_behind, python
from tests.support.programs import stand_in
from tests.support.replies import Call, Reply
from tests.support.window import click, nameless, open_window, press, type_text, window_test

# isort: split
from PySide6.QtGui import QDesktopServices


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS takes only an app as its terminal")
@window_test
async def test_jobs_are_counted_watched_typed_into_and_stopped(
    home, provider, workspace, tmp_path, monkeypatch
):
    terminal = stand_in(tmp_path / "my terminal", 'open("terminal-was-here", "w")')
    monkeypatch.setenv("COMSPEC" if sys.platform == "win32" else "TERMINAL", str(terminal))
    echo = "" if sys.platform == "win32" else "Ada\n"  # Only a terminal repeats what is typed.
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    (workspace / "web").mkdir()
    write_config(home, provider, top='mode = "auto"')
    asking = "echo '<b>Name?</b> 🙂'; read -r name; echo \"Hello $name\"; exit 3"
    calls = (
        Call("bash", command=left_behind(FAILING_SERVER), workdir="web"),
        Call("bash", command=asking, background=True),
    )
    provider.script(Reply(*calls), Reply("Both run."), Reply("I see."))
    async with open_window(workspace) as ui:
        assert not ui.status.jobs.isVisible()
        await ui.ask("Start them")
        assert ui.status.jobs.text() == "2 jobs"
        click(ui.status.jobs)
        panel = ui.panels.current
        await ui.until(lambda: "Name?" in panel.output.toPlainText())
        assert not nameless(ui.window)
        type_text("Ada")
        press("Return")
        await ui.until(lambda: panel.output.toPlainText() == f"<b>Name?</b> 🙂\n{echo}Hello Ada\n")
        await ui.until(lambda: panel.state.text() == "Exit status 3")
        assert ui.status.jobs.text() == "1 job" and not panel.input.isVisible()

        click(panel.rows[1])
        await ui.until(
            lambda: panel.links and panel.links[0].isVisible() and panel.output.toPlainText() == "ready\n"
        )
        click(panel.links[0])
        assert opened == [panel.links[0].text()] and opened[0].startswith("http://localhost:")
        click(panel.terminal)
        await ui.until((workspace / "web/terminal-was-here").exists)
        click(panel.stop)
        await ui.until(lambda: panel.state.text() == "Stopped")
        assert not (ui.status.jobs.isVisible() or panel.links)
        press("Ctrl+4")
        press("Ctrl+`")
        await ui.until((workspace / "terminal-was-here").exists)
        await ui.ask("Well?")
        assert "was stopped by the user" in sent(provider.requests[-1])


@window_test
async def test_a_command_of_the_users_own_joins_the_conversation(home, provider, workspace):
    write_config(home, provider, top='mode = "plan"')
    provider.default = Reply("Seen.")
    async with open_window(workspace) as ui:
        await ui.ask("!touch mine; echo '```'; echo \"**$((6 * 7))**\"; exit 2")
        await ui.sees("[Exit status 2.]")
        assert "**42**" in ui.text and (workspace / "mine").exists()

        await ui.send(f"! echo $((5 * 111)); {python(SLEEP)}")
        await ui.sees("555")
        type_text("!ls")
        press("Return")
        await ui.until(lambda: "once this turn has ended" in ui.notice)
        assert ui.draft == "!ls"
        press("Esc")
        await ui.idle()
        assert not provider.requests and not ui.status.go_on.isVisible()

        press("Ctrl+A")
        await ui.ask("!!! What happened?")
        assert all(each in sent(provider.requests[0]) for each in ("**42**", "555", "[Stopped.]", "myself"))
