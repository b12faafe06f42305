"""Checks an exact match for the two ways in which replacing it as typed would be a wrong change."""

import re
from collections.abc import Sequence
from typing import Literal

from agent_server.lazy_regex import lazy_regex
from agent_server.workspace.editing.folding import indentation

_WORD = lazy_regex(r"\w")
_ONE_WORD = lazy_regex(r"\w\w")
_NEXT_FILLED_LINE = lazy_regex(r"\s*\n([ \t]*)(\S)")
_OPENS_BLOCK = lazy_regex(r"(?:[:{(\[]|\b(?:then|do)|^(?:if|for|while) \(.*\))(?:\s+(?:#|//).*)?\s*$")
# A comment can start like a preprocessor's condition, and a variable can be named like a keyword.
_LEAVES_BLOCK = lazy_regex(
    r"[)\]}]|</|#(?:if|el|endif)|#\s+(?:ifn?def|endif|else\s*$|(?:el)?if\s*(?:defined|[!(\d]|[A-Z_]{2}))"
    r"|(?:else|elif|except|finally|(?:end|fi|done|esac)(?![.(\[]))\b(?!\s*[-+:|]?=)"
)
# Prose can end in "then" or "do", and a whole statement can follow its condition on one line.
_DOUBTFUL_OPENER = lazy_regex(
    r"(?!(?:if|elif|elseif|for|while|until) ).* (?:then|do)\s*$|(?:if|for|while) \(.*\) \w.*\)\s*$"
)
_GAP = lazy_regex(r"(?<=\S) {2,}")
_STATEMENT = lazy_regex(r"(?:if|elif|for|while|with|def|class|async|except) |(?:try|else|finally):")
_LIST_ITEM = lazy_regex(r"(?:[-*+]|\d+\.) ")
_DEFINITION = lazy_regex(
    r"@|##+ |#?\[\w|if __name__|(?:async def|def|class|func|function|fn|pub|impl|export|type|module)\b"
)
_NESTABLE = lazy_regex(r"@|(?:async def|def|class) ")
_UNFINISHED = lazy_regex(r"(?:[:=]|: [|>]-?|^- \||\bwhere|(?<!, )\\)\s*$")
_FIELD = lazy_regex(r":\w[^:]*: ")
_CONTINUATION = lazy_regex(r"\s*(?:\.\w|[?:+] |\|\||&&|(?:and|or) )")
_LONG_STRING = lazy_regex(r"\"\"\"|'''|<<[-~]?['\"]?[A-Z]|\\$", re.MULTILINE)
_STEPS = (2, 3, 4, 8)
_LOOKED_BACK_CHARS = 100_000


def start_if_made(text: str, start: int, old: str, new: str) -> int | None:
    """An edit that only adds leaves its old text standing. Return where its new text stands around that."""
    if (lead := new.find(old)) < 0 or lead > start or not text.startswith(new, start - lead):
        return None
    before, after = new[:lead], new[lead + len(old) :]
    if not _WORD.search(before + after):  # A second bracket or blank line may well be meant.
        return None
    for added, edge in ((before, start - lead), (after, start - lead + len(new))):
        if added and 0 < edge < len(text):
            around = text[edge - 1 : edge + 1]
            if "\n" not in around if "\n" in added else _ONE_WORD.match(around):
                return None
    return start - lead


def added_lines_depth(text: str, start: int, old: str, new: str) -> Literal["file", "line", "unclear"]:
    """Say whether the lines that are added to one line count their depth from the file's margin or from it.

    The question arises when that line was typed with less than its indentation.
    """
    missing = text[text.rfind("\n", 0, start) + 1 : start]
    lines = new.strip("\n").split("\n")
    later = [line for line in lines[1:] if line.strip()]
    if not (missing.isspace() and old.strip() and later) or "\n" in old.strip() or old[0] == "\n":
        return "file"
    depth = missing + indentation(old)
    opens = bool(_OPENS_BLOCK.search(lines[0]))
    if indentation(old):
        return "file" if indentation(later[0]) == depth and not opens else "line"
    end = start + len(old.rstrip())
    if text[end:].partition("\n")[0].strip():
        return "file"
    following = _NEXT_FILLED_LINE.match(text, end)
    block_goes_on = bool(following and following[1].startswith(depth))
    found = _depth_from_bare_line(old.strip(), lines, depth, block_goes_on)
    if found == "file" and _may_count_from_line(text[:start], old.strip(), lines, following):
        return "unclear"
    # To indent the lines of a string would change its value.
    has_string = _LONG_STRING.search(new) or any(line.count("`") % 2 for line in lines)
    return "unclear" if found == "line" and has_string else found


