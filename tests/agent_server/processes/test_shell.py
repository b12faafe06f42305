import subprocess

from agent_server.processes.shell import find_shell, windows_shell


def test_a_command_that_did_not_arrive_whole_does_not_run(workspace):
    subprocess.run(find_shell().argv, input=b": > half\n", cwd=workspace, check=False)
    subprocess.run(find_shell().argv, input=b": > whole\0", cwd=workspace, check=True)
    assert list(workspace.iterdir()) == [workspace / "whole"]


def test_windows_gets_git_bash_else_powershell_and_never_wsl(put, workspace, monkeypatch):
    for variable in ("PROGRAMFILES", "LOCALAPPDATA"):
        monkeypatch.delenv(variable, raising=False)
    for name in ("System32/bash.exe", "Git/cmd/git.exe", "Git/bin/bash.exe"):
        put(name).chmod(0o755)
    with_git = windows_shell([workspace / "System32", workspace / "Git/cmd"])
    assert (with_git.name, with_git.argv[0]) == ("Git Bash on Windows", str(workspace / "Git/bin/bash.exe"))
    assert "PowerShell" in windows_shell([workspace / "System32"]).name
