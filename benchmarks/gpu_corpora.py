"""Made-up corpora of any size for the GPU benchmark, drawn from the words of the starter's sentences."""

import random
import re
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

import glottoscope
from glottoscope.corpora.schemas import FACTS, PARALLEL_TEXTS, POS_ROWS, RANKED, TREEBANKS

LANGUAGES = ("en", "es", "ru", "tr")
_SPLITS = ("train", "dev", "test", "train", "train")


@cache
def vocabulary() -> dict[str, list[str]]:
    """Returns each language's words."""
    file = Path(glottoscope.__file__).with_name("starter") / "sentences.tsv"
    header, *rows = (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())
    return {own: sorted({word for row in rows for word in row[header.index(own)].split()}) for own in LANGUAGES}


def corpora(n_sentences: int) -> dict[str, pa.Table]:
    """Returns each kind of corpus. A sentence has 10 to 40 words, about as in PUD and FLORES.

    An item starts with the same words in every language, so that some translations can be retrieved.
    """
    draw = random.Random(0)

    def phrase(language: str, least: int, most: int) -> str:
        return " ".join(draw.choices(vocabulary()[language], k=draw.randint(least, most)))

    shared = [phrase("en", 4, 4) for _ in range(n_sentences)]
    sentences, words, questions = [], [], []
    for number in range(n_sentences):
        language, name = LANGUAGES[number % len(LANGUAGES)], str(number // len(LANGUAGES))
        keys: dict[str, object] = dict.fromkeys(("item_id", "sentence_id", "question_id"), name)
        keys |= dict.fromkeys(("language", "prompt_code"), language) | {"dataset": "made-up", "gold_index": 0}
        text, choices = f"{shared[int(name)]} {phrase(language, 6, 36)}", [phrase(language, 1, 3) for _ in range(4)]
        starts, ends = zip(*(word.span() for word in re.finditer(r"\S+", text)), strict=True)
        sentences.append(keys | {"text": text, "starts": starts, "ends": ends})
        for at, word in enumerate(text.split()[:2]):
            words.append(keys | {"item_id": f"{name}-{at}", "text": word + phrase(language, 1, 1)})
        questions.append(keys | {"prompt": text, "choices": choices, "candidates": choices})
    return {
        "words": _with_unit(words, "word"),
        "sentences": _with_unit(sentences, "sentence"),
        "pos": pa.Table.from_pylist([_probed(own, at) for own in sentences for at in (3, 7)], POS_ROWS),
        "treebanks": pa.Table.from_pylist(sentences, TREEBANKS),
        "facts": pa.Table.from_pylist([own | {"prompt": f"{own['prompt']} <mask>."} for own in questions], FACTS),
        "ranked": pa.Table.from_pylist(questions, RANKED),
    }


def _with_unit(rows: list[dict[str, Any]], unit: str) -> pa.Table:
    return pa.Table.from_pylist(rows, PARALLEL_TEXTS).append_column("unit", pa.repeat(unit, len(rows)))


def _probed(sentence: dict[str, Any], word: int) -> dict[str, Any]:
    """Returns a row that asks whether a word is long, which a probe can learn from a random model's states."""
    start, end, split = sentence["starts"][word], sentence["ends"][word], int(sentence["item_id"]) % len(_SPLITS)
    return sentence | {"split": _SPLITS[split], "start": start, "end": end, "label": str(end - start > 5)}
