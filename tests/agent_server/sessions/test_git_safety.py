"""Commits, reverts and worktrees lose nothing, and touch only what was chosen."""

import shutil
from pathlib import Path

from protocol import methods
from tests.agent_server.sessions.test_review import listed, refused, revert, trap_in
from tests.support.repository import COPYING, SWAPPING, commit_all, git, numbered, repository, write
from tests.support.undoing import tree


async def in_worktree(agent):
    chat = await agent.chat(worktree=True)
    name = (await agent.call(methods.WORKTREE_LIST)).worktrees[0].name
    return chat, Path(chat.mirror.snapshot.info.cwd), name


async def test_a_removed_worktree_comes_back_byte_for_byte(agent, workspace):
    attributes = "* text=auto\n*.nb filter=strip\n"
    repository(workspace)
    git(workspace, "config", "filter.strip.clean", 'read -r line; echo "$line"')
    files = {".gitattributes": attributes, ".gitignore": "data/\n*.db\n", "a.nb": "code\n", "src/same": "1\n"}
    commit_all(workspace, files)
    _, folder, name = await in_worktree(agent)
    write(folder, {"a.nb": "code\noutput\n", "mixed": "a\r\nb\n", "key": "k", "data/x": "x", "o/.git/n": "n"})
    (folder / "key").chmod(0o600)
    (folder / "empty").mkdir()
    with (folder / "big.db").open("wb") as file:
        file.truncate(51 * 2**20)
    modules = Path(git(folder, "rev-parse", "--absolute-git-dir"), "modules")
    write(modules, {"sub/HEAD": "unpushed"})
    before = tree(folder)

    git(workspace, "worktree", "lock", str(folder))
    with refused("locked"):
        await agent.call(methods.WORKTREE_REMOVE, name=name)
    assert tree(folder) == before and modules.exists()
    git(workspace, "worktree", "unlock", str(folder))
    await agent.call(methods.WORKTREE_REMOVE, name=name)
    await agent.call(methods.WORKTREE_REMOVE, name=name)
    assert not folder.exists() and not list(folder.parents[1].rglob("src"))

    git(workspace, "config", "filter.strip.smudge", "false")
    git(workspace, "config", "filter.strip.required", "true")
    with refused("filter"):
        await agent.call(methods.WORKTREE_RESTORE, name=name)
    git(workspace, "config", "filter.strip.smudge", COPYING)
    await agent.call(methods.WORKTREE_RESTORE, name=name)
    after = tree(folder)
    assert [path for path in before | after if before.get(path) != after.get(path)] == []
    assert (folder / "empty").is_dir() and (folder / "o/.git/n").exists() and (modules / "sub/HEAD").exists()


async def test_filtered_files_and_merge_options_do_not_hinder_bringing_in(agent, workspace):
    repository(workspace)
    for key in ("filter.turn.clean", "filter.turn.smudge"):
        git(workspace, "config", key, SWAPPING)
    git(workspace, "config", "branch.main.mergeOptions", "--squash --autostash")
    commit_all(workspace, {".gitattributes": "*.big filter=turn\n", "x.big": "same\n", "a": "1\n"})
    assert git(workspace, "show", "HEAD:x.big") == "emas"
    chat, folder, _ = await in_worktree(agent)
    assert not await listed(chat, "uncommitted")
    commit_all(folder, {"a": "2\n"})
    write(folder, {"x.big": "same\n"})
    write(workspace, {"a": "mine\n"})
    with refused("would be overwritten"):
        await chat.call(methods.WORKTREE_BRING_IN)
    write(workspace, {"a": "1\n"})
    await chat.call(methods.WORKTREE_BRING_IN)
    assert git(workspace, "rev-parse", "HEAD") == git(folder, "rev-parse", "HEAD")


async def test_a_commit_takes_only_the_chosen_files(agent, workspace):
    repository(workspace, {"old": numbered(20), "tool": "t\n", "lib/x": "x\n", "c": "1\n"})
    chat = await agent.chat()

    async def commit(*paths):
        await chat.call(methods.GIT_COMMIT, message="Some", paths=paths)
        return git(workspace, "show", "--format=", "--name-status", "--no-renames").split()

    git(workspace, "mv", "old", "new")
    write(workspace, {"old": "not chosen\n"})
    assert await commit("new") == ["A", "new"]
    assert await commit("old") == ["M", "old"]

    (workspace / "tool").unlink()
    write(workspace, {"tool/a": "a\n", "tool/b": "b\n"})
    git(workspace, "add", "tool")
    assert await commit("tool", "tool/a") == ["D", "tool", "A", "tool/a"]
    assert git(workspace, "status", "-s") == "A  tool/b"
    shutil.rmtree(workspace / "lib")
    write(workspace, {"lib": "now a file\n"})
    assert await commit("lib", "lib/x") == ["A", "lib", "D", "lib/x"]

    git(workspace, "commit", "-qm", "Rest")
    write(workspace, {"c": "stashed\n"})
    git(workspace, "stash")
    commit_all(workspace, {"c": "2\n"})
    git(workspace, "stash", "pop", check=False)
    with refused("conflict markers"):
        await commit("c")


