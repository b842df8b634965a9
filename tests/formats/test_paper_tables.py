import csv
import string
from xml.etree import ElementTree

import pytest

from benchside.formats.bar_charts import LONGEST_BAR, as_svg
from benchside.formats.formula_escaping import unescape_formula
from benchside.formats.paper_tables import Stacked, Table, as_csv, as_latex
from tests.support.latex import compiled, needs_latex

NAMES = [
    "=1+1",
    r"\input{other}",
    "[1cm] 50% & $x_1^2$ #3 ~",
    "*starred",
    '</text><script>"a"</script>',
    "Zoë «Łódź» 実験 Опыт 🧤",
    "a--b ?` !`",
    string.punctuation,
]
HOSTILE = Table("100% {of} it", ("@Name", "Spans"), [(name, 3) for name in NAMES], r"\end{table} %")


def test_csv_keeps_figures_whole_and_names_as_text():
    table = Table("T", ("Name", "κ"), [("a", -1 / 3), ("b", None)], total=("Total", 1200))
    assert as_csv(table) == f"\ufeffName,κ\r\na,{-1 / 3}\r\nb,\r\nTotal,1200\r\n"
    header, *rows = csv.reader(as_csv(HOSTILE).removeprefix("\ufeff").splitlines())
    assert (header[0], rows[0][0]) == ("'@Name", "'=1+1")
    assert [unescape_formula(name) for name, _ in rows] == NAMES


def test_latex_rounds_aligns_and_rules_off_headings_and_the_total():
    rows = [("Blind",), ("a", -0.256, Stacked("50", "n=2")), ("b", -0.001, None)]
    lines = as_latex(Table("T", ("Name", "x", "y"), rows, total=("All", 1200, 1))).splitlines()
    assert lines[lines.index(r"\begin{tabular}{lrr}") + 3 : -3] == [
        r"\midrule \multicolumn{3}{l}{\emph{Blind}} \\",
        r"a & $-$0.26 & \begin{tabular}[t]{@{}r@{}}50\\[-3pt]\scriptsize n=2\end{tabular} \\",
        r"b & 0.00 & -- \\",
        r"\midrule",
        r"All & 1,200 & 1 \\",
    ]


@needs_latex
@pytest.mark.slow
def test_tex_prints_any_name_as_text_and_fits_wide_and_long_tables(tmp_path):
    wide = Table("Wide", [f"Heading {n}" for n in range(30)], [range(30)])
    long = Table("Long", ("Name", "Items"), [(f"row{n}", n) for n in range(300)], total=("Total", 44850))
    text = compiled(tmp_path, map(as_latex, [HOSTILE, wide, long]))
    for printed in (r"\input{other}", "[1cm]50%&$x_1^2$#3~", "*starred", "[U+5B9F][U+9A13]", "a--b"):
        assert printed in text
    assert "row299299Total44,850" in text


def test_a_chart_draws_counts_to_scale_and_holds_only_text():
    names = [*NAMES, "nul\0\uffff"]
    rows = [(name, 1000 * number) for number, name in enumerate(names)]
    svg = ElementTree.fromstring(as_svg(Table("<b>", ("Name", "Spans"), rows, total=("Total", 10**6))))
    assert {each.tag.partition("}")[2] for each in svg} == {"title", "rect", "text", "line"}
    texts = [each.text for each in svg.findall("{*}text")]
    assert texts[::2] == [*NAMES, "nul\ufffd", "Spans"]
    assert texts[-2] == "8,000"
    lengths = [float(each.get("width")) for each in svg.findall("{*}rect")[1:]]
    assert lengths == [LONGEST_BAR * number / 8 for number in range(9)]
