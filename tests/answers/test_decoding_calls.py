"""What decoding would cost a GPU, counted on a CPU: calls and waits must not grow with the rows of a batch."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy.stats import chisquare
from torch.overrides import TorchFunctionMode

from glottoscope.generation.local import greedy, padded, rolling, sampling
from glottoscope.generation.local.steering import Steerer, Steering
from glottoscope.models.loading import load_model
from tests.models.synchronisations import Synchronisations


class Calls(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_function__(self, function, types, arguments=(), options=None):
        self.counts[function.__name__] += 1
        return function(*arguments, **(options or {}))


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(sampling, "_draws_row_by_row", lambda _: False)
    monkeypatch.setattr(sampling, "_WINDOWS", 2**20)


@pytest.mark.usefixtures("as_on_a_gpu")
@pytest.mark.parametrize(("family", "decode"), [("llama", rolling.decode), ("bloom", padded.decode)])
def test_steered_sampling_makes_as_many_calls_and_waits_for_30_rows_as_for_3(tiny_model, family, decode):
    model = load_model(tiny_model(family), "causal")

    def counted(n_rows, counter):
        sequences = {key: [0, 10 + key, *[5] * (9 - 3 * key // n_rows)] for key in range(n_rows)}
        steered = {key: ("de", len(ids) - 1) for key, ids in sequences.items()}
        steerer = Steerer(model, Steering(1, {"de": np.ones(32, np.float32)}), steered)
        with counter:
            # With slots to spare, all prompts join at once.
            assert len(list(decode(model, sequences, 4, set(), 200, sampling.scorer_for(1, 0), steerer))) == n_rows
        return counter.counts

    assert counted(3, Synchronisations()) == counted(30, Synchronisations())
    assert counted(3, Calls()) == counted(30, Calls())


def test_a_long_prompt_does_not_pad_the_short_ones(tiny_model, monkeypatch):
    model, shapes, attend = (
        load_model(tiny_model("gpt2"), "causal"),
        [],
        torch.nn.functional.scaled_dot_product_attention,
    )
    monkeypatch.setattr(
        torch.nn.functional,
        "scaled_dot_product_attention",
        lambda query, *others, **options: shapes.append(query.shape[::2]) or attend(query, *others, **options),
    )
    sequences = {key: [10 + key] * length for key, length in enumerate([100, 8, 8, 7, 6])}
    list(rolling.decode(model, sequences, 1, set(), 20, sampling.greedy_scores))
    assert shapes == [(1, 100), (4, 8)] * 2


@pytest.mark.usefixtures("as_on_a_gpu")
def test_a_gpus_noise_is_tempered_and_independent_and_follows_only_the_seed_and_the_text():
    logits, texts = torch.tensor([2.0, 1.0, 0.0, -1.0]).expand(8000, 4), [[at] for at in range(8000)]
    scores = sampling.scorer_for(2, 0)(logits, texts)
    counts = np.bincount((scores.argmax(1).view(-1, 2) @ torch.tensor([4, 1])).numpy())
    chances = (logits[0].double() / 2).softmax(0)
    assert chisquare(counts, 4000 * chances.outer(chances).flatten().numpy()).pvalue > 0.01
    assert torch.equal(sampling.scorer_for(2, 0)(logits[:2], [[7], [3]]), scores[[7, 3]])
    assert not torch.equal(sampling.scorer_for(2, 1)(logits[:2], [[7], [3]]), scores[[7, 3]])


@pytest.mark.parametrize(("free_gib", "room_gib"), [((10, 60), 40), ((60, 30), 40), ((30, 90), 120)])
def test_the_cache_fits_the_gpu_that_is_fullest_for_its_share_of_the_layers(monkeypatch, free_gib, room_gib):
    class Weight:
        def __init__(self, gpu):
            self.device, self.numel = torch.device("cuda", gpu), lambda: 1000

    layers = torch.nn.ModuleList()
    layers.parameters = lambda: map(Weight, [0, 1, 1, 1])
    model = SimpleNamespace(
        device=torch.device("cuda", 0),
        config=SimpleNamespace(num_attention_heads=1, hidden_size=256, num_hidden_layers=4),
        network=SimpleNamespace(modules=lambda: [layers], dtype=torch.bfloat16),
    )
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (free_gib[device.index] * 2**30, None))
    for name in ("memory_reserved", "memory_allocated"):
        monkeypatch.setattr(torch.cuda, name, lambda _: 0)
    token_bytes = 2 * 4 * 256 * 2
    assert greedy._cache_budget(model) == pytest.approx(0.6 * room_gib * 2**30 / token_bytes)
