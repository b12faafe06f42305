import os
import sys

import pytest

from tests.support.home import write_config
from tests.support.window import open_window, press, window_test

# isort: split
from tests.support.settings import open_settings


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
@window_test
async def test_modes_are_remembered_and_rules_can_be_typed(home, provider, workspace, tmp_path, monkeypatch):
    write_config(home, provider)
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    async with open_window(workspace) as ui:
        await ui.until(lambda: ui.workbench.sandbox_problem)
        press("Ctrl+1")
        note = ui.composer.mode.popover.note
        assert "No permissions" in note.text() and note.isVisible()
        assert note.height() >= note.heightForWidth(note.width())

        for key in ("Down", "Down", "Return"):
            press(key)
        await ui.until(lambda: ui.workbench.current.info.mode == "sandbox")
        ui.workbench.current.configure(mode="auto")
        await ui.until(lambda: ui.workbench.current.info.mode == "auto")

    async with open_window(workspace) as ui:
        assert ui.workbench.current.info.mode == "sandbox"
        settings = await open_settings(ui, "permissions")
        await settings.click("Add a rule")
        settings.fill("Command or site", "python  -m pytest")
        await settings.enter()
        await settings.says("python -m pytest\nCommands that start like this · In the sandbox")
        await settings.click("Edit the rule")
        await settings.click("With all your rights")
        await settings.click("Save")
        assert "Outside the sandbox, only" in settings.error
        await settings.click("Exactly this command")
        await settings.click("Save")
        await settings.says("Exactly this command · With all your rights")
        assert "In the sandbox" not in settings.words
