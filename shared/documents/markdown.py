"""Markdown as blocks, by way of HTML: CommonMark, tables, footnotes, definition lists and front matter."""

import html
import re

from lxml.html.defs import tags
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from shared.documents.blocks import Block, Role, tidy
from shared.documents.html import html_blocks
from shared.errors import Invalid

_MAX_NESTING = 100
_PARSER = (
    MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING})
    .enable(["table", "strikethrough"])
    .use(front_matter_plugin)
    .use(deflist_plugin)
    .use(footnote_plugin)
)

_CODE = r"(?P<code>^(?P<fence>```|~~~)(?s:.*?)(?:^(?P=fence)|\Z)|`[^`\n]+`)"
# Jekyll sites are written in kramdown, which has attribute lists, end marks, and Markdown inside HTML.
_KRAMDOWN = re.compile(
    rf"""{_CODE}|\{{:[^{{}}\n]*\}}|^\^$|(?P<opening>markdown=["']1["']>$|^</div>$)""", re.M
)
# CommonMark leaves **term(word)**은 unparsed, because a letter follows the closing mark.
_KOREAN_BOLD = re.compile(rf"{_CODE}|\*\*(?P<bold>[^*\s][^*\n]{{0,200}}[)\]\"'”’])\*\*(?=[가-힣])", re.M)
_TITLE = re.compile(r"^title:[ \t]*(.+)$", re.M)
_TAG = re.compile(r"</?([A-Za-z]\w*)[\s/>]")
_KNOWN_TAGS = tags | {"main", "details", "summary", "mark"}


def markdown_blocks(text: str) -> list[Block]:
    text = _KRAMDOWN.sub(lambda m: m["code"] or (f"{m['opening']}\n" if m["opening"] else ""), text)
    text = _KOREAN_BOLD.sub(lambda m: m["code"] or f"<b>{m['bold']}</b>", text)
    environment: dict[str, object] = {}
    tokens = _PARSER.parse(text, environment)
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):
        raise Invalid(f"The file nests lists or quotations over {_MAX_NESTING // 2 - 1} deep.")
    for token in tokens:
        if "<math" not in token.content:
            _keep_unknown_tags(token.children or [])
    return [*_title(tokens), *html_blocks(_PARSER.renderer.render(tokens, _PARSER.options, environment))]


def _title(tokens: list[Token]) -> list[Block]:
    match = tokens and tokens[0].type == "front_matter" and _TITLE.search(tokens[0].content)
    return [Block(Role.HEADING, tidy(match[1]).strip("\"'"), 1)] if match else []


def _keep_unknown_tags(tokens: list[Token]) -> None:
    """An author who writes List<String> means the words, not a tag."""
    for token in tokens:
        if token.type == "html_inline" and (tag := _TAG.match(token.content)) and tag[1] not in _KNOWN_TAGS:
            token.content = html.escape(token.content)
