import pytest

from glottoscope.corpora.parallel import read_sentences, read_words
from glottoscope.errors import GlottoscopeError
from glottoscope.notes import Notes

TED = (
    "talk_name\ten\tcalv\tid\tpt\tpt-br\n"
    't\t"Hi , he said\tx\tHai\t__NULL__\tOi\n'
    "t\tGone\tx\tPergi\tFoi\t_ _ NULL _ _\n"
    't\tbye "\t\tDah\t\tTchau\n'
    't\t"Yes"\tx\tYa\t\tSim\n'
)


def texts(table):
    found = {}
    for row in table.to_pylist():
        found.setdefault(row["language"], []).append(row["text"])
    return found


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_ted_keeps_complete_rows_of_the_fullest_variant(tmp_path):
    notes = Notes()
    table = read_sentences(write(tmp_path / "all_talks_train.tsv", TED).parent, None, 2, notes)
    assert texts(table) == {"en": ['"Hi , he said', 'bye "'], "id": ["Hai", "Dah"], "pt": ["Oi", "Tchau"]}
    assert notes.details == {"columns_ignored": ["calv", "talk_name"], "variants_used": {"pt": "pt-BR"}}
    assert notes.left_out == {"sentence missing in some language": 1, "second variant of a language in one script": 1}


def test_teds_escapes_are_undone_once_and_only_there(tmp_path):
    rows = "en\tde\nit &apos;s &quot; &amp;lt; &copy\t&#91; a &#93;\n"
    ted = write(tmp_path / "ted.tsv", "talk_name\t" + rows.replace("\n", "\nt\t", 1))
    assert texts(read_sentences(ted, None, None, Notes())) == {"en": ["it 's \" &lt; &copy"], "de": ["[ a ]"]}
    assert texts(read_sentences(write(tmp_path / "own.tsv", rows), None, None, Notes()))["de"] == ["&#91; a &#93;"]


def test_the_study_can_name_a_variant(tmp_path):
    path = write(tmp_path / "t.tsv", "en\tpt-pt\tpt-br\na\tcomboio\ttrem\nb\tautocarro\t\n")
    assert texts(read_sentences(path, ("en", "pt-BR"), None, Notes())) == {"en": ["a"], "pt": ["trem"]}
    with pytest.raises(GlottoscopeError, match="Keep one"):
        read_sentences(path, ("en", "pt-PT", "pt-BR"), None, Notes())


@pytest.mark.parametrize(
    ("languages", "expected"),
    [
        (None, {"zh": ["简"], "zh-Hant": ["繁"], "hi": ["ek"]}),
        (("en", "zh", "hi"), {"zh": ["简"], "hi": ["ek"]}),
        (("en", "zh-Hant"), {"zh-Hant": ["繁"]}),
        (("en", "zh", "zh-TW"), {"zh": ["简"], "zh-Hant": ["繁"]}),
    ],
)
def test_a_second_script_gets_its_own_key_and_a_lone_one_does_not(tmp_path, languages, expected):
    path = write(tmp_path / "t.tsv", "en\tzh-cn\tzh-tw\thi-Latn\na\t简\t繁\tek\n")
    assert texts(read_sentences(path, languages, None, Notes())) == {"en": ["a"]} | expected


def test_a_named_variant_takes_a_data_sets_plain_code_and_absent_languages_are_noted(tmp_path):
    notes = Notes()
    table = read_words(write(tmp_path / "t.csv", "en,pt\na,b\n"), ("en", "pt-BR", "he"), None, notes)
    assert (texts(table), notes.details) == ({"en": ["a"], "pt": ["b"]}, {"languages_absent": ["he"]})


@pytest.mark.parametrize(
    ("content", "languages"),
    [
        ("id,en,de\n1,a,b\n", {"en", "de"}),
        ("id,en,de\nwater,Water,Wasser\n", {"en", "de"}),
        ("en,de,zh\n3 cats,3 Katzen,3只猫\n", {"en", "de", "zh"}),
        ("eng,deu,old,src,ids\na,b,c,d,e\n", {"en", "de"}),
        ("id,URL,sentence_eng_Latn,sentence_zho_Hant,sentence_ind_Latn\n1,u,a,b,c\n", {"en", "zh", "id"}),
        ("sentence_id,text_en,text_de\nfirst,a,b\n", {"en", "de"}),
        ("en,de,text_en\na,b,c\n", {"en", "de"}),
        ("English,Chinese (Simplified),Chinese (Traditional),German (notes)\na,b,c,d\n", {"en", "zh", "zh-Hant"}),
        ("Serbian (Latin),Serbian (Cyrillic),Portuguese (Brazil)\na,b,c\n", {"sr-Latn", "sr", "pt"}),
        ("en,de,id\na,b,s1\n", {"en", "de"}),
        ("No,en,de,en_notes\n1,a,b,c\n", {"en", "de"}),
        ("concept,id,en\nwater,air,water\n", {"id", "en"}),
        (",id,ms,en\n0,EYE,mata,eye\n", {"ms", "en"}),
        ("en,ceb,label,def\na,b,positive,c\n", {"en", "ceb"}),
        ("eng,ket,yux\na,b,c\n", {"en", "ket", "yux"}),
        ("English,German,no\na,b,c\n", {"en", "de", "no"}),
    ],
)
def test_which_columns_are_languages(tmp_path, content, languages):
    assert set(texts(read_words(write(tmp_path / "t.csv", content), None, None, Notes()))) == languages


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("en,de,jp\na,b,c\n", "'jp' is not a language code"),
        ("id,en\nApa kabar,How are you\n", "row ids or Indonesian"),
        ("id,en,de,ms\nair,water,Wasser,air\n", "row ids or Indonesian"),
        ("eng,deu,alt\na,b,c\n", "could be Southern Altai"),
        ("English,German,ket\na,b,c\n", "could be Ket"),
        ("cat,en,ca\nnoun,a,b\n", "cat and ca name one language"),
        ("en,de,cat\n" + "a,b,noun\n" * 6, "could be Catalan or something else"),
        ("en,de,ket\na,b,c\n", "could be Ket"),
        ("en\tde\tfr\nTwo\tDeux\n", "line 2: 2 cells under 3 columns"),
        ('en\tde\n"I came.\ta\nI saw.\nI won."\tc\n', "line 2: a quote runs on"),
        ("en,notes\na,b\n", "two or more"),
        ("en,de\na,\n,b\n", "no row is complete"),
    ],
)
def test_unusable_tables(tmp_path, content, message):
    with pytest.raises(GlottoscopeError, match=message):
        read_sentences(write(tmp_path / "t.csv", content), None, None, Notes())


