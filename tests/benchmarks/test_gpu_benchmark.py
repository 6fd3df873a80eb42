from benchmarks.gpu import measure_passes
from benchmarks.random_model import SMALL


def test_every_pass_of_the_gpu_benchmark_runs_on_a_cpu():
    passes = measure_passes(SMALL, "cpu", n_texts=6, new_tokens=2, rounds=1)
    assert list(passes) == ["bare_forward", "embeddings", "probe_features", "trees", "facts", "generation"]
    assert passes["bare_forward"]["share_of_bare_forward"] == 1
