import csv
import io
import json
from decimal import Decimal

import duckdb
import pytest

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


def test_a_table_shows_control_characters_and_says_when_it_is_cut():
    assert "\\x1b[2J" in written("table", "select unnest(?)", TEXTS)
    assert "first 1,000 rows" in written("table", "from range(1001)")
