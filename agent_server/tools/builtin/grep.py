"""The `grep` tool lists the lines that match a regular expression, in one file or under a folder."""

import asyncio
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import PurePath
from typing import TYPE_CHECKING, BinaryIO

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from agent_server.blocking import Checkpoint
from agent_server.conversation import ToolResult
from agent_server.tools.builtin.line_search import matching_lines, with_context
from agent_server.tools.builtin.match_list import MAX_LINES, PassedOver, listing
from agent_server.tools.builtin.read_only_path import ReadOnlyPathTool
from agent_server.tools.permissions import Permissions
from agent_server.tools.tool import Action, ToolError, ToolInput
from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.file_reading import HEAD_BYTES, is_binary, open_regular, short_text
from agent_server.workspace.guards import ResolvedPath
from agent_server.workspace.patterns import FileGlob, compile_regex
from agent_server.workspace.pdf_text import is_pdf
from agent_server.workspace.secrets import file_holds_secret, has_secret_name, holds_secret
from agent_server.workspace.text_view import TextView, is_document, view_of
from agent_server.workspace.walk import SearchedFolder, label, searched_folders

if TYPE_CHECKING:
    from re2 import _Regexp

    from agent_server.tools.builtin.ripgrep import Ripgrep

_SECRETS_ARE_SKIPPED = "\nFiles that may hold secrets are searched only when one is given as the path."


class GrepInput(ToolInput):
    pattern: str = Field(max_length=10_000)
    path: str = Field(default=".", description="File or folder to search")
    glob: str = Field(default="*", max_length=1000, description="Only files that match, such as *.py")
    context: int = Field(default=0, ge=0, description="Lines around each match")
    files_only: bool = False
    offset: int = Field(default=0, ge=0, le=100_000)
    # Models know these from other agents. They are accepted, but not offered, to keep each request small.
    before: SkipJsonSchema[int | None] = Field(default=None, ge=0)
    after: SkipJsonSchema[int | None] = Field(default=None, ge=0)
    limit: SkipJsonSchema[int] = Field(default=0, ge=0)

    @property
    def around(self) -> tuple[int, int]:
        """How many lines to show before each match, and after it."""
        return (
            self.context if self.before is None else self.before,
            self.context if self.after is None else self.after,
        )


class Grep(ReadOnlyPathTool[GrepInput]):
    name = "grep"
    description = (
        "Find lines that match a regular expression (RE2; start with (?i) to ignore case). "
        "Gives path:line:text. Skips ignored, binary and secret files."
    )
    input_type = GrepInput
    kind = "search_text"
    subject_argument = "pattern"

    async def prepare(self, input: GrepInput, permissions: Permissions) -> Action:
        self._loop = asyncio.get_running_loop()
        return await super().prepare(input, permissions)

    def _target(self, input: GrepInput) -> str:
        return input.path

    def _look(self, input: GrepInput, place: ResolvedPath, checkpoint: Checkpoint) -> ToolResult:
        search = _Search(input, checkpoint)
        unit = "lines" if any(input.around) and not input.files_only else "matches"
        if place.real.is_dir():
            folders = searched_folders(self.context.workspace, place, checkpoint)
            with closing(search.in_folders(place, folders, self._ripgrep(place))) as found:
                return ToolResult(text=listing(found, unit, input.offset, input.limit) or search.no_matches())
        # A secret that is named outright has been asked about.
        with open_regular(place.real) as file:
            if (view := view_of(place.real.name, file, checkpoint, to_search=True)) is None:
                raise ToolError(f"{place.label} is a binary file.")
            lines = search.in_file(place.label, view, file)
            return ToolResult(text=listing(lines, unit, input.offset, input.limit) or "No matches.")

    def _ripgrep(self, place: ResolvedPath) -> "Ripgrep | None":
        from agent_server.tools.builtin import ripgrep

        if not (program := ripgrep.find_ripgrep(self.context.workspace.root)):
            return None
        return ripgrep.Ripgrep(program, place.real, self.context.secret_variables, self._loop)


