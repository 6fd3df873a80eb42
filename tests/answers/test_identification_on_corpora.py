"""The default identifier on real text, and the reference file that is made from it."""

import csv
from collections import Counter, defaultdict
from statistics import mean

import pytest

from glottoscope.answers.language.identification import identify
from glottoscope.answers.language.identifiers import Cld2
from glottoscope.answers.language.kinds import read_response
from glottoscope.answers.language.reference import read_reference
from glottoscope.answers.write_reference import outcomes, reference_texts
from glottoscope.languages import find_language, label_language, macrolanguage
from glottoscope.notes import Notes
from tests.answers.rows import generations, questions

LARGE = """eng_Latn deu_Latn fra_Latn spa_Latn por_Latn ita_Latn nld_Latn pol_Latn tur_Latn ind_Latn vie_Latn rus_Cyrl
ukr_Cyrl arb_Arab pes_Arab hin_Deva ben_Beng kor_Hang zho_Hans jpn_Jpan""".split()  # noqa: SIM905
FAILURES = ("empty", "echo", "loop")


def flores(corpora, code):
    return (corpora / "flores200" / f"{code}.devtest").read_text(encoding="utf-8").splitlines()


def language(text):
    found = read_response(text, Cld2())
    return label_language(found.label) if found.kind == "answer" else None


def benchmark(corpora, model, task):
    with (corpora / "language-confusion" / f"{model}.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["task"] == task]
    table = generations(
        *({"prompt_code": x["language"], "language": x["language"], "response": x["completion"]} for x in rows)
    )
    return [
        row | found for row, found in zip(rows, identify(table, questions(), Cld2, Notes()).to_pylist(), strict=True)
    ]


def line_pass_rate(rows):
    passes = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row["line_languages"] or row["kind"] in FAILURES:
            is_pass = all(not line or row["language"] in line for line in row["line_languages"])
            passes[row["language"]][row["source"]].append(is_pass and row["kind"] not in FAILURES)
    return 100 * mean(mean(map(mean, sources.values())) for sources in passes.values())


@pytest.mark.parametrize(("n_words", "least_counted"), [(1, 0.05), (2, 0.3), (3, 0.6), (5, 0.8), (8, 0.9), (999, 0.97)])
def test_counted_responses_are_right_at_every_length(corpora, n_words, least_counted):
    counted, n_texts = [], 0
    for code in LARGE:
        for sentence in flores(corpora, code)[3::15]:
            is_unspaced = code in ("zho_Hans", "jpn_Jpan")
            found = language(sentence[: 2 * n_words] if is_unspaced else " ".join(sentence.split()[:n_words]))
            counted += [found == find_language(code)] if found else []
            n_texts += 1
    assert mean(counted) >= 0.95
    assert len(counted) >= least_counted * n_texts


@pytest.mark.parametrize("code", ["ind_Latn", "spa_Latn", "glg_Latn", "dan_Latn", "nob_Latn", "hin_Deva", "hrv_Latn"])
def test_a_language_is_seldom_counted_as_its_relative(corpora, code):
    found = Counter(map(language, flores(corpora, code)[::3]))
    assert found.total() - found[None] - found[find_language(code)] < 0.03 * found.total()


def test_gpt_4_turbo_is_faithful(corpora):
    rows = benchmark(corpora, "gpt-4-turbo", "monolingual")
    counted = [row["response_language"] == row["language"] for row in rows if row["kind"] != "unclear"]
    assert mean(counted) >= 0.997
    assert len(counted) > 0.99 * len(rows)
    assert line_pass_rate(rows) == pytest.approx(99.3, abs=2.5)
    # CLD2 lists `Unknown` first for many of these.
    russian = [row for row in rows if row["language"] == "ru" and row["response_script"] == "Cyrl"]
    assert {row["label_language"] for row in russian} == {"ru"}
    assert mean(row["kind"] == "answer" for row in russian) >= 0.98


@pytest.mark.parametrize(("task", "published"), [("monolingual", 48.3), ("crosslingual", 38.4)])
def test_llama_2s_line_pass_rates(corpora, task, published):
    assert line_pass_rate(benchmark(corpora, "llama-2-instruct", task)) == pytest.approx(published, abs=2.5)


def test_the_reference_file_is_current(corpora):
    """If not, run `python -m glottoscope.answers.write_reference`."""
    texts, shipped = reference_texts(corpora), defaultdict(list)
    for row in read_reference().to_pylist():
        shipped[row["language"], row["script"]].append(row)
    assert {key: sum(row["n_sentences"] for row in rows) for key, rows in shipped.items()} == {
        key: len(sentences) for key, sentences in texts.items()
    }
    for key in [("ms", "Latn"), ("bho", "Deva"), ("co", "Latn"), ("fy", "Latn"), ("ee", "Latn"), ("ja", "Hani")]:
        assert outcomes(*key, texts[key]) == shipped[key]


def test_which_languages_the_reference_file_recognises():
    right, total = Counter(), Counter()
    for row in read_reference().to_pylist():
        key = f"{row['language']}-{row['script']}"
        total[key] += row["n_sentences"]
        if row["is_answer"]:
            [label] = row["candidates"]
            right[key] += row["n_sentences"] * (row["language"] in (label, macrolanguage(label)))
    recognised = {key for key in total if right[key] >= 0.8 * total[key]}
    assert recognised >= {"id-Latn", "no-Latn", "nb-Latn", "da-Latn", "gl-Latn", "sr-Cyrl", "mr-Deva", "zh-Hani"}
    assert recognised >= {"ceb-Latn", "sm-Latn", "su-Latn", "ti-Ethi", "yi-Hebr", "dv-Thaa"}  # only CLD2 knows these
    assert total.keys() - recognised >= {"ar-Latn", "ary-Arab", "bs-Latn", "ee-Latn", "sat-Olck"}
