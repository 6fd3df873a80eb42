import subprocess
import sys
from pathlib import Path

import nltk
import pytest

import glottoscope
from glottoscope.corpora.schemas import TREEBANKS
from glottoscope.corpora.treebanks import read_treebanks
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes


def sentence(name, text, rows):
    """`rows` are (ID, FORM, HEAD)."""
    lines = [f"{number}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for number, form, head in rows]
    return f"# sent_id = {name}\n# text = {text}\n{''.join(lines)}\n"


def plain(name, heads=(2, 0), text="a b"):
    return sentence(name, text, zip((1, 2), "ab", heads, strict=True))


def read(folder, limit=None, **files):
    for language, text in files.items():
        (folder / f"{language}_test.conllu").write_text(text, encoding="utf-8")
    notes = Notes()
    table = read_treebanks(folder, None, limit, notes)
    assert table.schema == TREEBANKS
    return table.to_pylist(), notes


def test_multiword_tokens_empty_nodes_spaces_and_brackets(tmp_path):
    rows = [
        (1, "Va", 0),
        ("1.1", "va", "_"),
        ("2-3", "al", "_"),
        (2, "a", 4),
        (3, "el", 4),
        (4, "1 000", 1),
        (5, ")", 1),
    ]
    [row], _ = read(tmp_path, es=sentence("s", "Va al 1 000)", rows))
    assert (row["starts"], row["ends"]) == ([0, 3, 6, 11], [2, 5, 11, 12])
    assert row["heads"] == [-1, 2, 0, 0]
    assert row["gold_tree"] == "(X Va (X al 1-SP-000) -RRB-)"


@pytest.mark.parametrize(
    ("word_heads", "token_heads"),
    [
        ((0, 4, 1, 1), [-1, 0, 0]),  # the second word is nearer the root
        ((0, 1, 4, 1), [-1, 0, 0]),  # the first is
        ((0, 4, 1, 3), [-1, 0, 1]),  # following the first word's head would make a cycle
        ((2, 3, 0, 2), [1, -1, 1]),  # the token holds the root
    ],
)
def test_a_multiword_token_is_attached_by_its_word_nearest_the_root(tmp_path, word_heads, token_heads):
    rows = list(zip((1, 2, 3, 4), "abcd", word_heads, strict=True))
    rows.insert(1, ("2-3", "bc", "_"))
    [row], _ = read(tmp_path, en=sentence("s", "a bc d", rows))
    assert row["heads"] == token_heads


@pytest.mark.parametrize("heads", [(0, 0), (2, 1), (0, 2), (0, 3), (0, "_"), (0, -1)])
def test_heads_that_are_not_a_tree_drop_the_sentence_in_every_language(tmp_path, heads):
    rows, notes = read(tmp_path, en=plain("1") + plain("2"), fr=plain("1", heads) + plain("2"))
    assert [(row["language"], row["sentence_id"]) for row in rows] == [("en", "2"), ("fr", "2")]
    assert notes.left_out == {"sentence whose heads are not a tree": 1}


def test_limit_applies_after_leaving_out_and_sentences_match_by_id(tmp_path):
    english = plain("1", text="a c") + plain("2") + plain("3") + plain("4") + plain("5")
    french = plain("5") + plain("4", (0, 1)) + plain("3") + plain("1")
    rows, notes = read(tmp_path, limit=2, en=english, fr=french)
    assert [(row["sentence_id"], row["heads"]) for row in rows] == [
        ("3", [1, -1]),
        ("4", [1, -1]),
        ("3", [1, -1]),
        ("4", [-1, 0]),
    ]
    assert notes.left_out == {
        "sentence whose tokens do not spell its text": 1,
        "sentence missing in some language": 1,
    }


def test_no_usable_sentence_names_the_first_fault(tmp_path):
    with pytest.raises(GlottoscopeError, match=r"heads are not a tree \(s, line 1 of the fr file\)"):
        read(tmp_path, en=plain("s"), fr=plain("s", ("_", "_")))


def test_treebanks_that_are_not_parallel(tmp_path):
    with pytest.raises(GlottoscopeError, match="no sent_id is in all of en, fr"):
        read(tmp_path, en=plain("1"), fr=plain("2"))


def test_a_file_saved_on_windows(tmp_path):
    clean, _ = read(tmp_path, en=plain("1") + plain("2"))
    assert read(tmp_path, en="\ufeff" + (plain("1") + plain("2")).rstrip().replace("\n", "\r\n"))[0] == clean


def test_the_starter_loses_nothing():
    notes = Notes()
    table = read_treebanks(Path(glottoscope.__file__).parent / "starter" / "treebanks", None, None, notes)
    assert len(table["language"].unique()) == 13
    assert not notes.left_out


def test_all_of_pud_is_kept_and_nltk_finds_one_leaf_per_token(corpora):
    notes = Notes()
    table = read_treebanks(corpora / "pud", None, None, notes)
    assert (len(table), notes.left_out) == (16_000, {})
    for tree, heads in zip(table["gold_tree"].to_pylist(), table["heads"].to_pylist(), strict=True):
        assert len(nltk.Tree.fromstring(tree).leaves()) == len(heads)


def test_reading_imports_neither_torch_nor_numba():
    code = "import sys, glottoscope.corpora.treebanks; assert not {'torch', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_punctuation_is_known_by_its_tag_or_else_by_its_characters(tmp_path):
    words = [("Go", "VERB"), ("%", "SYM"), ("eh", "PUNCT"), ("!", "_"), ("on", "_")]
    rows = [f"{at}\t{form}\t_\t{tag}\t_\t_\t{int(at > 1)}\t_\t_\t_" for at, (form, tag) in enumerate(words, 1)]
    for language in ("de", "en"):
        (tmp_path / f"{language}.conllu").write_text("\n".join(["# sent_id = 1", "# text = Go % eh ! on", *rows, ""]))
    table = read_treebanks(tmp_path, None, None, Notes())
    assert table["is_punctuation"][0].as_py() == [False, False, True, True, False]