class _Search:
    def __init__(self, input: GrepInput, checkpoint: Checkpoint) -> None:
        self._input = input
        self._checkpoint = checkpoint
        self._regex: _Regexp[bytes] = compile_regex(input.pattern, within_lines=True)
        self._glob = None if input.glob.strip() in ("", "*") else FileGlob(input.glob.strip())
        self._passed_over = PassedOver()
        self._walked: list[tuple[str, SearchedFolder]] = []
        self._has_searched = False

    def in_folders(
        self, place: ResolvedPath, folders: Iterator[SearchedFolder], ripgrep: "Ripgrep | None"
    ) -> Generator[str, None, None]:
        wanted = self._wanted(place, folders)
        if not ripgrep:
            for folder in wanted:
                yield from self._in_folder(place, folder, folder.files)
            return
        answers = ripgrep.rule_out(wanted, self._input.pattern, self._input.glob.strip(), self._checkpoint)
        with closing(answers):
            for folder, names in answers:
                if names or not self._has_searched:
                    yield from self._in_folder(place, folder, names)

    def _wanted(self, place: ResolvedPath, folders: Iterator[SearchedFolder]) -> Iterator[SearchedFolder]:
        """The folders in which the glob may take a file."""
        for folder in folders:
            if folder.has_passed_over:
                self._walked.append((label(place, folder.prefix), folder._replace(files=[], below=[])))
            if not self._glob or any(
                self._glob.may_take_any(folder.files, prefix)
                for prefix in (folder.prefix, label(place, folder.prefix))
            ):
                yield folder

    def _in_folder(self, place: ResolvedPath, folder: SearchedFolder, names: Iterable[str]) -> Iterator[str]:
        labelled = label(place, folder.prefix)
        self._has_searched = self._has_searched or any(
            self._takes(folder.prefix + name, labelled + name) for name in folder.files
        )
        for name in names:
            self._checkpoint()
            if self._takes(folder.prefix + name, labelled + name):
                try:
                    yield from self._in_unnamed_file(place, folder.prefix + name, folder.real_path(name))
                except (OSError, WorkspaceError):
                    self._passed_over.add("Unreadable", label(place, folder.prefix + name))

    def in_file(self, shown_as: str, view: TextView, file: BinaryIO) -> Iterator[str]:
        if self._input.files_only:
            if next(matching_lines(self._regex, view.blocks(file), self._checkpoint), None):
                yield shown_as
            return
        start = file.tell()
        matches = matching_lines(self._regex, view.blocks(file), self._checkpoint)
        if not any(self._input.around):
            yield from (f"{shown_as}:{number}:{text}" for number, text in matches)
            return

        def blocks_again() -> Iterator[bytes]:
            file.seek(start)
            return view.blocks(file)

        enough = islice(matches, self._input.offset + MAX_LINES + 1)
        yield from with_context(shown_as, enough, blocks_again, self._input.around, self._checkpoint)

    def no_matches(self) -> str:
        for labelled, folder in self._walked:
            for kind, name in folder.passed_over():
                if name.endswith("/") or self._takes(folder.prefix + name, labelled + name):
                    self._passed_over.add(kind, labelled + name)
        text = self._passed_over.no_matches()
        if self._glob and not self._has_searched:
            return f"{text}\nNo file was searched, because none matches the glob."
        # To name the secrets that were skipped would tell which of them match.
        return text + _SECRETS_ARE_SKIPPED

    def _takes(self, relative: str, labelled: str) -> bool:
        """Models write a glob from the folder that is searched, or from the workspace."""
        return not self._glob or self._glob.takes(relative, labelled)

    def _in_unnamed_file(self, place: ResolvedPath, relative: str, real: str) -> Iterator[str]:
        # Nearly all files are short and have no match, so that is found out first, and cheaply.
        text = None if is_document(real, b"") else short_text(real)
        if text is not None and not self._regex.search(text):
            return
        if has_secret_name(relative) or has_secret_name(real):
            return
        with open_regular(real) as file:
            if is_binary(head := file.read(HEAD_BYTES)):
                if is_pdf(head):  # Extracting the text of every PDF would take too long.
                    self._passed_over.add("PDFs", label(place, relative))
                return
            file.seek(0)
            if view := view_of(PurePath(real).name, file, self._checkpoint, to_search=True):
                lines = self.in_file(label(place, relative), view, file)
                # Only a file that has a match is searched for keys.
                if (first := next(lines, None)) and not self._has_key(real, view):
                    yield from chain([first], lines)

    def _has_key(self, path: str, view: TextView) -> bool:
        if view.content is not None:
            return holds_secret(view.content) or (view.is_extracted and holds_secret(view.text or b""))
        with open_regular(path) as file:
            return file_holds_secret(file, self._checkpoint)
