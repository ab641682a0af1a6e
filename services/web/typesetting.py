"""A question's text as HTML: Markdown's code marks, and the TeX that Moodle and Anki typeset."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

_MARKED = re.compile(
    r"\n*^```[^`\n]*\n(?P<block>(?s:.*?))(?:\n```[ \t]*$\n*|\Z)"
    r"|(?<!`)`(?P<code>[^`\n]+)`(?!`)"
    r"|\\\((?P<round>.{1,500}?)\\\)|\\\[(?P<square>.{1,500}?)\\\]|\$\$(?P<dollars>[^$]{1,500})\$\$",
    re.MULTILINE,
)
# A few nested macros would expand to more than fits in memory.
_MACRO = re.compile(r"\\(?:def|newcommand|newenvironment|Declare)")
# TeX can also ask for links, classes and styles.
_ATTRIBUTES = frozenset(
    "accent fence form linethickness lspace mathvariant movablelimits rspace stretchy width".split()
)


def typeset(text: str) -> Markup:
    parts, done = [], 0
    for match in _MARKED.finditer(text):
        parts += [text[done : match.start()], _marked(match)]
        done = match.end()
    return Markup().join([*parts, text[done:]])


def _marked(match: re.Match[str]) -> str:
    kind = match.lastgroup or ""
    if kind in ("block", "code"):
        return Markup('<code class="{}">{}</code>').format(kind, match[kind])
    try:
        return match[0] if _MACRO.search(match[0]) else _mathml(convert_to_element(match[kind]))
    except Exception:  # latex2mathml has no common class for its errors. Faulty TeX is shown as typed.
        return match[0]


def _mathml(element: Element) -> Markup:
    """The library's own serialiser leaves the text unescaped."""
    kept = ((name, value) for name, value in element.attrib.items() if name in _ATTRIBUTES)
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in kept)
    inside = escape(html.unescape(element.text or "")) + Markup().join(map(_mathml, element))
    return Markup("<{0}{1}>{2}</{0}>").format(element.tag, attributes, inside)
