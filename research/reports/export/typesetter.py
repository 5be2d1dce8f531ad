"""Compiles a PDF. This is a script, because only a process of its own can be stopped in time.

It reads a job as JSON from standard input and writes the PDF to standard output.
"""

import json
import sys
import unicodedata
from typing import Any

import typst
from fontTools import unicodedata as scripts

NEVER_IN_A_FONT = "\U0010fffd"
GLYPHS = """
#set page(width: 40pt, height: 40pt, margin: 0pt)
#set text(font: "Libertinus Serif")
#json(bytes(sys.inputs.letters)).map(text).join(pagebreak())
"""


def typeset(job: dict[str, Any], root: str) -> Any:
    compiler = typst.Compiler(
        root=root, font_paths=job["font_dirs"], package_path=root, package_cache_path=root
    )
    inputs = job["inputs"]
    everything = job["body"] + json.dumps(inputs, ensure_ascii=False)
    if missing := _scripts_without_a_font(compiler, everything):
        names = sorted(job["script_names"].get(name, name) for name in missing)
        inputs["notices"].append(job["no_font"] % {"scripts": ", ".join(names)})
    formulas = "".join(f"{formula or 'none'}," for formula in _sound(compiler, job["formulas"]))
    source = f"#let formulas = ({formulas})\n{job['template']}\n{job['body']}"
    return compiler.compile(source.encode(), format="pdf", sys_inputs={"job": json.dumps(inputs)})


def _sound(compiler: typst.Compiler, formulas: list[str | None]) -> list[str | None]:
    """`formulas`, with None for each that Typst refuses. One would otherwise fail the whole PDF."""
    try:
        listed = "".join(f"{formula}," for formula in formulas if formula)
        compiler.compile(f"#({listed}).join()".encode(), format="svg")
    except typst.TypstError:
        if len(formulas) == 1:
            return [None]
        half = len(formulas) // 2
        return _sound(compiler, formulas[:half]) + _sound(compiler, formulas[half:])
    return formulas


def _scripts_without_a_font(compiler: typst.Compiler, text: str) -> list[str]:
    """Typst does not report a missing glyph, so each letter is drawn and compared with the box."""
    letters = [c for c in set(text) if c > "\u017f" and unicodedata.category(c)[0] in "LNPS"]
    if not letters:
        return []
    inputs = {"letters": json.dumps([NEVER_IN_A_FONT, *letters])}
    pages: Any = compiler.compile(GLYPHS.encode(), format="svg", sys_inputs=inputs)
    box, *drawn = pages
    return sorted({_script(c) for c, page in zip(letters, drawn, strict=False) if page == box})


def _script(letter: str) -> str:
    return scripts.script_name(scripts.script(letter))


if __name__ == "__main__":
    sys.stdout.buffer.write(typeset(json.load(sys.stdin), sys.argv[1]))
