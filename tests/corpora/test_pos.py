import random
from collections import Counter

import pytest

from glottoscope.corpora.pos import SPLITS, read_pos
from glottoscope.corpora.schemas import POS_ROWS
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes
from tests.saved import write_files

ROWS = '" a cat " saw a dog\t5\tDeterminer\n10\u00a0000 Bären\t1\tProper Name\nNA\t0\tNoun\nNo go\t1\tVerb\n'


def linspector(folder, text=ROWS, names=("english",)):
    for name in names:
        (folder / name).mkdir(parents=True)
        for split in SPLITS:
            (folder / name / f"{split}.txt").write_bytes(text.encode())
    return folder


def sentence(name, text=None, rows=None):
    rows = rows or [("1", name, "NOUN")]
    lines = ["\t".join([number, form, "_", tag, *"______"]) for number, form, tag in rows]
    return "\n".join([f"# sent_id = {name}", f"# text = {text or name}", *lines, "\n"])


def splits_of(folder, names, limit=None):
    """language -> sent_id -> split, for treebanks whose texts are their ids."""
    for language, own in names.items():
        (folder / f"{language}.conllu").write_text("".join(map(sentence, own)))
    found = {language: {} for language in names}
    for row in read_pos(folder, tuple(names), limit, Notes()).to_pylist():
        found[row["language"]][row["text"]] = row["split"]
    return found


def words(table):
    return [(row["text"][row["start"] : row["end"]], row["label"]) for row in table.to_pylist()]


def test_linspector_words_are_found_by_single_spaces(tmp_path):
    table = read_pos(linspector(tmp_path, names=["english", "arabic", ".hidden"]), None, None, Notes())
    assert table.schema == POS_ROWS
    assert set(words(table)) == {("a", "Determiner"), ("Bären", "Proper Name"), ("NA", "Noun"), ("go", "Verb")}
    assert table["start"][words(table).index(("a", "Determiner"))].as_py() == 14
    assert table["language"].to_pylist() == ["ar"] * 12 + ["en"] * 12


def test_limit_caps_each_split_of_the_chosen_languages(tmp_path):
    table = read_pos(linspector(tmp_path, names=["english", "arabic"]), ("en",), 2, Notes())
    assert table["split"].to_pylist() == ["train", "train", "dev", "dev", "test", "test"]
    assert set(table["language"].to_pylist()) == {"en"}


def test_linspector_as_a_spreadsheet_saves_it(tmp_path):
    quoted = ROWS.replace('" a cat " saw a dog', '""" a cat "" saw a dog"')
    saved = linspector(tmp_path / "saved", "\ufeff" + quoted.replace("\n", "\t\r\n\r\n"))
    assert read_pos(saved, None, None, Notes()) == read_pos(linspector(tmp_path / "clean"), None, None, Notes())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROWS + "a b\t2\tNoun", r"train.txt, line 5: cannot find word 2"),
        (ROWS + "a  b c\t2\tNoun", r"line 5: cannot find word 2"),
        (ROWS + "a b\t-1\tNoun", r"line 5: not a LINSPECTOR row"),
        (ROWS + "a b\t1\t", r"line 5: not a LINSPECTOR row"),
        (ROWS + "a b\t1\tnoun", r"labels 'Noun' and 'noun'"),
        ("\n", r"0 distinct sentences leave the train split empty"),
    ],
)
def test_bad_linspector_rows_are_named(tmp_path, text, message):
    with pytest.raises(GlottoscopeError, match=message):
        read_pos(linspector(tmp_path, text), None, None, Notes())


def test_bad_folders_are_named(tmp_path):
    with pytest.raises(GlottoscopeError, match="not a folder of part-of-speech data"):
        read_pos(tmp_path / "absent", None, None, Notes())
    (linspector(tmp_path) / "english" / "dev.txt").unlink()
    with pytest.raises(GlottoscopeError, match=r"dev.txt does not exist"):
        read_pos(tmp_path, None, None, Notes())
    with pytest.raises(GlottoscopeError, match="named after its language"):
        read_pos(linspector(tmp_path, names=["old copy"]), None, None, Notes())


@pytest.mark.parametrize("limit", [None, 10])
def test_parallel_sentences_are_split_by_a_seeded_shuffle_of_their_sorted_ids(tmp_path, limit):
    names = [f"s{number}" for number in range(30, 0, -1)]
    shuffled = sorted(names[:limit])
    random.Random(0).shuffle(shuffled)
    tenth = len(shuffled) // 10
    expected = dict(zip(shuffled, ["train"] * 7 * tenth + ["dev"] * 2 * tenth + ["test"] * tenth, strict=True))
    assert splits_of(tmp_path, {"de": names[::-1], "en": names}, limit) == {"de": expected, "en": expected}


def test_a_missing_translation_moves_no_other_sentence(tmp_path):
    names = [f"s{number}" for number in range(40)]
    found = splits_of(tmp_path, {"de": names[1:], "en": names}, 20)
    assert found["de"] == {name: split for name, split in found["en"].items() if name != "s0"}


def test_an_unrelated_treebank_is_limited_and_split_on_its_own(tmp_path):
    names = {language: [f"{language}{number}" for number in range(15)] for language in ("de", "en")}
    found = splits_of(tmp_path, names, 10)
    assert set(found["de"]) == set(names["de"][:10])
    assert Counter(found["de"].values()) == {"train": 7, "dev": 2, "test": 1}
    assert splits_of(tmp_path, {"de": names["de"]}, 10)["de"] == found["de"]


