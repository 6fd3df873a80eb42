import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from glottoscope.errors import GlottoscopeError
from glottoscope.models.batching import run_batches


@given(st.lists(st.integers(1, 50), max_size=30), st.integers(1, 200))
def test_every_item_runs_once_within_the_budget(lengths, budget):
    batches = [batch for batch, _ in run_batches(lengths, len, budget, "test")]
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(batch) == 1 or len(batch) * max(lengths[i] for i in batch) <= budget for batch in batches)


@pytest.mark.parametrize("error", [torch.OutOfMemoryError("CUDA"), RuntimeError("MPS backend out of memory")])
def test_a_batch_is_halved_when_memory_runs_out(error):
    tried = []

    def forward(batch):
        tried.append(len(batch))
        if len(batch) > 2:
            raise error

    assert [len(batch) for batch, _ in run_batches([5] * 8, forward, 1000, "test")] == [2, 2, 2, 2]
    assert tried[:3] == [8, 4, 2]


def test_one_text_that_does_not_fit_is_an_error_and_other_faults_pass_through():
    with pytest.raises(GlottoscopeError, match="out of memory on one text of 5 tokens"):
        list(run_batches([5, 5], lambda _: torch.empty(2**60, dtype=torch.int8), 100, "test"))
    with pytest.raises(RuntimeError, match="must match"):
        list(run_batches([5, 5], lambda _: torch.ones(2) + torch.ones(3), 100, "test"))
