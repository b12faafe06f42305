"""Borrows a repository's objects, so that its clean files need no copies. All of it blocks.

A loan is a small repository of Holdfast's own, with a copy of the user's index and hard links to their
objects. So it still gives the files back after a command has pruned or deleted the user's repository, and it
has no config that could name a program or a remote. Nothing is written to the user's repository.

A blob stands for a file only if the file's size tells how to get its exact bytes back: it is the blob itself,
or the blob with CRLF for every line end.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.file_reading import MB, read_whole
from agent_server.workspace.git.index import Index, in_background, split_path
from agent_server.workspace.git.program import Git
from agent_server.workspace.git_config import attribute_files, git_layout

_CONVERTING = ("text", "eol", "crlf", "filter", "ident", "working-tree-encoding")
_MAY_CONVERT = re.compile(rf"""[\s"]({"|".join(_CONVERTING)})\b""".encode())
_COMPARE_ALL_TIMES = ("-c", "core.trustctime=true", "-c", "core.checkStat=default")
_MOST_STORES = 20  # Alternates can form a loop.
_BATCH_BYTES = 32 * MB


class _Terms(NamedTuple):
    is_linked: bool
    prefix: str  # where the index's folder is in its repository
    changed: list[str]
    may_convert_any: bool


class Loan:
    """Git starts work at once, and the first question waits for it."""

    def __init__(self, index: Index, folder: Path) -> None:
        self._index = index
        self.folder = folder
        self._made = in_background(self._make())

    @cached_property
    def terms(self) -> _Terms | None:
        """None if nothing can be borrowed. If the objects are not linked, they go with the repository."""
        try:
            return self._made.result()
        except (OSError, WorkspaceError):
            return None

    def doubtful(self, attributes: Sequence[Path]) -> dict[str, set[str]] | None:
        """By folder, the files that may differ from their blobs. None stands for all.

        `attributes` are the `.gitattributes` files in and below the index's folder.
        """
        index = self._index
        if not (self.terms and index.top) or self.terms.may_convert_any:
            return None
        paths = list(self.terms.changed)
        above = [each / ".gitattributes" for each in index.folder.parents if each.is_relative_to(index.top)]
        # Git also converts by a `.gitattributes` that only the index has, and did by one that is now edited.
        index_may_differ = above or ".gitattributes" in index.unusual_names
        try:
            if index_may_differ or any(path.endswith(".gitattributes") for path in paths):
                paths += self._converted("--cached")
            if any(map(_may_convert, [*attribute_files(index.top), *above, *attributes])):
                paths += self._converted()
        except WorkspaceError:
            return None
        by_folder: dict[str, set[str]] = {}
        for prefix, name in map(split_path, paths):
            by_folder.setdefault(prefix, set()).add(name)
        return by_folder

    def _converted(self, *options: str) -> list[str]:
        asked = b"".join(self._index.ordinary_paths())
        answer = in_background(self._index.git.look("check-attr", *options, "-za", "--stdin", input=asked))
        found = answer.result().fields
        triples = zip(found[::3], found[1::3], found[2::3], strict=True)
        return [path for path, name, value in triples if name in _CONVERTING and value != "unset"]

    @cached_property
    def blob_ids(self) -> dict[str, str]:
        """By path below the index's folder."""
        with suppress(WorkspaceError):
            if self.terms:
                git = Git(self.folder, workspace=self._index.git.workspace)
                listed = in_background(git.ask("ls-files", "-z", "-s")).result() or ""
                entry = rf"\0\d+ (\w+) 0\t{re.escape(self.terms.prefix)}([^\0]+)"
                return {found[2]: found[1] for found in re.finditer(entry, "\0" + listed)}
        return {}

    async def _make(self) -> _Terms | None:
        index, git, own = self._index, self._index.git, self.folder / ".git"
        asked = ("--show-object-format", "--show-prefix", "--show-toplevel")
        said = (await git.ask("rev-parse", *asked) or "").split("\n")
        if not (len(said) == 3 and index.top and index.file and (layout := git_layout(index.top))):
            return None
        if not index.top.samefile(said[2]):  # A copy of a submodule's folder still names the original.
            return None  # Git looks at the files of another folder.
        for name in ("refs", "objects/info", "objects/pack"):
            (own / name).mkdir(parents=True)
        (own / "HEAD").write_bytes(b"ref: refs/heads/none\n")
        if said[0] == "sha256":
            (own / "config").write_bytes(
                b"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
            )
        for file in (index.file, *index.file.parent.glob("sharedindex.*")):
            shutil.copy2(file, own)  # By the index's time, git knows which entries are too fresh to trust.
        if not index.is_current:
            return None  # The index changed while it was read.
        options = ("-z", "--name-only", "--relative", "--ignore-submodules=dirty", "--", ".")
        changed = await git.look(*_COMPARE_ALL_TIMES, "diff-files", *options, index=own / "index")
        autocrlf = await git.ask("config", "--type=bool-or-str", "core.autocrlf")
        is_linked = _link_objects(layout.common / "objects", own / "objects")
        may_convert_any = autocrlf not in (None, "false") or await _has_had_filter(git, layout.common)
        return _Terms(is_linked, said[1], changed.fields, may_convert_any)