def test_a_text_that_a_treebank_repeats_is_never_tested_after_training_on_it(tmp_path):
    texts = ["again" if number % 3 == 0 else f"w{number}" for number in range(60)]
    (tmp_path / "en.conllu").write_text("".join(sentence(f"s{at}", t, [("1", t, "X")]) for at, t in enumerate(texts)))
    notes = Notes()
    rows = read_pos(tmp_path, None, None, notes).to_pylist()
    assert {row["split"] for row in rows if row["text"] == "again"} == {"train"}
    assert 0 < sum(notes.left_out.values()) == 60 - len(rows)


def test_too_few_sentences_are_an_error(tmp_path):
    with pytest.raises(GlottoscopeError, match="3 sentences in en leave the dev split"):
        splits_of(tmp_path, {"en": list("abc")})


def test_what_conllu_cannot_give_is_counted(tmp_path):
    rows = [("1", "Voy", "VERB"), ("2-3", "al", "_"), ("2", "a", "ADP"), ("3", "el", "DET")]
    rows += [("3.1", "gran", "ADJ"), ("4", "mar", "NOUN"), ("5", ".", "_")]
    text = "".join(sentence(f"s{at}", f"Voy al mar.{at}", [*rows[:-1], ("5", f".{at}", "_")]) for at in range(19))
    (tmp_path / "es.conllu").write_text(text + sentence("other", "Otra cosa.", rows))
    notes = Notes()
    assert words(read_pos(tmp_path, None, None, notes)) == [("Voy", "VERB"), ("mar", "NOUN")] * 19
    assert notes.left_out == {
        "multiword token": 19,
        "word without a part of speech": 19,
        "sentence whose tokens do not spell its text": 1,
    }


def test_real_linspector_loses_no_row_and_no_sentence_is_in_two_splits(corpora):
    table = read_pos(corpora / "linspector", None, None, Notes())
    rows = table.to_pandas()
    assert rows.groupby("language").size().tolist() == [10_000] * 13
    assert rows.groupby(["language", "text"])["split"].nunique().max() == 1
    shares = rows.drop_duplicates(["language", "text"]).groupby("language")["split"].value_counts(normalize=True)
    assert shares.tolist() == pytest.approx([0.7, 0.2, 0.1] * 13, abs=0.002)
    lines = [line for split in SPLITS for line in (corpora / f"linspector/arabic/{split}.txt").read_text().splitlines()]
    expected = [(text.split(" ")[int(at)], label) for text, at, label in (line.split("\t") for line in lines)]
    assert Counter(words(table.slice(0, 10_000))) == Counter(expected)


def test_real_pud_in_another_order_gives_the_same_sentences(corpora):
    rows = read_pos(corpora / "pud", ("en", "is"), 100, Notes()).to_pylist()
    sentences = Counter(key[:2] for key in {(row["language"], row["split"], row["text"]) for row in rows})
    assert [sentences[language, split] for language in ("en", "is") for split in SPLITS] == [70, 20, 10] * 2
    assert len({row["split"] for row in rows if "Schulman" in row["text"]}) == 1
    assert {row["language"] for row in rows if "Schulman" in row["text"]} == {"en", "is"}


def treebank(name, sizes, form=None):
    """Files as in a release. Each treebank numbers its sentences alike, and each sentence's word is its place."""
    return {
        f"UD_{name}/{name}-ud-{split}.conllu": "".join(
            sentence(f"s{at}", word := form or f"{name}:{split}:{at}", [("1", word, "X")]) for at in range(size)
        )
        for split, size in sizes.items()
    }


def test_a_release_of_universal_dependencies_keeps_its_own_splits(tmp_path):
    whole = {"train": 9, "dev": 5, "test": 4}
    files = treebank("de_gsd", whole) | treebank("de_pud", {"test": 99}) | treebank("ar_padt", whole)
    files |= treebank("ar_nyuad", dict.fromkeys(SPLITS, 99), form="_") | treebank("th_pud", {"test": 10})
    write_files(tmp_path, files | {"UD_de_gsd/README.md": "", "UD_de_gsd/stats.xml": ""})
    notes = Notes()
    rows = read_pos(tmp_path, None, None, notes).to_pylist()
    found = Counter((row["text"].rpartition(":")[0], row["split"]) for row in rows)
    expected = {(f"{name}:{split}", split): size for name in ("de_gsd", "ar_padt") for split, size in whole.items()}
    assert found == expected | {("th_pud:test", split): size for split, size in zip(SPLITS, (7, 2, 1), strict=True)}
    assert notes.details["files_ignored"] == ["UD_ar_nyuad/", "UD_de_gsd/stats.xml", "UD_de_pud/"]
    assert {row["sentence_id"] for row in rows if row["language"] != "th"} == {None}, "they are no translations"

    limited = read_pos(tmp_path / "UD_de_gsd", None, 10, Notes())
    assert Counter(limited["split"].to_pylist()) == {"train": 7, "dev": 2, "test": 1}


def test_probes_need_neither_sent_id_nor_text(tmp_path):
    row = "{}\t{}\t_\t{}\t_\t_\t_\t_\t_\t{}\n".format
    text = "".join(
        row(1, "Hi", "INTJ", "SpaceAfter=No") + row(2, ",", "PUNCT", "_") + row(3, f"no{at}", "NUM", "_") + "\n"
        for at in range(10)
    )
    table = read_pos(write_files(tmp_path, {"en.conllu": text}), None, None, Notes())
    assert set(table["text"].to_pylist()) == {f"Hi, no{at}" for at in range(10)}
    assert words(table)[:2] == [("Hi", "INTJ"), (",", "PUNCT")]
    assert Counter(table["split"].to_pylist()) == {"train": 21, "dev": 6, "test": 3}