def _depth_from_bare_line(
    old: str, lines: Sequence[str], depth: str, block_goes_on: bool
) -> Literal["file", "line", "unclear"]:
    later = [line for line in lines[1:] if line.strip()]
    again = [indentation(line) for line in later if line.strip() == old and lines[0].strip() != old]
    outer = next((index for index, line in enumerate(lines) if index and line[:1].strip()), None)
    # A block's first line is deeper than the line that opens it. After a label or a key, it need not be.
    inside = _width(indentation(lines[1])) if lines[1].strip() and _OPENS_BLOCK.search(lines[0]) else 0
    may_be_label = lines[0].rstrip().endswith(":") and not _STATEMENT.match(lines[0])
    if inside and inside + may_be_label <= _width(depth):
        return "unclear" if inside == _width(depth) and _DOUBTFUL_OPENER.match(lines[0]) else "line"
    if again == [""]:
        return "line"
    if outer is None or (_LIST_ITEM.match(lines[outer]) and not _LIST_ITEM.match(old)):
        return "file"
    if _LEAVES_BLOCK.match(lines[outer]) and lines[outer].strip() != old:
        return "file"
    if block_goes_on and not indentation(later[-1]) and not _OPENS_BLOCK.search(later[-1]):
        return "line"
    # After a blank line, a line at the margin starts the next definition.
    return "unclear" if lines[outer - 1].strip() else "file"


def _may_count_from_line(above: str, old: str, lines: Sequence[str], following: re.Match[str] | None) -> bool:
    """Whether lines that make sense as typed would make as much sense with the first line's indentation."""
    later = [line for line in lines[1:] if line.strip()]
    levels = _open_levels(above)
    first, typed, margin = lines[0], _width(indentation(later[0])), levels[0]
    outer = next((line for line in later if _width(indentation(line)) < margin), None)
    if outer is not None and not indentation(outer) and not _LEAVES_BLOCK.match(outer):
        is_inside = bool(following and (following[1] or following[2] in ")]}"))
        if _LIST_ITEM.match(outer) and not _LIST_ITEM.match(old):
            return bool(following and following[1] and _LIST_ITEM.match(following.string, following.start(2)))
        code = next(
            (line for line in later[later.index(outer) :] if not line.startswith(("# ", "//"))), outer
        )
        # One blank line is also what comes before a nested function.
        may_be_nested = _NESTABLE.match(code) and "\n\n\n" not in "\n".join(lines)
        return is_inside or bool(may_be_nested) or not _DEFINITION.match(code)
    if not (typed and lines[1].strip()) or _LEAVES_BLOCK.match(later[0].lstrip()):
        return False
    brackets = _open_brackets(first)
    columns = (*brackets, *_text_columns(first))
    if first.startswith("/*") and later[0].lstrip().startswith("*"):
        columns = (*columns, 1)  # A block comment's stars line up.
    if typed > margin:
        # The line is deeper on either reading. It stays only if the file's margin alone explains how deep.
        return typed in columns or typed - margin not in (*columns, *_STEPS)
    if typed == margin and (later[0].strip() == old or later[0].split()[:1] == first.split()[:1]):
        return False
    is_field_text = _FIELD.match(first) and not later[0].lstrip().startswith(":")
    goes_on = brackets or is_field_text or _UNFINISHED.search(first) or _CONTINUATION.match(later[0])
    return typed not in levels or typed in columns or bool(goes_on)


def _open_levels(above: str) -> list[int]:
    """Return the depth at which `above` ends, and then that of each block around it."""
    *earlier, last = above[-_LOOKED_BACK_CHARS:].split("\n")
    levels = [_width(last)]
    for line in reversed(earlier):
        if line.strip() and (width := _width(indentation(line))) < levels[-1]:
            levels.append(width)
    return levels


def _open_brackets(line: str) -> list[int]:
    """Return the column after each bracket that the line leaves open."""
    columns = []
    for column, character in enumerate(line, 1):
        if character in "([{":
            columns.append(column)
        elif character in ")]}" and columns:
            columns.pop()
    return columns


def _text_columns(line: str) -> list[int]:
    """Return where the text starts after a list's marker, a docstring's field, or a gap in a table."""
    marks = (_LIST_ITEM.match(line), _FIELD.match(line), *_GAP.finditer(line))
    return [mark.end() for mark in marks if mark]


def _width(indent: str) -> int:
    return len(indent.expandtabs(4))
