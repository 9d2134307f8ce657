"""A Report's table for people, as a LaTeX tabular that needs no package."""

import re
from collections.abc import Iterable
from typing import BinaryIO

from actcli.report import Mathematics, Report
from actcli.write.context import Context
from actcli.write.escaping import escape_label
from actcli.write.people_cells import is_text, people_cells
from actcli.write.report_text import stream_pages

_SYMBOLS = (  # each symbol, then how mathematics spells it
    r"σ \sigma  Φ \Phi  φ \varphi  Σ \sum  δ \delta  τ \tau  π \pi  √ \surd  ² ^2  ³ ^3  "
    r"· \cdot  × \times  − -  ± \pm  ∞ \infty  ≈ \approx  → \to  … \ldots  ∪ \cup  "
    r"≤ \le  ≥ \ge  ≠ \ne  ‖ \|  ∂ \partial  < <  > >  | |"
)
_ESCAPES = str.maketrans(
    {pair[0]: f"${pair[2:]}$" for pair in _SYMBOLS.split("  ")}
    | {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[*`"}  # the line's end would take [ or * for its own
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        '"': r'\texttt{"}',
        "␣": r"\textvisiblespace{}",
    }
)
_CLOSING = b"\\hline\n\\end{tabular}\n"


def _text(text: str) -> str:
    if isinstance(text, Mathematics) and (latex := text.latex()):
        return f"${latex}$"
    return re.sub(r"([-'])(?=\1)", r"\1{}", escape_label(text).translate(_ESCAPES))  # no ligatures


def _number(cell: str) -> str:
    if match := re.fullmatch(r"(-?[\d.]+)e([-+]\d+)", cell):
        return rf"${match[1]}\times10^{{{int(match[2])}}}$"
    return "${}$".format(cell.replace("inf", r"\infty")) if re.fullmatch(r"-?(inf|[\d.]+)", cell) else cell


def write_latex(pages: Iterable[Report], stream: BinaryIO, context: Context) -> None:
    for number, page in enumerate(stream_pages(pages, stream, context, lambda: _CLOSING)):
        view = page.main_view
        if number == 0:
            sides = "".join("l" if is_text(column) else "r" for column in view.columns.values())
            headings = " & ".join(map(_text, view.columns))
            stream.write(f"\\begin{{tabular}}{{{sides}}}\n\\hline\n{headings} \\\\\n\\hline\n".encode())
        columns = []
        for name, column in view.columns.items():
            cells = people_cells(view, name, slice(None), context.notation, _text)
            columns.append(cells if is_text(column) else list(map(_number, cells)))
        stream.writelines(f"{' & '.join(row)} \\\\\n".encode() for row in zip(*columns, strict=True))
