import csv
import io
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.report.tables import Table
from citeaudit.report.wording import Value

ROWS = [
    {"Model": "a_b", "Gap": Value(None, "pp", reason="one cluster"), "Share": Value(0.25, "share")},
    {"Model": "[c]", "Gap": Value(-0.004, "pp", -1.5, 1.25, verdict="Inconclusive")},
]


def test_csv_holds_plain_numbers_with_each_interval_beside_its_estimate():
    table = Table("t", "Title", ROWS, ("Simulated data",))
    assert table.csv.splitlines() == [
        'Model,Gap,"Gap, low","Gap, high","Gap, verdict",Share,Marks,Notes',
        "a_b,,,,,0.25,Simulated data,A dash means no estimate: one cluster.",
        "[c],-0.004,-1.5,1.25,Inconclusive,,Simulated data,",
    ]


def test_latex_is_ascii_with_one_line_a_row():
    latex = Table("t", "Title", ROWS, ("Simulated data",)).latex
    assert latex.isascii()
    assert r"\caption{Title. \textbf{Simulated data.}}" in latex
    assert r"a\_b & {\textendash} & 25.0\% \\" in latex
    assert r"{[}c] & +0.00 [\ensuremath{-}1.50, +1.25] & " in latex


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text("\\{}%&#$^_~=+-@ \n\"',aé<>[*", min_size=1))
def test_any_text_stays_in_its_cell(text):
    table = Table("t", "Title", [{"A": text, "B": "end"}], ())
    _, (cell, end, *_) = csv.reader(io.StringIO(table.csv))
    assert (cell in (text, f"'{text}"), end) == (True, "end")
    assert not cell.lstrip(" ").startswith(tuple("=+-@"))

    (line,) = [line for line in table.latex.splitlines() if line.endswith(r" & end \\")]
    bare = re.sub(r"\\[A-Za-z]+|\\.", "", line.removesuffix(r" & end \\"))
    assert not set(bare) & set("%&#$^_~")
    assert bare.count("{") == bare.count("}")
