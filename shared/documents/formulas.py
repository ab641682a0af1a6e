"""MathML and Word equations as one line of text."""

from lxml.etree import _Element

from shared.documents.blocks import raised

_HIDDEN = ("annotation", "annotation-xml")


def formula(element: _Element) -> str:
    name = _name(element)
    children = [child for child in element if _name(child) not in _HIDDEN and not _name(child).endswith("Pr")]
    parts = [formula(child) for child in children]
    match name, parts:
        case "msup" | "sSup", [base, power]:
            return base + raised(power)
        case "msubsup" | "sSubSup", [base, index, power]:
            return base + index + raised(power)
        case "mfrac" | "f", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)}"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
        case ("mroot", [inside, degree]) | ("rad", [degree, inside]):
            return f"{raised(degree)}√{_grouped(inside)}"
        case "mfenced" | "d", _:
            return f"({', '.join(parts)})"
        case "mtd" | "mtr" | "mr", _:
            return f"{' '.join(parts)} "
    text = (element.text or "").strip()
    return (f" {text} " if name == "mo" and text in "+=<>→×≤≥≈" else text) + "".join(parts)


def _name(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _grouped(text: str) -> str:
    return text if text.isalnum() else f"({text.strip()})"
