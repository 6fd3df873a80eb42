import pyarrow as pa

from glottoscope.columns import INT, TEXT, Column, language, schema
from glottoscope.steps.declaration import Analysis, growing_step
from glottoscope.steps.growth_declaration import Growth, lone_pass
from glottoscope.steps.making import make_partition
from tests.studies import write_study
from tests.workspace.counting import project_in, rows


def test_a_growing_steps_rows_serve_again_only_under_the_same_settings(tmp_path, tiny_model, monkeypatch):
    settings, n_run = {}, []

    def run(_task, _model, items):
        n_run.append(len(items))
        yield items.select(["language", "item_id"]).append_column("n", pa.repeat(settings["n"], len(items)).cast(INT))

    growth = Growth(
        keys=("language", "item_id"),
        reads=("text",),
        items=lambda rows: rows("words"),
        usable=lambda inputs, items, notes: items,
        model_pass=lone_pass(lambda task: task.load(), run),
        bytes_per_item=lambda inputs: 1,
    )
    columns = schema(language=language(), item_id=Column(TEXT, "The word."), n=Column(INT, "The setting."))
    step = growing_step("toy", "A toy.", columns, growth, settings=lambda *_: dict(settings), corpora=("words",))
    monkeypatch.setattr("glottoscope.planning.project.ANALYSES", (Analysis("toy", "Playing", (step,)),))
    models = [{"name": "m", "hub": tiny_model("llama").location}]
    for n, limit, n_new in [(1, 3, 3), (2, 3, 3), (1, 5, 2)]:
        settings["n"] = n
        n_run.clear()
        write_study(tmp_path, models=models, data={"words": "starter"}, languages=["en", "zh"], limit=limit)
        project = project_in(tmp_path)
        stamp = make_partition(project.partitions(project.study.models[0]), step)
        assert n_run == [n_new, n_new] and list(rows(tmp_path, "toy")["n"]) == [n] * 2 * limit
        assert stamp.inputs.keys() >= {"model", "dtype", "n"}
