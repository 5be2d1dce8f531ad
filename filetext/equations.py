"""Office's equations as one line of text, such as COP=Q/W or √(a^2+b^2)."""

import re
from typing import Any

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ROOTS = (f"{M}oMathPara", f"{M}oMath")


def outermost(root: Any) -> list[Any]:
    return [each for each in root.iter(*_ROOTS) if each.getparent().tag not in _ROOTS]


def as_text(node: Any) -> str:
    def part(name: str, before: str = "") -> str:
        text = "".join(map(as_text, node.findall(f"{M}{name}")))
        return text and before + (text if _is_one_term(text) else f"({text})")

    def each(name: str) -> list[str]:
        return [as_text(child) for child in node.findall(f"{M}{name}")]

    def sign(name: str, usual: str) -> str:
        found = node.find(f"{node.tag}Pr/{M}{name}")
        return usual if found is None else found.get(f"{M}val", "")

    match str(node.tag).removeprefix(M):
        case "t":
            return node.text or ""
        case "f":
            return f"{part('num')}/{part('den')}"
        case "sSub" | "sSup" | "sSubSup":
            return part("e") + part("sub", "_") + part("sup", "^")
        case "sPre":
            return part("sub", "_") + part("sup", "^") + f" {part('e')}"
        case "rad":
            return f"{part('deg', ' root ')}√{part('e')}"
        case "nary":
            return sign("chr", "∫") + part("sub", "_") + part("sup", "^") + f" {part('e')}"
        case "limLow" | "limUpp":
            return part("e") + part("lim", "_" if node.tag.endswith("Low") else "^")
        case "func":
            return f"{''.join(each('fName'))} {part('e')}"
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(each("e")) + sign("endChr", ")")
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(each("mr") or each("e") or each("oMath"))
        case "mr":
            return ", ".join(each("e"))
    return "".join(map(as_text, node))


def _is_one_term(text: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d]+|[\d.,]+|\([^()]*\)", text))
