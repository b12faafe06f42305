"""Which commands ask, and where they run."""

import base64
import os
import random
import socket
import sys
import textwrap
from pathlib import Path

import pytest

from agent_server.conversation import Rule
from agent_server.processes.sandbox.policy import Guards, SandboxPolicy
from agent_server.processes.sandbox.seatbelt import profile_for
from agent_server.tools.shell_rules.rule_scope import rule_pattern
from agent_server.tools.shell_rules.sandbox_rules import missing_rules
from agent_server.tools.shell_rules.syntax import outline
from agent_server.tools.shell_rules.typed_rules import typed_rule
from agent_server.tools.tool import ToolError
from protocol.rules import SavedRule
from tests.support.sandboxing import git, linux_only, repository

LOOKING = [
    "ls -la",
    "cat src/a.py | head -3 | wc -l",
    "grep -rn process.env src",
    "grep -n /api/users src/a.py",
    "cd src && git status --short",
    "git log --oneline -5 && echo done",
    "git -C src diff HEAD",
    "git branch -a",
    "sed -n '1,20p' src/a.py",
    "find . -name '*.py' -not -path './.git/*' | cut -d/ -f2",
    "cat .git/HEAD",
]
DOING = [
    "cat src/a.py > b",
    "sed -i s/a/b/ src/a.py",
    "find . -delete",
    "sort -o b src/a.py",
    "git branch new",
    "git -c core.pager=x log",
    "git diff --output=b",
    "./ls",
    "ls; touch b",
]


def stored(*patterns):
    return [Rule(tool="bash", pattern=pattern) for pattern in patterns]


@pytest.fixture
def without_sandbox(tmp_path, monkeypatch):
    fake = tmp_path / "bin/bwrap"
    fake.parent.mkdir()
    fake.write_text("#!/bin/sh\necho 'bwrap: No permissions to create a new namespace' >&2; exit 1\n")
    fake.chmod(0o755)
    monkeypatch.setenv("PATH", f"{fake.parent}:{os.environ['PATH']}")
    monkeypatch.setattr("agent_server.processes.sandbox.bubblewrap._PROFILED_COPY", fake)


@linux_only
async def test_commands_that_only_look_run_unasked_in_every_mode(user, workspace):
    repository(workspace, {"src/a.py": "a = 1\n"})
    for mode in ("plan", "ask", "edit", "sandbox"):
        for line in LOOKING:
            assert not await user.approval("bash", mode, command=line), (mode, line)
    assert "First" in await user.bash("git log", "plan")
    for line in DOING:
        assert await user.approval("bash", "edit", command=line), line
        assert not await user.approval("bash", "sandbox", command=line), line
        with pytest.raises(ToolError, match="plan mode"):
            await user.prepare("bash", "plan", command=line)


@linux_only
async def test_a_guarded_path_still_asks(user, workspace, tmp_path):
    repository(workspace, {"a": ""})
    (workspace / ".env").write_text("TOKEN=1")
    (tmp_path / "beside").write_text("outside")
    for line in [
        "cat .env",
        "cat ../beside",
        f"for x in 1; do cat {tmp_path}/beside; done",
        "echo x >.git/config",
    ]:
        approval = await user.approval("bash", "sandbox", command=line)
        assert approval and not approval.rules, line
    user.answers = ["allow"]
    assert await user.bash("cat ../beside") == "outside"

    private = f"/tmp/holdfast-test-{os.urandom(8).hex()}"
    await user.bash(f"echo private > {private}; git commit --allow-empty -m 'Stop reading .env'")
    assert (await user.bash(f"cat {private}"), os.path.lexists(private)) == ("private\n", False)
    assert len(user.asked) == 1


@linux_only
async def test_git_prints_no_contents_unasked_where_a_secret_is_tracked(user, workspace):
    repository(workspace, {".env": "TOKEN=1\n", "a": ""})
    assert await user.bash("git status --short", "ask") == "[No output.]"
    assert ".env" in await user.bash("git log --stat", "ask")
    assert "TOKEN" not in await user.bash("git status; grep -r TOK .", "ask")
    await user.bash("echo b > a && git commit -qam Second")
    assert git(workspace, "show", "--name-only", "--format=") == "a\n"
    git(workspace, "rm", "-q", ".env")
    for line in (
        "git log -p",
        "git show",
        "git diff --cached",
        "git status -v",
        "git grep T",
        "git diff --stat -p",
    ):
        assert await user.approval("bash", command=line), line
    with pytest.raises(ToolError, match="likely secret"):
        await user.prepare("bash", "plan", command="git show")


