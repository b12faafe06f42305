"""Every method, in one table. The schema, the handlers and the callers all take their types from here."""

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from protocol import (
    changes,
    commands,
    forms,
    git,
    importing,
    jobs,
    mcp,
    remote,
    review,
    rules,
    setup,
    trust,
    writing,
)
from protocol import messages as m
from protocol.base import Frozen
from protocol.snapshot import Snapshot, Update
from protocol.state import Question, TurnResult

Params = TypeVar("Params", bound=Frozen)
Result = TypeVar("Result", bound=Frozen)
Direction = Literal["to_server", "to_host"]


@dataclass(frozen=True)
class RequestMethod(Generic[Params, Result]):
    name: str
    direction: Direction
    params: type[Params]
    result: type[Result]
    cancellable: bool = False  # A host that stops waiting says so, as the server always does.


@dataclass(frozen=True)
class NotificationMethod(Generic[Params]):
    name: str
    direction: Direction
    params: type[Params]


INITIALIZE = RequestMethod("initialize", "to_server", m.InitializeParams, m.InitializeResult)
PREPARE_TO_QUIT = RequestMethod("server/prepareToQuit", "to_server", m.Empty, m.Empty)
SESSION_CREATE = RequestMethod("session/create", "to_server", m.CreateSession, m.SessionRef)
SESSION_LIST = RequestMethod("session/list", "to_server", m.ListSessions, m.SessionList)
SESSION_SNAPSHOT = RequestMethod("session/snapshot", "to_server", m.SessionRef, Snapshot)
SESSION_ROWS = RequestMethod("session/rows", "to_server", m.OlderRows, m.RowPage)
SESSION_CONFIGURE = RequestMethod("session/configure", "to_server", m.ConfigureSession, m.Empty)
SESSION_EXPORT = RequestMethod("session/export", "to_server", m.SessionRef, m.SessionExport)
SESSION_COMPACT = RequestMethod("session/compact", "to_server", m.SessionRef, m.TurnRef)
SESSION_MARKDOWN = RequestMethod("session/markdown", "to_server", m.SessionRef, m.MarkdownExport)
SESSION_SEARCH = RequestMethod("session/search", "to_server", m.SearchSessions, m.SearchHits)
SESSION_RENAME = RequestMethod("session/rename", "to_server", m.RenameSession, m.Empty)
SESSION_ARCHIVE = RequestMethod("session/archive", "to_server", m.ArchiveSession, m.Empty)
SESSION_DELETE = RequestMethod("session/delete", "to_server", m.SessionRef, m.Empty)
SESSION_OUTPUT = RequestMethod("session/output", "to_server", review.OutputPlace, review.OutputPage)
SESSION_IMAGE = RequestMethod("session/image", "to_server", review.ImageRef, review.ImageData)
SESSION_PROMPT = RequestMethod("session/prompt", "to_server", review.PromptRef, m.PromptContent)
SESSION_FORK = RequestMethod("session/fork", "to_server", review.PromptRef, m.SessionRef)

UNDO_PLAN = RequestMethod("undo/plan", "to_server", review.PromptRef, review.UndoPlan)
UNDO_APPLY = RequestMethod("undo/apply", "to_server", review.Undo, m.Empty)
REDO_PLAN = RequestMethod("redo/plan", "to_server", m.SessionRef, review.UndoPlan)
REDO_APPLY = RequestMethod("redo/apply", "to_server", review.Redo, m.Empty)
SAVED_LIST = RequestMethod("saved/list", "to_server", m.Empty, review.SavedCopiesList)
SAVED_RESTORE = RequestMethod("saved/restore", "to_server", review.RestoreCopies, m.Empty)
SAVED_DELETE = RequestMethod("saved/delete", "to_server", review.SavedCopiesRef, m.Empty)

REVIEW_LIST = RequestMethod("review/list", "to_server", changes.InScope, changes.ReviewList)
REVIEW_DIFF = RequestMethod("review/diff", "to_server", changes.FileInScope, changes.Comparison)
REVIEW_FIND = RequestMethod("review/find", "to_server", changes.PhraseInScope, changes.FoundFiles)
REVIEW_REVERT = RequestMethod("review/revert", "to_server", changes.Revert, changes.RevertRef)
REVIEW_TAKE_BACK = RequestMethod("review/takeBack", "to_server", changes.RevertRef, m.Empty)
REVIEW_SUMMARIES = RequestMethod("review/summaries", "to_server", changes.Summarise, changes.WorkSummaries)
FILE_READ = RequestMethod("file/read", "to_server", changes.FileRef, changes.FileContent)

