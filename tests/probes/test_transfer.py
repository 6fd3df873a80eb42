import os
import random
import resource
from collections import Counter

import pyarrow as pa
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from glottoscope.corpora.schemas import POS_ROWS
from glottoscope.errors import GlottoscopeError
from glottoscope.models.loading import load_model
from glottoscope.notes import Notes
from glottoscope.probes import recipe, transfer
from glottoscope.probes.features import tokenize_rows, word_features
from glottoscope.probes.kernel import train_on_cpu
from glottoscope.probes.recipe import Examples
from glottoscope.probes.schemas import PROBE_RESULTS
from glottoscope.probes.spill import Spill
from glottoscope.probes.training import train_batched, train_probes
from glottoscope.probes.transfer import probe_transfer
from tests.models.tiny import DECODERS, ENCODERS, GPT2, MINILM, SMOLLM2, plain_encoding

WORDS = {
    "en": {"NOUN": ["dog", "cat", "tree"], "VERB": ["runs", "sees"], "DET": ["the"]},
    "de": {"NOUN": ["Hund", "Bär"], "VERB": ["läuft", "sieht", "isst", "geht"]},
    "ru": {"NOUN": ["кот"], "VERB": ["спит"], "ADJ": ["рыжий", "злой"]},
}


def pos_rows(sentences):
    """Three-word sentences, `sentences[language]` of them to train on, a third of the labels at random."""
    chance, rows = random.Random(0), []
    for language, count in sentences.items():
        words = [(word, label) for label, forms in WORDS[language].items() for word in forms]
        for split in ["train"] * count + ["dev"] * 3 + ["test"] * 4:
            chosen = chance.choices(words, k=3)
            text, start = " ".join(word for word, _ in chosen), 0
            for word, label in chosen:
                label = chance.choice(words)[1] if chance.random() < 1 / 3 else label
                rows.append((language, split, text, start, start + len(word), label, None))
                start += len(word) + 1
    chance.shuffle(rows)
    return [dict(zip(POS_ROWS.names, row, strict=True)) for row in rows]


def table_of(rows):
    return pa.Table.from_pylist(rows, POS_ROWS)


def loop_probe(train, dev, n_labels):
    """The method as written, for one probe. Returns the best weight, bias and epoch."""
    torch.manual_seed(0)
    probe = torch.nn.Linear(train[0].shape[1], n_labels)
    optimizer = torch.optim.Adam(probe.parameters(), lr=0.0007)
    best_loss, waited = float("inf"), 0
    for epoch in range(1, 201):
        for rows in torch.randperm(len(train[0])).split(128):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(probe(train[0][rows]), train[1][rows]).backward()
            optimizer.step()
        loss = torch.nn.functional.cross_entropy(probe(dev[0]), dev[1]).item()
        waited += 1
        if loss < best_loss:
            best_loss, waited, best = loss, 0, (probe.weight.data.clone(), probe.bias.data.clone(), epoch)
        if waited == 5:
            break
    return best


def loop_features(model, row):
    encoded = plain_encoding(model.tokenizer, row["text"])
    starts, ends = torch.tensor(encoded["offset_mapping"]).T
    states = model.network(input_ids=torch.tensor([encoded["input_ids"]]), output_hidden_states=True).hidden_states
    return torch.cat(states)[:, (starts < row["end"]) & (ends > row["start"])].mean(dim=1)


def noisy_problem(n_rows, scales):
    """One probe per scale. Larger features overfit, and so stop, sooner."""
    generator = torch.Generator().manual_seed(1)
    features = torch.randn(len(scales), n_rows + 60, 200, generator=generator)
    labels = (features[..., :4] + torch.randn(len(scales), n_rows + 60, 4, generator=generator)).argmax(dim=2)
    features *= torch.tensor(scales)[:, None, None]
    return Examples(features[:, 60:], labels[:, 60:]), Examples(features[:, :60], labels[:, :60])


@pytest.mark.parametrize("n_rows", [50, 256, 300])
def test_training_equals_a_plain_loop(n_rows):
    train, dev = noisy_problem(n_rows, [3.0, 0.05, 1.0, 10.0])
    results = [trainer(train, dev, 5) for trainer in (train_on_cpu, train_batched)]
    for at in range(4):
        weight, bias, epoch = loop_probe([part[at] for part in train], [part[at] for part in dev], 5)
        for probes in results:
            assert probes.best_epoch[at] == epoch
            torch.testing.assert_close(probes.weight[at], weight, atol=1e-5, rtol=0)
            torch.testing.assert_close(probes.bias[at, :, 0], bias, atol=1e-5, rtol=0)
    if n_rows > 128:  # some stop early, each at its own time, and one runs to the end
        assert probes.best_epoch[1] == 200 and len(probes.best_epoch.unique()) >= 3


@given(st.integers(1, 140), st.integers(1, 140), st.integers(1, 40), st.integers(2, 8))
def test_the_cpu_kernel_equals_torch_at_any_shape(n_train, n_dev, width, n_labels):
    generator = torch.Generator().manual_seed(0)
    train, dev = (
        Examples(
            torch.randn(2, rows, width, generator=generator),
            torch.randint(n_labels, (2, rows), generator=generator),
        )
        for rows in (n_train, n_dev)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recipe, "MAX_EPOCHS", 8)
        torch.testing.assert_close(
            train_on_cpu(train, dev, n_labels), train_batched(train, dev, n_labels), atol=1e-5, rtol=0
        )