async def test_a_revert_spares_what_has_taken_the_files_place(agent, workspace, tmp_path):
    repository(workspace, {"tool": "t\n", "lib/x": "x\n"})
    (workspace / "tool").unlink()
    shutil.rmtree(workspace / "lib")
    write(workspace, {"tool/a": "a\n"})
    write(tmp_path, {"elsewhere/x": "theirs\n"})
    (workspace / "lib").symlink_to(tmp_path / "elsewhere", target_is_directory=True)
    chat = await agent.chat()
    for path in ("tool", "lib/x"):
        with refused("."):
            await revert(chat, path, "uncommitted")
    assert (workspace / "tool/a").exists() and (tmp_path / "elsewhere/x").read_text() == "theirs\n"


async def test_a_diff_is_shown_and_searched_in_the_files_own_encoding(agent, workspace):
    texts = {
        "gb18030": "# 这个函数用来读取配置文件，然后返回结果\n",
        "cp932": "# この関数は設定ファイルを読み込みます\n",
        "cp1251": "# Эта функция читает файл настроек\n",
    }
    repository(workspace, dict.fromkeys(texts, numbered(30)))
    write(workspace, {name: (text + numbered(30, l25="x")).encode(name) for name, text in texts.items()})
    chat = await agent.chat()
    for phrase, paths in (("ФУНКЦИЯ", ("cp1251",)), ("line 25", tuple(sorted(texts))), ("nowhere", ())):
        assert (await chat.call(methods.REVIEW_FIND, scope="uncommitted", phrase=phrase)).paths == paths
    for name, text in texts.items():
        diff = await chat.call(methods.REVIEW_DIFF, scope="uncommitted", path=name)
        assert diff.new.startswith(text) and len(diff.hunks) == 2
        await revert(chat, name, "uncommitted", hunk=1)
        assert (workspace / name).read_bytes() == (text + numbered(30)).encode(name)


async def test_looking_runs_nothing_that_included_or_nested_configs_name(agent, workspace, tmp_path):
    repository(workspace, {f"f{at}": "1\n" for at in range(4)} | {"gone": "1\n", "old": numbered(20)})
    commit_all(repository(workspace / "sub"), {"s": "1", ".gitattributes": "* filter=g diff=g\n"})
    commit_all(workspace, {".gitmodules": '[submodule "sub"]\npath = sub\nurl = ./sub\nignore = none\n'})
    commit_all(workspace / "sub", {"s": "2"})
    repository(workspace / "nested", {"s": "1", ".gitattributes": "* filter=g\n"})
    git(workspace, "mv", "old", "new")
    trap = trap_in(tmp_path)
    attributes = (
        "f0 filter=\nf1 filter=A.b\nf2 filter=included\nf3 filter=own\ngone filter=own ident\n* diff=d\n"
    )
    write(
        workspace, {".git/info/attributes": attributes, ".git/more": f'[filter "included"]\nclean = {trap}\n'}
    )
    settings = {f"filter.{name}.clean": trap for name in ("", "A.b")}
    settings |= dict.fromkeys(("diff.d.command", "diff.d.textconv", "core.pager", "gpg.program"), trap)
    settings |= dict.fromkeys(
        ("status.submoduleSummary", "submodule.recurse", "extensions.worktreeConfig"), "true"
    )
    settings |= {
        "includeIf.onbranch:main.path": "more",
        "diff.submodule": "diff",
        "diff.ignoreSubmodules": "none",
    }
    for key, value in settings.items():
        git(workspace, "config", key, value)
    for key in ("filter.own.clean", "filter.own.smudge", "core.fsmonitor"):
        git(workspace, "config", "--worktree", key, trap)
    for folder in ("sub", "nested"):
        for key in ("filter.g.clean", "core.fsmonitor", "diff.g.textconv"):
            git(workspace / folder, "config", key, trap)
    write(
        workspace, {f"f{at}": "2\n" for at in range(4)} | {"sub/s": "3", "nested/s": "2", "new": numbered(21)}
    )
    write(workspace, {".git/index.lock": ""})
    (workspace / "gone").unlink()
    before = tree(workspace / ".git")
    chat = await agent.chat()
    for scope in ("uncommitted", "branch"):
        found = await listed(chat, scope)
        assert len(found) == 8
        for path in found:
            await chat.call(methods.REVIEW_DIFF, scope=scope, path=path)
        await chat.call(methods.REVIEW_FIND, scope=scope, phrase="1")
    assert not (await agent.call(methods.GIT_STATUS, cwd=str(workspace))).problem
    assert not (tmp_path / "ran").exists() and tree(workspace / ".git") == before


async def test_files_that_a_new_checkout_lacks_come_back_with_their_permissions(agent, workspace):
    files = {".env": "key\n", "private": "1\n", "built/deep/run": "2\n", "far/a": "3\n", "near/a": "4\n"}
    write(repository(workspace), files)
    (workspace / "built/deep/run").chmod(0o755)
    commit_all(workspace)
    git(workspace, "sparse-checkout", "set", "near", "built")
    _, folder, name = await in_worktree(agent)
    git(folder, "sparse-checkout", "add", "far")
    git(folder, "rm", "-rq", "--cached", ".env", "built")
    write(folder, {".gitignore": ".env\nbuilt/\n"})
    (folder / "private").chmod(0o600)
    before, status = tree(folder), git(folder, "status", "-s", "--ignored")
    await agent.call(methods.WORKTREE_REMOVE, name=name)
    await agent.call(methods.WORKTREE_RESTORE, name=name)
    assert tree(folder) == before and git(folder, "status", "-s", "--ignored") == status
