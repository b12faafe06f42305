"""The places in the transcript that the keyboard steps through: rows, code and links."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from PySide6.QtGui import QTextBlock, QTextDocument

from host.desktop.transcript.drawing.backdrop import shape_of
from host.desktop.transcript.drawing.document import RowDocument, RowPosition


class FocusStop(NamedTuple):
    """A whole block or, with a `link`, `length` characters of one."""

    place: RowPosition
    length: int = 0
    link: str = ""


def next_stop(
    document: QTextDocument, rows: RowDocument, start: FocusStop, forward: bool
) -> FocusStop | None:
    block = document.findBlock(rows.position_of(start.place) or 0)
    while block.isValid():
        beyond = [stop for stop in _stops(block, rows) if (stop > start if forward else stop < start)]
        if beyond:
            return min(beyond) if forward else max(beyond)
        block = block.next() if forward else block.previous()
    return None


def _stops(block: QTextBlock, rows: RowDocument) -> Iterator[FocusStop]:
    if not (place := rows.place_of(block.position())) or not place[1]:
        return
    row_id, offset = place
    shape = shape_of(block)
    links = []
    for link, group in groupby(block.textFormats(), lambda run: run.format.anchorHref()):
        runs = list(group)
        if link:
            links.append(FocusStop((row_id, offset + runs[0].start), sum(run.length for run in runs), link))
    only_a_link = bool(links) and links[0].length == block.length() - 1
    if (offset == 1 and not only_a_link) or shape.fold or (shape.panel == "code" and shape.opens_panel):
        yield FocusStop(place)
    yield from links
