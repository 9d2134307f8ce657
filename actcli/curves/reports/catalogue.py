"""The catalogue as a report."""

from actcli.core.activation import Activation
from actcli.core.function import Function
from actcli.core.functions.catalogue import CATALOGUE
from actcli.curves.reports.formula_text import formula_of
from actcli.phrases import settings_in_latex
from actcli.report import Mathematics, Report, columns_of
from actcli.write.notation import in_full


def settings_text(function: Function, short: bool = False) -> str:
    spell = "{:.5g}".format if short else in_full
    text = ", ".join(f"{name}={spell(value)}" for name, value in function.settings.items())
    return Mathematics(text, lambda: settings_in_latex(function, spell))


def catalogue_report() -> Report:
    rows = [
        {
            "name": function.name,
            "kind": "elementwise" if isinstance(function, Activation) else "vector",
            "formula": formula_of(function),
            "parameters": settings_text(function),
            "aliases": ", ".join(function.aliases),
        }
        for function in CATALOGUE
    ]
    view = {
        "name": [function.name for function in CATALOGUE],
        "f(x)": [row["formula"] for row in rows],
        "parameters": [settings_text(function, short=True) for function in CATALOGUE],
    }
    vectors = sum(row["kind"] == "vector" for row in rows)
    note = f"The last {vectors} take a whole vector. act info NAME gives aliases and much more."
    return Report(columns_of(rows), view=[Report(view, summary=[note])])
