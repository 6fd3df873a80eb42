"""The schedule, the sensors and the runs of the UI, while a training run saves and deletes checkpoints."""

import shutil

import dagster as dg
import pytest

from glottoscope import load_study
from glottoscope.planning.analyses import STEPS
from glottoscope.workspace.store import read_parquet
from orchestration.instance import open_instance
from orchestration.ui import pacing
from orchestration.ui.following import Follower
from tests.orchestration.in_process import Dagster, made, statuses
from tests.studies import edit_study, write_study
from tests.workspace.counting import project_in

pytestmark = pytest.mark.whole_run
SERIES = {"name": "run", "hub": "out/checkpoint-*"}
MODELING = {"sentence_losses", "unknown_shares"}
SIMILARITY = {"embeddings", "pair_similarities", "similarity_controls"}


@pytest.fixture
def save(tmp_path, tiny_model):
    def save_checkpoint(step):
        """Returns its file of weights, whose last number is its own."""
        weights = shutil.copytree(tiny_model("llama").location, tmp_path / "out" / f"checkpoint-{step}")
        weights /= "model.safetensors"
        weights.write_bytes(weights.read_bytes()[:-4] + bytes([0, 0, step, 63]))
        return weights

    return save_checkpoint


@pytest.fixture
def dagster(tmp_path):
    """A UI that was started before the first checkpoint."""
    settings = {"data": {"sentences": "starter"}, "languages": ["en", "es"], "limit": 4, "analyses": ["modeling"]}
    write_study(tmp_path, models=[SERIES], **settings)
    with open_instance(project_in(tmp_path).workspace) as instance:
        yield Dagster(tmp_path, instance)


def partitions(dagster):
    dagster.watch()
    return dagster.instance.get_dynamic_partitions("model")


def test_checkpoints_come_and_go_while_the_study_file_stays(tmp_path, dagster, save):
    assert "matches no folder" in dagster.check("report")[1]
    assert dagster.sense() == {}

    first, second = save(1), save(2)
    whole = second.read_bytes()
    second.write_bytes(whole[:1000])
    assert partitions(dagster) == ["run-1"]
    assert "checkpoint-2 waits until it is complete" in dagster.check("report")[1]
    assert dagster.check("embeddings") == (True, "Current. It is not among the study's `analyses`.")
    assert dagster.schedule() == {"run-1": MODELING}
    assert set(made(dagster.materialize("models", MODELING, "run-1"))) == MODELING
    assert "report" in dagster.sense()[None]

    second.write_bytes(whole)
    shutil.rmtree(first.parent)
    assert partitions(dagster) == ["run-1", "run-2"]
    assert dagster.schedule() == {"run-2": MODELING}
    assert dagster.check("sentence_losses") == (False, "Out of date. run-2: missing")

    shutil.rmtree(second.parent)
    assert partitions(dagster) == ["run-1"]
    assert "deleted before they were measured: steps 2" in dagster.check("report")[1]
    assert dagster.check("sentence_losses") == (True, "Current.")

    edit_study(tmp_path, lambda study: study.update(analyses=["modeling", "similarity"]))
    assert dagster.schedule().keys() == {None}, "only a build"
    assert dagster.check("embeddings") == (True, "Current. It is not possible for run-1, whose weights are gone.")
    assert dagster.unsynced(STEPS) == {}
    result = dagster.materialize("models", STEPS, "run-1", modeling={"force": True})
    assert (result.success, made(result)) == (True, [])
    assert {name for name, said in statuses(result).items() if said.startswith("Not possible for run-1")} == SIMILARITY
    assert statuses(result)["sentence_losses"] == "Its weights are gone, so it stays as it is."
    assert statuses(result)["probe_results"].endswith("Add `probes` to the study's `analyses`.")


def test_a_run_deletes_the_vectors_and_their_partition_stays_current(tmp_path, dagster, save):
    def n_vectors():
        return len(read_parquet(tmp_path / "results" / "parquet" / "embeddings" / "model=run-1" / "data.parquet"))

    save(1)
    edit_study(tmp_path, lambda study: study.update(analyses=["similarity"], keep_vectors=False))
    assert dagster.schedule() == {"run-1": SIMILARITY}
    assert dagster.materialize("models", ["embeddings"], "run-1").success and n_vectors() == 2 * 4 * 3
    (rest,) = dagster.sense().values()
    assert dagster.materialize("models", rest, "run-1").success and n_vectors() == 0
    assert (dagster.check("embeddings"), dagster.unsynced(STEPS)) == ((True, "Current."), {})
    assert dagster.schedule().keys() == dagster.sense().keys() == {None}, "only a build"
    result = dagster.materialize("models", SIMILARITY, "run-1")
    assert (result.success, made(result)) == (True, [])
    shown = dagster.instance.get_latest_materialization_event(dg.AssetKey("embeddings")).asset_materialization.metadata
    assert (shown["dagster/row_count"].value, "keep_vectors: false" in shown["vectors"].value) == (0, True)


def test_a_series_is_measured_every_five_minutes_unless_the_study_says_when(tmp_path, dagster):
    def cron():
        dagster.restart()
        return dagster.repository.get_schedule_def("backfill_stale_models").cron_schedule

    follower = Follower(project_in(tmp_path), dagster.instance)
    assert (follower.needs_reload(), cron()) == (False, "*/5 * * * *")
    edit_study(tmp_path, lambda study: study.update(schedule="0 2 * * *"))
    assert (follower.needs_reload(), cron()) == (True, "0 2 * * *")
    assert pacing.cron_of(load_study(write_study(tmp_path, models=[{"name": "a", "hub": "./a"}]))) == "0 2 * * *"


@pytest.mark.parametrize(("n_models", "planned_at"), [(20, range(0, 90, 10)), (60, [0, 30, 60]), (500, [0, 40, 80])])
def test_a_sensor_plans_a_long_series_less_often(tmp_path, monkeypatch, n_models, planned_at):
    study = load_study(write_study(tmp_path, models=[{"name": f"m{at}", "hub": "./m"} for at in range(n_models)]))
    pace = pacing.Pace()
    for now in range(0, 90, 10):
        monkeypatch.setattr(pacing, "monotonic", lambda now=now: now)
        assert pace.is_too_soon(study) == (now not in planned_at)
