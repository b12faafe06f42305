"""Cuts Markdown into short pieces that parse on their own, so that no step's cost depends on its length.

A piece starts with a made-up `lead` that opens again the lists, quotes, fence or table that it lies in.
Where a cut falls depends only on the text up to the piece's end, so text reads the same however it arrived.
"""

import re
from bisect import bisect_right
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

PIECE = 1000  # A piece has about this many characters.
PATIENT_PIECE = 4 * PIECE  # A piece may grow this long to avoid a cut that the reader would see.
FILLER = "\ue000"  # This ends a lead that stops in the middle of a line.

_LONGEST_PIECE = 32 * PIECE  # This limits what cannot be cut, such as one row of a table.
_DECISIVE_LENGTH = 40  # This much of a line shows what it starts. Before that, "2" may yet become "2.".
_LINE_END = re.compile(r"\r\n|\r|\n")
_MARKER = r"[ \t]*(?:>|[-+*]|\d{1,9}[.)])"
_CONTAINERS = ("list_item", "blockquote")
_LEAVES = ("paragraph_open", "heading_open", "fence", "code_block", "hr", "table_open")
_STARTS = (*_LEAVES, "list_item_open", "blockquote_open", "bullet_list_open", "ordered_list_open")
_BREAKS = (re.compile(r"(?=\r\n)|(?<!\r)(?=\n)"), re.compile(r"[.!?] |[。！？]"), re.compile(" "))


class PieceStart(NamedTuple):
    """Where a piece begins, and what is open there."""

    at: int = 0
    lead: str = ""
    # These are the depth and number of each open item of a numbered list.
    numbers: tuple[tuple[int, int], ...] = ()
    inside: bool = False  # If true, it continues a paragraph, code block or table of the previous piece.

    @property
    def lead_lines(self) -> int:
        return self.lead.count("\n")


class Piece(NamedTuple):
    tokens: "list[Token]"  # Their inline text is not yet parsed.
    next: PieceStart | None  # This is None at the end of the text, which may still change.


def piece_at(text: str, start: PieceStart) -> Piece:
    size = PIECE
    while True:
        cutter = _PieceCutter(start, text[start.at : start.at + size])
        if piece := cutter.cut_between_blocks():
            return piece
        if start.at + size >= len(text):
            return Piece(cutter.tokens, None)
        if piece := cutter.cut_inside_block(may_show=size >= PATIENT_PIECE):
            return piece
        if size >= _LONGEST_PIECE:
            return Piece(cutter.tokens, PieceStart(start.at + size))
        size *= 2


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # A link definition would change text that is long settled, and would itself vanish.
    parser = MarkdownIt("js-default").disable("reference")
    parser.core.ruler.enableOnly(["normalize", "block"])
    return parser


def _parse(source: str, start: PieceStart) -> "list[Token]":
    tokens = _parser().parse(source)
    carried, numbers = dict(start.numbers), {}
    for token in tokens:
        if token.type == "ordered_list_open":
            numbers[token.level + 1] = carried.pop(token.level + 1, int(token.attrs.get("start", 1)))
        elif token.type == "list_item_open" and token.info:
            token.meta["number"] = numbers[token.level]
            numbers[token.level] += 1
    return tokens


def first_line(token: "Token") -> int:
    assert token.map
    return token.map[0]


