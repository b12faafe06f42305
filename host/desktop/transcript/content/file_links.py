"""Finds the places in text that name a file, and makes them links to the file viewer.

Such a link only ever shows a file, so it is safe to make one from anything that a model or a command wrote.
"""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from host.desktop.transcript.content.blocks import OPEN_FILE, TextSpan

_LINE = r"(?::|#L)(\d{1,7})(?:[-:C]L?\d{1,7}){0,2}"
_IN_TEXT = re.compile(rf"(?<![\w./@+:\\-])((?:[A-Z]:)?[\w./@+\\-]{{1,260}}){_LINE}\b", re.ASCII)
_TARGET = re.compile(rf"(.{{1,1000}}?)(?:{_LINE}|#[^/]*)?")
_SUFFIX = re.compile(r"[^/\\]\.[A-Za-z]\w{0,9}\Z")
_HOST = re.compile(r"[^/]*\.(com|org|net|io|dev|app|ai|cn|local|internal)(/|\Z)")
_FOREIGN = re.compile(r"[A-Za-z][\w+.-]+:|[/\\]{2}|#")  # This is an address, a network share or an anchor.


def link_to(path: str, line: int | str | None = 0) -> str:
    return f"{OPEN_FILE}{line or 0}:{path}"


def place_of(link: str) -> tuple[str, int]:
    """Return a link's path, and its line or else 0."""
    line, _, path = link.removeprefix(OPEN_FILE).partition(":")
    return path, int(line)


def link_for_target(target: str) -> str:
    """Return the link for the target of a Markdown link, or "" if that is no file."""
    found = _TARGET.fullmatch(unquote(target).removeprefix("file://"))
    return (
        link_to(found[1], found[2])
        if found and found[1].isprintable() and not _FOREIGN.match(found[1])
        else ""
    )


def code_with_links(spans: tuple[TextSpan, ...]) -> list[TextSpan]:
    """Inline code that is wholly a path needs no line, if it has a folder."""
    found = _TARGET.fullmatch(spans[0].text) if len(spans) == 1 and not spans[0].style.link else None
    if (
        found
        and re.fullmatch(r"[\w./@+-]+", found[1])
        and (found[2] or "/" in found[1])
        and _is_a_file(found[1])
    ):
        return [
            TextSpan(spans[0].text, spans[0].style._replace(link=link_to(found[1], found[2]), ink="accent"))
        ]
    return with_links(spans)


def with_links(spans: Iterable[TextSpan]) -> list[TextSpan]:
    """Make each `path:line` a link."""
    linked = []
    for text, style in spans:
        end = 0
        for found in () if style.link else _IN_TEXT.finditer(text):
            if _is_a_file(found[1]):
                link = style._replace(link=link_to(found[1], found[2]), ink="accent")
                linked += [TextSpan(text[end : found.start()], style)] * (found.start() > end)
                linked.append(TextSpan(found[0], link))
                end = found.end()
        if not end or text[end:]:
            linked.append(TextSpan(text[end:], style))
    return linked


def _is_a_file(path: str) -> bool:
    return bool(_SUFFIX.search(path)) and not (_HOST.match(path) or _FOREIGN.match(path))