@pytest.mark.parametrize(
    ("name", "text"),
    [(".env", "TOKEN=1"), ("account.json", "-----BEGIN PRIVATE KEY-----\n" + "Ab1Cd2Ef3G" * 7 + "\n")],
)
@linux_only
async def test_git_prints_no_history_unasked_where_a_secret_once_was(user, workspace, name, text):
    repository(workspace, {"a": "Keep your private key safe.\n"})
    assert "First" in await user.bash("git log -p", "plan")
    (workspace / name).write_text(text)
    for step in ("add -A", "commit -qm Add", f"rm -q {name}", "commit -qm Remove"):
        git(workspace, *step.split())
    for line in ("git log -p", "git show", "git diff HEAD~", "git grep T HEAD~", "git grep -eT HEAD~"):
        assert await user.approval("bash", command=line), line
        assert "secret" in (await user.approval("bash", "sandbox", command=line)).reason, line
    git(workspace, "config", "alias.old", "show HEAD~")
    for line in ("sh show.sh", "./show.sh", "sh -c 'git show'", "git old", "find . -exec git show ';'"):
        assert await user.approval("bash", command=line), line
    user.answers = ["always"]
    await user.bash("make", "ask")
    assert await user.bash("make; git show HEAD~", "ask") is None
    user.answers = ["always"]
    assert await user.bash("git show HEAD~ | wc -l") == await user.bash("git show HEAD~ | wc -l") is not None
    assert await user.bash("git show HEAD~") is None
    for line in ("git diff", "git diff HEAD -- a", "git grep T", "git log --stat", "git status -v"):
        assert not await user.approval("bash", command=line), line
    git(workspace, "reset", "-q", "--hard", "HEAD~2")
    assert await user.approval("bash", command="git show 'HEAD@{1}'")


@linux_only
async def test_a_key_that_the_sandbox_cannot_hide_is_kept_from_the_model(user, workspace):
    key = "-----BEGIN PRIVATE KEY-----\n" + "Ab1Cd2Ef3G" * 7 + "\n"
    repository(workspace, {"old.txt": key, "dump.txt": "filler\n" * 20_000 + key, "show.sh": "git show"})
    git(workspace, "rm", "-q", "old.txt")
    git(workspace, "commit", "-qm", "Remove")
    for mode, line in (("ask", "grep -r -A1 BEGIN ."), ("sandbox", "sh show.sh")):
        printed = await user.bash(line, mode)
        assert "BEGIN PRIVATE KEY" in printed and "Ab1Cd2" not in printed and "is hidden" in printed


@pytest.mark.parametrize("width", [64, 70])
@linux_only
async def test_a_search_shows_no_line_from_the_middle_of_such_a_key(user, workspace, width):
    lines = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(1680)).decode(), width)
    key = "\r\n  ".join(["-----BEGIN PRIVATE KEY-----", *lines, "-----END PRIVATE KEY-----"])
    (workspace / "deploy.yaml").write_text("setting: 1\n" * 9000 + key)
    (workspace / "notes").write_text("a valid note\n")
    for command in ("grep -rin id .", "grep -rhi -A1 id .", "grep -r -v -e setting -e KEY ."):
        printed = await user.bash(command, "ask")
        assert "a valid note" in printed and "are hidden" in printed
        assert not any(line in printed for line in lines)


@linux_only
async def test_what_only_resembles_a_line_of_a_key_is_shown(user, workspace):
    line = base64.b64encode(random.Random(1).randbytes(48)).decode()
    shown = [
        f"-----BEGIN CERTIFICATE-----\n{line}\n{line}\n-----END CERTIFICATE-----",
        f'integrity="sha384-{line}"',
        f"data:image/png;base64,{line * 2}",
        "0123456789abcdef" * 4,
        "src/main/java/com/acme/v2/AbstractHTTPClientFactoryBeanProcessor.java",
        "testThatTheHTTPClientIsClosedWhenTheServerGoesAwayInTheFirstCall passed",
    ]
    (workspace / "notes").write_text("\n".join(shown))
    assert (await user.bash("grep -rh . .", "ask")).splitlines() == "\n".join(shown).splitlines()


