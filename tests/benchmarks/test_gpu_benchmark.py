from benchmarks import gpu
from benchmarks.random_model import SMALL


def test_every_pass_of_the_gpu_benchmark_runs_on_a_cpu_and_is_set_against_the_bare_one():
    passes = gpu.measure_passes(SMALL, "cpu", n_texts=6, new_tokens=2, rounds=1)
    assert list(passes) == ["bare_forward", "embeddings", "probe_features", "trees", "facts", "generation"]
    assert passes["bare_forward"]["share_of_bare_forward"] == 1
    assert all(value > 0 for own in passes.values() for value in own.values())