def can_be_asked_for(name: str) -> bool:
    """`cat-file` takes one path on each line."""
    return "\n" not in name and "\r" not in name


def stands_for(blob_id: str, content: bytes) -> bool:
    """Whether `read_files` would make exactly this content of that blob."""
    is_all_crlf = b"\r" in content and content.count(b"\r\n") == content.count(b"\n")
    if is_all_crlf and _id_of(content.replace(b"\r\n", b"\n"), len(blob_id)) == blob_id:
        return True
    return _id_of(content, len(blob_id)) == blob_id


def read_files(git: Git, files: Sequence[tuple[str, int]]) -> Iterator[bytes | None]:
    """`git` is in a loan. Each file is its path there and its size on the disk. A lost one gives None."""
    for batch in _batches(files):
        asked = b"".join(b":0:%s\n" % os.fsencode(path) for path, _ in batch)
        output, at = b"", 0
        if (git.folder / ".git" / "HEAD").exists():  # Otherwise git would look for a repository above it.
            with suppress(WorkspaceError):
                answer = in_background(git.look("cat-file", "--batch", input=asked, check=False))
                output = answer.result().output
        for _, size in batch:
            header = output[at : max(at, output.find(b"\n", at))]
            at += len(header) + 1
            if found := re.fullmatch(rb"(\w+) blob (\d+)", header):
                blob = output[at : at + int(found[2])]
                at += int(found[2]) + 1
                content = blob if len(blob) == size else blob.replace(b"\n", b"\r\n")
                is_whole = len(content) == size and _id_of(blob, len(found[1])) == found[1].decode()
                yield content if is_whole else None
            else:
                yield None if size else b""


def _id_of(blob: bytes, digits: int) -> str:
    digest = hashlib.new("sha1" if digits == 40 else "sha256", b"blob %d\0" % len(blob))
    digest.update(blob)
    return digest.hexdigest()


def _batches(files: Sequence[tuple[str, int]]) -> Iterator[Sequence[tuple[str, int]]]:
    start = total = 0
    for end, (_, size) in enumerate(files, 1):
        total += size
        if total > _BATCH_BYTES or end == len(files):
            yield files[start:end]
            start, total = end, 0


async def _has_had_filter(git: Git, git_dir: Path) -> bool:
    """A filter's work outlasts the attributes that called for it, and git still calls such a file clean.

    Installing LFS configures it for every repository, so only its store shows that it was used here.
    """
    configured = await git.filters()
    if configured - {"lfs"} or (git_dir / "lfs" / "objects").is_dir():
        return True
    return "lfs" in configured and bool(await git.ask("config", "lfs.storage"))


def _may_convert(attributes: Path) -> bool:
    try:
        return bool(_MAY_CONVERT.search(read_whole(attributes, MB)))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except (OSError, WorkspaceError):
        return True


def _link_objects(source: Path, target: Path) -> bool:
    """Where links cannot be made, as from one disk to another, git is only told where the objects are."""
    stores = [source]
    try:
        for store in stores:
            with suppress(FileNotFoundError):
                lines = os.fsdecode((store / "info" / "alternates").read_bytes()).splitlines()
                stores += [
                    store / line for line in lines if line[:1] not in "#" and len(stores) < _MOST_STORES
                ]
            for folder in store.iterdir():
                if folder.name == "pack" or len(folder.name) == 2:
                    (into := target / folder.name).mkdir(exist_ok=True)
                    for file in os.scandir(folder):
                        if file.name.endswith((".pack", ".idx")) or file.name.isalnum():
                            with suppress(FileExistsError):
                                os.link(file.path, f"{into}/{file.name}")
    except OSError:
        (target / "info" / "alternates").write_bytes(bytes(source) + b"\n")
        return False
    return True
