import pytest

from glottoscope.corpora.distances import read_distances
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes

HEADER = "feature_set,language_a,language_b,distance\n"
CLEAN = [("km", "de", "no", 0.25), ("km", "de", "zh-Hant", 1200.5)]


def read(tmp_path, text):
    (tmp_path / "own.csv").write_bytes(text.encode())
    notes = Notes()
    return [tuple(row.values()) for row in read_distances(tmp_path / "own.csv", notes).to_pylist()], notes


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "km,de,no,0.25\nkm,de,zh-Hant,1200.5\n",
        HEADER + "km,nor,German,2.5E-1\nkm,zh_TW,deu,1200.50\nkm,de,no,.25\n",
        "\ufeffFeature set;Language A;Language B;Distance\r\nkm;de;no;0,25\r\nkm;de;zh-Hant;1200,5\r\n;;;\r\n",
    ],
)
def test_any_order_spelling_and_decimal_sign_gives_the_same_pairs(tmp_path, text):
    assert read(tmp_path, text)[0] == CLEAN


def test_the_diagonal_and_the_gaps_of_a_matrix_are_counted(tmp_path):
    rows, notes = read(tmp_path, HEADER + "km,de,de,0\nkm,de,no,0.25\nkm,de,fi,NA\nkm,no,fi,\n")
    assert rows == CLEAN[:1]
    assert notes.left_out == {"language paired with itself": 1, "pair without a distance": 2}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("km,de,no,1\nkm,no,de,2", "line 3: line 2 gives de and no another distance"),
        ("Syntax,de,no,1", "line 2: there is already a feature set named syntax"),
        ("km,de,no,1\nKM,de,fi,1", "line 3: there is already a feature set named km"),
        ("km,de,xx,1", "line 2: 'xx' is not a language code"),
        ("km,de,no,-1", "line 2: '-1' is not a distance"),
        ("km,de,no,inf", "line 2: 'inf' is not a distance"),
        ('km,de,no,"1,234"', "no thousands separator"),
        ("km,de,de,0", "has no distance between two languages"),
    ],
)
def test_bad_rows_are_named(tmp_path, rows, message):
    with pytest.raises(GlottoscopeError, match=message):
        read(tmp_path, HEADER + rows)
