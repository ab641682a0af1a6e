"""What a web page's own markup says about its parts: which are not content, and which are exercises."""

import re

from lxml.etree import _Element

from shared.documents.passages import Kind

_LEFT_OUT_TAGS = frozenset(
    """audio button canvas del dialog head iframe nav noscript object rp rt s script select strike style svg
    template textarea video""".split()
)
_LEFT_OUT_NAMES = frozenset(
    """banner breadcrumb breadcrumbs contentinfo cookie-banner headerlink katex-html linenos mw-editsection
    navbar navbox navigation pagination search skip-link sr-only visually-hidden""".split()
)
_KINDS = {
    **dict.fromkeys(("exercise", "exercises", "quiz"), Kind.EXERCISE),
    **dict.fromkeys(
        ("bibliography", "doc-bibliography", "doc-index", "doc-toc", "learning-objectives", "reflist", "toc"),
        Kind.APPARATUS,
    ),
}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_IN_CONTENT = ("article", "main", "section", "blockquote", "figure")


def is_left_out(element: _Element) -> bool:
    if (
        element.tag in _LEFT_OUT_TAGS
        or "hidden" in element.attrib
        or _HIDDEN.search(element.get("style", ""))
    ):
        return True
    if element.tag in ("header", "footer") and next(element.iterancestors(*_IN_CONTENT), None) is None:
        return element.find(".//h1") is None
    return not _LEFT_OUT_NAMES.isdisjoint(_names(element)) and element.find(".//h1") is None


def marked_kind(element: _Element) -> Kind | None:
    return next((_KINDS[name] for name in _names(element) if name in _KINDS), None)


def prepared(root: _Element) -> _Element:
    """The element that holds the page's content, with pointers such as "(Figure 2)" and "[3]" taken out."""
    for link in root.iterfind(".//a[@href]"):
        if link.get("href", "").startswith("#"):
            _remove_pointer(link)
    for choices in root.iterfind(".//ol[@type]"):
        if choices.get("type") in ("a", "A"):
            for letter, item in zip("abcdefgh", choices.iterchildren("li"), strict=False):
                first = item[0] if len(item) and not (item.text or "").strip() else item
                first.text = f"{letter}. {first.text or ''}"
    mains = [*root.iter("main"), *root.iterfind(".//*[@role='main']")]
    return mains[0] if len(set(mains)) == 1 else root


def _names(element: _Element) -> list[str]:
    # A class on the whole page describes its layout, not a part.
    if element.tag in ("html", "body") or not element.attrib:
        return []
    return " ".join(element.get(name, "") for name in ("class", "role", "data-type")).lower().split()


def _remove_pointer(link: _Element) -> None:
    parent, previous = link.getparent(), link.getprevious()
    assert parent is not None
    before, after = (parent.text if previous is None else previous.tail) or "", link.tail or ""
    if before.endswith("(") and after.startswith(")"):
        link.tail = after[1:]
        if previous is None:
            parent.text = before[:-1].rstrip()
        else:
            previous.tail = before[:-1].rstrip()
    elif (
        parent.tag != "sup" and link.find("sup") is None and (link.text or "").strip() not in ("¶", "#", "↩︎")
    ):
        return
    link.set("hidden", "")
    for part in link.iter():
        part.text = None
        part.tail = part.tail if part is link else None
