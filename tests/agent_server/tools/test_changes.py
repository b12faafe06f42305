import asyncio
import os
import stat
import threading

import pytest

from agent_server import atomic_file
from agent_server.tools.tool import ToolError


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\nb", "b", "c", b"a\nc"),
        (b"a\r\nb\r\n", "a\nb", "a\nx\nb", b"a\r\nx\r\nb\r\n"),
        (b"a\r\nb\r\n", "a", "a\nx", b"a\r\nx\r\nb\r\n"),
        (b"a\nb\n", "a\r\nb", "x\r\ny", b"x\ny\n"),
        (b"a\r\nb\nc\r\nd\ne\r\n", "a\nb\nc\nd\n", "A\nb\nc\nD\n", b"A\r\nb\nc\r\nD\ne\r\n"),
        (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
        (b"a\rb\x0c\n", "b", "c", b"a\rc\x0c\n"),
        (b"\xef\xbb\xbfa\n", "a", "é", b"\xef\xbb\xbf\xc3\xa9\n"),
        (
            b"caf\xe9 = 1 # \xfc\n",
            "café = 1 # ü",
            "café = 22 # ü",
            b"caf\xe9 = 22 # \xfc\n",
        ),
        ("# 注释\nx = 1\n".encode("gbk"), "x = 1", "x = 2", "# 注释\nx = 2\n".encode("gbk")),
        ("a\r\nb".encode("utf-16"), "a\nb", "é\nb", "é\r\nb".encode("utf-16")),
    ],
)
async def test_an_edit_keeps_the_files_form(agent, put, before, old, new, after):
    file = put("a", before)
    assert (await agent.call("edit", path="a", old_text=old, new_text=new)).changed == ("a",)
    assert file.read_bytes() == after


@pytest.mark.parametrize(
    ("content", "old", "new", "message"),
    [
        (b"a\n", "b", "c", "not found"),
        (b"a a a\n", "a", "c", "3 places"),
        (b"aaa", "aa", "c", "2 places"),
        (b"a", "a", "a", "the same"),
        (b"a\0", "a", "b", "binary"),
        (b"caf\xe9 a\n", " a", " 中", "which has no '中'"),
        ("# 版本\nx = 1\n".encode("gbk"), "1", "1  # 中文", "too little text"),
        ("# Zstandard arşivi\nx = 1\n".encode("cp1254"), "1", "1  # XAR arşivi", "too little text"),
        ("灯光".encode() + b"\xe9 a\n", " a", " ü", "not UTF-8"),
        pytest.param(b"a" * 17_000_000, "a", "b", "limit of 16 MB", id="large"),
    ],
)
async def test_an_edit_that_cannot_apply_is_refused_before_asking(agent, put, content, old, new, message):
    put("a", content)
    with pytest.raises(ToolError, match=message):
        await agent.prepare("edit", "ask", path="a", old_text=old, new_text=new)


async def test_a_replace_all_that_would_explode_is_refused_before_it_is_built(agent, put):
    put("a", "x" * 1_000_000)
    with pytest.raises(ToolError, match="limit of 16 MB"):
        await agent.prepare("edit", path="a", old_text="x", new_text="y" * 100_000, replace_all=True)


async def test_mode_bits_and_links_survive(agent, put, workspace):
    file = put("bin/run", "one\n")
    file.chmod(0o751)
    mode = stat.S_IMODE(file.stat().st_mode)  # Windows keeps only whether a file can be written.
    os.utime(file, (1000, 1000))
    (workspace / "link").symlink_to("bin/run")
    result = await agent.call("edit", path="link", old_text="one", new_text="two")
    assert (workspace / "link").is_symlink()
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("two\n", mode)
    assert file.stat().st_mtime > 1000
    assert result.changed == ("bin/run",)
    assert result.diff == "--- a/bin/run\n+++ b/bin/run\n@@ -1,1 +1,1 @@\n-one\n+two\n"


async def test_write_creates_folders_and_takes_new_content_as_it_is(agent, put, workspace):
    await agent.call("write", path="a/b/c.bat", content="x\r\ny\n")
    assert (workspace / "a/b/c.bat").read_bytes() == b"x\r\ny\n"
    assert (workspace / "a/b/c.bat").stat().st_mode == put("other.bat").stat().st_mode


async def test_write_replaces_only_what_was_read_as_it_is_now(agent, put):
    file = put("a", b"\xef\xbb\xbfone\r\n")
    with pytest.raises(ToolError, match="Read it before"):
        await agent.call("write", path="a", content="x")
    await agent.call("read", path="./a")
    await agent.call("edit", path="a", old_text="one", new_text="two")
    await agent.call("write", path="a", content="three\n")
    await agent.call("write", path="a", content="four\nfive\n")
    assert file.read_bytes() == b"\xef\xbb\xbffour\r\nfive\r\n"

    put("a", "the user's work\n")
    await agent.call("edit", path="a", old_text="work", new_text="own work")
    with pytest.raises(ToolError, match="changed since"):
        await agent.call("write", path="a", content="x")


async def test_a_change_made_while_the_user_decides_is_not_overwritten(agent, put, workspace):
    put("old", "one\n")
    edit = await agent.prepare("edit", "ask", path="old", old_text="one", new_text="two")
    write = await agent.prepare("write", "ask", path="new", content="x")
    for name, action in (("old", edit), ("new", write)):
        file = put(name, "one\nmine\n")
        with pytest.raises(ToolError, match="changed in the meantime"):
            await agent.run(action)
        assert file.read_text() == "one\nmine\n"
    assert names(workspace) == ["new", "old"]


async def test_a_read_only_file_is_not_replaced(agent, put, monkeypatch):
    put("a").chmod(0o444)
    # Root may write to anything, so the answer is taken from the mode bits.
    monkeypatch.setattr(os, "access", lambda path, _: bool(os.stat(path).st_mode & stat.S_IWUSR))  # noqa: PTH116
    with pytest.raises(ToolError, match="read-only"):
        await agent.prepare("edit", path="a", old_text="needle", new_text="pin")


async def test_a_full_disk_leaves_the_file_whole(agent, put, workspace, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    file = put("a")
    monkeypatch.setattr(atomic_file, "_sync", full)
    with pytest.raises(ToolError, match="No space left"):
        await agent.call("edit", path="a", old_text="needle", new_text="pin")
    assert (file.read_text(), names(workspace)) == ("needle\n", ["a"])


async def test_cancel_does_not_wait_for_a_slow_disk_and_nothing_lands_later(
    agent, put, workspace, monkeypatch
):
    writing, disk = threading.Event(), threading.Event()
    monkeypatch.setattr(atomic_file, "_sync", lambda _: (writing.set(), disk.wait(30)))
    file = put("a")
    task = asyncio.create_task(agent.call("edit", path="a", old_text="needle", new_text="pin"))
    assert await asyncio.to_thread(writing.wait, 60)
    task.cancel()
    await asyncio.wait([task])
    assert len(names(workspace)) == 2
    disk.set()
    while names(workspace) != ["a"]:
        await asyncio.sleep(0.01)
    assert file.read_text() == "needle\n"
