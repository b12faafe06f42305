"""Skips the tests that need what Wine 8 cannot do, and counts them. `packaging/wine` loads this."""

import asyncio
import inspect
import ntpath
import os
import signal
import socket
import tempfile
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from truststore import _windows as certificates

from agent_server import file_removal
from tests.support.wine_shell import NO_SUBMODULES

_BASH_GUARD = Path(__file__).with_name("wine_bash.sh")
_NAME_DOES_NOT_FIT = 234
_MARKS = {
    "fork": "under Wine, bash hangs when it forks",
    "program": "needs a program that comes with Git for Windows, such as rm or sleep",
}
# These needs cannot be noticed as they arise, so their tests are named, by any part of their ids.
_BEYOND_WINE = {
    _MARKS["fork"]: (
        "test_a_console_program_is_asked_for_utf_8",
        "test_stop_ends_the_whole_tree[with &",
        "test_bash_runs_no_command_and_no_argument",
    ),
    NO_SUBMODULES: ("test_a_submodule_has_its_own_excludes",),
    "Wine does not say which process listens on a port": (
        "test_a_server_is_a_job_with_a_log_and_an_address",
        "never_the_users_saves[server in front]",
        "test_jobs_are_counted_watched_typed_into_and_stopped",
    ),
    "Wine cannot remove one read-only link to a file": ("test_a_read_only_link_is_removed",),
    "Wine's cmd.exe drops a percent sign that is quoted as Windows' needs it": ("as_text[50% of",),
    "Wine refuses the call by which a server trusts a ca_file": ("test_it_follows_the_proxy_and_ca_rules",),
}


def pytest_configure():
    """Work around gaps of Wine in the tests' own process. The servers that tests start are left alone."""
    del socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL, socket.TCP_KEEPCNT  # Anthropic's SDK would insist on them.
    final_name = ntpath._getfinalpathname

    def final_name_of_any_length(path):
        try:
            return final_name(path)
        except OSError as error:
            if error.winerror != _NAME_DOES_NOT_FIT:
                raise
            return ntpath.abspath(path)

    ntpath._getfinalpathname = final_name_of_any_length
    create_engine = certificates.CertCreateCertificateChainEngine

    def create_engine_as_on_windows_7(config, engine):
        config.contents.cbSize = type(config.contents).dwExclusiveFlags.offset
        return create_engine(config, engine)

    certificates.CertCreateCertificateChainEngine = create_engine_as_on_windows_7
    # Wine cannot remove one read-only link to a file, but it can move it out of the way.
    file_removal._remove_ignoring_flag = lambda path: path.rename(Path(tempfile.mkdtemp(), path.name))


def pytest_collection_modifyitems(items):
    for item in items:
        for reason, names in _BEYOND_WINE.items():
            if any(name in item.nodeid for name in names):
                item.add_marker(pytest.mark.skip(reason))


@pytest.fixture(autouse=True)
def no_links(monkeypatch):
    def skip(target, link, *arguments, **options):
        if not str(link).endswith("current"):  # pytest makes these beside its folders, and can do without.
            pytest.skip("Wine makes no symbolic links")

    monkeypatch.setattr(os, "symlink", skip)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Bash leaves a mark where it cannot go on. A signal then ends the test, whatever it is waiting for."""
    marks = Path(tempfile.mkdtemp())
    os.environ.update(BASH_ENV=_BASH_GUARD.as_posix(), WINE_MARKS=marks.as_posix())
    over = threading.Event()

    def watch():
        while not over.wait(0.2):
            if any(marks.iterdir()):
                signal.raise_signal(signal.SIGBREAK)
                return

    signal.signal(signal.SIGBREAK, lambda *_: over.is_set() or _interrupt(item))
    threading.Thread(target=watch, daemon=True).start()
    try:
        return (yield)
    except Exception:
        over.set()
        time.sleep(5)  # The test may have been quicker to fail than bash is to leave its mark.
        raise
    finally:
        over.set()
        for mark in sorted(marks.iterdir()):
            pytest.skip(_MARKS[mark.name])


def _interrupt(item):
    """An async test is cancelled, since an exception at any odd place could break the loop or Qt."""
    code = inspect.unwrap(item.function).__code__
    if code.co_flags & inspect.CO_COROUTINE:
        with suppress(RuntimeError):  # Its loop has ended.
            for task in asyncio.all_tasks():
                if getattr(task.get_coro(), "cr_code", None) is code:
                    task.get_loop().call_soon_threadsafe(task.cancel)
    elif any(frame.f_code is code for frame, _ in traceback.walk_stack(inspect.currentframe())):
        pytest.skip()


def pytest_terminal_summary(terminalreporter):
    reports = terminalreporter.stats
    reasons = Counter(each.longrepr[2].removeprefix("Skipped: ") for each in reports.get("skipped", ()))
    terminalreporter.section("under Wine")
    terminalreporter.line(f"{len(reports.get('passed', ())):5} passed")
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count:5} skipped: {reason}")
