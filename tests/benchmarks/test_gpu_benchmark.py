import pytest

from benchmarks import gpu
from benchmarks.random_model import SMALL


def test_every_pass_of_the_gpu_benchmark_runs_on_a_cpu_and_is_set_against_the_bare_one(monkeypatch):
    def run_once(passes, _):
        for work in passes.values():
            work()
        return {name: [1 if name == "bare_forward" else 4] for name in passes}

    monkeypatch.setattr(gpu, "time_rounds", run_once)
    passes = gpu.measure_passes(SMALL, "cpu", n_texts=6, new_tokens=2, rounds=1)
    shares = {name: own["share_of_bare_forward"] for name, own in passes.items()}
    n_tokens = passes["bare_forward"]["tokens_per_second"]
    assert [shares[name] for name in ("embeddings", "probe_features", "trees", "facts")] == [0.25] * 4
    assert shares["generation"] == pytest.approx(0.25 * (n_tokens + 6 * 2) / n_tokens)
