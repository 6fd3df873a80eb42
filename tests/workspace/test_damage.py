"""Damage is found, named and mended."""

import gc
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from glottoscope import GlottoscopeError
from glottoscope.notes import Notes
from glottoscope.planning.analyses import STEPS
from glottoscope.planning.plan import Plan
from glottoscope.workspace import checksums, digests, pins
from glottoscope.workspace.layout import Workspace
from glottoscope.workspace.store import read_stamp, write_parquet
from orchestration.build import dbt
from orchestration.instance import open_instance
from tests.models.tiny import SMOLLM2
from tests.studies import edit_study, write_study
from tests.workspace.counting import counting, make, partitions_in, project_in, rows

STAGES = ("embeddings", "pair_similarities")


@pytest.fixture
def folder(tmp_path, tiny_model):
    models = [{"name": "m", "hub": tiny_model("llama").location}]
    write_study(tmp_path, models=models, data={"sentences": "starter"}, languages=["en", "es"], limit=4)
    make(tmp_path, STAGES)
    return tmp_path


def zero(path, start, length=40):
    content = bytearray(path.read_bytes())
    content[start : start + length] = bytes(length)
    path.write_bytes(content)


def test_no_flipped_bit_anywhere_in_a_file_goes_unseen(tmp_path):
    table, path = pa.table({"text": ["a", "b", None], "vector": [[0.5, 1.5]] * 3}), tmp_path / "data.parquet"
    stamp = write_parquet(path, tmp_path, table.schema, [table], {"limit": 5}, Notes())
    whole, draw = path.read_bytes(), random.Random(0)
    assert read_stamp(path) == stamp
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << draw.randrange(8)]) + whole[place + 1 :])
        assert read_stamp(path) is None, place


def test_other_readers_can_verify_the_pages(folder):
    path = folder / "results" / "parquet" / "embeddings" / "model=m" / "data.parquet"
    zero(path, pq.read_metadata(path).row_group(0).column(4).data_page_offset + 200)
    with pytest.raises(OSError, match="CRC"):
        pq.ParquetFile(path, page_checksum_verification=True).read()


@pytest.mark.parametrize("start", [0, 900, -400, -41])
@pytest.mark.parametrize("place", ["embeddings/model=m/data.parquet", "corpora/sentences.parquet"])
def test_a_damaged_file_is_named_and_made_again(folder, caplog, place, start):
    path, before = folder / "results" / "parquet" / place, rows(folder, "pair_similarities")
    zero(path, start)
    if place.startswith("embeddings"):
        assert Plan(project_in(folder, for_writing=False)).work["m"][STEPS["embeddings"]] == f"{path} is damaged"
    with counting() as count:
        make(folder, STAGES)
    assert f"{path} is damaged" in caplog.text.replace("was", "is")
    assert count.loads == place.startswith("embeddings")
    assert read_stamp(path) and rows(folder, "pair_similarities").equals(before)


def test_a_damaged_earlier_result_gives_no_rows(folder, caplog):
    before = rows(folder, "pair_similarities")
    edit_study(folder, lambda study: study.update(limit=2))
    make(folder, STAGES)
    [earlier] = (folder / "results" / "superseded" / "embeddings").iterdir()
    zero(earlier, 900)
    edit_study(folder, lambda study: study.update(limit=4))
    with counting() as count:
        make(folder, STAGES)
    assert (count.texts, f"{earlier} is damaged" in caplog.text) == (4, True)
    assert abs(rows(folder, "pair_similarities")["cosine"] - before["cosine"]).max() < 1e-5


def test_a_large_file_that_rots_without_a_new_date_is_caught_before_it_is_used(folder, monkeypatch):
    monkeypatch.setattr(checksums, "_WORTH_REMEMBERING_BYTES", 0)
    monkeypatch.setattr(checksums, "file_state", lambda path: digests.digest(str(path)))
    (folder / "results" / "parquet" / "pair_similarities" / "model=m" / "data.parquet").unlink()
    Plan(project_in(folder))
    zero(folder / "results" / "parquet" / "embeddings" / "model=m" / "data.parquet", 900)
    with pytest.raises(GlottoscopeError, match=r"data\.parquet is damaged"):
        make(folder, STAGES)
    assert make(folder, STAGES) == [("m", name) for name in STAGES]


@pytest.mark.parametrize("text", ["", "{}", "[1", "\0" * 20])
def test_damaged_pins_and_remembered_digests_cost_no_result(folder, monkeypatch, text):
    monkeypatch.setattr(digests, "_WORTH_REMEMBERING_BYTES", 0)
    Plan(project_in(folder))
    for path in [*folder.glob("results/pins/*"), *folder.glob("results/cache/digests/*")]:
        path.write_text(text)
    assert make(folder, STAGES) == []


def test_a_changed_letter_in_a_pin_is_seen(folder, caplog):
    for path in folder.glob("results/pins/*"):
        path.write_text(path.read_text().replace("decoder", "decodep"))
    assert make(folder, STAGES) == [] and partitions_in(folder).inputs.kind == "decoder"
    assert "is damaged" in caplog.text


@pytest.mark.downloads
def test_a_lost_pin_of_a_hub_model_comes_back_at_the_commit_of_its_results(tmp_path, monkeypatch, caplog):
    write_study(tmp_path, models=[{"name": "m", "hub": SMOLLM2.location}], data={"sentences": "starter"})
    project, step = project_in(tmp_path), STEPS["embeddings"]
    [model] = project.study.models
    write_parquet(
        project.partitions(model).path(step),
        tmp_path,
        step.schema,
        [],
        project.partitions(model).made_from(step),
        Notes(),
    )
    for path in tmp_path.glob("results/pins/*"):
        path.write_text("")
    monkeypatch.setattr(pins, "resolve_commit", lambda hub, revision, *_: revision or "a later commit")
    assert partitions_in(tmp_path).stamp(step)
    assert "pins" in caplog.text and "is damaged" in caplog.text


def test_a_cut_manifest_is_parsed_again(study, caplog):
    project = project_in(study)
    path = dbt.parse_project(project.study, project.workspace)
    nodes = dbt.load_manifest(project.study, project.workspace)["nodes"].keys()
    path.write_bytes(path.read_bytes()[:5000])
    assert dbt.load_manifest(project.study, project.workspace)["nodes"].keys() == nodes
    assert f"{path} is damaged" in caplog.text


@pytest.mark.parametrize("name", ["history/runs.db", "history/runs/index.db", "schedules/schedules.db"])
@pytest.mark.parametrize("start", [0, 4096])
def test_a_broken_dagster_history_is_set_aside(tmp_path, caplog, name, start):
    workspace = Workspace.at(tmp_path).create()
    with open_instance(workspace) as instance:
        instance.add_dynamic_partitions("model", ["m"])
        instance.all_instigator_state()
    gc.collect()
    zero(tmp_path / "dagster" / name, start, 5000)
    with open_instance(workspace) as instance:
        assert (instance.get_runs(), instance.get_dynamic_partitions("model")) == ([], [])
    assert f"{name} is damaged" in caplog.text and list(tmp_path.glob(f"dagster/damaged-*/{name}"))
