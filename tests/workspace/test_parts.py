"""A large study, or any on a GPU, is run all at once and saved in bounded parts."""

import numpy as np
import pyarrow as pa
import pytest

from glottoscope.models.loading import LoadedModel
from glottoscope.steps import parts
from glottoscope.steps.packing import packed, unpacked
from glottoscope.vectors import reading
from glottoscope.workspace.store import read_parquet
from tests.studies import write_study
from tests.workspace.counting import Killed, counting, make

SHARING = ("embeddings", "sentence_losses", "weighted_vectors")


@pytest.fixture
def new(tmp_path, tiny_model):
    def write(name):
        models, data = (
            [{"name": "m", "hub": tiny_model("llama").location}],
            {"words": "starter", "sentences": "starter"},
        )
        write_study(tmp_path / name, models=models, data=data, languages=["en", "es", "ru"], limit=12)
        return tmp_path / name

    return write


def test_a_large_pass_that_is_killed_loses_one_part_and_ends_with_the_same_rows_in_the_same_order(new, monkeypatch):
    monkeypatch.setattr(parts, "_SMALL_STUDY", 0)
    monkeypatch.setattr(parts, "_CPU_ITEMS", 7)
    monkeypatch.setattr(reading, "_most_texts", lambda *_: 4)
    killed, whole = new("killed"), new("whole")
    with counting() as of_whole:
        make(whole, SHARING)
    with pytest.raises(Killed), counting(kill_at_pass=of_whole.passes - 4) as first:
        make(killed, SHARING)
    with counting() as rest:
        make(killed, SHARING)
    assert 0 < first.texts + rest.texts - of_whole.texts <= 7 + 2 * 4
    for asset in SHARING:
        found, expected = (
            read_parquet(own / f"results/parquet/{asset}/model=m/data.parquet") for own in (killed, whole)
        )
        assert found.equals(expected), asset
        assert not list((killed / "results/superseded" / asset).iterdir())


def test_a_gpu_gets_all_languages_of_a_small_study_at_once(new, monkeypatch):
    monkeypatch.setattr(LoadedModel, "is_on_cpu", False)
    folder = new("gpu")
    with counting() as count:
        make(folder, ["embeddings"])
    assert count.passes <= 3 < count.texts / 20


def test_vectors_come_back_from_their_bytes_however_a_table_is_cut():
    lists = [list(np.arange(size, dtype=np.float32) - size / 3) for size in (3, 1, 0, 4, 2)]
    rows = pa.table({"vector": pa.chunked_array([lists[:3], lists[3:]], pa.list_(pa.float32())), "row": range(5)})
    assert packed(rows)["vector"][1].as_py() == np.float32(-1 / 3).tobytes()
    assert unpacked(packed(rows.slice(1)).slice(1, 2)).equals(rows.slice(2, 2))
    assert unpacked(rows) is rows