GIT_STATUS = RequestMethod("git/status", "to_server", git.FolderRef, git.GitStatus)
GIT_COMMIT = RequestMethod("git/commit", "to_server", git.Commit, git.GitOutput)
GIT_DRAFT_MESSAGE = RequestMethod("git/draftMessage", "to_server", git.ChosenFiles, git.CommitMessage)
GIT_BRANCH = RequestMethod("git/branch", "to_server", git.NewBranch, git.GitOutput)
GIT_PUSH = RequestMethod("git/push", "to_server", git.Push, git.GitOutput)
GIT_PULL_REQUEST = RequestMethod("git/pullRequest", "to_server", m.SessionRef, git.GitOutput)
WORKTREE_LIST = RequestMethod("worktree/list", "to_server", m.Empty, git.WorktreeList)
WORKTREE_BRING_IN = RequestMethod("worktree/bringIn", "to_server", m.SessionRef, git.BringInResult)
WORKTREE_REMOVE = RequestMethod("worktree/remove", "to_server", git.WorktreeRef, m.Empty)
WORKTREE_RESTORE = RequestMethod("worktree/restore", "to_server", git.WorktreeRef, m.Empty)

TURN_START = RequestMethod("turn/start", "to_server", m.StartTurn, m.TurnRef)
TURN_RESUME = RequestMethod("turn/resume", "to_server", m.SessionRef, m.TurnRef)
# These store a time for resuming, list the conversations that have one, and resume if that time still stands.
TURN_SCHEDULE = RequestMethod("turn/schedule", "to_server", m.ResumeAt, m.Empty)
TURN_SCHEDULED = RequestMethod("turn/scheduled", "to_server", m.Empty, m.SessionList)
TURN_RESUME_SCHEDULED = RequestMethod("turn/resumeScheduled", "to_server", m.ResumeAt, m.Empty)
TURN_CANCEL = RequestMethod("turn/cancel", "to_server", m.SessionRef, m.Empty)
TURN_RETRY_NOW = RequestMethod("turn/retryNow", "to_server", m.SessionRef, m.Empty)
# This gives the result of the latest turn.
TURN_RESULT = RequestMethod("turn/result", "to_server", m.SessionRef, TurnResult)
TURN_REPORT = RequestMethod("turn/report", "to_server", review.TurnInSession, review.TurnReport)
TURN_DIFF = RequestMethod("turn/diff", "to_server", review.FileInTurn, review.FileDiff)

JOB_OUTPUT = RequestMethod("job/output", "to_server", jobs.ReadJob, jobs.JobOutput)
JOB_INPUT = RequestMethod("job/input", "to_server", jobs.TypeIntoJob, m.Empty)
JOB_STOP = RequestMethod("job/stop", "to_server", jobs.JobRef, m.Empty)
# This starts a turn that runs the user's own command and asks no model.
COMMAND_RUN = RequestMethod("command/run", "to_server", jobs.RunCommand, m.TurnRef)
# This lists the stored prompts that the text of `turn/start` or `queue/add` can name after a slash.
COMMAND_LIST = RequestMethod("command/list", "to_server", commands.ListCommands, commands.CommandList)

QUEUE_ADD = RequestMethod("queue/add", "to_server", writing.Enqueue, m.Empty)
QUEUE_EDIT = RequestMethod("queue/edit", "to_server", writing.EditQueued, m.Empty)
QUEUE_REMOVE = RequestMethod("queue/remove", "to_server", writing.QueuedRef, m.Empty)
# This steers the running turn, or starts a turn if none is running.
QUEUE_SEND = RequestMethod("queue/send", "to_server", writing.QueuedRef, m.Empty)
DRAFT_PUT = RequestMethod("draft/put", "to_server", writing.Draft, m.Empty)
DRAFT_LIST = RequestMethod("draft/list", "to_server", m.Empty, writing.DraftList)
WORKSPACE_FILES = RequestMethod("workspace/files", "to_server", writing.FindFiles, writing.FileList)

