"""Params and results for working on another machine. Bytes travel as base64."""

from pydantic import Field

from protocol.base import Frozen, TypedText
from protocol.errors import ErrorKind
from protocol.messages import RuntimeHeadersParams
from protocol.wording import Worded


class RemoteRef(Frozen):
    name: TypedText


class UseModel(RemoteRef):
    model: str | None = None  # None means the default model.
    is_claimed: bool = False  # Only the remote has named it, so it is checked, and adds no provider.


class Withheld(Frozen):
    """The settings that a remote is not given. They are only named, as their values may be secret."""

    servers: tuple[str, ...] = ()
    hooks: dict[int, str] = {}  # This maps a hook's number in config.toml to its event.
    table: str = ""  # This is the heading of the remote's table in config.toml, which can share them.


class RemoteSettings(Frozen):
    """What a remote server is told of the desktop's settings. It keeps them in memory only."""

    toml: str = Field(repr=False)
    relayed_origins: tuple[str, ...] = ()  # Model requests to these go through the link.
    withheld: Withheld = Field(default_factory=Withheld)


class RemoteAccess(Frozen):
    """How to reach a remote. With no `command`, that is by ssh."""

    command: tuple[str, ...]
    ssh_args: tuple[str, ...]
    server: str | None
    desktop_id: str  # Each desktop has its own servers on a remote, as each has its own settings.
    secret_variables: tuple[str, ...]
    mcp_addresses: tuple[str, ...] = Field(repr=False)  # The remote may use the sign-ins to these.
    bundles_dir: str  # The user may put frozen servers for other platforms here.


class RemoteHeaders(RemoteRef):
    wanted: RuntimeHeadersParams


class ModelRequest(Frozen):
    """A model request that the desktop makes for a remote. The host fills in `name`."""

    name: str = ""
    url: str = Field(repr=False)
    headers: dict[str, str] = Field(repr=False)
    body: str = Field(repr=False)
    wait_s: float
    stream_id: str


class RelayFault(Worded):
    kind: ErrorKind
    what: str
    advice: str | None = None


class ModelReply(Frozen):
    status: int = 0
    headers: dict[str, str] = {}
    fault: RelayFault | None = None


class StreamRef(Frozen):
    stream_id: str


class Chunk(Frozen):
    data: str = Field(default="", repr=False)  # This is empty at the end of the stream.
    fault: RelayFault | None = None


class OpenPort(StreamRef):
    host: str
    port: int = Field(gt=0, lt=1 << 16)


class WritePort(StreamRef):
    data: str = Field(repr=False)  # Empty data ends the writing, and reading goes on.


class Folders(Frozen):
    cwd: str
    names: tuple[str, ...]
