"""The rules that hold outside a sandbox, as they are used on a machine that has none."""

import random
import subprocess
import sys

import pytest

from agent_server.conversation import Rule
from agent_server.processes.shell import find_shell
from agent_server.tools.shell_rules.syntax import UnclearCommandError, parse

RULES = [
    Rule(tool="bash", pattern=each) for each in ("git status", "git show", "cat", "echo", "cd", "pytest")
]


@pytest.fixture
def ask(agent, put, workspace, tmp_path, monkeypatch):
    async def problem(kind):
        return "There is no sandbox."

    monkeypatch.setattr(agent.sandboxes, "problem", problem)
    for name in ("a.txt", "src/b.py", "keys/server.pem", ".env"):
        put(name)

    def ask(command, rules=RULES):
        # Only the commands that may reach the link get it, so the others also run where there are no links.
        if ("out" in command or "src/*" in command) and not (link := workspace / "src/out").exists():
            link.symlink_to(tmp_path)
        return agent.approval("bash", "edit", rules, command=command)

    return ask


@pytest.mark.parametrize(
    "command",
    [
        "git status",
        "  git   status -s\n",
        "git status && cat a.txt | cat; echo $?",
        "cd src && pytest -q 'b.py::test_x' 2>&1",
        '(git show HEAD~1 || echo "no; rm x") >/dev/null  # rm x',
        "cat *.txt src/*.py < a.txt",
        'echo "$(git status)"',
        "echo https://example.test/a",
    ],
)
async def test_lines_that_the_rules_cover(ask, command):
    assert await ask(command) is None


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "git statusx",
        "./git status",
        "git -c core.pager=x status",
        "git show --output=a.txt",
        "git status > a.txt",
        "git status >& a.txt",
        "PAGER=x git status",
        "PATH=.; git status",
        "git status\rrm x",
        "git status\\\nx",
        "echo `rm x`",
        "echo $((x))",
        "echo ${x:=y}",
        "cat <(rm x)",
        "cat $(echo a.txt)",
        "cat $HOME",
        "cat a.txt\\\t\n",
        "cat link$?",
        "cat .e{n,}v",
        "cat .e\\nv",
        "cat .en*",
        "cat $'\\x2eenv'",
        "cat ~-/x",
        "cat <<E\n$(rm x)\nE",
        "cd; cat a.txt",
        "cd -; cat a.txt",
        "echo a#; rm x",
        "cat() { rm x; }; cat",
        "git status 'open",
        "# nothing",
        "echo " + "x" * 20_000,
    ],
    ids=lambda command: command[:30],
)
async def test_lines_that_they_do_not(ask, command):
    assert (await ask(command)).command == command


@pytest.mark.parametrize(
    "command",
    [
        "cat ../x",
        "cat ~/x",
        "cat src/out/x",
        "cd src; cat out/x",
        "cd src/out",
        "cat src/*/x*",
        "cat .env",
        "cat '.e'\"nv\"",
        "cat < .env",
        "cat keys/*",
        "git show HEAD:.env",
        "pytest --rootdir=../x",
        "pytest -c../x",
        "echo x > .git/config",
        "echo $(cat .env)",
        "A=../x pytest",
        "python -c \"open('.env')\"",
    ],
)
async def test_no_rule_waives_a_guarded_path(ask, put, tmp_path, command):
    put(tmp_path / "x")
    approval = await ask(command, [*RULES, Rule(tool="bash", pattern=command, exact=True)])
    assert approval.reason != "Run this command?"
    assert (approval.rules, approval.rule_text) == ((), None)


@pytest.mark.parametrize(
    ("command", "patterns"),
    [
        ("git log -5 | head -3 | head -1", ["git log", "head"]),
        ("npm run build -- --watch", ["npm run build"]),
        ("gh pr view 3", ["gh pr view"]),
        (".venv/bin/pytest -x", [".venv/bin/pytest"]),
        ("git status && cargo test", ["cargo test"]),
    ],
)
async def test_always_names_program_and_subcommand(ask, command, patterns):
    approval = await ask(command)
    assert approval.rules == tuple(Rule(tool="bash", pattern=pattern) for pattern in patterns)
    assert all(f"“{pattern}”" in approval.rule_text for pattern in patterns)
    assert await ask(command, [*RULES, *approval.rules]) is None


@pytest.mark.parametrize(
    "command",
    [
        "python build.py",
        "bash -c 'git status'",
        "sudo ls",
        "env ls",
        "git status | xargs echo",
        "uv run pytest",
        "npm exec thing",
        "rm a.txt",
        "find . -delete",
        "git clean",
        "git stash drop",
        "git branch -D old",
        "grep -rn KEY .",
        "unknown-tool go",
        "CI=1 pytest",
        "echo x >> a.txt",
        "git diff --no-index src .",
        "git grep --untracked --no-exclude-standard SECRET",
        "diff -N src .",
        "make test clean",
        "git branch -m a b",
        "git fetch . +a:b",
    ],
)
async def test_always_is_the_exact_line_for_what_could_do_anything(ask, command):
    approval = await ask(command)
    assert approval.rules == (Rule(tool="bash", pattern=command, exact=True),)
    assert "exactly" in approval.rule_text
    assert await ask(command, approval.rules) is None
    assert await ask(f"{command} more", approval.rules)


async def test_a_line_is_covered_only_if_every_command_in_it_is(ask):
    chance = random.Random(3)
    for _ in range(200):
        commands = chance.choices(
            ["git status", "cat a.txt", "echo 'ls;'", "ls", "rm x"], [3, 3, 3, 1, 1], k=3
        )
        line = commands[0]
        for command in commands[1:]:
            part = chance.choice(["{}", "({})", "echo $({})", "{} 2>&1"]).format(command)
            line += chance.choice([";", " && ", "||", " | ", "\n", " & "]) + part
        assert (await ask(line) is None) == ({"ls", "rm x"}.isdisjoint(commands)), line


@pytest.mark.skipif(sys.platform == "darwin", reason="needs bash 4")
def test_bash_runs_no_command_and_no_argument_that_the_parser_did_not_see(workspace):
    bash, chance = find_shell().argv[0], random.Random(5)
    tokens = [
        *"aab  \t\n;'\"#\\=$(){}!-1",
        " ",
        " ",
        " a",
        "&&",
        "||",
        "''",
        '"b"',
        " 2>&1",
        " >/dev/null",
        "$?",
    ]
    # With no PATH, every command comes to this handler, which reports it and runs nothing.
    script = """PATH=none; command_not_found_handle() { printf '%s\\1' "$@" >&9; printf '\\2' >&9; }
        while IFS= read -r -d '' line; do (eval -- "$line") 9>&1 >/dev/null </dev/null; printf '\\0'; done"""
    understood = {}
    while len(understood) < 500:
        line = "a" + "".join(chance.choices(tokens, k=chance.randrange(2, 10)))
        try:
            understood[line] = [[word.text for word in words] for words in parse(line).commands]
        except UnclearCommandError:
            continue
    lines = "".join(f"{line}\0" for line in understood)
    ran = subprocess.run(
        [bash, "-c", script], input=lines.encode(), cwd=workspace, capture_output=True
    ).stdout.decode()
    assert ran.count("\2") > 400
    for (line, commands), report in zip(understood.items(), ran.split("\0")[:-1], strict=True):
        for command in report.split("\2")[:-1]:
            assert command.split("\1")[:-1] in commands, repr(line)
