"""What the passes would ask of a GPU, counted on a CPU: how full their batches are, and how often they wait for it."""

from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
import torch

from benchmarks.gpu_agreement import model_on
from benchmarks.gpu_corpora import corpora
from benchmarks.gpu_passes import PASSES, Trial
from glottoscope.generation.local.yes_no import answer_yes_or_no
from glottoscope.models.batching import GPU_BUDGET, Download, run_ahead
from glottoscope.models.states import start_pooling
from glottoscope.similarity.comparison import compare_languages
from glottoscope.similarity.outputs import MEANS
from glottoscope.vectors import outputs, reading
from tests.models.synchronisations import Synchronisations

TINY = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "vocab_size": 2048}
BATCHED = [name for name in PASSES if "generation" not in name]


def tiny(n_layers):
    return model_on("cpu", TINY | {"num_hidden_layers": n_layers}, torch.float32)


class Done(Exception):
    pass


def batches_of(name, model, n_sentences, folder, counter=None):
    """Runs a pass for as long as it would hold the device, and returns the ids of its batches."""

    class Stopped(Trial):
        @contextmanager
        def timed(self):
            with super().timed(), counter or nullcontext():
                yield
            raise Done

    with pytest.raises(Done):
        PASSES[name](trial := Stopped(model, corpora(n_sentences), folder, 0))
    return trial.batches


@pytest.fixture(scope="module")
def models():
    return tiny(1), tiny(3)


@pytest.mark.parametrize("name", BATCHED)
def test_a_batch_waits_a_few_times_however_many_rows_and_layers_it_has(models, name, tmp_path):
    per_batch = []
    for model, n_sentences in zip(models, (20, 60), strict=True):
        batches = batches_of(name, model, n_sentences, tmp_path, waits := Synchronisations())
        once = 3 * (name == "bits per byte")
        per_batch.append((waits.total - once) / len(batches))
        assert waits.counts["download"] <= once, "no result is waited for at once"
        assert not waits.counts.keys() & {"numpy", "__array__"}, "a GPU would refuse these"
    assert 0 < per_batch[1] <= per_batch[0] + 1 <= 10


def test_the_judge_waits_as_often_for_many_prompts_as_for_few(models):
    def waits(count):
        with Synchronisations() as found:
            list(answer_yes_or_no(models[0], [f"Is {number} even?" for number in range(100, 100 + count)]))
        return found.total

    assert 0 < waits(40) <= waits(4) + 1


def test_comparing_languages_waits_as_often_for_many_as_for_few():
    def waits(count):
        device = torch.device("cpu")
        with Synchronisations() as found:
            compare_languages(torch.randn(count, 9, 4, device=device), torch.ones(count, 9, device=device) > 0)
        return found.total

    assert 0 < waits(12) == waits(3)


def test_only_the_probed_words_leave_the_device_and_in_the_models_precision(models):
    with Synchronisations() as waits:
        words = [[[at] for at in range(30)], *[[[0]]] * 20]
        features = start_pooling(models[1], [[5] * 30] * 21, words, torch.bfloat16).wait()
    assert features.shape == (4, 50, 8)
    assert waits.downloaded_bytes == 4 * 50 * 8 * 2 + 4


def test_a_download_from_cuda_waits_for_its_own_copies_and_only_when_asked(monkeypatch):
    events = []

    class OnCuda(torch.Tensor):
        is_cuda = True

        def to(self, device, non_blocking):
            events.append(("copy", non_blocking))
            return self.as_subclass(torch.Tensor)

    def record_event():
        events.append("record")
        return SimpleNamespace(synchronize=lambda: events.append("wait"))

    monkeypatch.setattr(torch.cuda, "current_stream", lambda _: SimpleNamespace(record_event=record_event))
    download = Download([torch.ones(2).as_subclass(OnCuda)], lambda values: events.append(values.tolist()))
    assert events == [("copy", True), ("copy", True), "record"]
    download.wait()
    assert events[3:] == ["wait", [1, 1]]


def test_the_next_batch_is_started_before_a_result_is_used():
    events = []

    def forward(batch):
        events.append(f"start {batch[0]}")
        return Download([torch.tensor(batch)], torch.Tensor.tolist)

    events.extend(f"use {result[0]}" for _, result in run_ahead([1, 1, 1], forward, 1, "test"))
    assert events == ["start 0", "start 1", "use 0", "start 2", "use 1", "use 2"]


@pytest.mark.parametrize(("name", "n_sentences"), [("words", 12_000), ("sentences", 4000)])
def test_a_gpus_batches_are_full(models, tmp_path, name, n_sentences):
    batches = batches_of(name, models[0], n_sentences, tmp_path)
    n_tokens = sum(int((ids != models[0].pad_id).sum()) for ids in batches)
    assert n_tokens / len(batches) / GPU_BUDGET >= 0.7
    assert n_tokens / sum(ids.numel() for ids in batches) >= 0.9


def test_a_batch_of_words_is_bounded_by_its_vectors_which_are_cut_before_their_offsets_overflow(models, monkeypatch):
    texts = corpora(40)["words"]
    (whole,) = (own[MEANS] for own in reading.read_texts(models[1], texts, [MEANS]))
    monkeypatch.setattr(reading, "_GPU_VECTOR_BYTES", 30 * 4 * 8 * 4)
    monkeypatch.setattr(outputs, "_VALUES_IN_AN_ARRAY", 100)
    parts = [own[MEANS] for own in reading.read_texts(models[1], texts, [MEANS])]
    assert [len(own) for own in parts] == [120, 120, 80]
    assert max(len(chunk.values) for own in parts for chunk in own["vector"].chunks) == 96
    order = [(name, "ascending") for name in ("language", "item_id", "layer")]
    found, expected = (np.stack(own.sort_by(order)["vector"].to_numpy()) for own in (pa.concat_tables(parts), whole))
    np.testing.assert_allclose(found, expected, atol=1e-5)
