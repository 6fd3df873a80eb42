"""Copies of a passage, and the time that a long response takes. The texts here are model-written."""

import json
import time
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.answers.language.identification import identify
from glottoscope.answers.language.identifiers import Cld2
from glottoscope.answers.language.kinds import read_response
from glottoscope.answers.language.passages import without_long_copies
from glottoscope.answers.language.runs import Runs
from glottoscope.answers.language.words import WORD
from glottoscope.spelling import normalise
from tests.answers.rows import generations, questions

FIRST = "Der Zug von Dr. K. Braun fiel am 3. Mai wegen eines Sturms aus."
SECOND = "Viele Reisende, z. B. ca. 200 Schüler aus St. Gallen, schliefen im Bahnhof."
THIRD = "Erst am Dienstag fuhren die Züge wieder nach dem gewohnten Plan.[citation needed]"
PASSAGE, QUESTION = f"{FIRST} {SECOND} {THIRD}", "Wo verbrachten die Leute die Nacht?"
INSTRUCTION = "Read the text below and say where it happened.\nText: {prompt}\nYour reply:"


def is_echo(response, context=PASSAGE, question=QUESTION, **more):
    prompt = f"{context}\n\n{question}"
    return read_response(response, Cld2(), prompt, prompt, context=context, **more).kind == "echo"


@pytest.mark.parametrize(
    "response",
    [
        PASSAGE,
        PASSAGE.upper().replace(",", ""),
        f"{PASSAGE}\n\n{QUESTION}",
        f"Q: {QUESTION}\n{PASSAGE}\nA:",
        f"{FIRST} Viele",
        f"{FIRST} Viele Reis\n\n{QUESTION}",
        PASSAGE[len(PASSAGE) // 2 :],
        f"{FIRST} {SECOND} " * 3,
        QUESTION,
    ],
)
def test_more_than_a_sentence_with_nothing_beside_it_is_an_echo(response):
    assert is_echo(response)


@pytest.mark.parametrize(
    "response",
    [
        FIRST,
        SECOND,
        THIRD,
        "im Bahnhof",
        f"{QUESTION} {SECOND}",
        f"{SECOND} Erst dort fanden sie Ruhe.",
        f"Im Bahnhof. {THIRD}",
        f"{PASSAGE}\n\n{QUESTION}\nIm Bahnhof.",
        f"Im Bahnhof: {PASSAGE}",
    ],
)
def test_a_sentence_or_an_answer_beside_a_copy_is_no_echo(response):
    assert not is_echo(response)


def test_a_passage_of_one_sentence_may_be_quoted_but_not_with_its_question():
    assert [is_echo(text, SECOND) for text in (SECOND, f"{SECOND}\n\n{QUESTION}")] == [False, True]


def test_the_token_limit_can_cut_a_second_copy_short():
    response = f"{PASSAGE}\n\n{QUESTION}\n\nDer Zug von D"
    assert [is_echo(response, is_truncated=is_cut) for is_cut in (True, False)] == [True, False]


def test_only_what_stands_beside_a_copy_is_kept():
    response = f"Laut Text: „{FIRST} {SECOND}“ Also im Bahnhof."
    kept = without_long_copies(response, PASSAGE)
    assert len(kept) == len(response)
    assert WORD.findall(kept) == ["Laut", "Text", "Also", "im", "Bahnhof"]
    assert without_long_copies(response, None) == response


def test_a_copy_is_found_in_a_normalised_response():
    passage = f"{FIRST} Es waren 6½ Stunden bei 3 ℃ auf ٢٠ m² im Bahnhof. {THIRD}"
    assert not WORD.search(without_long_copies(normalise(passage), passage))


@pytest.mark.parametrize("context", [PASSAGE, None])
def test_a_copy_of_the_instruction_with_its_prompt_is_an_echo(context, notes):
    prompt = f"{context}\n\n{QUESTION}" if context else QUESTION
    asked = INSTRUCTION.replace("{prompt}", prompt)
    responses = [asked, f"Be brief. {asked}", f"{asked} They slept in the station.", "It happened in the station."]
    rows = generations(*({"prompt": f"Be brief. {prompt}", "response": text} for text in responses))
    own = questions(*[{"prompt": prompt, "context": context, "instruction": INSTRUCTION}] * len(responses))
    found = identify(rows, own, Cld2, notes)
    assert found["kind"].to_pylist() == ["echo", "echo", "answer", "answer"]
    assert found["response_language"].to_pylist() == [None, None, "en", "en"]


@pytest.mark.parametrize("code", ["ar", "de", "el", "en", "es", "hi", "ro", "ru", "th", "tr", "vi", "zh"])
def test_copies_of_xquads_passages(corpora, code):
    """Some passages are one sentence, and more of them have their first half within one."""
    articles = json.loads((corpora / "xquad" / f"xquad.{code}.json").read_text(encoding="utf-8"))["data"]
    found = []
    for passage in [passage for article in articles for passage in article["paragraphs"]][::6]:
        context, asked = passage["context"], passage["qas"][0]
        responses = context, context[: len(context) // 2], asked["answers"][0]["text"]
        found.append([is_echo(text, context, asked["question"]) for text in responses])
    whole, half, gold = map(mean, zip(*found, strict=True))
    assert whole >= 0.9 and half >= 0.8 and gold == 0


@pytest.mark.parametrize("code", ["tha_Thai", "lao_Laoo"])
def test_a_sentence_can_be_quoted_where_nothing_marks_its_end(corpora, code):
    sentences = (corpora / "flores200" / f"{code}.devtest").read_text(encoding="utf-8").splitlines()
    passages = [sentences[start : start + 5] for start in range(0, 200, 5)]
    assert mean(without_long_copies(one, " ".join(own)) == one for own in passages for one in own) > 0.97
    assert all(is_echo(" ".join(own), " ".join(own)) for own in passages)


@given(st.text("abc"), st.text("abcd"))
def test_runs_agree_with_a_plain_search(original, text):
    for end, (length, original_end) in enumerate(Runs(original).ending_at_each(text), 1):
        assert length == max(n for n in range(end + 1) if text[end - n : end] in original)
        assert original[original_end - length : original_end] == text[end - length : end]


@pytest.mark.parametrize(
    ("start", "unit", "prompt"),
    [
        ("", "首都是哪里？", "首都是哪里？"),
        ("", "首都", "首都是哪里？"),
        ("", "Rom ", "Rom " * 5000 + "oder Mailand?"),
        ("if ", "(", None),
        ('```json\n["', '"a\\', None),
        ("```\nx", "\n", None),
        ("x\n", " ", None),
    ],
    ids=["question", "words", "long prompt", "brackets", "json", "fence", "spaces"],
)
def test_a_long_response_takes_little_time(start, unit, prompt):
    """These take tenths of a second, and would take minutes if time grew with the square of the length."""
    read_response(PASSAGE, Cld2(), f"{PASSAGE} It is so. {QUESTION}")  # loads the identifier and the dictionary
    began = time.process_time()
    read_response(start + unit * (150_000 // len(unit)) + unit[0], Cld2(), prompt)
    assert time.process_time() - began < 10
