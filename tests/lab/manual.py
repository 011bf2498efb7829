"""The README and the pages of docs/, taken apart into code, tables, links and anchors."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from helpers import ROOT


@dataclass(frozen=True)
class Block:
    """Code on lines of its own. Its fence may name a language, and a file as in title="heat.c"."""

    line: int
    language: str
    file_name: str | None
    source: str | None
    text: str

    @classmethod
    def of(cls, token):
        named = dict(re.findall(r'(\w+)="([^"]+)"', token.info))
        language = token.info.split(" ")[0]
        return cls(token.map[0] + 1, language, named.get("title"), named.get("from"), token.content)

    @property
    def commands(self):
        """Each shell command, with the lines of output that a console block shows for it."""
        joined = self.text.replace("\\\n", "")
        if self.language == "sh":
            return [(line, []) for line in joined.splitlines()]
        if self.language != "console":
            return []
        before, *parts = re.split(r"(?m)^\$ ", joined)
        assert not before, f"line {self.line}: a console block must start with '$ '"
        return [(command, shown) for command, *shown in map(str.splitlines, parts)]


class Page:
    def __init__(self, path: Path):
        self.path = path
        tokens = MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))
        inline = [child for token in tokens for child in token.children or ()]
        self.blocks = [Block.of(token) for token in tokens if token.type in ("fence", "code_block")]
        self.code_spans = [child.content for child in inline if child.type == "code_inline"]
        self.links = _links(inline)
        self.links_in_tables = _links(
            child for cell in _contents(tokens, "td_open") for child in cell.children
        )
        self.tables = list(_tables(tokens))
        self.anchors = set(_anchors(_contents(tokens, "heading_open")))


def _contents(tokens, opening):
    return [tokens[index + 1] for index, token in enumerate(tokens) if token.type == opening]


def _tables(tokens):
    """Each table as a list of rows, and each row as a map from the column's heading to the cell."""
    rows = []
    for index, token in enumerate(tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            rows[-1].append(tokens[index + 1].content)
        elif token.type == "table_close":
            headings, *body = rows
            yield [dict(zip(headings, cells, strict=True)) for cells in body]
            rows = []


def _links(inline):
    return [link for child in inline if (link := child.attrGet("href") or child.attrGet("src"))]


def _anchors(headings):
    """As GitHub names them."""
    seen = Counter()
    for heading in headings:
        words = "".join(child.content for child in heading.children)
        name = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


DOCS = sorted(ROOT.glob("docs/**/*.md"))
_OTHERS = [ROOT / "traces/data/README.md", *sorted(ROOT.glob("studies/*.md"))]
PAGES = [Page(path) for path in (ROOT / "README.md", *DOCS, *_OTHERS)]