def test_text_files_align_by_line(tmp_path):
    write(tmp_path / "eng_Latn.txt", "\ufeffa\r\nb\u2028c\r\nd\r\n\r\n")
    write(tmp_path / "de.txt", "\ny\nz")
    write(tmp_path / "README.txt", "about")
    assert texts(read_sentences(tmp_path, None, None, Notes())) == {"de": ["y", "z"], "en": ["b\u2028c", "d"]}
    write(tmp_path / "fr.txt", "1\n\n")
    with pytest.raises(GlottoscopeError, match=r"fr\.txt has 2 lines"):
        read_sentences(tmp_path, None, None, Notes())


def test_northeuralex_gives_the_first_form_of_each_concept(corpora):
    path = corpora / "northeuralex-subset" / "forms.tsv"
    expected = {}
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        code, _, concept, form = line.split("\t")
        if code == "cmn":
            expected.setdefault(concept, form)
    rows = read_words(path, None, None, Notes()).to_pylist()
    assert {row["item_id"]: row["text"] for row in rows if row["language"] == "zh"} == expected
    assert (len({row["language"] for row in rows}), len({row["item_id"] for row in rows})) == (107, 397)


def test_pud_is_matched_by_id_not_by_position(corpora):
    rows = read_sentences(corpora / "pud", ("en", "is"), 1000, Notes()).to_pylist()
    blocks = (corpora / "pud" / "is_pud-ud-test.conllu").read_text(encoding="utf-8").split("\n\n")
    icelandic = [row for row in rows if row["language"] == "is"]
    assert [row["item_id"] for row in icelandic] == [row["item_id"] for row in rows if row["language"] == "en"]
    for row in icelandic[::50]:
        assert any(f"sent_id = {row['item_id']}\n" in block and row["text"] in block for block in blocks)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# text = a\n1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n", "line 1: the sentence has no `# sent_id"),
        ("# sent_id = 1\n# text = a\n1 a _ X _ _ 0 root _ _\n", "line 3: not a CoNLL-U row"),
        ("# sent_id = 1\n# text = a\n" + "1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n" * 2, "line 4: expected word 2"),
    ],
)
def test_bad_conllu(tmp_path, content, message):
    with pytest.raises(GlottoscopeError, match=message):
        read_sentences(write(tmp_path / "en.conllu", content).parent, None, None, Notes())


def test_the_study_settles_what_a_doubtful_column_is(tmp_path):
    path = write(tmp_path / "t.csv", "id,en,alt,Deutsch\nair,water,суу,Wasser\n")
    assert texts(read_words(path, ("id", "en", "alt"), None, Notes())) == {
        "alt": ["суу"],
        "en": ["water"],
        "id": ["air"],
    }
    notes = Notes()
    named = read_words(path, None, None, notes, {"ind": "id", "de": "deutsch"})
    assert (texts(named), notes.details["columns_ignored"]) == ({"de": ["Wasser"], "id": ["air"]}, ["alt", "en"])


def test_a_table_with_a_row_for_each_text(tmp_path):
    path = write(tmp_path / "t.csv", "key,code,line\n1,en,a\n2,de,c\n1,de,b\n")
    table = read_sentences(path, None, None, Notes(), {"id": "key", "language": "code", "text": "line"})
    assert texts(table) == {"de": ["b"], "en": ["a"]}


def test_two_texts_for_one_id_are_not_chosen_between(tmp_path):
    def read(rows):
        return read_sentences(
            write(tmp_path / "a.csv", "id,language,text\n" + rows), None, None, Notes(), {"text": "text"}
        )

    assert texts(read("1,en,dog\n1.0,de,Hund\n1,de,Hund\n")) == {"en": ["dog"], "de": ["Hund"]}
    with pytest.raises(GlottoscopeError, match="line 4: an earlier row also has the id 1 in de"):
        read("1,en,dog\n1,de,Regen\n1,de,Hund\n")


@pytest.mark.parametrize(
    "above", ["Word list: English, German, French\n\n", "Words in English, German, French\n", "German,English,French\n"]
)
def test_languages_named_above_the_header(tmp_path, above):
    table = read_words(write(tmp_path / "a.csv", above + "de,en,fr\nHund,dog,chien\n"), None, None, Notes())
    assert texts(table) == {"de": ["Hund"], "en": ["dog"], "fr": ["chien"]}


def test_a_gap_is_no_word(tmp_path):
    notes = Notes()
    table = read_words(write(tmp_path / "a.csv", "de,en\nHund,dog\n#N/A,#N/A\n"), None, None, notes)
    assert (texts(table), notes.left_out) == ({"de": ["Hund"], "en": ["dog"]}, {"concept without a word": 2})
    with pytest.raises(GlottoscopeError, match="de: 1 and 2 are both NA"):
        read_words(write(tmp_path / "a.csv", "de,en\nNA,dog\nNA,cat\n"), None, None, notes)
