"""Turns source code, diffs and command output into styled lines, with hidden characters spelled out."""

import re
from collections.abc import Hashable
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING

from host.desktop.look import tokens as t
from host.desktop.transcript.content.blocks import Style, TextLine, TextSpan

if TYPE_CHECKING:
    from pygments.lexer import Lexer

CODE = Style(size=t.TEXT_CODE, mono=True)
HIGHLIGHT_LIMIT = 40_000  # Highlighting more characters than this would stall the window.

# Unicode counts these as letters and marks, yet they draw nothing.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_SPELLED = re.compile(r"<U\+(\w+)>")
_INKS: tuple[tuple[str, t.Ink], ...] = (
    ("Token.Comment", "faint"),
    ("Token.Keyword", "keyword"),
    ("Token.Operator.Word", "keyword"),
    ("Token.Literal.String", "string"),
    ("Token.Literal", "warning"),
    ("Token.Name.Function", "name"),
    ("Token.Name.Class", "name"),
    ("Token.Name.Builtin", "name"),
    ("Token.Name.Decorator", "name"),
    ("Token.Name.Tag", "name"),
    ("Token.Generic.Inserted", "good"),
    ("Token.Generic.Deleted", "danger"),
)


def revealed(text: str, style: Style = CODE) -> tuple[TextSpan, ...]:
    """Spell out whatever could hide or reorder text, so that what is read is what runs."""
    if text.replace("\t", " ").isprintable() and not _BLANK.search(text):
        return (TextSpan(text, style),)
    marked = style._replace(ink="danger", bold=True, spelled=True)
    return tuple(
        TextSpan("".join(f"<U+{ord(each):04X}>" for each in run), marked)
        if hidden
        else TextSpan("".join(run), style)
        for hidden, run in groupby(text, _is_hidden)
    )


_token = lru_cache(maxsize=512)(revealed)  # Source code repeats itself, and sharing its spans saves memory.


def revealed_text(text: str) -> str:
    return "".join(span.text for span in revealed(text))


def source_of(lines: list[TextLine]) -> str:
    """Return the original text of the lines, with its hidden characters back in place."""
    pieces = []
    for index, line in enumerate(lines):
        pieces.append("\n" if index and not line.joined else "")
        pieces += [
            _SPELLED.sub(lambda code: chr(int(code[1], 16)), text) if style.spelled else text
            for text, style in line.spans
        ]
    return "".join(pieces)


def _is_hidden(character: str) -> bool:
    return character != "\t" and (not character.isprintable() or bool(_BLANK.match(character)))


def plain_lines(text: str, style: Style = CODE) -> list[TextLine]:
    return [TextLine(revealed(line, style)) for line in text.split("\n")]


def diff_body(diff: str) -> list[str]:
    """Return a diff's lines, without the two that name the file."""
    lines = diff.removesuffix("\n").split("\n")
    return lines[2:] if [line[:4] for line in lines[:2]] == ["--- ", "+++ "] else lines


def diff_lines(lines: list[str]) -> list[TextLine]:
    inks: dict[str, t.Ink] = {"+": "good", "-": "danger", "@": "faint", "\\": "faint"}
    tints = {"+": "good_tint", "-": "danger_tint"}
    return [
        TextLine(revealed(line, CODE._replace(ink=inks.get(line[:1], "muted"))), tint=tints.get(line[:1], ""))
        for line in lines
    ]


def language_of(path: str) -> str:
    return _languages().get("*." + path.rpartition(".")[2].lower(), "")


def source_lines(source: str, language: str) -> list[TextLine]:
    lexer = _lexer(language) if language and len(source) <= HIGHLIGHT_LIMIT else None
    if not lexer:
        return plain_lines(source)
    tokens = [(_style(kind), text) for _, kind, text in lexer.get_tokens_unprocessed(source + "\n")]
    if "".join(text for _, text in tokens) != source + "\n":  # A few lexers drop what they do not understand.
        return plain_lines(source)
    lines: list[list[TextSpan]] = [[]]
    for style, run in groupby(tokens, lambda token: token[0]):
        for index, piece in enumerate("".join(text for _, text in run).split("\n")):
            if index:
                lines.append([])
            lines[-1] += _token(piece, style) if piece else ()
    return [TextLine(tuple(spans) or revealed("")) for spans in lines[:-1]]


@lru_cache(maxsize=256)
def _style(kind: Hashable) -> Style:
    return CODE._replace(ink=next((ink for prefix, ink in _INKS if str(kind).startswith(prefix)), "text"))


@cache
def _languages() -> dict[str, str]:
    """Map aliases and file patterns to lexers.

    Asked for one that it lacks, Pygments would search every package.
    """
    from pygments.lexers import get_all_lexers

    known = [(aliases, patterns) for _, aliases, patterns, _ in get_all_lexers(plugins=False) if aliases]
    by_pattern = {pattern: aliases[0] for aliases, patterns in reversed(known) for pattern in patterns}
    by_alias = {key: aliases[0] for aliases, _ in known for each in aliases for key in (each, f"*.{each}")}
    return by_pattern | by_alias


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name

    name = _languages().get(language) or language_of(language)
    return get_lexer_by_name(name) if name else None