@pytest.mark.parametrize(("trainer", "tolerance"), [(train_on_cpu, 0), (train_batched, 1e-6)])
@settings(max_examples=6)
@given(st.integers(1, 300), st.lists(st.integers(0, 3), min_size=1, max_size=5))
def test_a_probe_does_not_depend_on_its_company(trainer, tolerance, n_rows, chosen):
    problem = noisy_problem(n_rows, [3.0, 2.0, 5.0, 10.0])
    together = trainer(*problem, 4)
    apart = trainer(*(Examples(part.features[chosen], part.labels[chosen]) for part in problem), 4)
    assert apart.best_epoch.tolist() == together.best_epoch[chosen].tolist()
    torch.testing.assert_close(apart.weight, together.weight[chosen], atol=tolerance, rtol=0)


@pytest.mark.parametrize("family", [*DECODERS, *ENCODERS, MINILM, SMOLLM2, GPT2], ids=str)
def test_features_equal_one_sentence_at_a_time_at_any_budget(tiny_model, family):
    model = load_model(tiny_model(family) if isinstance(family, str) else family)
    rows = pos_rows({"de": 1, "ru": 1})[:14]
    expected = torch.stack([loop_features(model, row) for row in rows], dim=1)
    sentences = tokenize_rows(model, table_of(rows), Notes())
    assert len(sentences) == len({row["text"] for row in rows}) < len(rows)
    for budget in (1, 70, None):
        found = torch.full_like(expected, torch.nan)
        for batch, features in word_features(model, sentences, budget):
            found[:, batch] = features
        torch.testing.assert_close(found, expected, atol=1e-4 + 1e-5 * expected.abs().max(), rtol=0)


def test_the_table_equals_a_plain_implementation(tiny_model, tmp_path, monkeypatch):
    model, rows = load_model(tiny_model("llama")), pos_rows({"en": 45, "de": 45, "ru": 9})
    names = sorted({row["label"] for row in rows})
    data = {}
    for language, split in {(row["language"], row["split"]) for row in rows}:
        own = [row for row in rows if (row["language"], row["split"]) == (language, split)]
        features = torch.stack([loop_features(model, row) for row in own], dim=1)
        data[language, split] = features, torch.tensor([names.index(row["label"]) for row in own])
    expected = {}
    for source in WORDS:
        counts = Counter(data[source, "train"][1].tolist())
        commonest = max(sorted(counts), key=counts.get)
        for layer in range(3):
            train, dev = ((data[source, split][0][layer], data[source, split][1]) for split in ("train", "dev"))
            weight, bias, epoch = loop_probe(train, dev, len(names))
            for target in WORDS:
                features, labels = data[target, "test"]
                right = ((features[layer] @ weight.T + bias).argmax(dim=1) == labels).sum().item()
                guessed = labels.tolist().count(commonest)
                expected[layer, source, target] = [right / 12, guessed / 12, counts.total(), 12, epoch]

    stacks = []
    monkeypatch.setattr(transfer, "CPU_STACK_BYTES", 4 * 144 * 32 * 4)
    monkeypatch.setattr(
        transfer, "train_probes", lambda *given: stacks.append(len(given[0].labels)) or train_probes(*given)
    )
    table = probe_transfer(model, table_of(rows), tmp_path, Notes())
    assert table.schema == PROBE_RESULTS and len(table) == 27
    assert {tuple(row[:3]): list(row[3:]) for row in zip(*table.to_pydict().values(), strict=True)} == expected
    assert stacks == [4, 2, 3]
    assert not list(tmp_path.iterdir())


def test_rows_that_cannot_be_probed_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "MAX_EPOCHS", 2)
    model, rows, notes = load_model(MINILM), pos_rows({"en": 2}), Notes()
    first = next(row for row in rows if row["split"] == "train")
    long = {**first, "text": first["text"] + " dog" * 600}
    dropped = {**first, "text": "a\x01", "start": 1, "end": 2}
    table = probe_transfer(model, table_of([long, dropped, *rows]), tmp_path, notes)
    assert table.equals(probe_transfer(model, table_of(rows), tmp_path, Notes()))
    assert table["layer"].to_pylist() == list(range(13))
    assert notes.left_out == {
        "word in a sentence longer than the model's context": 1,
        "word that the tokenizer drops": 1,
    }
    with pytest.raises(GlottoscopeError, match="train split in de"):
        probe_transfer(model, table_of([{**long, "language": "de"}, *rows]), tmp_path, notes)


def test_a_disk_that_takes_no_more_is_an_os_error_and_leaves_nothing(tiny_model, tmp_path):
    model, rows = load_model(tiny_model("bert")), table_of(pos_rows({"en": 5}))
    limits, open_files = resource.getrlimit(resource.RLIMIT_FSIZE), len(os.listdir("/dev/fd"))  # noqa: PTH208
    resource.setrlimit(resource.RLIMIT_FSIZE, (8192, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            probe_transfer(model, rows, tmp_path, Notes())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
    assert len(os.listdir("/dev/fd")) <= open_files  # noqa: PTH208


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_spill_returns_what_was_written_in_any_order(tmp_path, dtype):
    features = torch.randn(3, 5, 7, generator=torch.Generator().manual_seed(0))
    with (tmp_path / "spill").open("w+b") as file:
        spill = Spill(file, 5, dtype)
        for rows in ([4, 0], [2], [3, 1]):
            spill.write(rows, features[:, rows])
        for layer in range(3):
            assert spill.read(layer, range(1, 5)).equal(features[layer, 1:].to(dtype).float())
    assert (tmp_path / "spill").stat().st_size == features.numel() * dtype.itemsize
