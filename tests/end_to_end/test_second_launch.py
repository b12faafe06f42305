import contextlib
import subprocess
import sys

import psutil
import pytest

from host.desktop.startup.system_libraries import missing_packages
from tests.support.commands import HOLDFAST, wait_for
from tests.support.display import virtual_display
from tests.support.home import write_config
from tests.support.needs import need
from tests.support.provider import Broken
from tests.support.replies import Reply


@pytest.fixture
def x11():
    if sys.platform != "linux":
        pytest.skip("needs X11")
    need(not missing_packages(), "needs Qt's system libraries")


@pytest.mark.usefixtures("x11")
def test_it_hands_its_folder_to_the_window_even_after_a_crash(home, provider, workspace, tmp_path):
    write_config(home, provider)
    (other := tmp_path / "另一个 folder").mkdir()
    with virtual_display() as display, contextlib.ExitStack() as stack:

        def launch(folder):
            process = stack.enter_context(
                psutil.Popen([HOLDFAST, folder], cwd=tmp_path, env=display.environment)
            )
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        crashed = launch(workspace)
        wait_for(lambda: list(home.glob("launches/*/lock")))
        crashed.kill()
        crashed.wait()

        first = launch(workspace)
        window = display.focus_window()
        assert launch(other.name).wait(60) == 0
        wait_for(lambda: display.xdotool("getwindowname", window).startswith(other.name))
        display.xdotool("key", "ctrl+q")
        assert first.wait(60) == 0
    assert not list(home.glob("launches/*/*"))


def test_a_launch_that_nobody_takes_opens_its_own_window(home, tmp_path, monkeypatch):
    from host.desktop.startup.single_instance import SingleInstance

    hung = SingleInstance()
    assert not hung.hand_over("first")
    assert not SingleInstance(patience_s=0).hand_over("second")
    assert [path.name for path in home.glob("launches/*/*")] == ["lock"]

    monkeypatch.setenv("WAYLAND_DISPLAY", "another")
    elsewhere = SingleInstance()
    assert not elsewhere.hand_over(None) and len(list(home.glob("launches/*/lock"))) == 2

    (tmp_path / "file").touch()
    monkeypatch.setenv("HOLDFAST_HOME", str(tmp_path / "file"))
    assert not SingleInstance().hand_over(None)


@pytest.mark.usefixtures("x11")
def test_it_brings_back_a_window_from_the_background_and_a_signal_asks_nothing(home, provider, workspace):
    write_config(home, provider)
    provider.script(Broken(Reply("Slow work."), "Slow", "stall"))
    with virtual_display() as display:
        command, environment = [HOLDFAST, workspace], display.environment

        def is_shown():
            search = ["xdotool", "search", "--onlyvisible", "--name", "Holdfast$"]
            return subprocess.run(search, env=environment, capture_output=True).returncode == 0

        with psutil.Popen(command, env=environment) as first:
            try:
                display.focus_window()
                display.xdotool("type", "Go")
                display.xdotool("key", "Return")
                wait_for(lambda: provider.requests)
                display.xdotool("key", "ctrl+q", "Return")
                wait_for(lambda: not is_shown())
                assert subprocess.run(command, env=environment, timeout=60).returncode == 0
                wait_for(is_shown)
            finally:
                first.terminate()
            assert first.wait(60) == 0
