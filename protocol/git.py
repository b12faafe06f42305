"""Params and results for commits, branches, pushes and worktrees."""

from typing import Literal

from protocol.base import Frozen, TypedText
from protocol.messages import SessionRef
from protocol.wording import Worded

Operation = Literal["merge", "rebase", "cherry-pick", "revert"]


class FolderRef(Frozen):
    cwd: TypedText


class GitStatus(Worded):
    """If git cannot be used in the folder, `problem` says why and the rest is empty."""

    problem: str | None = None
    branch: str | None = None  # A detached head has none.
    commit: str | None = None  # A new repository has none.
    upstream: str | None = None
    ahead: int = 0
    behind: int = 0
    changed: int = 0  # This counts the uncommitted files.
    operation: Operation | None = None  # This has begun and is not finished.
    has_remote: bool = False
    has_gh: bool = False
    worktree: str | None = None  # If the folder is in one of Holdfast's worktrees, this is its name.


class ChosenFiles(SessionRef):
    """The paths are those that `review/list` gives for the scope `uncommitted`."""

    paths: tuple[TypedText, ...]


class Commit(ChosenFiles):
    message: TypedText


class CommitMessage(Frozen):
    message: str


class NewBranch(SessionRef):
    name: TypedText


class Push(SessionRef):
    main_checkout: bool = False  # In a worktree, this pushes the branch that its work is brought into.


class GitOutput(Frozen):
    """What git or gh printed. For a pull request, `url` is its address."""

    output: str = ""
    url: str | None = None


class WorktreeRef(Frozen):
    name: TypedText


class WorktreeInfo(Frozen):
    name: str
    folder: str
    repository: str  # This is the checkout that it was made from, and that its work is brought into.
    branch: str
    title: str = ""  # This is the title of its latest conversation.
    removed: bool = False


class WorktreeList(Frozen):
    worktrees: tuple[WorktreeInfo, ...]


class BringInResult(Frozen):
    """If there are `conflicts`, nothing was changed. `into` is the main checkout's branch or commit."""

    into: str
    commits: int = 0
    conflicts: tuple[str, ...] = ()
