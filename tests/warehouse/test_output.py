import csv
import io
import json
import shutil
import subprocess
from decimal import Decimal

import duckdb
import pytest
from markdown_it import MarkdownIt

from glottoscope.warehouse.output import FORMATS

TEXTS = ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", " =1", "a;=1", "a\r=1", "NA", 'q"\n', "\x1b[2Jشكرا"]


def written(style, sql, *parameters):
    output = io.StringIO(newline="")
    FORMATS[style](duckdb.connect().execute(sql, parameters), output)
    return output.getvalue()


@pytest.mark.parametrize("delimiter", ",;")
def test_csv_cannot_become_a_formula(delimiter):
    text = written("csv", 'select unnest(?) as "=name"', TEXTS)
    cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row]
    assert cells == ["'=name", *(f"'{text}" for text in TEXTS[:6]), *TEXTS[6:]]


def test_csv_leaves_numbers_alone():
    assert written("csv", "select -0.25::double as r, -3 as n, null as p") == "r,n,p\n-0.25,-3,\n"


def test_json_is_exact():
    sql = "select unnest(?) as t, 0.1::double + 0.2 as x, 9007199254740993 as x, 1.10 as d, null as z"
    rows = json.loads(written("json", sql, TEXTS), parse_float=Decimal)
    rest = {"x": Decimal("0.30000000000000004"), "x_": 9007199254740993, "d": Decimal("1.10"), "z": None}
    assert rows == [{"t": text} | rest for text in TEXTS]
    assert json.loads(written("json", "select 1 where false")) == []


def test_markdown_stays_text():
    texts = ["a|b", "a\\|b", "**b** _i_ `c` ~~s~~", "<b>&amp;</b>", "[a](b) ![c](d)", "n_prompts __x__", "\\", "شكرا"]
    text = written("markdown", 'select unnest(?) as "*name*", -0.25::double as r, null as p', texts)
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert ["".join(part.content for part in cell) for cell in cells] == [
        *("*name*", "r", "p"),
        *(cell for text in texts for cell in (text, "-0.25", "–")),
    ]
    assert (
        written("markdown", "select 'a' || chr(10) || 'b' as t, 1 as n")
        == "| t | n |\n| :--- | ---: |\n| a<br>b | 1 |\n"
    )


LATEX = {
    "\\input{x} 5% & $a_b^c$ #1": r"\textbackslash{}input\{x\} 5\% \& \$a\_b\textasciicircum{}c\$ \#1",
    "[1] *a*": "{[}1{]} {*}a{*}",
    "a--b ,, <|>~": r"a-{}-b ,{}, \textless{}\textbar{}\textgreater{}\textasciitilde{}",
    "!`a' b\n\nc\x00": r"!\textasciigrave{}a\textquotesingle{} b c\textbackslash{}x00",
}


def test_latex_stays_text():
    text = written("latex", "select unnest(?) as n_items, -0.25::double as r, null as p", list(LATEX))
    assert text.splitlines()[1:] == [
        *(r"\begin{tabular}{lrl}", r"\toprule", r"n\_items & r & p \\", r"\midrule"),
        *(rf"{cell} & $-$0.25 & -- \\" for cell in LATEX.values()),
        *(r"\bottomrule", r"\end{tabular}"),
    ]


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and Poppler")
def test_latex_compiles_whatever_the_text(tmp_path):
    texts = [*LATEX, *TEXTS, "".join(map(chr, range(1, 0x180))), "你好 🙂 \u2028 \ufeff"]
    (tmp_path / "table.tex").write_text(written("latex", "select unnest(?) as t", texts), encoding="utf-8")
    document = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs}"
    document += r"\begin{document}\input{table}\end{document}"
    subprocess.run(["pdflatex", "-halt-on-error", "-jobname=page", document], cwd=tmp_path, check=True, input=b"")
    text = subprocess.check_output(["pdftotext", "page.pdf", "-"], cwd=tmp_path, text=True)
    assert "\\input{x} 5% & $a" in text and "[U+4F60]" in text


def test_a_table_shows_control_characters_and_says_when_it_is_cut():
    assert "\\x1b[2J" in written("table", "select unnest(?)", TEXTS)
    assert "first 1,000 rows" in written("table", "from range(1001)")