class _PieceCutter:
    def __init__(self, start: PieceStart, text: str) -> None:
        self._start = start
        self._source = start.lead + text
        # These are the offsets at which the lines start.
        self._lines = [0, *(end.end() for end in _LINE_END.finditer(self._source))]
        self.tokens = _parse(self._source, start)

    def cut_between_blocks(self) -> Piece | None:
        cut, seen = 0, self._start.lead_lines
        found = False
        for index, token in enumerate(self.tokens):
            if token.type in _STARTS and (line := first_line(token)) > seen:
                seen = line
                if self._is_certain(token) and self.tokens[index - 1].type != "list_item_open":
                    cut, found = index, True
        if not found:
            return None
        around, token = self._around(cut), self.tokens[cut]
        line = first_line(token)
        following = self._next(self._lines[line], self._reopen(around, line), [*around, token])
        return Piece(self.tokens[:cut], following)

    def cut_inside_block(self, may_show: bool) -> Piece | None:
        index = max((n for n, token in enumerate(self.tokens) if token.type in _LEAVES), default=None)
        if index is None:
            return None
        leaf, around = self.tokens[index], self._around(index)
        assert leaf.map
        first, end = leaf.map
        if end < len(self._lines) - 1:  # The block has ended.
            return None
        earliest = max(self._lines[first], len(self._start.lead)) + PIECE // 4
        opening = self._markers(around, first, r"[ \t]*")
        match leaf.type:
            case "paragraph_open" if may_show:
                at, lead = self._pause_after(earliest), opening + FILLER
            case "table_open":
                at, lead = self._lines[end - 1], self._line(first) + self._line(first + 1)
                if end - first < 4:
                    return None
            case "fence" | "code_block":
                at = self._code_line_after(earliest, end, may_show)
                lead = self._line(first) if leaf.type == "fence" else ""
                if not at:
                    at = len(self._source) - _DECISIVE_LENGTH
                    if self._lines[-1] > at or not may_show:
                        return None
                    lead += re.sub(r"[^\s>]", " ", opening) + FILLER
            case _:
                return None
        if at < earliest:
            return None
        following = self._next(at, self._reopen(around, first) + lead, around)._replace(inside=True)
        tokens = _parse(self._source[:at], self._start)
        if leaf.type == "paragraph_open" and self._source[at - 1] == " ":
            tokens[index + 1].content += " "
        return Piece(tokens, following)

    def _is_certain(self, token: "Token") -> bool:
        line = first_line(token) + (token.type == "table_open")
        if line + 1 < len(self._lines):
            return True
        return token.type == "paragraph_open" and len(self._line(line).strip()) >= _DECISIVE_LENGTH

    def _pause_after(self, earliest: int) -> int:
        latest = len(self._source) - _DECISIVE_LENGTH
        for pattern in _BREAKS:
            if ends := [found.end() for found in pattern.finditer(self._source, earliest, latest)]:
                return ends[-1]
        return latest

    def _code_line_after(self, earliest: int, end: int, may_show: bool) -> int:
        """Find a line of code to cut at.

        Each piece is coloured alone, so avoid multi-line strings and comments.
        """
        starts = self._lines[bisect_right(self._lines, earliest) : end - 1]
        for at in reversed(starts):
            code = self._source[len(self._start.lead) : at].replace("```", "")
            paired = not any(code.count(quote) % 2 for quote in ('"""', "'''", "`"))
            if paired and code.rfind("/*") <= code.rfind("*/"):
                return at
        return starts[-1] if starts and may_show else 0

    def _around(self, index: int) -> "list[Token]":
        around: list[Token] = []
        for token in self.tokens[:index]:
            if token.type.startswith(_CONTAINERS):
                around = [*around, token] if token.nesting > 0 else around[:-1]
        return around

    def _reopen(self, around: "list[Token]", before: int) -> str:
        """Return Markdown that reopens each container.

        Each holds an empty heading, which ends with its line.
        """
        lines = sorted({line for token in around if (line := first_line(token)) < before})
        markers = (self._markers(around, line, r"(?:[ \t]{1,4}(?![ \t]))?") for line in lines)
        return "".join(each + ("#\n" if each[-1:].isspace() else " #\n") for each in markers)

    def _markers(self, around: "list[Token]", line: int, space: str) -> str:
        count = sum(
            first_line(token) == line or (token.tag == "blockquote" and first_line(token) < line)
            for token in around
        )
        found = re.match(f"(?:{_MARKER}){{0,{count}}}{space}", self._line(line))
        return found[0] if found else ""

    def _line(self, number: int) -> str:
        end = self._lines[number + 1] if number + 1 < len(self._lines) else None
        return self._source[self._lines[number] : end].rstrip("\r\n") + "\n"

    def _next(self, at: int, lead: str, open_tokens: "list[Token]") -> PieceStart:
        numbers = tuple((each.level, each.meta["number"]) for each in open_tokens if "number" in each.meta)
        return PieceStart(self._start.at + at - len(self._start.lead), lead, numbers)
