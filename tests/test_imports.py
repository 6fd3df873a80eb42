import subprocess
import sys

import pytest

MODEL_PASSES = """vectors.reading similarity.outputs similarity.comparison probes.transfer trees.induction
trees.comparison surface.distances facts.ranking ranked.ranking generation.local.generator answers.asking"""


def imported_by(code):
    script = f"import sys\n{code}\nprint(*{{name.split('.')[0] for name in sys.modules}})"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_model_passes_run_on_a_bare_gpu_machine():
    absent = ["dagster", "dbt", "duckdb", "pydantic", "langcodes", "pooch", "openai", "pycld2", "altair", "cronsim"]
    code = f"sys.modules.update(dict.fromkeys({absent}))\n"
    code += "\n".join(f"import glottoscope.{name}" for name in MODEL_PASSES.split())
    assert "torch" in imported_by(code)


@pytest.mark.parametrize(
    ("modules", "slow"),
    [
        ("orchestration.cli, glottoscope.warehouse.output, glottoscope.warehouse.reading", "pandas pydantic"),
        ("orchestration.cli.run, orchestration.cli.offline", "numba transformers openai huggingface_hub"),
    ],
)
def test_commands_with_little_to_do_import_little(modules, slow):
    assert not imported_by(f"import {modules}") & {"torch", "dagster", "dbt", *slow.split()}