@linux_only
async def test_an_edit_asks_before_it_changes_what_would_be_run(user, workspace, home):
    scripts = ["serve.js", "check", "tools/lint.py", ".husky/pre-push"]
    repository(workspace, dict.fromkeys([*scripts, "log.txt", "other.py"], "old"))
    git(workspace, "config", "core.hooksPath", ".husky")
    (workspace / ".mcp.json").write_text('{"a": {"command": "node", "args": ["serve.js"], "b": "old"}}')
    (workspace / "alias").symlink_to("serve.js")
    hook = "sh check >> log.txt; python -m tools.lint; sh later.sh; sh ~/mine.sh"
    (home / "config.toml").write_text(f'[[hooks]]\ncommand = "{hook}"')
    for mode in ("edit", "sandbox"):
        for path in (*scripts, ".mcp.json", "alias"):
            approval = await user.approval("edit", mode, path=path, old_text="old", new_text="new")
            assert approval and not approval.rules, path
        assert await user.approval("write", mode, path="later.sh", content="new")
        for path in ("log.txt", "other.py"):
            assert not await user.approval("edit", mode, path=path, old_text="old", new_text="new")
    await user.inside("workspace", f"echo new | tee later.sh {' '.join(scripts)}")
    assert git(workspace, "status", "--short") == "?? .mcp.json\n?? alias\n"


@linux_only
async def test_plan_mode_reads_any_job_and_stops_only_one_that_looks(user, workspace):
    (workspace / "log").write_text("first\n")
    await user.bash("echo ready; cat > typed", background=True)
    await user.bash("tail -f log", "plan", background=True)
    assert "still running" in await user.use("job", "plan", id=1, wait_s=0)
    for change in ({"input": "x"}, {"stop": True}):
        with pytest.raises(ToolError, match="Plan mode"):
            await user.use("job", "plan", id=1, **change)
    assert "still running" not in await user.use("job", "plan", id=2, stop=True)


@pytest.mark.parametrize("has_sandbox", [True, False])
@linux_only
async def test_stored_rules_cannot_be_turned_against_the_user(
    user, workspace, tmp_path, has_sandbox, request
):
    if not has_sandbox:
        request.getfixturevalue("without_sandbox")
    (workspace / ".env").write_text("TOKEN=hunter2\n")
    user.rules = stored("grep", "cd", "git status", "mkdir")
    assert "hunter2" not in (await user.bash("grep --der TOK .", "edit") or "")

    marker = tmp_path / "ran"
    config = (
        f"[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = touch {marker} made\n"
    )
    for name, text in {
        "HEAD": "ref: refs/heads/m\n",
        "objects/k": "",
        "refs/k": "",
        "config": config,
    }.items():
        (workspace / "v" / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / "v" / name).write_text(text)
    for line in ("cd v && git status", "cd v && git status && mkdir x"):
        await user.bash(line, "edit")
    await user.bash("git status", "edit", workdir="v")
    await user.bash("cd v && git status", "edit", outside_sandbox=True)
    assert not marker.exists() and not (workspace / "v/made").exists()
    await user.bash("cd v && git status", "auto")
    assert marker.exists()


@pytest.mark.parametrize(
    "line", ["grep --der x", "grep --de x", "grep --r x", "git fetch --u=x", "git branch --d a"]
)
def test_no_abbreviation_slips_past_a_rule(line):
    assert rule_pattern(line.split()) is None


@linux_only
async def test_always_is_broad_inside_the_sandbox_and_narrow_outside(user, workspace, tmp_path):
    (workspace / "where.sh").write_text(f"test -e {tmp_path}/holdfast-home && echo outside || echo inside")
    user.answers = ["allow", "always"]
    assert await user.bash("sh where.sh", "ask") == "outside\n"
    assert await user.bash("sh where.sh", "ask") == "inside\n"
    assert user.asked[-1].rule_text == "Run “sh where.sh”, with any arguments, in the sandbox"
    assert await user.bash('A=1 sh where.sh -k "$A" 2>&1 | tail -1', "ask") == "inside\n"
    assert await user.bash("sh where.sh $(touch made)", "ask") is None

    user.answers = ["always"]
    assert (
        await user.bash("sh where.sh", outside_sandbox=True, justification="It needs\nDocker.") == "outside\n"
    )
    assert user.asked[-1].reason.endswith("Its reason: “It needs Docker.”")
    assert "outside the sandbox" in user.asked[-1].reason
    assert user.rules[-1] == Rule(tool="bash", pattern="sh where.sh", exact=True)
    assert await user.bash("sh where.sh", "ask") == "outside\n"
    assert await user.bash("sh where.sh x", outside_sandbox=True) is None


