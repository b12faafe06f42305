"""How the rows of the tools that reach beyond the workspace read."""

import tests.support.window  # noqa: F401 (skips without Qt's libraries)

# isort: split
from host.desktop.transcript.content.blocks import text_of
from host.desktop.transcript.content.rows import RowLayout
from protocol.state import Row
from tests.support.tools import detail_of


def opened(name, subject, text=""):
    tool = detail_of(name, subject, text)
    layout = RowLayout(Row(id=(1, 0), turn_id="t", kind="tool", text=text, tool=tool))
    layout.opened = True
    return layout.blocks()


def test_each_has_its_own_words_and_icon():
    for name, subject, icon, words in (
        ("web_fetch", "https://example.com", "globe", "Fetch  https://example.com"),
        ("todo", "1/3", "plan", "Update the plan  1/3"),
        ("task", "Scout", "subagent", "Subagent  Scout"),
        ("mcp__docs__look_up", "{}", "plug", "docs · look_up  {}"),
        ("read", "/skills/release/SKILL.md", "book", "Skill  release"),
        ("read", "C:\\skills\\release\\SKILL.md", "book", "Skill  release"),
    ):
        head = opened(name, subject)[0]
        assert (head.icon, text_of(head)) == (icon, words)


def test_the_sources_of_a_search_are_links_that_name_their_site():
    listed = "- Bank: log in: https://bank.example@other.example/a\n- A file: file:///etc/passwd"
    blocks = opened("web_search", "banks", f"Two were found.\n\nSources:\n{listed}")
    assert list(map(text_of, blocks[1:])) == ["Two were found.", "Bank: log in  other.example"]
    links = [span.style.link for block in blocks for span in block.spans if span.style.link]
    assert links == ["https://bank.example@other.example/a"]