RULE_LIST = RequestMethod("rule/list", "to_server", m.Empty, rules.RuleList)
SANDBOX_STATUS = RequestMethod("sandbox/status", "to_server", m.Empty, rules.SandboxStatus)
RULE_SAVE = RequestMethod("rule/save", "to_server", rules.SaveRule, m.Empty)
RULE_REMOVE = RequestMethod("rule/remove", "to_server", rules.SavedRule, m.Empty)
TRUST_READ = RequestMethod("trust/read", "to_server", git.FolderRef, trust.WorkspaceTrust)
TRUST_SET = RequestMethod("trust/set", "to_server", trust.SetTrust, trust.WorkspaceTrust)
MCP_LIST = RequestMethod("mcp/list", "to_server", mcp.ListServers, mcp.ServerList)
MCP_TRUST = RequestMethod("mcp/trust", "to_server", mcp.TrustServers, mcp.ServerList)
MCP_RESTART = RequestMethod("mcp/restart", "to_server", mcp.ServerRef, mcp.ServerList)
# The result of this one is ready to be passed to settings/edit.
MCP_PARSE = RequestMethod("mcp/parse", "to_server", mcp.PastedServers, setup.EditSettings)
MCP_RESOURCES = RequestMethod("mcp/resources", "to_server", writing.FindFiles, mcp.ResourceMentions)
MCP_SIGN_IN_TARGET = RequestMethod("mcp/signInTarget", "to_server", mcp.ServerRef, mcp.SignInTarget)
MCP_SIGN_OUT_TARGET = RequestMethod("mcp/signOutTarget", "to_server", mcp.ServerRef, mcp.SignInTarget)
MCP_HEADERS = RequestMethod("mcp/headers", "to_host", mcp.TokenRequest, m.RuntimeHeaders)
MCP_PROVIDE = RequestMethod("mcp/provide", "to_server", mcp.ProvideServers, m.Empty)
MODEL_LIST = RequestMethod("model/list", "to_server", m.ListModels, m.ModelList)
DOCTOR_RUN = RequestMethod("doctor/run", "to_server", m.Empty, m.Diagnosis)
SETTINGS_READ = RequestMethod("settings/read", "to_server", m.Empty, setup.Setup)
SETTINGS_EDIT = RequestMethod("settings/edit", "to_server", setup.EditSettings, setup.Setup)
IMPORT_LIST = RequestMethod("import/list", "to_server", importing.FindImports, importing.ImportList)
IMPORT_ADD = RequestMethod("import/add", "to_server", importing.AddImports, importing.ImportList)
PROVIDER_TRY = RequestMethod("provider/try", "to_server", setup.TryProvider, setup.Offer)
NETWORK_ROUTE = RequestMethod("network/route", "to_server", setup.Destination, setup.Route)
LOCAL_INSPECT = RequestMethod("local/inspect", "to_server", setup.LocalSource, setup.LocalModel)
LOCAL_DOWNLOAD = RequestMethod("local/download", "to_server", setup.LocalSource, setup.LocalModel)
LOCAL_PAUSE = RequestMethod("local/pause", "to_server", setup.LocalSource, m.Empty)

# The desktop's own server answers these, about a remote.
REMOTE_ACCESS = RequestMethod("remote/access", "to_server", remote.RemoteRef, remote.RemoteAccess)
REMOTE_USE_MODEL = RequestMethod("remote/useModel", "to_server", remote.UseModel, m.Empty)
REMOTE_SETTINGS = RequestMethod("remote/settings", "to_server", remote.RemoteRef, remote.RemoteSettings)
REMOTE_HEADERS = RequestMethod(
    "remote/headers", "to_server", remote.RemoteHeaders, m.RuntimeHeaders, cancellable=True
)
# A remote server sends these to its host, which passes them on to the desktop's server.
RELAY_OPEN = RequestMethod("relay/open", "to_host", remote.ModelRequest, remote.ModelReply)
RELAY_READ = RequestMethod("relay/read", "to_host", remote.StreamRef, remote.Chunk)
RELAY_CLOSE = RequestMethod("relay/close", "to_host", remote.StreamRef, m.Empty)
# Only a remote server answers these.
SETTINGS_PROVIDE = RequestMethod("settings/provide", "to_server", remote.RemoteSettings, m.Empty)
FOLDER_LIST = RequestMethod("folder/list", "to_server", git.FolderRef, remote.Folders)
PORT_OPEN = RequestMethod("port/open", "to_server", remote.OpenPort, m.Empty)
PORT_READ = RequestMethod("port/read", "to_server", remote.StreamRef, remote.Chunk)
PORT_WRITE = RequestMethod("port/write", "to_server", remote.WritePort, m.Empty)
PORT_CLOSE = RequestMethod("port/close", "to_server", remote.StreamRef, m.Empty)

PERMISSION_REQUEST = RequestMethod("permission/request", "to_host", Question, m.PermissionAnswer)
FORM_REQUEST = RequestMethod("form/request", "to_host", forms.Form, forms.FormAnswer)
RUNTIME_HEADERS = RequestMethod("account/runtimeHeaders", "to_host", m.RuntimeHeadersParams, m.RuntimeHeaders)
SESSION_UPDATE = NotificationMethod("session/update", "to_host", Update)
TURN_COMPLETED = NotificationMethod("turn/completed", "to_host", TurnResult)
LOCAL_PROGRESS = NotificationMethod("local/progress", "to_host", setup.LocalModel)
CANCEL_REQUEST = NotificationMethod("$/cancelRequest", "to_host", m.CancelRequest)

METHODS: tuple[RequestMethod[Any, Any] | NotificationMethod[Any], ...] = tuple(
    value for value in list(globals().values()) if isinstance(value, RequestMethod | NotificationMethod)
)
