"""The text of the HTML that Anki and Moodle store."""

import html
import re
from collections.abc import Iterator

from shared.banks.items import MEDIA

_BLOCKS = """address article aside blockquote caption center dd details div dl dt figcaption figure footer
    h1 h2 h3 h4 h5 h6 header hr li ol p pre section summary table tr ul"""
_INLINE = """a abbr b big br cite code col colgroup del em font i ins kbd label mark o:p q rb rp rt ruby s
    samp small source span strike strong sub sup tbody td tfoot th thead track tt u var wbr"""
_PICTURES = "audio embed iframe img object video"
_MARKS = dict.fromkeys(_PICTURES.split(), MEDIA) | {"li": "- ", "sup": "^"}
_BREAKS = frozenset(_BLOCKS.split())
_NAMES = "|".join(f"{_BLOCKS} {_INLINE} {_PICTURES}".split())

# An HTML parser would swallow List<int> and "a<b and c>d", which authors do leave unescaped.
# So only real element names with well-formed attributes count as tags.
_TAG = re.compile(
    rf"<(/?)({_NAMES}|{_NAMES.upper()})"
    r"""(?:\s++(?:[\w:-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++)|controls|nowrap|autoplay|alt|open))*+"""
    r"\s*+/?>"
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b[^<>]*+>.*?(?:</\1>|\Z)", re.DOTALL)
_DRAWING = re.compile(r"<svg\b.*?(?:</svg>|\Z)", re.DOTALL)
_SPACES = re.compile(r"[ \t\n]+")


def visible(markup: str) -> str:
    """The markup without its comments, scripts and styles."""
    return _DRAWING.sub(MEDIA, _HIDDEN.sub("", markup))


def html_text(markup: str) -> str:
    """Lines, lists and preformatted code keep their shape. A picture or a recording becomes `MEDIA`."""
    lines: list[list[str]] = [[]]
    preformatted = in_cell = False
    for text, name, closing in _pieces(visible(markup)):
        line = lines[-1]
        if not preformatted:
            text = _SPACES.sub(" ", text)
            text = text.lstrip(" ") if not line or line[-1].endswith(" ") else text
        if text:
            line.append(html.unescape(text))
        if name in ("td", "th", "tr", "table"):
            in_cell = name in ("td", "th") and not closing
            if in_cell and line:
                line[-1] = line[-1].rstrip() + " | "
        if name == "br" or (name in _BREAKS and line not in ([], ["- "])):
            if not in_cell or preformatted:
                lines.append([])
            elif line and not line[-1].endswith(" "):
                line[-1] += " "
        if name == "pre":
            preformatted = not closing
        elif not closing and name in _MARKS:
            lines[-1].append(_MARKS[name])
    text = "\n".join("".join(line).replace("\xa0", " ").rstrip() for line in lines)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _pieces(markup: str) -> Iterator[tuple[str, str, bool]]:
    """Each run of text, with the name of the tag after it and whether that is a closing tag."""
    start = 0
    closed = {letter for letter in "ABIPQSU" if f"</{letter}>" in markup}
    for tag in _TAG.finditer(markup):
        # Box<S> is a generic type.
        if len(tag[0]) == 3 and tag[2].isupper() and tag[2] not in closed:
            continue
        yield markup[start : tag.start()], tag[2].lower(), bool(tag[1])
        start = tag.end()
    yield markup[start:], "", False
