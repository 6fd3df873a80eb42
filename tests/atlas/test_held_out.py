"""Bits per byte of text that is not parallel."""

import gzip
import json
import math

import pyarrow as pa
import pytest
import torch

from glottoscope import GlottoscopeError
from glottoscope.atlas import held_out
from glottoscope.models.loading import load_model
from tests.models.tiny import SMOLLM2, plain_encoding
from tests.studies import write_csv, write_study
from tests.workspace.checkpoints import write_texts
from tests.workspace.counting import make, project_in, rows

TEXTS = {"de": ["Eins, zwei.", 'Er sagte: "drei"; vier'], "sw": ["Moja."]}


def read(folder, source="held-out", **study):
    write_study(folder, models=[{"name": "m", "hub": "m"}], data={"texts": source}, **study)
    found = project_in(folder, for_writing=False).corpora["texts"].rows().to_pandas()
    return found.groupby("language")["text"].agg(list).to_dict()


def plain_bits(model, text, window):
    ids = plain_encoding(model.tokenizer, text)["input_ids"]
    pieces = [torch.tensor([ids[:1] + ids[at : at + window - 1]]) for at in range(1, len(ids), window - 1)]
    return sum(float(model.network(own, labels=own).loss) * (own.shape[1] - 1) for own in pieces) / math.log(2)


@pytest.mark.parametrize("which", ["llama", "gemma2", SMOLLM2], ids=str)
def test_every_subword_of_a_text_of_any_length_is_scored_once(tiny_model, monkeypatch, which):
    model = load_model(tiny_model(which) if isinstance(which, str) else which, "causal")
    monkeypatch.setattr(held_out, "WINDOW", 16)
    texts = ["Ja.", "Ja.", "x" * 15, "ab" * 15, "Habari za asubuhi, rafiki yangu mpendwa. 猫在睡觉。" * 2]
    items = pa.table({"language": ["sw"] * 5, "item_id": list("12345"), "text": texts})
    [found] = held_out.text_bits(model, items)
    assert found["bits"].to_pylist() == pytest.approx([plain_bits(model, text, 16) for text in texts], rel=1e-4)


def test_the_same_sentences_get_the_same_bits_as_texts(tiny_model, tmp_path):
    write_texts(tmp_path, de=["Eins, zwei.", "Drei."], sw=["Moja.", "Tatu na nne."])
    data = {"texts": "held-out", "sentences": "held-out"}
    write_study(tmp_path, models=[{"name": "m", "hub": tiny_model("llama").location}], data=data, analyses="modeling")
    make(tmp_path)
    texts, sentences = rows(tmp_path, "text_losses"), rows(tmp_path, "sentence_losses")
    assert list(texts["n_bytes"]) == list(sentences["n_bytes"]) == [11, 5, 5, 12]
    assert list(texts["bits"]) == pytest.approx(list(sentences["bits"]), rel=1e-5)


def test_files_as_people_save_them(tmp_path):
    (folder := tmp_path / "held-out").mkdir()
    (folder / "deu_Latn.txt").write_bytes("\r\n\r\n".join(TEXTS["de"]).encode("utf-16"))
    (folder / "sw.jsonl.gz").write_bytes(gzip.compress(json.dumps({"url": "x", "text": "Moja."}).encode()))
    (folder / "README.txt").write_text("Our held-out text.")
    assert read(tmp_path) == TEXTS
    assert read(tmp_path, limit=1, languages=["de"]) == {"de": TEXTS["de"][:1]}
    write_csv(tmp_path / "all.csv", ("lang", "body"), [(code, text) for code in TEXTS for text in TEXTS[code]])
    assert read(tmp_path, {"path": "all.csv", "columns": {"text": "body"}}) == TEXTS
    (tmp_path / "valid.txt").write_text("Moja.\n")
    assert read(tmp_path, {"path": "valid.txt", "language": "sw"}) == {"sw": ["Moja."]}


def test_what_cannot_be_read_says_why(tmp_path):
    (tmp_path / "valid.txt").write_text("Moja.\n")
    with pytest.raises(GlottoscopeError, match=r"valid\.txt: its name does not say its language"):
        read(tmp_path, "valid.txt")
    write_texts(tmp_path, de=["Eins."], sw=["", " "])
    with pytest.raises(GlottoscopeError, match=r"sw\.txt has no text"):
        read(tmp_path)
    write_texts(tmp_path, **{"sw": ["Moja."], "de.train": ["Zwei."]})
    with pytest.raises(GlottoscopeError, match="are both de"):
        read(tmp_path)
