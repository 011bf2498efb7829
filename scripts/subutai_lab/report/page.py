"""A report as one HTML file that needs no script, no font and no network."""

import base64
import itertools
import warnings
from html import escape
from importlib import resources

from .document import Caution, Chart, Report, Table
from .style import PAGE_WIDTH

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render_html(report: Report) -> str:
    sections = [section for section in report.sections if section.blocks]
    figures, tables = itertools.count(1), itertools.count(1)
    # A reader may jump to a figure, or cut it out with its caption.
    reminder = ' <b class="reminder">Mind the warnings on this page.</b>' if report.warnings else ""
    body = []
    for number, section in enumerate(sections, 1):
        body.append(f'<h2 id="section-{number}">{escape(section.title)}</h2>')
        for block in section.blocks:
            if isinstance(block, Chart):
                body.append(_chart(block, next(figures), reminder))
            elif isinstance(block, Table):
                body.append(_table(block, next(tables), reminder))
            elif isinstance(block, Caution):
                body.append(f'<p class="caution">{escape(block.text)}</p>')
            else:
                body.append(f"<p>{escape(block)}</p>")
    links = [
        f'<a href="#section-{number}">{escape(section.title)}</a>'
        for number, section in enumerate(sections, 1)
    ]
    style_sheet = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{escape(report.title)}</title>",
            f"<style>\n{style_sheet}</style>\n</head>\n<body>",
            f"<header><h1>{escape(report.title)}</h1><p>{escape(report.subtitle)}</p>",
            f"<nav>{' '.join(links)}</nav></header>",
            *body,
            "</body>\n</html>\n",
        ]
    )


def _chart(chart: Chart, number: int, reminder: str) -> str:
    with warnings.catch_warnings():
        # The browser draws the text, and has fonts for more scripts than matplotlib has.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        image = base64.b64encode(chart.encode("svg")).decode()
    return (
        f'<figure id="figure-{escape(chart.name)}">'
        f'<img alt="{escape(chart.name)}" style="width:{100 * chart.width / PAGE_WIDTH:.0f}%"'
        f' src="data:image/svg+xml;base64,{image}">\n'
        f"<figcaption><b>Figure {number}.</b> {escape(chart.caption)}{reminder}"
        "</figcaption></figure>"
    )


def _table(table: Table, number: int, reminder: str) -> str:
    classes = [' class="number"' if right else "" for right in table.right_aligned()]

    def row(tag: str, cells: list[str]) -> str:
        parts = (
            f"<{tag}{c}>{escape(text)}</{tag}>" for c, text in zip(classes, cells, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>\n"

    caption = f"<b>Table {number}.</b> {escape(table.caption)}{reminder}"
    grid = (
        f'<div class="scroll"><table><thead>{row("th", table.headings())}</thead>\n'
        f"<tbody>{''.join(row('td', cells) for cells in table.cells())}</tbody></table></div>"
    )
    outer, inner = ("details", "summary") if table.folded else ("figure", "figcaption")
    return f'<{outer} id="table-{escape(table.name)}"><{inner}>{caption}</{inner}>{grid}</{outer}>'