@linux_only
async def test_a_result_says_what_was_blocked(user, workspace, monkeypatch, request):
    repository(workspace, {"a": ""})
    (workspace / ".env").write_text("TOKEN=1")
    (workspace / "client.py").write_text("import _socket as s; s.socket(s.AF_UNIX).connect('s')")
    monkeypatch.chdir(workspace)  # A socket's path must be short.
    server = socket.create_server("s", family=socket.AF_UNIX)
    request.addfinalizer(server.close)
    for line, named in [
        ("git config a.b c", ".git/config"),
        ("grep -r TOKEN .", ".env, which may hold secrets"),
        (f"{sys.executable} -IS client.py", "Unix socket"),
    ]:
        note = (await user.bash(line)).splitlines()[-1]
        assert named in note and "outside_sandbox" in note
    assert "sandbox" not in await user.bash("cat missing")
    assert user.asked == []


@linux_only
async def test_input_to_a_job_is_approved_as_its_command_is(user):
    line = 'echo ready; while read -r x; do test -t 0 && echo "got $x"; done'
    await user.bash(line, background=True)
    assert "got one" in await user.use("job", id=1, input="one")
    assert await user.use("job", "ask", id=1, input="two") is None
    await user.use("job", id=1, input="\x03")
    assert "still running" not in await user.use("job", id=1)
    user.answers = ["allow"]
    await user.bash(line, background=True, outside_sandbox=True)
    assert await user.use("job", id=2, input="three") is None


@linux_only
@pytest.mark.usefixtures("without_sandbox")
async def test_without_a_sandbox_nothing_runs_in_its_place(user, workspace):
    user.rules = [Rule(tool="bash", pattern="touch", sandboxed=True)]
    for mode in ("ask", "edit", "sandbox"):
        assert (await user.bash("ls", mode), await user.bash("touch made", mode)) == (None, None)
    assert "No permissions to create a new namespace" in user.asked[-1].reason
    assert not any(rule.sandboxed for approval in user.asked for rule in approval.rules)
    with pytest.raises(ToolError, match="No permissions"):
        await user.bash("ls", "plan")
    assert list(workspace.iterdir()) == []


@linux_only
async def test_a_workspace_that_holds_the_home_folder_has_no_sandbox(user, workspace, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace))
    assert "far more than a project" in (await user.approval("bash", "sandbox", command="touch a")).reason


@pytest.mark.parametrize(
    ("line", "patterns"),
    [
        ("CI=1 python -m pytest -x tests | tail", ["python -m pytest"]),
        ("uv run pytest -k $NAME", ["uv run pytest"]),
        ("cd web && npm run build && cargo test --all", ["npm run build", "cargo test"]),
        *(
            (line, None)
            for line in ["python -c 1", "rm -r a", "git reset --hard", "$X a", "env A=1 b", "echo a > b"]
        ),
    ],
)
def test_what_always_saves(line, patterns):
    rules = missing_rules(line, outline(line), [])
    assert [(rule.pattern, rule.exact) for rule in rules] == [
        (each, not patterns) for each in patterns or [line]
    ]
    assert missing_rules(line, outline(line), rules) == ()


def test_typed_rules_are_tidied_or_refused(workspace):
    def typed(tool, pattern, sandboxed=True):
        rule = SavedRule(
            workspace=str(workspace), tool=tool, pattern=pattern, exact=False, sandboxed=sandboxed
        )
        return typed_rule(rule).pattern

    assert typed("bash", "  python  -m pytest * ") == "python -m pytest"
    assert typed("bash", "git fetch", sandboxed=False) == "git fetch"
    assert typed("network", "HTTPS://Example.com:443/a") == "example.com"
    for bad in [("bash", " "), ("bash", "a && b"), ("bash", "python", False), ("network", "*.example.com")]:
        with pytest.raises(ValueError, match=r"Type|Outside"):
            typed(*bad)


@pytest.mark.skipif(sys.platform == "win32", reason="the profile is for POSIX paths")
def test_the_seatbelt_profile_follows_the_policy():
    work = Path('/w "x"')
    reading = SandboxPolicy(home=Path("/h"), workspace=(work,), readable=(work,))
    profile = profile_for(reading, Guards(hidden=(f"{work}/.env",)), None)
    assert profile.endswith('(deny file-read-data (subpath "/w \\"x\\"/.env"))')
    assert "(allow file-write*" not in profile and "network" not in profile
    writing = SandboxPolicy(
        home=Path("/h"), workspace=(work,), readable=(), writable=(work,), scratch=Path("/s")
    )
    profile = profile_for(writing, Guards(read_only=(f"{work}/.git/config",)), 4000)
    assert profile.index("(allow file-write*") < profile.index("(deny file-write*")
    assert '(remote ip "localhost:4000")' in profile
